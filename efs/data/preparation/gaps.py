"""Gaps that mean "not detected" get a value beyond those that were. Logs are taken by now."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from efs.data.preparation.step import NOTHING_KNOWN, Samples, Step, column_sums, if_number, on_grid

OFF = 8  # doublings below the least value, for a feature that a whole class lacks
LACKED = 0.1  # this and the next are shares of a class's samples
SEEN = 0.75


@dataclass(frozen=True, eq=False)
class LowFill(Step):
    """Half the least value suits a feature that hovers at the limit of detection.

    One that is on in one class and off in another would then look weaker than many that only
    differ in degree, so its gaps go far lower, in every class alike.
    """

    fill: np.ndarray

    name = "fill"
    words = (
        "Values that were not detected were set about one doubling below the feature's lowest, or "
        f"{OFF} doublings if nearly all of one outcome group lacked it and most of another had it."
    )

    @classmethod
    def fit(cls, values: np.ndarray, samples: Samples = NOTHING_KNOWN) -> Self:
        mean = np.divide(*column_sums(values))
        spread = np.sqrt(np.divide(*column_sums(np.square(values - mean))))
        doubling = np.clip(1, spread / 2, 4 * spread)  # values left as they are may not be logs
        if (strata := samples.strata) is not None and not samples.will_be_tested:
            seen = np.array([(~np.isnan(values[strata == k])).mean(axis=0) for k in set(strata)])
            doubling[(seen.min(axis=0) <= LACKED) & (seen.max(axis=0) >= SEEN)] *= OFF
        least = on_grid(np.fmin.reduce(values), mean, spread / 4)
        return cls(np.nan_to_num(least - doubling).astype(np.float32))

    def apply(self, values: np.ndarray, samples: Samples = NOTHING_KNOWN) -> np.ndarray:
        return np.where(np.isnan(values), self.fill, values)

    def formula(self, x: str, depth: str, learned: dict[str, str]) -> str:
        return if_number(x, x, learned["fill"])


class HighFill(LowFill):
    """In qPCR, too little is too many cycles."""

    words = LowFill.words.replace("doubling", "cycle").replace("below", "above")
    words = words.replace("lowest", "highest")

    @classmethod
    def fit(cls, values: np.ndarray, samples: Samples = NOTHING_KNOWN) -> Self:
        return cls(-LowFill.fit(-values, samples).fill)


class ZeroFill(LowFill):
    """It comes before the log."""

    words = "Missing values were taken as zero."

    @classmethod
    def fit(cls, values: np.ndarray, samples: Samples = NOTHING_KNOWN) -> Self:
        return cls(np.zeros(values.shape[1], np.float32))
