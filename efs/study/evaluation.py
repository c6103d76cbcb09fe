"""How well the procedure classifies samples that it has not seen, and whether that beats chance."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from efs.data.design import Design

_Z = float(ndtri(0.975))
MAX_ROOM_ABOVE = 0.6 * _Z  # ÷ √count: a fifth more than the binomial margin at its widest


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """One entry for each time a sample was tested."""

    fold: np.ndarray
    row: np.ndarray
    probabilities: np.ndarray

    @classmethod
    def of(cls, tests: list[np.ndarray], probabilities: list[np.ndarray]) -> "OutOfFold":
        fold = np.repeat(np.arange(len(tests)), [len(test) for test in tests])
        return cls(fold, np.concatenate(tests), np.vstack(probabilities))

    @property
    def predicted(self) -> np.ndarray:
        return self.probabilities.argmax(axis=1)

    def by_sample(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows that were tested, and for each the mean of its entries of `values`."""
        rows, entry_of, times = np.unique(self.row, return_inverse=True, return_counts=True)
        return rows, np.bincount(entry_of, values) / times


@dataclass(frozen=True)
class Verdict:
    balanced_accuracy: float
    interval: tuple[float, float]  # 95%
    chance: float

    @property
    def signal(self) -> bool:
        return self.interval[0] > self.chance


def judge(out_of_fold: OutOfFold, design: Design) -> Verdict:
    """The interval counts subjects: neither repeats nor a subject's other rows are new evidence."""
    rows, right = out_of_fold.by_sample(out_of_fold.predicted == design.outcome.y[out_of_fold.row])
    tested = design.take(rows)
    y = np.unique(tested.outcome.y, return_inverse=True)[1]
    accuracy = float(np.mean(np.bincount(y, right) / np.bincount(y)))
    subjects = tested.subjects_per_stratum[tested.subjects_per_stratum > 0]
    count = len(subjects) ** 2 / (1 / subjects).sum()
    return Verdict(accuracy, _interval(accuracy, count), 1 / len(subjects))


def _interval(accuracy: float, count: float) -> tuple[float, float]:
    """Wilson's, with more room above: the final panel learns from more samples than any fold's.

    With Wilson's own upper end, the final panel beat it in a sixth of simulated studies.
    """
    reach = accuracy + MAX_ROOM_ABOVE / count**0.5
    high = min(wilson_interval(accuracy, count / 4)[1], reach)
    return wilson_interval(accuracy, count)[0], float(high)


def wilson_interval(share: float, count: float) -> tuple[float, float]:
    centre = share + _Z**2 / (2 * count)
    half = _Z * np.sqrt(share * (1 - share) / count + (_Z / (2 * count)) ** 2)
    low, high = np.clip(np.array([centre - half, centre + half]) / (1 + _Z**2 / count), 0, 1)
    return float(min(low, share)), float(max(high, share))
