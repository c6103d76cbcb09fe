"""A number for each sample, scored by R²."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from efs.core.losses import Loss
from efs.core.network import Network
from efs.outcomes.base import (
    RIDGE,
    Base,
    Blocks,
    Scorer,
    counted_in,
    quartiles_in_words,
    subject_of,
)
from efs.outcomes.classes import Classes

STRATUM = 20  # samples in a quantile, at least
MOST_STRATA = 5


@dataclass(frozen=True, eq=False)
class Values(Base):
    name: str
    y: np.ndarray  # log10 of the values as read, if `logged`
    logged: bool = False

    kind = "value"
    filter_name = "Squared correlation"
    measure = "r2"
    measure_in_words = "R²"
    chance = 0.0
    lowest_score = -np.inf

    def __len__(self) -> int:
        return len(self.y)

    @property
    def title(self) -> str:
        return f"log10 {self.name}" if self.logged else self.name

    def as_read(self, values: np.ndarray) -> np.ndarray:
        return 10**values if self.logged else values

    @property
    def columns(self) -> dict[str, np.ndarray]:
        return {"value": self.as_read(self.y)}

    @property
    def states(self) -> np.ndarray:
        return self.categories.labels

    @cached_property
    def categories(self) -> Classes:
        thirds = np.searchsorted(np.quantile(self.y, [1 / 3, 2 / 3]), self.y)
        met, y = np.unique(thirds, return_inverse=True)
        return Classes([f"{('low', 'middling', 'high')[k]} {self.name}" for k in met], y)

    @property
    def numbers(self) -> np.ndarray:
        return self.y

    @property
    def content(self) -> list:
        return self.y.tolist()

    @cached_property
    def strata(self) -> np.ndarray:
        count = np.clip(len(self) // STRATUM, 1, MOST_STRATA)
        return np.argsort(np.argsort(self.y, kind="stable")) * count // len(self)

    def limiting_group(self) -> tuple[str, int]:
        return "each half of the values", len(self) // 2

    @property
    def _left(self) -> np.ndarray:
        """The covariates leave this part of the values to be explained."""
        return self.y if self.offset is None else self.y - self.offset[:, 0]

    @property
    def residuals(self) -> np.ndarray:
        return ((self._left - self._left.mean()) / (self._left.std() or 1))[None].astype(np.float32)

    def loss(self, balanced: bool = True) -> Loss:
        return Loss.squared(self.residuals, np.ones(len(self)))

    def fitted_to(self, start: Network) -> Network:
        scale = float(self._left.std())
        shift = float(self._left.mean())
        return replace(super().fitted_to(start), scale=scale, shift=shift)

    def deviance(self, sums: np.ndarray) -> tuple[float, np.ndarray]:
        errors = sums - self.residuals.T
        return float(np.sum(errors**2) / 2), errors

    @property
    def varies(self) -> bool:
        return len(self) > 3 and bool(np.ptp(self.y))

    def regress(self, C: np.ndarray) -> np.ndarray:
        """Fit a ridge regression on the columns of C, which have mean 0."""
        slopes = np.linalg.solve(
            C.T @ C + RIDGE * np.eye(C.shape[1]), C.T @ (self.y - self.y.mean())
        )
        return np.r_[self.y.mean(), slopes][None]

    def score(self, predicted: np.ndarray) -> float:
        return float(1 - np.mean((self.y - predicted) ** 2) / (self.y.var() or np.inf))

    def weights_in(self, blocks: Blocks) -> np.ndarray:
        """Weigh each sample's squared error. A block whose values do not vary has no weight."""
        spread = np.bincount(blocks.codes, blocks.centred(self.y) ** 2)
        varies = spread > 1e-12 * np.square(self.y).sum()
        if blocks.are_new:
            varies &= np.bincount(blocks.codes) > 3
            return (varies / blocks.site_totals(varies * spread))[blocks.codes]
        return 1.0 * varies[blocks.codes]

    def chance_in(self, blocks: Blocks) -> float:
        return self.chance

    def scorer(
        self, tests: list[np.ndarray], predictions: np.ndarray, blocks: Blocks | None = None
    ) -> Scorer:
        """Make a scorer of R², against each fold's training mean or each block's own mean.

        A sample counts once, however often it was tested.
        """
        rows = np.concatenate(tests)
        tested, sample = np.unique(rows, return_inverse=True)
        y = self.y[rows]
        if blocks is None and len(tests[0]) < len(self):
            trained = [np.delete(self.y, test).mean() for test in tests]
            means = np.repeat(trained, [len(test) for test in tests])
            base = np.ones(len(tested))
            floor = 0.0
        else:
            blocks = blocks or Blocks.single(len(self))
            means = y - blocks.take(rows).centred(y)
            if blocks.codes.any() and not blocks.are_new:  # a known site's level is no skill
                predictions = means + blocks.take(rows).centred(predictions.T).T
            base = counted_in(self.take(tested), blocks.take(tested))
            floor = 0.5  # a draw from a small site may hold only samples that lie near its mean
        squares = (np.vstack([predictions, means]) - y) ** 2
        errors = np.array([np.bincount(sample, each) for each in squares])
        errors = errors * base / np.bincount(sample)
        is_one_cohort = blocks is not None and len(tests[0]) == len(self) and not blocks.codes.any()

        def scores(weights: np.ndarray | None = None) -> np.ndarray:
            weights = np.ones((1, len(tested))) if weights is None else weights
            sums = weights @ errors.T
            if is_one_cohort:  # its mean is uncertain too, so each draw has its own
                shift = weights @ (base * np.bincount(sample, y - means))
                sums[:, -1] -= shift**2 / np.maximum(weights @ base, 1e-300)
            least = floor * weights.sum(axis=1, keepdims=True) * errors[-1].mean() + 1e-300
            return ((sums[:, -1:] - sums[:, :-1]) / np.maximum(sums[:, -1:], least)).round(12)

        return scores

    def in_words(self, score: float) -> str:
        return f"R² = {self.shown(score)}"

    def summary(self) -> dict[str, str]:
        return {
            f"{self.name}, median (interquartile range)": quartiles_in_words(self.as_read(self.y))
        }

    def claim(self, size: int) -> str:
        return f"{subject_of(size, 'predict')} {self.title}"
