"""Two or more classes, scored by balanced accuracy."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit

from efs.core.losses import Loss
from efs.core.network import Network
from efs.outcomes.base import RIDGE, Base, Blocks, Scorer, counted_in, subject_of
from efs.wording import listed

CERTAIN = 20  # in log odds


@dataclass(frozen=True, eq=False)
class Classes(Base):
    names: list[Any]
    y: np.ndarray  # for each sample, a position in `names`
    name: str = "class"

    kind = "classes"
    filter_name = "Fisher ratio (FDR)"
    percent = True
    measure = "balanced_accuracy"
    measure_in_words = "balanced accuracy"

    @classmethod
    def of(cls, labels: np.ndarray, name: str = "class") -> Self:
        names, y = np.unique(labels, return_inverse=True)
        return cls(names.tolist(), y, name)

    def __len__(self) -> int:
        return len(self.y)

    @property
    def categories(self) -> Self:
        """Charts and checks sort the samples into these categories."""
        return self

    @property
    def numbers(self) -> np.ndarray:
        return self.y

    @property
    def content(self) -> list:
        """The checksum is taken of this list."""
        return self.labels.tolist()

    def limiting_group(self) -> tuple[str, int]:
        """Name the group that limits the number of folds, and count its samples."""
        sizes = np.bincount(self.strata)[self.strata]
        return f"class {self.labels[sizes.argmin()]}", int(sizes.min())

    @property
    def labels(self) -> np.ndarray:
        return np.array(self.names)[self.y]

    def positions(self, names: Iterable[Any]) -> np.ndarray:
        return np.array([self.names.index(name) for name in names])

    def in_order(self, names: list[Any]) -> Self:
        """Number the classes as in `names`."""
        order = self.positions(names)
        offset = None if self.offset is None else self.offset[:, order]
        return replace(self, names=names, y=np.argsort(order)[self.y], offset=offset)

    def in_order_of_appearance(self) -> Self:
        return self.in_order([self.names[k] for k in pd.unique(self.y)])

    def numbered_like(self, other: Any) -> Self:
        return self.in_order(other.names)

    def output_order(self, other: Any) -> np.ndarray:
        return self.positions(other.names)

    def present(self) -> Self:
        met, y = np.unique(self.y, return_inverse=True)
        return replace(self, names=[self.names[k] for k in met], y=y)

    def as_read(self, values: np.ndarray) -> np.ndarray:
        return np.array(self.names)[values]

    @property
    def columns(self) -> dict[str, np.ndarray]:
        """A tidy table gives the outcome in these columns."""
        return {"class": self.labels}

    @property
    def states(self) -> np.ndarray:
        """Say in a word what kind of outcome each sample has."""
        return self.labels

    @cached_property
    def strata(self) -> np.ndarray:
        return pd.factorize(self.y)[0]

    @property
    def n_outputs(self) -> int:
        return len(self.names)

    @property
    def members(self) -> np.ndarray:
        """Mark each sample's class with 1, in a matrix of samples × classes."""
        return (self.y[:, None] == np.arange(self.n_outputs)).astype(np.float32)

    @property
    def residuals(self) -> np.ndarray:
        """Give what the class sizes and covariates leave unexplained, as contrasts × samples."""
        residuals = self.members - self.members.mean(axis=0)
        if self.offset is not None:
            residuals = (self.members - expit(self.offset)) * self._weights[:, None]
            residuals = (residuals - residuals.mean(axis=0)).astype(np.float32)
        return residuals.T[: 1 if self.n_outputs == 2 else None]

    @property
    def _weights(self) -> np.ndarray:
        return 1 / np.bincount(self.y)[self.y]

    def fitted_to(self, start: Network) -> Network:
        return start if self.offset is None else replace(start, output_activation="logistic")

    def regress(self, C: np.ndarray) -> np.ndarray:
        """Fit each class's log odds against the rest, as if all were equally common.

        The coefficients are outputs × (1 + columns).
        """
        from sklearn.linear_model import LogisticRegression  # slow to import

        weights = self._weights * len(self) / self.n_outputs / RIDGE  # against a penalty of 1
        coefficients = np.zeros((self.n_outputs, 1 + C.shape[1]))
        for k in range(self.n_outputs):
            if (is_member := self.y == k).any() and not is_member.all():
                fit = LogisticRegression().fit(C, is_member, weights)
                coefficients[k] = [*fit.intercept_, *fit.coef_[0]]
            else:  # a new cohort may lack a class
                coefficients[k, 0] = CERTAIN if is_member.any() else -CERTAIN
        return coefficients

    def loss(self, balanced: bool = True) -> Loss:
        """Give the squared error, whose mean weighs classes equally, or else samples."""
        # The covariates' part was fitted with equal classes, so the rest must be too.
        equal = balanced or self.offset is not None
        offset = None if self.offset is None else self.offset.T
        return Loss.squared(self.members.T, self._weights if equal else np.ones(len(self)), offset)

    def deviance(self, sums: np.ndarray) -> tuple[float, np.ndarray]:
        """Give half the deviance of each class's regression against the rest, and its slopes."""
        sums = sums if self.offset is None else sums + self.offset
        weights = self._weights[:, None] * len(self) / self.n_outputs
        loss = np.sum(weights * (np.logaddexp(0, sums) - self.members * sums))
        return float(loss), weights * (expit(sums) - self.members)

    @property
    def varies(self) -> bool:
        """Tell whether the outcome varies enough for a score to show skill."""
        return len(np.unique(self.y)) > 1

    @property
    def chance(self) -> float:
        return 1 / len(np.unique(self.y))

    def score(self, predicted: np.ndarray) -> float:
        """Average, over the classes present, the share of their samples predicted rightly."""
        counts = np.bincount(self.y)
        right = np.bincount(self.y, self.y == predicted)
        return float(np.mean(right[counts > 0] / counts[counts > 0]))

    def weights_in(self, blocks: Blocks) -> np.ndarray:
        """Weigh classes alike within a block, and blocks by their precision.

        A block with only one class has no weight.
        """
        counts = np.zeros((blocks.codes.max() + 1, self.n_outputs))
        np.add.at(counts, (blocks.codes, self.y), 1)
        present = (counts > 0).sum(axis=1)
        precision = present**2 / np.divide(1, counts, where=counts > 0, out=0 * counts).sum(axis=1)
        totals = (present > 1) * precision
        if blocks.are_new:
            totals /= blocks.site_totals(totals)
        return (totals / present)[blocks.codes] / counts[blocks.codes, self.y]

    def chance_in(self, blocks: Blocks) -> float:
        present = pd.Series(self.y).groupby(blocks.codes).transform("nunique")
        return round(float(np.average(1 / present, weights=counted_in(self, blocks))), 12)

    def scorer(
        self, tests: list[np.ndarray], predictions: np.ndarray, blocks: Blocks | None = None
    ) -> Scorer:
        """Make a scorer of `predictions`, which are models × the tests end to end.

        A sample counts once, however often it was tested. A class that a draw gives no weight
        counts whole.
        """
        tested, rows = np.unique(np.concatenate(tests), return_inverse=True)
        own = self.take(tested)
        base = counted_in(own, (blocks or Blocks.single(len(self))).take(tested))
        right = np.array([np.bincount(rows, p == own.y[rows]) for p in predictions])
        right = right / np.bincount(rows)
        classes = [np.flatnonzero((own.strata == k) & (base > 0)) for k in np.unique(own.strata)]

        def scores(weights: np.ndarray | None = None) -> np.ndarray:
            weights = np.ones((1, len(own))) if weights is None else weights
            total = np.zeros((len(weights), len(right)))
            for members in filter(len, classes):
                w = weights[:, members] + ~weights[:, members].any(axis=1, keepdims=True)
                w = w * base[members]
                total += base[members].sum() * (w @ right[:, members].T) / w.sum(axis=1)[:, None]
            return (total / base.sum()).round(12)  # so that equal scores tie, and round alike

        return scores

    def in_words(self, score: float) -> str:
        return f"{self.shown(score)} balanced accuracy"

    def summary(self) -> dict[str, str]:
        return {
            f"Class {name}": f"{n:,} ({n / len(self):.0%})"
            for name, n in zip(
                self.names, np.bincount(self.y, minlength=self.n_outputs), strict=True
            )
        }

    def claim(self, size: int) -> str:
        """Say what a panel of this size does."""
        subject = subject_of(size, "tell")
        if self.n_outputs == 2:
            return f"{subject} {self.names[0]} from {self.names[1]}"
        names = listed(self.names) if self.n_outputs <= 4 else f"the {self.n_outputs} classes"
        return f"{subject} {names} apart"
