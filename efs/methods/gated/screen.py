"""A quick search for features that tell about the outcome only in pairs, or through a bend."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc, chdtri

from efs.core.batches import batches
from efs.core.jit import compiled
from efs.methods.task import Task, best_first
from efs.outcomes import Classes, Outcome

PERFECT_XOR = 0.65  # the χ² that it reaches, with some luck, for each sample
PAIR_BUDGET = 2.5e10  # pairs × samples × classes tried: a few seconds at most
SIGNIFICANCE = 0.05
MAX_HITS = 48
MAX_PLAIN_HITS = 16
_PAIR_BLOCK = 512


@dataclass(frozen=True, eq=False)
class Screen:
    fired: bool  # something passed Bonferroni's bar
    shortlist: np.ndarray  # columns over that bar, ascending: idle ones would derail the network
    evidence: np.ndarray  # each column's −log10 of the false hits expected to be as strong, or 0
    pairs: list[tuple[int, int]]  # those that passed the bar, strongest first
    paired: np.ndarray  # the columns among which every pair was tried, ascending


@compiled
def _ranks_of_rows(rows: np.ndarray) -> np.ndarray:
    """Ranks of scaled values, centred and scaled to ±√3; ties share theirs.

    Counting into fine bins is ten times as fast as sorting, and only makes close values tie.
    """
    length = rows.shape[1]
    half = 2 * length + 64
    ranks, bins = np.empty_like(rows), np.empty(length, np.uint32)
    counts, rank_of = np.empty(2 * half + 1, np.int32), np.empty(2 * half + 1, np.float32)
    for i in range(len(rows)):
        for j in range(length):
            bins[j] = np.int32(half * (1 + rows[i, j] / (1 + abs(rows[i, j]))))
        counts[:] = 0
        for j in range(length):
            counts[bins[j]] += 1
        below = 0
        for k in range(len(counts)):
            rank_of[k] = 2 * below + counts[k] - length
            below += counts[k]
        for j in range(length):
            ranks[i, j] = rank_of[bins[j]] * np.float32(3**0.5 / length)
    return ranks


def _ranks(X: np.ndarray) -> np.ndarray:
    """Features × samples."""
    return _ranks_of_rows(np.ascontiguousarray(X.T))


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


def _class_difference(Z: np.ndarray, members: np.ndarray) -> np.ndarray:
    """χ² for each row of Z being unrelated to the `members`, whose columns are orthogonal."""
    Z = Z - Z.mean(axis=1, keepdims=True)
    between = ((Z @ members) ** 2 / np.square(members).sum(axis=0)).sum(axis=1)
    return between * Z.shape[1] / (np.einsum("ij,ij->i", Z, Z) + 1e-6)


def _single_p_values(
    X: np.ndarray, rows: np.ndarray, outcome: Outcome
) -> tuple[np.ndarray, np.ndarray]:
    """For a plain relation to the outcome, and for one in a bend."""
    members = _contrasts(outcome)[0]
    plain, bent = np.empty((2, X.shape[1]))
    for part in batches(X.shape[1], 4 * len(X)):
        Z = _ranks(X[rows, part])
        square = Z * Z / 3
        plain[part] = _class_difference(Z, members)
        second, fourth = square, square * (7 * square - 6)  # Legendre's, but for scale and shift
        bent[part] = _class_difference(second, members) + _class_difference(fourth, members)
    freedom = max(outcome.n_outputs - 1, 1)
    return _p_values(plain, freedom), _p_values(bent, 2 * freedom)


def _p_values(chi2: np.ndarray, freedom: int) -> np.ndarray:
    """1 wherever it would be over 0.05, since the exact value is slow to compute and not needed."""
    result, notable = np.ones(len(chi2)), chi2 > chdtri(freedom, SIGNIFICANCE)
    result[notable] = chdtrc(freedom, chi2[notable])
    return result


def _pair_hits(Z: np.ndarray, contrast: np.ndarray, bar: float) -> list[tuple[float, int, int]]:
    """The strongest pairs of rows whose product follows the contrast with χ² over `bar`."""
    weighted = Z * (contrast / np.linalg.norm(contrast))
    hits: list[tuple[float, int, int]] = []
    for start in range(0, len(Z), _PAIR_BLOCK):
        rows = weighted[start : start + _PAIR_BLOCK]
        for part in batches(len(Z) - start, _PAIR_BLOCK):
            offset = start + part.start
            sums = np.abs(rows @ Z[offset : start + part.stop].T)
            found = np.flatnonzero(sums > bar**0.5)
            i, j = np.divmod(found[best_first(sums.flat[found])], sums.shape[1])
            above_diagonal = start + i < offset + j
            i, j = i[above_diagonal][: 4 * MAX_HITS], j[above_diagonal][: 4 * MAX_HITS]
            # A variance held to 1 or more needs computing only for pairs that are over the bar.
            variance = np.maximum(np.square(rows[i] * Z[offset + j]).sum(axis=1), 1)
            found_chi2 = (sums[i, j] ** 2 / variance).tolist()
            hits += zip(found_chi2, (start + i).tolist(), (offset + j).tolist(), strict=True)
    return [hit for hit in hits if hit[0] > bar]


def _screen_pairs(
    X: np.ndarray, rows: np.ndarray, outcome: Outcome, columns: np.ndarray
) -> list[tuple[float, tuple[int, int]]]:
    """Pairs, each with the number of false hits expected to be as strong, where that is under 1."""
    members, contrasts = _contrasts(outcome)
    tests = len(contrasts) * len(columns) * (len(columns) - 1) / 2
    if not tests:
        return []
    Z = np.empty((len(columns), len(rows)), np.float32)
    for part in batches(len(columns), len(X)):
        ranks = _ranks(X.take(columns[part], axis=1)[rows])
        ranks -= (ranks @ members / np.square(members).sum(axis=0)) @ members.T
        Z[part] = ranks / (ranks.std(axis=1, keepdims=True) + 1e-6)
    bar = chdtri(1, min(1 / tests, SIGNIFICANCE))
    return [
        (tests * chdtrc(1, chi2), (int(columns[i]), int(columns[j])))
        for contrast in contrasts
        for chi2, i, j in _pair_hits(Z, contrast, bar)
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
    outcome, n = task.outcome.take(rows), task.X.shape[1]
    if n <= _affordable(outcome):
        return np.arange(n)
    p_values = np.minimum(*_single_p_values(task.X, rows, outcome))
    return np.sort(best_first(-p_values)[: _affordable(outcome)])


def screen(task: Task, try_pairs: bool = True) -> Screen:
    X, n, rows = task.X, task.X.shape[1], task.design.independent_rows(task.seed)
    outcome = task.outcome.take(rows)
    plain, bent = _single_p_values(X, rows, outcome)
    paired = np.sort(best_first(-np.minimum(plain, bent))[: _affordable(outcome) * try_pairs])
    hits: list[tuple[float, tuple[int, ...]]] = [*_screen_pairs(X, rows, outcome, paired)]
    # A plain difference between classes of unequal size also looks like a bend, but a weaker one.
    hits += [(n * bent[i], (int(i),)) for i in np.flatnonzero(bent < np.minimum(1 / n, plain))]
    hits.sort()

    plainest = [(n * plain[i], (int(i),)) for i in best_first(-plain)[:MAX_PLAIN_HITS]]

    false_hits = np.ones(n)
    for expected, columns in hits + plainest:
        false_hits[list(columns)] = np.minimum(false_hits[list(columns)], expected)
    certain = [columns for expected, columns in hits if expected < SIGNIFICANCE]
    shortlist = list(dict.fromkeys(column for columns in certain for column in columns))[:MAX_HITS]
    shortlist += [i for expected, (i,) in plainest if expected < SIGNIFICANCE]
    return Screen(
        fired=bool(certain),
        shortlist=np.unique(shortlist).astype(int),
        evidence=-np.log10(np.maximum(false_hits, 1e-300)),
        pairs=list(dict.fromkeys((hit[0], hit[1]) for hit in certain if len(hit) == 2)),
        paired=paired,
    )
