"""Intensities are logged."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from efs.data.preparation.step import Samples, Step, column_sums

OFFSET = 0.1  # times a feature's mean size, added before the log so that zeros stay near


@dataclass(frozen=True, eq=False)
class Log(Step):
    offset: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, samples: Samples | None = None) -> Self:
        mean_size = np.divide(*column_sums(np.abs(values)))
        return cls(np.maximum(OFFSET * mean_size, 1e-30).astype(np.float32))

    def apply(self, values: np.ndarray, depths: np.ndarray | None = None) -> np.ndarray:
        return np.log2(np.maximum(values, 0) + self.offset)
