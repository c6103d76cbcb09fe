"""Gaps that mean "not detected" get a value beyond those that were. Logs are taken by now."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from efs.data.preparation.step import Samples, Step, column_sums

OFF = 8  # doublings below the least value, for a feature that a whole class lacks
LACKED = 0.1
SEEN = 0.75  # shares of a class's samples


@dataclass(frozen=True, eq=False)
class LowFill(Step):
    """Half the least value suits a feature that hovers at the limit of detection.

    One that is on in one class and off in another would then look weaker than many that only
    differ in degree, so its gaps go far lower, in every class alike.
    """

    fill: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, samples: Samples | None = None) -> Self:
        mean = np.divide(*column_sums(values))
        spread = np.sqrt(np.divide(*column_sums(np.square(values - mean))))
        doubling = np.clip(1, spread / 2, 4 * spread)  # values left as they are may not be logs
        if samples:
            strata = samples.strata
            seen = np.array([(~np.isnan(values[strata == k])).mean(axis=0) for k in set(strata)])
            doubling[(seen.min(axis=0) <= LACKED) & (seen.max(axis=0) >= SEEN)] *= OFF
        return cls(np.nan_to_num(np.fmin.reduce(values) - doubling).astype(np.float32))

    def apply(self, values: np.ndarray, depths: np.ndarray | None = None) -> np.ndarray:
        return np.where(np.isnan(values), self.fill, values)


class HighFill(LowFill):
    """In qPCR, too little is too many cycles."""

    @classmethod
    def fit(cls, values: np.ndarray, samples: Samples | None = None) -> Self:
        return cls(-LowFill.fit(-values, samples).fill)


class ZeroFill(LowFill):
    """It comes before the log."""

    @classmethod
    def fit(cls, values: np.ndarray, samples: Samples | None = None) -> Self:
        return cls(np.zeros(values.shape[1], np.float32))
