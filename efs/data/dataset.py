"""The table that everything else works on."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from efs.biology.genes import genes_of
from efs.data.design import Design
from efs.data.facts.column import Fact
from efs.data.facts.controls import kinds_by_type, kinds_of
from efs.data.facts.covariates import Covariates
from efs.data.facts.facts import Facts
from efs.data.facts.roles import with_roles
from efs.data.facts.sites import CROSSED, allowed_for, crossed
from efs.data.facts.structure import Structure
from efs.data.facts.subjects import subject_numbers
from efs.data.names import bare, label
from efs.data.options import NO_GROUP, Orientation, ReadOptions
from efs.data.preparation.recipe import Recipe
from efs.data.reading.measurements import Stated
from efs.data.taxa import short_name
from efs.data.vocabulary import NAME, NAMELESS, SYMBOL
from efs.errors import Finding
from efs.outcomes import Classes, Outcome
from efs.wording import counted

FEWEST_WITH_TABLE = 3  # samples of each outcome


class Proposal(NamedTuple):
    choice: str
    reason: str


@dataclass(frozen=True, eq=False)
class Assay:
    """One table of measurements."""

    stated: Stated = field(default_factory=Stated)
    recipe: Recipe = field(default_factory=Recipe)  # the user's choices, or else the proposals
    proposals: dict[str, Proposal] = field(default_factory=dict)  # by option
    controls: dict[str, np.ndarray] = field(default_factory=dict)  # QC values without a class
    name: str = ""  # if it is one of several


@dataclass(frozen=True)
class Decisions:
    """What the reader decided about a file, and what else the user could choose."""

    format: str
    samples_in: Orientation
    id_column: str | None
    id_choices: tuple[str, ...]
    worksheet: str | None
    worksheets: tuple[str, ...]
    label_choices: tuple[str, ...]
    classes: dict[str, int]  # as in the file, before any was merged or dropped
    not_features: tuple[str, ...]  # numbers that were taken to describe the samples


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Measurements as read, with what is known about the samples. Nothing is scaled or filled in.

    Attributes
    ----------
    values : ndarray of float32, samples × features
        NaN is a missing value.
    samples, features : list of str
        Their names, each of which comes once.
    labels : ndarray of str, or None
        Each sample's class; None for another outcome, or none at all.
    warnings : tuple of str
        What was met on reading.
    """

    values: np.ndarray
    samples: list[str]
    features: list[str]
    outcome: Outcome | None = None
    name: str = "data"
    facts: Facts = field(default_factory=Facts)
    assays: tuple[Assay, ...] = (Assay(),)
    feature_annotations: pd.DataFrame = field(default_factory=pd.DataFrame)  # rows as `features`
    warnings: tuple[Finding, ...] = ()  # the audit has its own
    options: ReadOptions = field(default_factory=ReadOptions)
    files: dict[str, str] = field(default_factory=dict)  # "data", "labels", "symbols": file name
    decisions: Decisions | None = None  # None unless it was read from a file
    repeated: tuple[str, ...] = ()  # feature names that came more than once in the file
    example: str | None = None  # which of the product's own data sets it is
    beyond: np.ndarray | None = None  # as in `Measurements`
    left_out: dict[str, int] = field(default_factory=dict)  # the files' other samples, by cause

    def __repr__(self) -> str:
        size = f"{counted(len(self.samples), 'sample')} × {counted(len(self.features), 'feature')}"
        outcome = "none" if self.outcome is None else f"{self.outcome.name} ({self.outcome.kind})"
        return f"<Dataset {self.name!r}: {size}; outcome: {outcome}>"

    @property
    def labels(self) -> np.ndarray | None:
        return self.outcome.labels if isinstance(self.outcome, Classes) else None

    @property
    def label_name(self) -> str:
        """The heading of the outcome."""
        return "class" if self.outcome is None else self.outcome.name

    @property
    def recipe(self) -> Recipe:
        return self.assays[0].recipe

    @property
    def recipes(self) -> tuple[Recipe, ...]:
        return tuple(assay.recipe for assay in self.assays)

    @property
    def tables(self) -> dict[str, tuple[int, int]]:
        """Of several, each one's first column and the one after its last; else empty."""
        return {assay.name: assay.recipe.span for assay in self.assays if assay.name}

    @cached_property
    def has_table(self) -> np.ndarray:
        """Samples × tables."""
        return np.column_stack([recipe.was_measured(self.values) for recipe in self.recipes])

    @cached_property
    def usable_tables(self) -> np.ndarray:
        """Whether each was measured in some samples of every outcome."""
        is_sample = self.control_kinds == ""
        counts = pd.DataFrame(self.has_table[is_sample]).groupby(self.categories[is_sample])
        is_enough = counts.sum().ge(FEWEST_WITH_TABLE)[counts.size() >= FEWEST_WITH_TABLE]
        return is_enough.all().to_numpy()

    @cached_property
    def bare_features(self) -> list[str]:
        """As their own tables name them."""
        return list(map(bare, self.features)) if self.tables else self.features

    def recipe_of(self, feature: int) -> Recipe:
        return next(recipe for recipe in self.recipes if recipe.holds(feature))

    @cached_property
    def descriptions(self) -> list[str]:
        """What to show beside each feature's id; empty where nothing is known."""
        if "description" not in self.feature_annotations:
            return [""] * len(self.features)
        return self.feature_annotations["description"].fillna("").astype(str).tolist()

    @cached_property
    def symbols(self) -> list[str]:
        """Each feature's gene symbol or usual name; empty where it has none."""
        notes = self.feature_annotations
        found = pd.Series("", range(len(self.features)))
        for meaning in (SYMBOL, NAME):
            for heading in (h for h in notes if h.partition("__")[0] in meaning):
                texts = notes[heading].fillna("").astype(str)
                found = found.where((found != "") | texts.str.lower().isin(NAMELESS), texts)
        return [
            symbol or short_name(name)
            for symbol, name in zip(found, self.bare_features, strict=True)
        ]

    @cached_property
    def genes(self) -> list[str]:
        """Each feature's approved human symbol; empty where it has none."""
        return genes_of(self.bare_features, self.symbols)

    def label_of(self, feature: int) -> str:
        return label(self.features[feature], self.symbols[feature], bool(self.tables))

    @property
    def subject_column(self) -> str | None:
        return subject.heading if (subject := self.facts.first("subject")) else None

    @cached_property
    def site_facts(self) -> list[Fact]:
        """The columns of sites and batches that are allowed for."""
        batches = self.facts.having("site")[: 1 if self.options.site else None]
        return allowed_for(batches, self.categories)

    @property
    def site_column(self) -> str | None:
        return CROSSED.join(fact.heading for fact in self.site_facts) or None

    @cached_property
    def control_kinds(self) -> np.ndarray:
        """For each sample that is a QC pool, a blank or a calibrator, which; for the rest, ""."""
        notes = {heading: fact.written for heading, fact in self.facts.items()}
        by_type = kinds_by_type(notes, len(self.samples))
        return np.where(by_type == "", kinds_of(self.categories), by_type)

    def control_values(self, kind: str) -> np.ndarray:
        unlabelled = self.assays[0].controls.get(kind, self.values[:0])
        return np.vstack([self.values[self.control_kinds == kind], unlabelled])

    @property
    def options_used(self) -> ReadOptions:
        """With each preparation and any visits spelt out, proposed or not."""
        visit = self.facts.first("visit") if self.options.baseline else None
        first, *others = self.assays
        options = replace(
            self.options,
            **self._spelt_out(first.recipe),
            visit=visit.heading if visit else self.options.visit,
        )
        by_table = {
            each.name: options.by_table.get(each.name, {}) | self._spelt_out(each.recipe)
            for each in others
        }
        return replace(options, by_table=by_table)

    def _spelt_out(self, recipe: Recipe) -> dict[Any, Any]:
        return {
            "prepare": recipe.kind,
            "missing": recipe.missing,
            "normalise": recipe.normalise,
            "reference": [self.bare_features[column] for column in recipe.reference],
        }

    @cached_property
    def design(self) -> Design:
        """As the files state it; the audit also joins duplicates. No outcome is one blank class."""
        n = len(self.samples)
        subject = self.facts.first("subject")
        grouped = subject and self.options.group != NO_GROUP
        covariates = self.facts.having("covariate")
        return Design(
            outcome=Classes.of(np.full(n, "")) if self.outcome is None else self.outcome,
            subjects=subject_numbers(subject) if subject and grouped else np.arange(n),
            test_mask=self._test_mask(),
            covariates=Covariates.of(covariates) if covariates else None,
            sites=crossed(self.site_facts) if self.site_facts else None,
            tables=tuple(self.tables),
            patterns=self._patterns(),
        )

    def _patterns(self) -> np.ndarray | None:
        if not self.tables:
            return None
        patterns = (~self.has_table & self.usable_tables) @ 2 ** np.arange(len(self.assays))
        return patterns if patterns.any() else None

    def _test_mask(self) -> np.ndarray | None:
        if not (split := self.facts.first("split")):
            return None
        mask = np.array([text.lower() == "test" for text in split.written])
        return mask if 0 < mask.sum() < len(mask) else None

    @property
    def categories(self) -> np.ndarray:
        """Each sample's class or, for another outcome, the part of its range that it is in."""
        return (
            np.full(len(self.samples), "")
            if self.outcome is None
            else self.outcome.categories.labels
        )

    @cached_property
    def checksum(self) -> str:
        """SHA-256 of the values, names and design, whatever the format and the order of samples."""
        rows = np.argsort(self.samples)
        names = [sorted(self.samples), self.features, self.design.take(rows).checksum]
        return self._digest(names, rows)

    @cached_property
    def checksum_of_format_1(self) -> str:
        labels = None if self.labels is None else self.labels.tolist()
        return self._digest([self.samples, self.features, labels], range(len(self.samples)))

    def _digest(self, names: list, rows: Iterable[int]) -> str:
        digest = hashlib.sha256(json.dumps(names).encode())
        for row in rows:
            digest.update(self.values[row].tobytes())
        return digest.hexdigest()


def with_facts(dataset: Dataset, facts: Facts, asks: bool = False) -> Dataset:
    """With these facts, each in the role that the data set's options and values give it."""
    outcome = dataset.outcome
    options = dataset.options
    structure = None if outcome is None else Structure(dataset.values, dataset.samples, outcome)
    decided = dataset.decisions
    if decided and options.group == decided.id_column and not facts.find(options.group):
        options = replace(options, group=NO_GROUP)  # each sample is a subject of its own
    numbers = decided.not_features if decided else ()
    return replace(dataset, facts=with_roles(facts, options, structure, numbers, asks))
