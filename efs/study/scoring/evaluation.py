"""How well a panel predicts samples that played no part in it, and whether that beats chance."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta
from scipy.special import ndtri

from efs.core.network import answers
from efs.data.design import Design
from efs.study.scoring.added import added_value
from efs.study.scoring.held_out import HeldOut

Score = Annotated[float, Meta(le=1)]
SIGNIFICANCE = 0.05
FEW_SUBJECTS = 20  # under it the bootstrap is too coarse to decide the signal
_Z = float(ndtri(0.975))

# What decides the signal. In the first release, each fold also chose a size of its own.
Rule = Literal["interval", "permutations", "first release"]


@dataclass(frozen=True)
class Gain:
    """What the panel adds to the covariates. Older studies have no test."""

    estimate: float  # of the covariates alone
    gain: float
    gain_interval: tuple[float, float]
    p_value: float | None = None
    # The adjusted hazard ratio, or the odds ratio of the class that the score is for, for one
    # standard deviation of the panel's score; and its 95% interval.
    ratio: tuple[float, float, float] | None = None


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The arrays have an entry for each time that a sample was tested."""

    fold: np.ndarray
    row: np.ndarray
    probabilities: np.ndarray  # or else one column: the predicted value, or the risk
    sizes: list[int]  # of each fold's panel
    measure: str
    uncorrected: float  # the score of these predictions
    estimate: float  # which is corrected for the choice of size
    interval: tuple[float, float]  # 95%
    chance: float
    signal: bool
    rule: Rule
    over_covariates: Gain | None = None
    candidates: tuple[int, ...] = ()  # the sizes chosen among; none in the first release
    table: str | None = None  # of several, the one that was chosen; "" for all together

    @property
    def balanced_accuracy(self) -> float | None:
        return self.estimate if self.measure == "balanced_accuracy" else None

    @property
    def covariates_alone(self) -> float | None:
        return self.over_covariates.estimate if self.over_covariates else None

    @property
    def statistic(self) -> float:
        """A permutation test compares this figure."""
        return self.over_covariates.gain if self.over_covariates else self.estimate

    @property
    def predicted(self) -> np.ndarray:
        return answers(self.probabilities)


def entries(tests: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Give the `fold` and `row` of an evaluation with these tests."""
    return np.repeat(np.arange(len(tests)), [len(test) for test in tests]), np.concatenate(tests)


def needs_permutations(design: Design, tests: list[np.ndarray]) -> bool:
    return design.take(np.concatenate(tests)).n_subjects < FEW_SUBJECTS


def evaluate(held: HeldOut) -> Evaluation:
    """Take the best size on the curve, and correct its score for that choice by bootstrap."""
    outcome = held.design.outcome
    sizes = held.sizes
    has_covariates = len(held.predicted) > len(held.sizes)
    (curve,) = held.scores(None)
    best = held.best
    left_out = []
    for drawn in held.draws():
        curves = held.scores(drawn.scoring)
        chosen = curves[np.arange(len(curves)), drawn.size]
        left_out.append([chosen, curves[:, best], curves[:, -1]])
    draws, of_best, of_covariates = np.hstack(left_out)
    corrected = curve[-1] + (draws - of_covariates).mean() if has_covariates else draws.mean()
    estimate = round(float(min(corrected, curve[best]) if len(sizes) > 1 else curve[best]), 12)
    chance = held.chance
    wilson = estimate, estimate
    if outcome.kind == "classes":
        wilson = wilson_interval(estimate, held.effective_subjects())
    interval = held.interval(draws, *wilson)
    signal = interval[0] > chance
    if outcome.kind == "value" and not signal:
        # R² has no floor, so a few draws that choose a large panel of noise would set the low end.
        low, _ = held.interval(of_best - of_best.mean() + estimate, estimate)
        interval = max(interval[0], min(low, chance)), interval[1]
    gain = None
    if has_covariates:
        more = round(estimate - float(curve[-1]), 12)
        added = added_value(held, best)
        # Where both make the same calls, every draw gains 0, though other samples would differ.
        least = wilson_interval(0, held.effective_subjects())[1] * (outcome.kind == "classes")
        around = held.interval(draws - of_covariates, more - least, more + least)
        gain = Gain(float(curve[-1]), more, around, *added)
        signal &= added.p_value < SIGNIFICANCE
    # Draws that leave out only a few subjects move in big steps, which can hide a true signal.
    in_doubt = not has_covariates and interval[0] <= chance < wilson[0] < estimate
    few = not held.external and held.scored.n_subjects < FEW_SUBJECTS * (1 + in_doubt)
    return Evaluation(
        *entries(held.tests),
        probabilities=held.outputs[best].copy(),
        sizes=[sizes[best]] * len(held.tests),
        measure=outcome.measure,
        uncorrected=float(curve[best]),
        estimate=estimate,
        interval=interval,
        chance=chance,
        signal=signal,
        rule="permutations" if few else "interval",
        over_covariates=gain,
        candidates=tuple(sorted(set(sizes))),
        table=held.table,
    )


def wilson_interval(share: float, count: float) -> tuple[float, float]:
    centre = share + _Z**2 / (2 * count)
    half = _Z * np.sqrt(share * (1 - share) / count + (_Z / (2 * count)) ** 2)
    low, high = np.clip(np.array([centre - half, centre + half]) / (1 + _Z**2 / count), 0, 1)
    return float(min(low, share)), float(max(high, share))
