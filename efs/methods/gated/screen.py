"""A quick search for features that tell about the outcome only in pairs, or along a curve."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import chdtrc, chdtri

from efs.core.ranks import differences, ranks_of_columns
from efs.methods.gated.pairs import pair_hits
from efs.methods.task import Task, best_first
from efs.outcomes import Classes, Outcome
from efs.runtime.batches import batches

PERFECT_XOR = 0.65  # the χ² that it reaches, with some luck, for each sample
PAIR_BUDGET = 2.5e10  # pairs × samples × classes tried: a few seconds at most
SIGNIFICANCE = 0.05
MAX_HITS = 48
MAX_PLAIN_HITS = 16
FULL_TRUST = 10
_TALL = 2**15  # a batch is never narrower than the columns that are ranked side by side


@dataclass(frozen=True, eq=False)
class Screen:
    fired: bool  # something passed Bonferroni's bar
    shortlist: np.ndarray  # columns over that bar, ascending: idle ones would derail the network
    evidence: np.ndarray  # each column's −log10 of the false hits expected to be as strong, or 0
    pairs: list[tuple[int, int]]  # those that passed the bar, strongest first
    paired: np.ndarray  # the columns among which every pair was tried, ascending

    @property
    def trust(self) -> np.ndarray:
        """Give each column's evidence, up to the level beyond which features count alike."""
        return np.minimum(self.evidence, FULL_TRUST)


def _ranks(
    X: np.ndarray, rows: np.ndarray, columns: np.ndarray
) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield each batch of the columns, with its ranks as features × samples."""
    for part in batches(len(columns), min(4 * len(rows), _TALL)):
        yield part, ranks_of_columns(X, rows, columns[part])


def _contrasts(outcome: Outcome) -> tuple[np.ndarray, np.ndarray]:
    """Orthogonal columns that span the outcome, and the rows that a product may follow."""
    if isinstance(outcome, Classes) and outcome.offset is None:
        return outcome.members, outcome.residuals
    # Ranks, since a few large residuals would make chance look like evidence.
    ranks = pd.DataFrame(outcome.residuals.T).rank()
    contrasts = (ranks - ranks.mean()).to_numpy(np.float32)
    return np.linalg.qr(contrasts)[0][:, : max(outcome.n_outputs - 1, 1)], contrasts.T + np.float32(
        1e-9
    )


def _single_p_values(
    X: np.ndarray, rows: np.ndarray, outcome: Outcome
) -> tuple[np.ndarray, np.ndarray]:
    """For a plain relation to the outcome, and for a curved one."""
    members = _contrasts(outcome)[0]
    contrasts = np.array((members / np.linalg.norm(members, axis=0)).T, np.float32, order="C")
    chi2 = np.empty((X.shape[1], 3))
    for part, ranks in _ranks(X, rows, np.arange(X.shape[1])):
        differences(ranks, contrasts, chi2[part])
    plain = chi2[:, 0]
    curved = chi2[:, 1] + chi2[:, 2]
    freedom = max(outcome.n_outputs - 1, 1)
    return _p_values(plain, freedom), _p_values(curved, 2 * freedom)


def _p_values(chi2: np.ndarray, freedom: int) -> np.ndarray:
    """1 wherever it would be over 0.05, since the exact value is slow to compute and not needed."""
    result = np.ones(len(chi2))
    notable = chi2 > chdtri(freedom, SIGNIFICANCE)
    result[notable] = chdtrc(freedom, chi2[notable])
    return result


def _screen_pairs(
    X: np.ndarray, rows: np.ndarray, outcome: Outcome, columns: np.ndarray
) -> list[tuple[float, tuple[int, int]]]:
    """Pairs, each with the number of false hits expected to be as strong, where that is under 1."""
    members, contrasts = _contrasts(outcome)
    tests = len(contrasts) * len(columns) * (len(columns) - 1) / 2
    if not tests:
        return []
    Z = np.empty((len(columns), len(rows)), np.float32)
    for part, ranks in _ranks(X, rows, columns):
        ranks -= (ranks @ members / np.square(members).sum(axis=0)) @ members.T
        spread = np.sqrt(np.einsum("ij,ij->i", ranks, ranks) / len(rows))
        np.divide(ranks, spread[:, None] + 1e-6, out=Z[part])
    bar = chdtri(1, min(1 / tests, SIGNIFICANCE))
    return [
        (tests * chdtrc(1, chi2), (int(columns[i]), int(columns[j])))
        for contrast in contrasts
        for chi2, i, j in pair_hits(Z, contrast, bar)
    ]


def pairs_can_stand_out(n_samples: float, n_features: int) -> bool:
    """Whether a perfect XOR could pass the bar. If not, trying the pairs is only a cost."""
    return chdtrc(1, PERFECT_XOR * n_samples) * n_features * (n_features - 1) / 2 < SIGNIFICANCE


def _affordable(outcome: Outcome) -> int:
    """The number of features among which every pair can be tried."""
    return int((2 * PAIR_BUDGET / outcome.residuals.size) ** 0.5)


def pairable(task: Task, rows: np.ndarray) -> np.ndarray:
    """The columns that a screen of these rows alone would pair, ascending."""
    rows = rows[task.design.take(rows).independent_rows(task.seed)]
    outcome = task.outcome.take(rows)
    n = task.X.shape[1]
    if n <= _affordable(outcome):
        return np.arange(n)
    p_values = np.minimum(*_single_p_values(task.X, rows, outcome))
    return np.sort(best_first(-p_values)[: _affordable(outcome)])


def screen(task: Task, try_pairs: bool = True, lenient: bool = False) -> Screen:
    """Search the task's features. If `lenient`, the best hit counts even under the bar."""
    X = task.X
    n = task.X.shape[1]
    rows = task.design.independent_rows(task.seed)
    outcome = task.outcome.take(rows)
    plain, curved = _single_p_values(X, rows, outcome)
    paired = np.sort(best_first(-np.minimum(plain, curved))[: _affordable(outcome) * try_pairs])
    # A covariate sharpens the test of a pair if it explains other things, and else it blunts it.
    versions = [outcome] if outcome.offset is None else [outcome, replace(outcome, offset=None)]
    hits: list[tuple[float, tuple[int, ...]]] = [
        (len(versions) * expected, pair)
        for version in versions
        for expected, pair in _screen_pairs(X, rows, version, paired)
    ]
    # A plain difference between classes of unequal size also looks like a curve, but a weaker one.
    hits += [(n * curved[i], (int(i),)) for i in np.flatnonzero(curved < np.minimum(1 / n, plain))]
    hits.sort()

    plainest = [(n * plain[i], (int(i),)) for i in best_first(-plain)[:MAX_PLAIN_HITS]]

    false_hits = np.ones(n)
    for expected, columns in hits + plainest:
        false_hits[list(columns)] = np.minimum(false_hits[list(columns)], expected)
    certain = [columns for expected, columns in hits if expected < SIGNIFICANCE]
    if lenient and hits and not certain:
        certain = [hits[0][1]]
    shortlist = list(dict.fromkeys(column for columns in certain for column in columns))[:MAX_HITS]
    shortlist += [i for expected, (i,) in plainest if expected < SIGNIFICANCE]
    return Screen(
        fired=bool(certain),
        shortlist=np.unique(shortlist).astype(int),
        evidence=-np.log10(np.maximum(false_hits, 1e-300)),
        pairs=list(dict.fromkeys((hit[0], hit[1]) for hit in certain if len(hit) == 2)),
        paired=paired,
    )
