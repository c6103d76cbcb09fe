"""One step of the preparation. Its fields are plain arrays, with an entry for each feature."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np


@dataclass(frozen=True, eq=False)
class Step:
    """Values are samples × features; `libraries` are the samples' total counts, in millions."""

    needs_profile: ClassVar[bool] = False  # whether it uses `libraries`

    @classmethod
    def fit(cls, values: np.ndarray) -> Self:
        """To training samples."""
        return cls()

    def keeps(self, values: np.ndarray) -> np.ndarray | bool:
        """Which features are of any use, judging by the values that it was fitted to."""
        return True

    def apply(self, values: np.ndarray, libraries: np.ndarray | None = None) -> np.ndarray:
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
    missing = np.isnan(values)
    values = np.where(missing, 0, values) if missing.any() else values
    return values.sum(axis=0, dtype=float), np.maximum(len(values) - missing.sum(axis=0), 1)
