"""The table that everything else works on."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from efs.data.design import Design
from efs.data.options import NO_GROUP, Orientation, PreparationKind, ReadOptions
from efs.data.subjects import subject_column, subject_numbers
from efs.errors import Finding
from efs.outcomes import Classes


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
    proposal: PreparationKind
    reason: str  # for the proposal


@dataclass(frozen=True, eq=False)
class Dataset:
    """Samples in rows and features in columns, as read: nothing is scaled or imputed yet."""

    values: np.ndarray  # float32, C order; NaN is a missing value
    samples: list[str]
    features: list[str]  # unique
    labels: np.ndarray | None  # one text a sample; None for samples to predict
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
        notes, wanted = self.sample_annotations, self.options.group
        if wanted and wanted not in notes and self.decisions and wanted == self.decisions.id_column:
            return None
        return subject_column(notes, wanted, 1 if self.labels is None else len(set(self.labels)))

    @cached_property
    def design(self) -> Design:
        """As the files state it. The audit also joins duplicates."""
        n, heading = len(self.samples), self.subject_column
        grouped = heading is not None and self.options.group != NO_GROUP
        subjects = subject_numbers(self.sample_annotations[heading]) if grouped else np.arange(n)
        labels = np.full(n, "") if self.labels is None else self.labels
        return Design(Classes.of(labels), subjects, self.test_mask)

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
