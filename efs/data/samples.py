"""Every sample of the files, as read. Nothing here knows what will be asked of them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from efs.biology.genes import genes_of, species_of
from efs.biology.species import Species
from efs.data.facts.facts import Facts
from efs.data.names import bare, label
from efs.data.options import Orientation, ReadOptions
from efs.data.preparation.depth import EVERY_COLUMN
from efs.data.preparation.recipe import Recipe
from efs.data.reading.measurements import Stated
from efs.data.reading.parsing.table import Notes
from efs.data.taxa import short_name
from efs.data.vocabulary import NAME, NAMELESS, SYMBOL
from efs.errors import Finding
from efs.wording import quoted


class Proposal(NamedTuple):
    choice: str
    reason: str


@dataclass(frozen=True, eq=False)
class Assay:
    """One table of measurements, whose values are a span of the samples' matrix."""

    stated: Stated = field(default_factory=Stated)
    recipe: Recipe = field(default_factory=Recipe)  # the user's choices, or else the proposals
    proposals: dict[str, Proposal] = field(default_factory=dict)  # by option
    name: str = ""  # if it is one of several

    @property
    def columns(self) -> slice:
        return slice(*self.recipe.span)

    def placed(self, name: str, span: tuple[int, int]) -> "Assay":
        """Return the same table under this name, at another place in the matrix."""
        recipe = self.recipe
        reference = tuple(column - recipe.span[0] + span[0] for column in recipe.reference)
        return replace(self, name=name, recipe=replace(recipe, span=span, reference=reference))

    def naming(self, finding: Finding) -> Finding:
        """Say in a finding which table it is about, if there are several."""
        if not self.name:
            return finding
        return Finding(finding.code, f"In {quoted(self.name)}: {finding}", finding.option)


@dataclass(frozen=True, eq=False)
class Layout:
    """What the reader made of the files, and what else the user could choose."""

    format: str
    samples_in: Orientation
    id_column: str | None
    id_choices: tuple[str, ...]
    worksheet: str | None
    worksheets: tuple[str, ...]
    label: str | None  # the column of classes, where the format itself names one
    not_features: tuple[str, ...]  # numbers that were taken to describe the samples
    doubtful: tuple[str, ...]  # those of them that may as well be measurements
    not_numbers: list[str]  # columns of text that may be measurements with units
    possible_times: list[str]  # features at the table's edge that could be durations
    sheet_headings: list[str] | None  # None without a sample sheet
    only_in_sheet: Notes  # its rows that found no sample
    disputed: dict[str, list[str]]  # heading → the samples on which several tables disagree


