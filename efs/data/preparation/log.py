"""Intensities are logged."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from efs.data.preparation.step import NOTHING_KNOWN, Samples, Step, column_sums, if_number, on_grid

OFFSET = 0.1  # times a feature's mean size, added before the log so that zeros stay near


@dataclass(frozen=True, eq=False)
class Log(Step):
    offset: np.ndarray

    name = "log"
    words = "Values were log2-transformed after adding a tenth of each feature's mean."
    positive = ("offset",)

    @classmethod
    def fit(cls, values: np.ndarray, samples: Samples = NOTHING_KNOWN) -> Self:
        mean_size = np.divide(*column_sums(np.abs(values)))
        return cls(np.maximum(OFFSET * mean_size, 1e-30).astype(np.float32))

    def apply(self, values: np.ndarray, samples: Samples = NOTHING_KNOWN) -> np.ndarray:
        return np.log2(np.maximum(values, 0) + self.offset)

    def formula(self, x: str, depth: str, learned: dict[str, str]) -> str:
        return if_number(x, f"LOG(MAX({x},0)+{learned['offset']},2)")


class SignedLog(Log):
    """For a table with many negative values, which `Log` would make all alike."""

    words = f"{Log.words} Negative values were mirrored about zero, and so kept their order."

    def apply(self, values: np.ndarray, samples: Samples = NOTHING_KNOWN) -> np.ndarray:
        return np.log2(self.offset) + np.sign(values) * np.log2(1 + np.abs(values) / self.offset)

    def formula(self, x: str, depth: str, learned: dict[str, str]) -> str:
        offset = learned["offset"]
        return if_number(x, f"LOG({offset},2)+SIGN({x})*LOG(1+ABS({x})/{offset},2)")


class LogOfShare(Log):
    words = (
        "Proportions were log2-transformed after adding the 5th percentile of each feature's "
        "values above zero."
    )

    @classmethod
    def fit(cls, values: np.ndarray, samples: Samples = NOTHING_KNOWN) -> Self:
        ordered = np.sort(np.where(values > 0, values, np.inf), axis=0)
        places = (0.05 * (values > 0).sum(axis=0)).astype(int)
        low = ordered[places, np.arange(len(places))]
        logs = np.log2(np.where(values > 0, values, np.nan))
        low = 2 ** on_grid(np.log2(low), np.divide(*column_sums(logs)), np.array(0.25))
        return cls(np.where(np.isfinite(low), low, 1).astype(np.float32))
