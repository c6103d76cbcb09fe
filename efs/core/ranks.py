"""Kernels of the screen: ranks, and the search for pairs whose product follows a contrast."""

from typing import NamedTuple

import numpy as np

from efs.core.jit import compiled, inner
from efs.core.lanes import (
    RUN,
    WIDTH,
    bits_of,
    count_differing,
    fma,
    load,
    lowest_bit,
    prefetch,
    spread,
    store,
    total,
)

_ZERO = np.float32(0)
_SIDE = 2 * WIDTH


@compiled
def ranks_of_columns(X: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Rank scaled values among these rows, as columns × rows, centred and scaled to ±√3.

    Counting into fine bins is ten times as fast as sorting, and only makes close values tie.
    Ties share their rank. Several columns go side by side, so that their counts are summed at once.
    """
    length = len(rows)
    half = 2 * length + 64
    ranks = np.empty((len(columns), length), np.float32)
    values = np.zeros(length * _SIDE, np.float32)
    cells = np.empty(len(values), np.uint32)
    counts = np.empty((2 * half + 1, _SIDE), np.float32)
    by_cell = counts.reshape(-1)
    one = spread(1)
    two = spread(2)
    for start in range(0, len(columns), _SIDE):
        side = min(_SIDE, len(columns) - start)
        for j in range(length):
            row = np.uint64(rows[j])
            prefetch(X, row, columns[start] + 2 * _SIDE)
            for k in range(np.uint64(side)):
                column = np.uint64(columns[np.uint64(start) + k])
                values[np.uint64(j * _SIDE) + k] = X[row, column]
        for j in range(len(values)):
            place = np.int32(half * (1 + values[j] / (1 + abs(values[j]))))
            cells[j] = place * _SIDE + j % _SIDE
        by_cell[:] = 0
        for j in range(len(cells)):
            by_cell[cells[j]] += np.float32(1)
        # Twice the count below a bin, less the length.
        below0 = below1 = spread(np.float32(-length))
        for at in range(len(counts)):
            count0 = load(counts, at, 0)
            count1 = load(counts, at, WIDTH)
            store(counts, at, 0, fma(count0, one, below0), fma(count1, one, below1))
            below0 = fma(count0, two, below0)
            below1 = fma(count1, two, below1)
        for k in range(side):
            for j in range(length):
                twice = by_cell[cells[np.uint64(j * _SIDE + k)]]
                ranks[start + k, j] = twice * np.float32(3**0.5 / length)
    return ranks


@compiled
def differences(ranks: np.ndarray, contrasts: np.ndarray, out: np.ndarray) -> None:
    """Rows × 3: χ² for the ranks, and two even powers, being unrelated to orthonormal contrasts."""
    n = ranks.shape[1]
    powers = np.empty((3, n), np.float32)
    for i in range(len(ranks)):
        for j in range(n):  # Legendre's first, second and fourth, but for scale and shift
            square = ranks[i, j] * ranks[i, j] * np.float32(1 / 3)
            powers[0, j] = ranks[i, j]
            powers[1, j] = square
            powers[2, j] = square * (np.float32(7) * square - np.float32(6))
        for p in range(3):
            whole = squares = between = _ZERO
            for j in range(n):
                whole += powers[p, j]
            mean = whole / np.float32(n)
            for j in range(n):
                powers[p, j] -= mean
                squares += powers[p, j] * powers[p, j]
            for k in range(len(contrasts)):
                along = _ZERO
                for j in range(n):
                    along += powers[p, j] * contrasts[k, j]
                between += along * along
            out[i, p] = between * n / (squares + 1e-6)


class Signs(NamedTuple):
    """The signs of rows, as bits. The samples in one group share a weight."""

    words: np.ndarray  # uint8, rows × words
    ends: np.ndarray  # of each group's words, whose bits a byte can count
    weights: np.ndarray  # one a group
    # Each row's mean, weighted sum and inverse spread: with many ties, its signs are not balanced.
    mean: np.ndarray
    total: np.ndarray
    gain: np.ndarray


@inner
def _chi_square(Z: np.ndarray, i: int, weighted: np.ndarray) -> np.float32:
    """Test row i times the weighted row. Each sum is kept in two halves, which need not wait."""
    whole = Z.shape[1] - Z.shape[1] % _SIDE
    zero = sum0 = sum1 = squares0 = squares1 = spread(0)
    one = spread(1)
    for k in range(0, whole, _SIDE):
        terms0 = fma(load(Z, i, k), load(weighted, 0, k), zero)
        terms1 = fma(load(Z, i, k + WIDTH), load(weighted, 0, k + WIDTH), zero)
        sum0 = fma(terms0, one, sum0)
        sum1 = fma(terms1, one, sum1)
        squares0 = fma(terms0, terms0, squares0)
        squares1 = fma(terms1, terms1, squares1)
    along = total(fma(sum0, one, sum1))
    variance = total(fma(squares0, one, squares1))
    for k in range(whole, Z.shape[1]):
        term = Z[i, k] * weighted[0, k]
        along += term
        variance += term * term
    return along * along / max(variance, np.float32(1))


@compiled
def best_products(
    Z: np.ndarray, contrast: np.ndarray, signs: Signs, least: float, start: int, best: np.ndarray
) -> None:
    """Pair the `RUN` rows from `start` with all before them; raise `best` to each row's χ².

    Only pairs whose signs reach a z of `least` get the exact test.
    """
    words, ends, weights, means, totals, gains = signs
    stop = min(start + RUN, len(Z))
    block = np.zeros((words.shape[1], RUN), np.uint8)
    weighted = np.empty((1, len(contrast)), np.float32)
    for j in range(stop - start):
        for w in range(len(block)):
            block[w, j] = words[start + j, w]
    z = np.empty(RUN, np.float32)
    differing = np.empty(RUN, np.uint8)
    passed = np.zeros(RUN, np.bool_)
    mean = means[start:stop]
    weighted_sum = totals[start:stop]
    gain = gains[start:stop]
    for i in range(stop):
        own_mean = means[i]
        own_total = totals[i]
        for j in range(len(mean)):
            z[j] = own_mean * weighted_sum[j] + own_total * mean[j]
        for group in range(len(weights)):
            first = ends[group - 1] if group else 0
            count_differing(words, i, block, first, ends[group], differing)
            weight = weights[group]
            for j in range(RUN):
                z[j] += weight * np.float32(np.int32(differing[j]))
        bar = np.float32(least) / gains[i]
        for j in range(len(gain)):
            passed[j] = abs(z[j]) * gain[j] > bar
        for k in range(len(contrast)):
            weighted[0, k] = contrast[k] * Z[i, k]
        for at in range(0, RUN, 64):
            left = bits_of(passed, at)
            while left:
                j = at + lowest_bit(left)
                left &= left - 1
                if start + j > i:
                    chi2 = _chi_square(Z, start + j, weighted)
                    best[i], best[start + j] = max(best[i], chi2), max(best[start + j], chi2)
