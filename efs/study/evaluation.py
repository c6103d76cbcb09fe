"""How well a panel predicts samples that played no part in it, and whether that beats chance."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import ndtri

from efs.core.batches import batches
from efs.data.design import Design
from efs.study.fold import Fold

CHARGE = 0.01  # for each doubling of the size
DRAWS = 1000
FEW_SUBJECTS = 20  # under it the bootstrap is too coarse to decide the signal
_Z = float(ndtri(0.975))

# What decides the signal. In the first release, each fold also chose a size of its own.
Rule = Literal["interval", "permutations", "first release"]


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The arrays have an entry for each time that a sample was tested."""

    fold: np.ndarray
    row: np.ndarray
    probabilities: np.ndarray
    sizes: list[int]  # of each fold's panel
    measure: str
    uncorrected: float  # the score of these predictions
    estimate: float  # which has paid for the choice of size
    interval: tuple[float, float]  # 95%
    chance: float
    signal: bool
    rule: Rule

    @property
    def balanced_accuracy(self) -> float:
        return self.estimate

    @property
    def predicted(self) -> np.ndarray:
        return self.probabilities.argmax(axis=1)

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
    fold, row = entries([fold.test for fold in folds])
    probabilities = np.array([np.vstack([f.probabilities[d] for f in folds]) for d in sizes])
    tested, entry_of = np.unique(row, return_inverse=True)
    design, predictions = design.take(tested), probabilities.argmax(axis=2)

    def scores(weights: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        curves = design.outcome.scores(entry_of, predictions, weights)
        return curves, (curves - CHARGE * np.log2(sizes)).round(9).argmax(axis=1)

    (curve,), (best,) = scores()
    rng, left_out = np.random.default_rng(seed), []
    for part in batches(DRAWS, len(design)):
        drawn = _draw_subjects(design, part.stop - part.start, rng)
        left_out.append(scores(1.0 * (drawn == 0))[0][np.arange(len(drawn)), scores(drawn)[1]])
    draws = np.concatenate(left_out)
    estimate = min(draws.mean(), curve[best]) if len(sizes) > 1 else curve[best]
    wilson, chance = wilson_interval(estimate, effective_count(design)), design.outcome.chance
    ends = [*np.quantile(draws, [0.025, 0.975]), *wilson]
    # Draws that leave out only a few subjects move in big steps, which can hide a true signal.
    in_doubt = design.n_subjects < 2 * FEW_SUBJECTS and min(ends) <= chance < wilson[0]
    return Evaluation(
        fold=fold,
        row=row,
        probabilities=probabilities[best].copy(),
        sizes=[sizes[best]] * len(folds),
        measure=design.outcome.measure,
        uncorrected=float(curve[best]),
        estimate=round(float(estimate), 12),
        interval=(float(min(ends)), float(max(ends))),
        chance=chance,
        signal=bool(min(ends) > chance),
        rule="permutations" if in_doubt or design.n_subjects < FEW_SUBJECTS else "interval",
    )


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
