"""Gaps are filled with the mean, and each feature gets mean 0 and variance 1."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from efs.data.preparation.step import NOTHING_KNOWN, Samples, Step, column_sums, if_number
from efs.runtime.batches import batches


@dataclass(frozen=True, eq=False)
class Scaling(Step):
    mean: np.ndarray
    scale: np.ndarray

    name = "scaling"
    words = "Each feature was scaled to zero mean and unit variance."

    @classmethod
    def fit(cls, values: np.ndarray, samples: Samples = NOTHING_KNOWN) -> Self:
        mean = np.divide(*column_sums(values)).astype(np.float32)
        centred = _without_gaps(values - mean)
        squares = np.einsum("ij,ij->j", centred, centred, dtype=float)
        return cls(mean, np.sqrt(squares / len(values)).astype(np.float32))

    @classmethod
    def of(cls, X: np.ndarray) -> Self:
        """Of a complete matrix, keeping even its constant columns."""
        fitted = cls.joined([cls.fit(X[:, part].astype(float)) for part in batches(*X.shape[::-1])])
        return cls(fitted.mean, np.where(fitted.scale > 0, fitted.scale, 1))

    @classmethod
    def none(cls, n_features: int) -> Self:
        return cls(np.zeros(n_features, np.float32), np.ones(n_features, np.float32))

    def apply(self, values: np.ndarray, samples: Samples = NOTHING_KNOWN) -> np.ndarray:
        result = values - self.mean
        np.divide(result, self.scale, out=result)
        return _without_gaps(result.astype(np.float32, copy=False))

    def formula(self, x: str, depth: str, learned: dict[str, str]) -> str:
        return if_number(x, f"({x}-{learned['mean']})/{learned['scale']}", "0")


def _without_gaps(centred: np.ndarray) -> np.ndarray:
    centred[np.isnan(centred)] = 0
    return centred
