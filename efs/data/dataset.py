"""The table that everything else works on."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from efs.data.design import Design
from efs.data.facts.controls import kinds_by_type, kinds_of
from efs.data.facts.covariates import Covariates
from efs.data.facts.sites import MOST_SITES, association, sites_of
from efs.data.facts.subjects import subject_column, subject_numbers
from efs.data.options import (
    NO_GROUP,
    Missing,
    NeedsChoice,
    Normalisation,
    Orientation,
    PreparationKind,
    ReadOptions,
)
from efs.data.preparation import Recipe
from efs.data.preparation.filters import floor_by_controls
from efs.data.vocabulary import BATCH, NAME, NAMELESS, SYMBOL, find_heading
from efs.errors import Finding, InputError
from efs.outcomes import Classes, Outcome, Survival, Values
from efs.wording import listed, quoted


@dataclass(frozen=True)
class Assay:
    """What the file itself says about its values."""

    kind: PreparationKind | None = None
    says_low: bool = False  # its gaps are marked as not detected
    says_ct: bool = False


class Proposal(NamedTuple):
    choice: str
    reason: str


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
    survival_choices: tuple[tuple[str, str], ...]  # times, each with its event
    value_choices: tuple[str, ...]
    classes: dict[str, int]  # as in the file, before any was merged or dropped
    not_features: tuple[str, ...]  # numbers that were taken to describe the samples
    assay: Assay


@dataclass(frozen=True, eq=False)
class Dataset:
    """Samples in rows and features in columns, as read: nothing is scaled or imputed yet."""

    values: np.ndarray  # float32, C order; NaN is a missing value
    samples: list[str]
    features: list[str]  # unique
    labels: np.ndarray | None  # one text a sample; None for another outcome, or none at all
    name: str = "data"
    label_name: str = "class"
    sample_annotations: pd.DataFrame = field(default_factory=pd.DataFrame)  # rows as `samples`
    feature_annotations: pd.DataFrame = field(default_factory=pd.DataFrame)  # rows as `features`
    preparation: PreparationKind = "none"  # the user's choice, or else the proposal
    warnings: tuple[Finding, ...] = ()  # met on reading; the audit has its own
    options: ReadOptions = field(default_factory=ReadOptions)
    files: dict[str, str] = field(default_factory=dict)  # "data", "labels", "symbols": file name
    decisions: Decisions | None = None  # None unless it was read from a file
    repeated: tuple[str, ...] = ()  # feature names that came more than once in the file
    example: str | None = None  # which of the product's own data sets it is
    outcome: Values | Survival | None = None  # in place of `labels`
    missing: Missing = "mean"  # this and the next are chosen or proposed, as `preparation` is
    normalise: Normalisation = "none"
    ct: bool = False  # the values are qPCR cycles, so that less of a feature is a higher value
    proposals: dict[str, Proposal] = field(default_factory=dict)  # by option
    unmerged: np.ndarray | None = None  # the labels before the user merged any
    controls: dict[str, np.ndarray] = field(default_factory=dict)  # QC values without a class

    @cached_property
    def descriptions(self) -> list[str]:
        """What to show beside each feature's id; empty where nothing is known."""
        if "description" not in self.feature_annotations:
            return [""] * len(self.features)
        return self.feature_annotations["description"].fillna("").astype(str).tolist()

    @cached_property
    def test_mask(self) -> np.ndarray | None:
        """The test samples of the data's own split, if it has one."""
        if "split" not in self.sample_annotations:
            return None
        mask = (self.sample_annotations["split"].astype(str).str.lower() == "test").to_numpy()
        return mask if 0 < mask.sum() < len(mask) else None

    @cached_property
    def subject_column(self) -> str | None:
        notes = self.sample_annotations
        wanted = self.options.group
        if wanted and wanted not in notes and self.decisions and wanted == self.decisions.id_column:
            return None
        plain = notes.drop(
            columns=[*self.options.ignore, *self.options.outcome_headings, self.options.site],
            errors="ignore",
        )
        numbers = self.decisions.not_features if self.decisions else ()
        return subject_column(notes if wanted else plain, wanted, self.labels, numbers)

    @cached_property
    def batch_columns(self) -> list[str]:
        notes = self.sample_annotations.columns
        site = self.options.site
        if site and not (site := find_heading(site, notes)):
            question = (
                f"There is no column {quoted(str(self.options.site))}. Choose the one of sites"
            )
            raise NeedsChoice(question, "site", list(notes))
        other = {*self.options.ignore, self.subject_column}
        return [h for h in notes if h == site or (h in BATCH and h not in other)]

    @cached_property
    def site_choices(self) -> dict[str, np.ndarray]:
        """The columns whose sites could be left out one at a time, with each sample's."""
        found = {
            heading: sites_of(self.sample_annotations[heading]) for heading in self.batch_columns
        }
        most = min(MOST_SITES, len(self.samples) / 3)
        return {heading: sites for heading, sites in found.items() if 1 < len(set(sites)) <= most}

    @cached_property
    def site_column(self) -> str | None:
        """The user's, or else the one that follows the outcome most."""
        if self.options.site:
            return find_heading(self.options.site, self.site_choices)
        if len(self.site_choices) < 2:
            return next(iter(self.site_choices), None)
        groups = self._outcome.groups.y
        return max(
            sorted(self.site_choices), key=lambda h: association(self.site_choices[h], groups)
        )

    @cached_property
    def symbols(self) -> list[str]:
        """Each feature's gene symbol or usual name; empty where it has none."""
        notes = self.feature_annotations
        found = pd.Series("", range(len(self.features)))
        for meaning in (SYMBOL, NAME):
            for heading in (h for h in notes if h.partition("__")[0] in meaning):
                texts = notes[heading].fillna("").astype(str)
                found = found.where((found != "") | texts.str.lower().isin(NAMELESS), texts)
        return found.tolist()

    @cached_property
    def control_kinds(self) -> np.ndarray:
        """For each sample that is a QC pool, a blank or a calibrator, which; for the rest, ""."""
        by_type = kinds_by_type(self.sample_annotations, len(self.samples))
        return np.where(by_type == "", kinds_of(self.groups), by_type)

    def control_values(self, kind: str) -> np.ndarray:
        unlabelled = self.controls.get(kind, self.values[:0])
        return np.vstack([self.values[self.control_kinds == kind], unlabelled])

    @property
    def options_used(self) -> ReadOptions:
        """With the preparation spelt out, proposed or not."""
        return replace(
            self.options, prepare=self.preparation, missing=self.missing, normalise=self.normalise
        )

    @cached_property
    def recipe(self) -> Recipe:
        controls = {kind: self.control_values(kind) for kind in self.options.filters}
        floor = floor_by_controls(controls, self.preparation)
        return Recipe(self.preparation, self.missing, self.normalise, self.ct, floor)

    @cached_property
    def design(self) -> Design:
        """As the files state it. The audit also joins duplicates."""
        n = len(self.samples)
        heading = self.subject_column
        grouped = heading is not None and self.options.group != NO_GROUP
        subjects = subject_numbers(self.sample_annotations[heading]) if grouped else np.arange(n)
        names = map(self._annotation, self.options.covariates)
        columns = {name: self.sample_annotations[name] for name in names}
        covariates = Covariates.of(columns) if columns else None
        sites = self.site_choices[self.site_column] if self.site_column else None
        return Design(self._outcome, subjects, self.test_mask, covariates, sites)

    @cached_property
    def _outcome(self) -> Outcome:
        labels = np.full(len(self.samples), "") if self.labels is None else self.labels
        return Classes.of(labels) if self.outcome is None else self.outcome

    def _annotation(self, covariate: str) -> str:
        if find_heading(covariate, [self.label_name, *self.options.outcome_headings]):
            raise InputError(
                f"{quoted(covariate)} is the outcome, so it is no covariate.", "covariates"
            )
        if found := find_heading(covariate, self.sample_annotations.columns):
            return found
        others = listed(self.sample_annotations.columns, most=20) or "no others"
        raise InputError(
            f"There is no column {quoted(covariate)}. The data have {others}.", "covariates"
        )

    @property
    def has_outcome(self) -> bool:
        return self.labels is not None or self.outcome is not None

    @property
    def groups(self) -> np.ndarray:
        """Each sample's class or, for another outcome, the part of its range that it is in."""
        return self.design.outcome.groups.labels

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
