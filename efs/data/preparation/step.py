"""One step of the preparation. Its fields are plain arrays, with an entry for each feature."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np


class Samples(NamedTuple):
    """What else is known of the training samples."""

    strata: np.ndarray
    depths: np.ndarray | None


@dataclass(frozen=True, eq=False)
class Step:
    """Values are samples × features; `depths` has an entry for each sample."""

    @classmethod
    def fit(cls, values: np.ndarray, samples: Samples | None = None) -> Self:
        """To training samples."""
        return cls()

    def apply(self, values: np.ndarray, depths: np.ndarray | None = None) -> np.ndarray:
        raise NotImplementedError

    def take(self, positions: np.ndarray) -> Self:
        return type(self)(**{name: array[positions] for name, array in vars(self).items()})

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(
            **{name: np.concatenate([vars(p)[name] for p in parts]) for name in vars(parts[0])}
        )


def column_sums(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of the values that are present, and how many those are (1 at least)."""
    if not (missing := np.isnan(values)).any():
        return values.sum(axis=0, dtype=float), np.full(values.shape[1], max(len(values), 1))
    sums = np.where(missing, 0, values).sum(axis=0, dtype=float)
    return sums, np.maximum(len(values) - missing.sum(axis=0), 1)
