"""Which steps a preparation has, before any is fitted."""

from dataclasses import dataclass

import numpy as np

from efs.data.options import Missing, Normalisation, PreparationKind
from efs.data.preparation.counts import LogPerMillion
from efs.data.preparation.depth import Divide, Subtract
from efs.data.preparation.gaps import HighFill, LowFill, ZeroFill
from efs.data.preparation.log import Log
from efs.data.preparation.step import Step

MIN_PRESENT = 0.5  # share of the samples in which a feature must have a value
MIN_COUNTED = 0.1  # or, for counts, enough reads


@dataclass(frozen=True, eq=False)
class Recipe:
    kind: PreparationKind = "none"
    missing: Missing = "mean"
    normalise: Normalisation = "none"
    ct: bool = False
    floor: np.ndarray | None = None  # that each feature's mean must reach, by the controls

    @property
    def steps(self) -> list[type[Step]]:
        """Those before scaling."""
        low = self.missing == "low"
        median = self.normalise == "median"
        if self.kind == "counts":
            return [ZeroFill, LogPerMillion] if low else [LogPerMillion]
        logs = self.kind == "log"
        wanted: dict[type[Step], bool] = {Divide if logs else Subtract: median, Log: logs}
        wanted[HighFill if self.ct else LowFill] = low
        return [step for step in wanted if wanted[step]]

    def fewest_present(self, n: int, smallest: int) -> float:
        """Among `n` samples. Where a gap tells something, a marker of one class has many."""
        if self.missing == "mean":
            return MIN_PRESENT * n
        return max(self.fewest_counted(n, smallest) if self.kind == "counts" else smallest // 2, 2)

    def fewest_counted(self, n: int, smallest: int) -> float:
        return min(MIN_COUNTED * n, max(smallest // 2, 1))
