"""Two or more classes, scored by balanced accuracy."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from efs.core.losses import Loss
from efs.wording import listed


@dataclass(frozen=True, eq=False)
class Classes:
    names: list[Any]
    y: np.ndarray  # for each sample, a position in `names`

    measure = "balanced_accuracy"
    measure_in_words = "balanced accuracy"

    @classmethod
    def of(cls, labels: np.ndarray) -> Self:
        names, y = np.unique(labels, return_inverse=True)
        return cls(names.tolist(), y)

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, y=self.y[rows])

    @property
    def labels(self) -> np.ndarray:
        return np.array(self.names)[self.y]

    def positions(self, names: Iterable[Any]) -> np.ndarray:
        return np.array([self.names.index(name) for name in names])

    def in_order(self, names: list[Any]) -> Self:
        """The same outcome, with the classes numbered as in `names`."""
        return replace(self, names=names, y=np.argsort(self.positions(names))[self.y])

    def as_met(self) -> Self:
        """Numbered by their first samples, so that what they are called plays no part."""
        return self.in_order([self.names[k] for k in pd.unique(self.y)])

    @cached_property
    def strata(self) -> np.ndarray:
        return pd.factorize(self.y)[0]

    @property
    def n_outputs(self) -> int:
        return len(self.names)

    @property
    def members(self) -> np.ndarray:
        """Samples × classes, of 0 and 1."""
        return np.eye(self.n_outputs, dtype=np.float32)[self.y]

    @property
    def residuals(self) -> np.ndarray:
        """Contrasts × samples, against a model that knows only the class sizes."""
        return (self.members - self.members.mean(axis=0)).T[: 1 if self.n_outputs == 2 else None]

    def loss(self, balanced: bool = True) -> Loss:
        """Squared error, whose mean weighs classes equally, or else samples."""
        weights = 1 / np.bincount(self.y)[self.y] if balanced else np.ones(len(self))
        return Loss.squared(self.members.T, weights)

    @property
    def chance(self) -> float:
        return 1 / len(np.unique(self.y))

    def score(self, predicted: np.ndarray) -> float:
        """The mean, over the classes present, of the share of their samples predicted rightly."""
        counts, right = np.bincount(self.y), np.bincount(self.y, self.y == predicted)
        return float(np.mean(right[counts > 0] / counts[counts > 0]))

    def scores(
        self, rows: np.ndarray, predictions: np.ndarray, weights: np.ndarray | None = None
    ) -> np.ndarray:
        """Draws × models. Each model has predicted `rows`, and each draw weighs the samples.

        A sample counts once, however often it was tested. A class that has no weight counts whole.
        """
        weights = np.ones((1, len(self))) if weights is None else weights
        times, recalls = np.bincount(rows, minlength=len(self)), []
        right = np.array([np.bincount(rows, p == self.y[rows], len(self)) for p in predictions])
        for k in np.unique(self.strata[rows]):
            members = np.flatnonzero((self.strata == k) & (times > 0))
            w = weights[:, members] + ~weights[:, members].any(axis=1, keepdims=True)
            recalls.append(w @ (right[:, members] / times[members]).T / w.sum(axis=1)[:, None])
        return np.mean(recalls, axis=0).round(12)  # so that equal scores tie, and round alike

    def claim(self, size: int) -> str:
        """What a panel does."""
        subject = "This feature tells" if size == 1 else f"These {size:,} features tell"
        if self.n_outputs == 2:
            return f"{subject} {self.names[0]} from {self.names[1]}"
        names = listed(self.names) if self.n_outputs <= 4 else f"the {self.n_outputs} classes"
        return f"{subject} {names} apart"
