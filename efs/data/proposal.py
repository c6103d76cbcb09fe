"""Which preparation suits the values, and why."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from efs.data.dataset import Dataset, Proposal
from efs.data.depth import uneven_depth
from efs.data.options import PreparationKind
from efs.data.order import row_order
from efs.data.preparation.filters import LARGEST_LOG, floor_by_controls
from efs.data.preparation.recipe import Recipe
from efs.data.reading.measurements import Stated
from efs.data.reading.parsing.cells import CYCLES

SAMPLED = 500_000
FEWEST_GENES = 50  # fewer cannot stand for a library's size
LARGEST_TYPICAL_COUNT = 10_000  # whole numbers that are mostly larger are intensities


@dataclass(frozen=True, eq=False)
class Sample:
    """Some of a table's values: the same ones whatever the order of its samples and features."""

    values: np.ndarray
    seen: np.ndarray
    middle: float  # this and the next two are quantiles of the positive values
    high: float
    highest: float

    @classmethod
    def of(cls, values: np.ndarray) -> Self:
        if (step := min(values.size // SAMPLED, len(values) // 10)) > 1:
            values = values[row_order(values)[::step]]
        seen = values[~np.isnan(values)]
        positive = seen[seen > 0] if (seen > 0).any() else np.zeros(1)
        return cls(values, seen, *np.quantile(positive, [0.5, 0.99, 0.999]))

    @property
    def skewed(self) -> bool:
        return self.high > 5 * self.middle

    @property
    def looks_logged(self) -> bool:
        return self.highest <= LARGEST_LOG and (not self.skewed or (self.seen < 0).mean() > 0.2)

    @property
    def may_be_cycles(self) -> bool:
        return CYCLES[0] < self.middle and self.highest <= CYCLES[1]

    @property
    def looks_counted(self) -> bool:
        """Estimated counts have fractions, but far more whole numbers than rounding would give."""
        seen = self.seen[(self.seen > 0) & (self.seen < LARGEST_TYPICAL_COUNT)]
        if self.values.shape[1] < FEWEST_GENES or not self.skewed or (self.seen < 0).any():
            return False
        whole = (seen % 1 == 0).sum()
        halves = (seen % 1 == 0.5).sum()
        return self.middle < LARGEST_TYPICAL_COUNT and whole > max(len(seen) / 20, 3 * halves)

    @property
    def has_floor(self) -> bool:
        """Arrays' intensities are often raised to a least value, and counts never."""
        least = self.seen.min()
        return least > 0 and (self.seen == least).sum() > 10 * (self.seen == least + 1).sum() + 10

    def gaps_by_level(self) -> float:
        """The z of the rank correlation between features' means and their numbers of gaps."""
        frame = pd.DataFrame(self.values)
        both = pd.DataFrame({"mean": frame.mean(), "gaps": frame.isna().sum()}).dropna()
        # A plate or panel that failed for a sample or two says nothing about levels.
        if (both.nunique() < 2).any() or frame[both.index].isna().any(axis=1).mean() < 0.25:
            return 0
        return both.corr("spearman").iloc[0, 1] * np.sqrt(len(both) - 1)

    @property
    def gaps_cluster(self) -> bool:
        """In a few features, far more than gaps at random would."""
        gaps = np.isnan(self.values).sum(axis=0)
        gaps = gaps[gaps < len(self.values)]
        return len(gaps) > 1 and gaps.var() > 3 * gaps.mean()


def as_proposed(dataset: Dataset) -> Dataset:
    """With the preparation that its options choose, and for the rest the one proposed."""
    options = dataset.options
    assay = dataset.assays[0]
    stated = assay.stated
    sample = Sample.of(dataset.values)
    proposals = {"prepare": _kind(sample, stated)}
    kind: Any = options.prepare or proposals["prepare"].choice

    has_gaps = bool(np.isnan(dataset.values.min()))
    trend = sample.gaps_by_level() if has_gaps else 0
    ct = kind == "none" and (stated.says_ct or (sample.may_be_cycles and trend > 3))
    if options.ct:
        ct = options.ct == "yes"
    proposals["normalise"] = _normalisation(dataset, sample, kind, stated)
    proposals["missing"] = _gaps(sample, kind, stated, has_gaps, ct, trend)
    missing: Any = options.missing or proposals["missing"].choice
    normalise: Any = options.normalise or proposals["normalise"].choice

    # Where a weak intensity is a gap and never 0, a 0 in new samples can mean nothing else.
    never_zero = kind == "log" and missing == "low" and not (dataset.values == 0).any()
    controls = {which: dataset.control_values(which) for which in options.filters}
    floor = floor_by_controls(controls, kind)
    recipe = Recipe(kind, missing, normalise, bool(ct), stated.zero_is_missing or never_zero, floor)
    return replace(dataset, assays=(replace(assay, recipe=recipe, proposals=proposals),))


def _kind(sample: Sample, stated: Stated) -> Proposal:
    seen = sample.seen
    if not sample.highest:
        return Proposal("none", "No value is positive, so there is nothing to take the log of.")
    negative = (seen < 0).mean()
    if stated.says_ct and sample.high <= CYCLES[1]:
        return Proposal("none", "Cycles of qPCR are on a log scale already.")
    if stated.kind == "counts" and not negative:
        return Proposal("counts", "This kind of file holds counts.")
    if stated.kind == "log" and sample.highest > LARGEST_LOG:
        return Proposal("log", "This kind of file holds raw intensities, with 0 for a missing one.")
    # Without any zero, a blank may stand for it.
    none = (seen == 0).mean() or np.isnan(sample.values).mean() * (not stated.says_low)
    if sample.looks_counted and none > 0.001 and (seen[seen > 0] <= 5).mean() > 0.002:
        return Proposal(
            "counts", "Many whole numbers, down to none and with a long tail, look like counts."
        )
    # Background subtraction leaves small negative values; signed measurements have large ones.
    only_noise = negative < 0.4 and -np.quantile(seen, 0.01) < sample.high / 5
    if sample.skewed and sample.highest > LARGEST_LOG and only_noise:
        return Proposal("log", "The values span orders of magnitude, as raw intensities do.")
    if sample.highest > LARGEST_LOG:
        return Proposal("none", "The values lack the long tail of raw counts or intensities.")
    return Proposal("none", "The values are small, as they are once logged or standardised.")


def _normalisation(
    dataset: Dataset, sample: Sample, kind: PreparationKind, stated: Stated
) -> Proposal:
    if kind == "counts":
        return Proposal("none", "Counts per million divide the depth out already.")
    if kind == "log" and stated.kind != "log" and sample.looks_counted and not sample.has_floor:
        return Proposal("median", "The values may be counts, whose depth must be divided out.")
    if kind == "log" and len(dataset.features) >= FEWEST_GENES:
        rows = np.flatnonzero(dataset.control_kinds == "")
        if uneven := uneven_depth(dataset, rows, kind):
            return Proposal("median", f"{uneven}, which may be only depth or loading.")
    return Proposal("none", "Nothing calls for it, and without it a panel needs only its markers.")


def _gaps(
    sample: Sample, kind: PreparationKind, stated: Stated, has_gaps: bool, ct: bool, trend: float
) -> Proposal:
    if not has_gaps:
        return Proposal("mean", "No value is missing.")
    if ct:
        return Proposal("low", "In qPCR a gap is too little to detect, and so gets a high Ct.")
    if kind == "counts" and not (sample.seen == 0).any():
        return Proposal("low", "No count is 0, so a blank stands for it.")
    if stated.says_low:
        return Proposal("low", "The file marks its gaps as too low to detect.")
    if kind != "counts" and trend < -3:
        return Proposal(
            "low", "Gaps are commoner in weak features, so they mean too low to detect."
        )
    if kind == "log" and sample.gaps_cluster:
        return Proposal("low", "Gaps gather in some features, as when those are too low to detect.")
    return Proposal("mean", "Nothing suggests that a gap is a low value.")
