"""What a table's values look like."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import chdtr

from efs.data.order import row_order
from efs.data.preparation.filters import LARGEST_LOG
from efs.data.reading.parsing.cells import CYCLES

SAMPLED = 500_000
MOST_ASSAYS = 400  # of a qPCR panel
TYPICAL_CT = 15  # at least
FEWEST_GENES = 50  # fewer cannot stand for a library's size
ODD_FEATURES = 3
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
        # The lower neighbour is taken, so that one mistyped cell does not set a small table's top.
        high, highest = np.quantile(positive, [0.99, 0.999], method="lower")
        return cls(values, seen, np.median(positive), high, highest)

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
    def looks_like_cycles(self) -> bool:
        """Log intensities and log counts lie lower, or come in far larger tables."""
        failed_wells = (self.seen <= 0).sum() <= max(1, len(self.seen) / 100)
        is_typical = self.may_be_cycles and self.middle > TYPICAL_CT and failed_wells
        return is_typical and self.values.shape[1] <= MOST_ASSAYS

    @property
    def looks_counted(self) -> bool:
        """Estimated counts have fractions, but far more whole numbers than rounding would give.

        Only the smallest values tell, since rounding to a few digits makes any large one whole.
        Zeros and ones do not, as they are also written for what was not detected.
        Nor do a few features, such as a grade or a marker that is capped at its limit.
        """
        if self.values.shape[1] < FEWEST_GENES or not self.skewed or (self.seen < 0).any():
            return False
        digits = np.isin(self.values, np.arange(2, 10)).sum(axis=0)
        rest = self.values[:, digits <= np.sort(digits)[-ODD_FEATURES - 1]]
        if not len(seen := rest[rest > 1]):
            return False
        small = seen[seen <= max(9.5, np.quantile(seen, 0.01))]
        whole = (small % 1 == 0).sum()
        halves = (small % 1 == 0.5).sum()
        is_whole = self.middle < LARGEST_TYPICAL_COUNT and whole > max(len(small) / 20, 3 * halves)
        return is_whole and not self._is_too_steady

    @property
    def _is_too_steady(self) -> bool:
        """Counts vary at least as Poisson's do. Rounded concentrations need not."""
        frame = pd.DataFrame(self.values, dtype=float)
        frame = frame.loc[:, (frame.mean() > 0.5) & (frame.var() > 0)]
        freedom = frame.count() - 1
        steady = chdtr(freedom, freedom * frame.var() / frame.mean()) < 0.005
        return bool(steady.sum() > max(2, 0.03 * len(steady)))

    @property
    def is_sparse(self) -> bool:
        """Even the commonest features are often zero. Those that are never seen do not count."""
        shares = (self.values > 0).mean(axis=0)
        return bool((shares >= 0.9).sum() < 0.2 * (shares >= 0.1).sum())

    def whole(self, parts: np.ndarray) -> float:
        """1 or 100, if that is what these columns sum to, less any rare ones; else 0."""
        values = self.values[:, parts]
        totals = np.nansum(values, axis=1, dtype=float)
        if (self.seen < 0).any() or (values > 0).mean() > 0.9 or values.shape[1] < 10:
            return 0
        for whole in (1, 100):
            # A few samples may be off, by a mistyped cell.
            if np.quantile(totals, 0.95) <= 1.02 * whole and np.median(totals) > whole / 2:
                return whole
        return 0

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
