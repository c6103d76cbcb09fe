"""How well a panel predicts samples that played no part in it, and whether that beats chance."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import ndtri

from efs.core.batches import batches
from efs.core.network import answers
from efs.data.design import Design
from efs.methods.registry import BASELINE
from efs.study.fold import Fold

CHARGE = 0.01  # for each doubling of the size
DRAWS = 1000
FEW_SUBJECTS = 20  # under it the bootstrap is too coarse to decide the signal
_Z = float(ndtri(0.975))

# What decides the signal. In the first release, each fold also chose a size of its own.
Rule = Literal["interval", "permutations", "first release"]


@dataclass(frozen=True)
class Gain:
    """What the panel adds to the covariates."""

    estimate: float  # of the covariates alone
    gain: float
    gain_interval: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The arrays have an entry for each time that a sample was tested."""

    fold: np.ndarray
    row: np.ndarray
    probabilities: np.ndarray  # or else one column: the predicted value, or the risk
    sizes: list[int]  # of each fold's panel
    measure: str
    uncorrected: float  # the score of these predictions
    estimate: float  # which has paid for the choice of size
    interval: tuple[float, float]  # 95%
    chance: float
    signal: bool
    rule: Rule
    baseline: Gain | None = None

    @property
    def balanced_accuracy(self) -> float | None:
        return self.estimate if self.measure == "balanced_accuracy" else None

    @property
    def statistic(self) -> float:
        """What a permutation test compares."""
        return self.baseline.gain if self.baseline else self.estimate

    @property
    def predicted(self) -> np.ndarray:
        return answers(self.probabilities)

    def by_sample(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows that were tested, and for each the mean of its entries of `values`."""
        rows, entry_of, times = np.unique(self.row, return_inverse=True, return_counts=True)
        return rows, np.bincount(entry_of, values) / times


def entries(tests: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The `fold` and `row` of an evaluation with these tests."""
    return np.repeat(np.arange(len(tests)), [len(test) for test in tests]), np.concatenate(tests)


def needs_permutations(design: Design, tests: list[np.ndarray]) -> bool:
    return design.take(np.concatenate(tests)).n_subjects < FEW_SUBJECTS


def choose_size(folds: list[Fold], design: Design, sizes: list[int], seed: int) -> Evaluation:
    """Take the best size on the curve, and pay for that by bootstrap.

    After Tsamardinos, Greasidou and Borboudakis (2018): each draw of subjects chooses a size by the
    same rule, which is scored on the subjects that it left out.
    """
    tests, outcome = [fold.test for fold in folds], design.outcome
    probabilities = np.array([np.vstack([f.probabilities[d] for f in folds]) for d in sizes])
    # The covariates alone, if there are any, come after the sizes.
    alone = [np.hstack([f.predictions[BASELINE][0] for f in folds])] if design.covariates else []
    scores = outcome.scorer(tests, np.array([*answers(probabilities), *alone]))
    design = design.take(np.unique(np.concatenate(tests)))

    def chosen(curves: np.ndarray) -> np.ndarray:
        return (curves[:, : len(sizes)] - CHARGE * np.log2(sizes)).round(9).argmax(axis=1)

    (curve,), (best,) = scores(None), chosen(scores(None))
    rng, left_out = np.random.default_rng(seed), []
    for part in batches(DRAWS, len(design)):
        drawn = _draw_subjects(design, part.stop - part.start, rng)
        curves = scores(1.0 * (drawn == 0))
        left_out.append([curves[np.arange(len(drawn)), chosen(scores(drawn))], curves[:, -1]])
    draws, baselines = np.hstack(left_out)
    paid = curve[-1] + (draws - baselines).mean() if alone else draws.mean()
    estimate = round(float(min(paid, curve[best]) if len(sizes) > 1 else curve[best]), 12)
    chance, wilson = design.outcome.chance, (estimate, estimate)
    if outcome.kind == "classes":
        wilson = wilson_interval(estimate, effective_count(design))
    interval, gain = _interval(draws, *wilson), None
    # Draws that leave out only a few subjects move in big steps, which can hide a true signal.
    in_doubt = outcome.kind == "classes" and not alone and interval[0] <= chance < wilson[0]
    if alone:
        added = round(estimate - float(curve[-1]), 12)
        gain = Gain(float(curve[-1]), added, _interval(draws - baselines, added))
    return Evaluation(
        *entries(tests),
        probabilities=probabilities[best].copy(),
        sizes=[sizes[best]] * len(folds),
        measure=outcome.measure,
        uncorrected=float(curve[best]),
        estimate=estimate,
        interval=interval,
        chance=chance,
        signal=interval[0] > chance and (not gain or gain.gain_interval[0] > 1e-9),
        rule="permutations" if design.n_subjects < FEW_SUBJECTS * (1 + in_doubt) else "interval",
        baseline=gain,
    )


def _interval(draws: np.ndarray, *covered: float) -> tuple[float, float]:
    ends = [*np.quantile(draws, [0.025, 0.975]), *covered]
    return float(min(ends)), float(max(ends))


def _draw_subjects(design: Design, draws: int, rng: np.random.Generator) -> np.ndarray:
    """Draws × samples: how often the sample's subject was drawn, with replacement within strata."""
    subject, stratum = design.subject_strata()
    counts = np.ones((draws, len(stratum)))
    for members in (np.flatnonzero(stratum == k) for k in np.unique(stratum)):
        n = len(members)
        # A draw that leaves nobody out has nothing to be scored on.
        while n > 1 and (again := np.flatnonzero(counts[:, members].all(axis=1))).size:
            counts[np.ix_(again, members)] = rng.multinomial(n, np.full(n, 1 / n), len(again))
    return counts[:, subject]


def effective_count(design: Design) -> float:
    """How many subjects a plain accuracy would need, to be as precise as the balanced one."""
    subjects = design.subjects_per_stratum
    return float(len(subjects) ** 2 / (1 / subjects).sum())


def wilson_interval(share: float, count: float) -> tuple[float, float]:
    centre = share + _Z**2 / (2 * count)
    half = _Z * np.sqrt(share * (1 - share) / count + (_Z / (2 * count)) ** 2)
    low, high = np.clip(np.array([centre - half, centre + half]) / (1 + _Z**2 / count), 0, 1)
    return float(min(low, share)), float(max(high, share))