@dataclass(frozen=True, eq=False, repr=False)
class SampleSet:
    values: np.ndarray
    samples: list[str]
    features: list[str]
    name: str = "data"
    facts: Facts = field(default_factory=Facts)
    assays: tuple[Assay, ...] = (Assay(),)
    feature_annotations: pd.DataFrame = field(default_factory=pd.DataFrame)  # rows as `features`
    warnings: tuple[Finding, ...] = ()  # the audit has its own
    options: ReadOptions = field(default_factory=ReadOptions)
    files: dict[str, str] = field(default_factory=dict)  # "data", "labels", "symbols": file name
    layout: Layout | None = None  # None unless it was read from a file
    repeated: tuple[str, ...] = ()  # feature names that came more than once in the file
    example: str | None = None  # which of the product's own data sets it is
    beyond: np.ndarray | None = None  # as in `Measurements`
    unlisted: np.ndarray | None = None  # for each sample, why the sheet says nothing of it; or ""

    @property
    def recipes(self) -> tuple[Recipe, ...]:
        return tuple(assay.recipe for assay in self.assays)

    @property
    def recipe(self) -> Recipe:
        """The recipe of the first table, which the flags are about."""
        return self.assays[0].recipe

    def recipe_of(self, feature: int) -> Recipe:
        return next(recipe for recipe in self.recipes if recipe.holds(feature))

    @property
    def tables(self) -> dict[str, tuple[int, int]]:
        """Each of several tables has its first column and the one after its last; one has none."""
        return {assay.name: assay.recipe.span for assay in self.assays if assay.name}

    @cached_property
    def has_table(self) -> np.ndarray:
        """Samples × tables: whether the sample has any value in the table."""
        return np.column_stack([recipe.was_measured(self.values) for recipe in self.recipes])

    @cached_property
    def bare_features(self) -> list[str]:
        """The features are named here as in their own tables."""
        return list(map(bare, self.features)) if self.tables else self.features

    @cached_property
    def descriptions(self) -> list[str]:
        """Each feature has a text to show beside its id, which is empty if nothing is known."""
        if "description" not in self.feature_annotations:
            return [""] * len(self.features)
        return self.feature_annotations["description"].fillna("").astype(str).tolist()

    @cached_property
    def symbols(self) -> list[str]:
        """Each feature has its gene symbol or usual name, or an empty text."""
        notes = self.feature_annotations
        found = pd.Series("", range(len(self.features)))
        for meaning in (SYMBOL, NAME):
            for heading in (h for h in notes if h.partition("__")[0] in meaning):
                texts = notes[heading].fillna("").astype(str)
                found = found.where((found != "") | texts.str.lower().isin(NAMELESS), texts)
        return [
            symbol or short_name(name)
            for symbol, name in zip(found.tolist(), self.bare_features, strict=True)
        ]

    @cached_property
    def table_species(self) -> tuple[Species, ...]:
        """Each table's features are one species' genes, or none, as the user or the names say."""
        return tuple(
            self.options.of_table(assay.name, not number).species
            or species_of(self.bare_features[assay.columns], self.symbols[assay.columns])
            for number, assay in enumerate(self.assays)
        )

    @property
    def species(self) -> Species:
        """The species of the first table, which the flags are about."""
        return self.table_species[0]

    def species_of(self, feature: int) -> Species:
        return self.table_species[sum(low <= feature for low, _ in [*self.tables.values()][1:])]

    @cached_property
    def genes(self) -> list[str]:
        """Each feature has its approved symbol within its table's species, or an empty text."""
        return [
            gene
            for assay, species in zip(self.assays, self.table_species, strict=True)
            for gene in genes_of(
                self.bare_features[assay.columns], self.symbols[assay.columns], species
            )
        ]

    def label_of(self, feature: int) -> str:
        return label(self.features[feature], self.symbols[feature], bool(self.tables))

    def take(self, rows: np.ndarray) -> Self:
        """Keep these samples, which ascend. The matrix is copied only if some are left out."""
        if len(rows) == len(self.samples):
            return self
        return replace(
            self,
            values=self.values[rows],
            samples=[self.samples[row] for row in rows],
            facts=self.facts.take(rows),
            beyond=None if self.beyond is None else self.beyond[rows],
            unlisted=None if self.unlisted is None else self.unlisted[rows],
        )

    def only_table(self, number: int) -> Self:
        """View one of several tables as if it were the only one."""
        if not self.tables:
            return self
        assay = self.assays[number]
        return replace(
            self,
            values=self.values[:, assay.columns],
            features=self.bare_features[assay.columns],
            name=assay.name,
            assays=(assay.placed("", EVERY_COLUMN),),
            feature_annotations=self.feature_annotations.iloc[assay.columns].reset_index(drop=True),
            options=self.options.of_table(assay.name, not number),
            repeated=tuple(bare(n) for n in self.repeated if n.startswith(f"{assay.name}:")),
            beyond=None,
        )

    def with_facts_named(self, headings: Iterable[str]) -> Self:
        """Copy to the facts any of these columns that were read as features."""
        strays = {
            name: self.values[:, self.features.index(name)]
            for name in headings
            if not self.facts.find(name) and name in self.features
        }
        columns = self.facts.columns | Facts.of(strays, self.options).columns
        return replace(self, facts=replace(self.facts, columns=columns))


def side_by_side(parts: dict[str, tuple[SampleSet, np.ndarray]], samples: list[str]) -> SampleSet:
    """Join several tables. Each part comes with every sample's row in it, or −1."""
    width = sum(len(part.features) for part, _ in parts.values())
    values = np.full((len(samples), width), np.nan, np.float32)
    has_bounds = any(part.beyond is not None for part, _ in parts.values())
    beyond = np.zeros(values.shape, np.int8) if has_bounds else None
    features: list[str] = []
    assays = []
    warnings: list[Finding] = []
    for name, (part, rows) in parts.items():
        assay = part.assays[0].placed(name, (len(features), len(features) + len(part.features)))
        for sample in np.flatnonzero(rows >= 0):
            values[sample, assay.columns] = part.values[rows[sample]]
            if beyond is not None and part.beyond is not None:
                beyond[sample, assay.columns] = part.beyond[rows[sample]]
        features += [f"{name}:{feature}" for feature in part.features]
        assays.append(assay)
        warnings += [assay.naming(text) for text in part.warnings if text.code != "only-in-sheet"]
    notes = [part.feature_annotations for part, _ in parts.values()]
    return SampleSet(
        values,
        samples,
        features,
        assays=tuple(assays),
        feature_annotations=pd.concat(notes, ignore_index=True).fillna(""),
        repeated=tuple(f"{n}:{each}" for n, (part, _) in parts.items() for each in part.repeated),
        warnings=tuple(warnings),
        beyond=beyond,
    )
