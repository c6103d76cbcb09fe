"""Which steps a table's preparation has, before any is fitted."""

from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np

from efs.data.options import Missing, Normalisation, PreparationKind
from efs.data.preparation.counts import MIN_COUNT, LogPerMillion
from efs.data.preparation.depth import (
    EVERY_COLUMN,
    Depth,
    Divide,
    DivideByReference,
    DivideByTotal,
    LibrarySize,
    MedianRatio,
    ReferenceGenes,
    Subtract,
    SubtractReference,
)
from efs.data.preparation.filters import MOST_RSD, OVER_BLANK
from efs.data.preparation.gaps import HighFill, LowFill, ZeroFill
from efs.data.preparation.log import Log, LogOfShare, SignedLog
from efs.data.preparation.step import Step, column_sums
from efs.wording import counted

MIN_PRESENT = 0.5  # share of the samples in which a feature must have a value
MIN_COUNTED = 0.1  # or, for counts, enough reads
MIN_DETECTED = 0.05  # or, for proportions, any at all
CONSTANT = "with the same value in every sample"
_DIVIDING = {"median": Divide, "total": DivideByTotal, "reference": DivideByReference}
_SUBTRACTING = {"median": Subtract, "reference": SubtractReference}


@dataclass(frozen=True, eq=False)
class Recipe:
    kind: PreparationKind = "none"
    missing: Missing = "mean"
    normalise: Normalisation = "none"
    ct: bool = False  # the values are qPCR cycles, so that less of a feature is a higher value
    zero_is_missing: bool = False
    floor: np.ndarray | None = None  # that each feature's mean must reach, by the controls
    span: tuple[int, int] = EVERY_COLUMN  # the table's columns in the data set
    reference: tuple[int, ...] = ()  # the columns of any reference genes
    signed: bool = False  # many values are negative, and the log keeps their order
    whole: float = 0  # what a sample's proportions sum to: 1 or 100

    def holds(self, columns: Any) -> np.ndarray:
        return (columns >= self.span[0]) & (columns < self.span[1])

    def was_measured(self, profiles: np.ndarray) -> np.ndarray:
        """For each sample, whether it has any value in this table."""
        return ~np.isnan(np.fmax.reduce(profiles[:, slice(*self.span)], axis=1))

    @property
    def is_one_of_several(self) -> bool:
        return self.span != EVERY_COLUMN

    @property
    def keeps_level(self) -> bool:
        """Nothing divides out how much of each sample was loaded."""
        return self.kind not in ("counts", "proportions") and self.normalise == "none"

    @property
    def direction(self) -> int:
        """What a value is multiplied by, so that higher means more."""
        return -1 if self.ct else 1

    @property
    def steps(self) -> list[type[Step]]:
        """Those before scaling."""
        steps: list[type[Step]] = []
        zeros_first = self.kind in ("counts", "proportions")
        if zeros_first and self.missing == "low":
            steps.append(ZeroFill)
        if self.kind == "counts" and not self.reference:
            return [*steps, LogPerMillion]
        if self.normalise != "none":
            steps.append((_SUBTRACTING if self.kind == "none" else _DIVIDING)[self.normalise])
        if self.kind == "proportions":
            steps.append(LogOfShare)
        elif self.kind != "none":
            steps.append(SignedLog if self.signed else Log)
        if self.missing == "low" and not zeros_first:
            steps.append(HighFill if self.ct else LowFill)
        return steps

    def fit_depth(self, values: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> Depth | None:
        logged = self.kind == "none"
        if self.reference:
            return ReferenceGenes.among(values, rows, np.array(self.reference), logged)
        if self.normalise == "median":
            totals = LibrarySize(self.span) if self.kind == "counts" else None
            return MedianRatio.fit(values, rows, columns, logged, totals)
        return (
            LibrarySize(self.span) if self.kind == "counts" or self.normalise == "total" else None
        )

    def fewest_present(self, n: int, smallest: int) -> float:
        """Among `n` samples. Where a gap tells something, a marker of one class has many."""
        if self.missing == "mean":
            return MIN_PRESENT * n
        return max(self.fewest_counted(n, smallest) if self.kind == "counts" else smallest // 2, 2)

    def fewest_counted(self, n: int, smallest: int) -> float:
        return min(MIN_COUNTED * n, max(smallest // 2, 1))

    def faults(
        self, values: np.ndarray, columns: np.ndarray, smallest: int
    ) -> dict[str, np.ndarray]:
        """Mark the features to leave out, under each reason in words that follow their count."""
        n = len(values)
        missing = np.isnan(values)
        present = n - missing.sum(axis=0) if missing.any() else np.full(len(columns), n)
        fewest = self.fewest_present(n, smallest)
        faults = {
            seldom("with a value", fewest): present < fewest,
            CONSTANT: ~(np.fmax.reduce(values) > np.fmin.reduce(values)),
        }
        if self.kind == "counts":
            fewest = self.fewest_counted(n, smallest) - 1e-9
            is_read = (values >= MIN_COUNT).sum(axis=0) >= fewest
            faults[seldom(f"with {MIN_COUNT} or more counts", fewest)] = ~is_read
        if self.kind == "proportions":
            fewest = max(min(MIN_DETECTED * n, smallest / 2), 2)
            faults[seldom("found", fewest)] = (values > 0).sum(axis=0) < fewest
        if self.floor is not None:
            floor = self.floor[columns - self.span[0]]
            is_low = np.divide(*column_sums(values)) < floor
            noisy = f"with a relative standard deviation over {MOST_RSD:.0%} in the QC pools"
            faults[noisy] = floor == np.inf
            faults[f"with a mean under {OVER_BLANK} times that of the blanks"] = is_low
        return faults


def seldom(how: str, fewest: float) -> str:
    return f"{how} in fewer than {counted(ceil(fewest - 1e-9), 'sample')}"
