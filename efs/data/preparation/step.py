"""One step of the preparation. Its fields are plain arrays, with an entry for each feature."""

from dataclasses import dataclass, fields
from typing import ClassVar, NamedTuple, Self

import numpy as np


class Samples(NamedTuple):
    """What a step may know of the samples, besides their values."""

    strata: np.ndarray | None = None  # only in fitting
    depths: np.ndarray | None = None
    will_be_tested: bool = False  # these same samples, so that no value may rest on the outcome


NOTHING_KNOWN = Samples()


@dataclass(frozen=True, eq=False)
class Step:
    """Values are samples × features."""

    name: ClassVar[str]  # under which its arrays are saved
    words: ClassVar[str]  # a sentence for the methods
    positive: ClassVar[tuple[str, ...]] = ()  # those of its arrays that must be

    @classmethod
    def fit(cls, values: np.ndarray, samples: Samples = NOTHING_KNOWN) -> Self:
        """To training samples."""
        return cls()

    def apply(self, values: np.ndarray, samples: Samples = NOTHING_KNOWN) -> np.ndarray:
        raise NotImplementedError

    def formula(self, x: str, depth: str, learned: dict[str, str]) -> str:
        """`apply` for a spreadsheet's cell x, where a gap is "". `learned` are cells too."""
        raise NotImplementedError

    def described(self) -> str:
        """Say what this step did, now that it is fitted."""
        return self.words

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def take(self, positions: np.ndarray) -> Self:
        return type(self)(**{name: array[positions] for name, array in self.arrays.items()})

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        names = parts[0].arrays
        return cls(**{name: np.concatenate([getattr(p, name) for p in parts]) for name in names})


def if_number(x: str, formula: str, otherwise: str = '""') -> str:
    return f"IF(ISNUMBER({x}),{formula},{otherwise})"


def on_grid(
    values: np.ndarray, mean: np.ndarray, step: np.ndarray, rounding: np.ufunc = np.rint
) -> np.ndarray:
    """Round to whole steps from the mean, so that a model keeps no one sample's value."""
    return mean + step * rounding((values - mean) / np.where(step > 0, step, 1))


def bounds(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give each column's least and greatest value, rounded outwards to half standard deviations."""
    mean = np.nanmean(values, axis=0, dtype=float)
    step = np.nanstd(values, axis=0, dtype=float) / 2
    least = on_grid(np.nanmin(values, axis=0), mean, step, np.floor)
    return least, on_grid(np.nanmax(values, axis=0), mean, step, np.ceil)


def column_sums(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of the values that are present, and how many those are (1 at least)."""
    if not (missing := np.isnan(values)).any():
        return values.sum(axis=0, dtype=float), np.full(values.shape[1], max(len(values), 1))
    sums = np.where(missing, 0, values).sum(axis=0, dtype=float)
    return sums, np.maximum(len(values) - missing.sum(axis=0), 1)
