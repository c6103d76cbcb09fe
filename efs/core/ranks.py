"""Kernels of the screen: ranks, and the search for pairs whose product follows a contrast."""

from typing import Any, NamedTuple

import numpy as np

from efs.core.jit import compiled, inner
from efs.core.lanes import set_bits

_ZERO = np.float32(0)


@compiled
def ranks_of_rows(rows: np.ndarray) -> np.ndarray:
    """Ranks of scaled values, centred and scaled to ±√3; ties share theirs.

    Counting into fine bins is ten times as fast as sorting, and only makes close values tie.
    """
    length = rows.shape[1]
    half = 2 * length + 64
    ranks = np.empty_like(rows)
    bins = np.empty(length, np.uint32)
    counts = np.empty(2 * half + 1, np.int32)
    rank_of = np.empty(2 * half + 1, np.float32)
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
            total = spread = between = _ZERO
            for j in range(n):
                total += powers[p, j]
            mean = total / np.float32(n)
            for j in range(n):
                powers[p, j] -= mean
                spread += powers[p, j] * powers[p, j]
            for k in range(len(contrasts)):
                along = _ZERO
                for j in range(n):
                    along += powers[p, j] * contrasts[k, j]
                between += along * along
            out[i, p] = between * n / (spread + 1e-6)


class Signs(NamedTuple):
    """The signs of rows, as bits. The samples in one group share a weight."""

    words: np.ndarray  # uint8, words × rows
    ends: np.ndarray  # of each group's words: an even number of them, whose bits a byte can count
    weights: np.ndarray  # one a group
    # Each row's mean, weighted sum and inverse spread: with many ties, its signs are not balanced.
    mean: np.ndarray
    total: np.ndarray
    gain: np.ndarray


@inner
def _count_differing(words: np.ndarray, w: Any, i: int, start: Any, counts: np.ndarray) -> None:
    """Add those of two words. Unsigned places need no check for wrapping round."""
    on = w + np.uint64(1)
    a = words[w, i]
    b = words[on, i]
    for j in range(np.uint64(len(counts))):
        first = set_bits(np.uint8(a ^ words[w, start + j]))
        counts[j] += np.uint8(first + set_bits(np.uint8(b ^ words[on, start + j])))


@compiled
def best_products(
    Z: np.ndarray,
    contrast: np.ndarray,
    signs: Signs,
    least: float,
    start: int,
    stop: int,
    best: np.ndarray,
) -> None:
    """Pair the rows from `start` to `stop` with all before them; raise `best` to each row's χ².

    Only pairs whose signs reach a z of `least` get the exact test.
    """
    z = np.empty(stop - start, np.float32)
    differing = np.empty(len(z), np.uint8)
    weighted = np.empty_like(contrast)
    passed = np.zeros(len(z) + -len(z) % 8, np.uint8)  # few do, so they are looked for by eights
    mean = signs.mean[start:stop]
    total = signs.total[start:stop]
    gain = signs.gain[start:stop]
    for i in range(stop):
        own_mean = signs.mean[i]
        own_total = signs.total[i]
        for j in range(len(z)):
            z[j] = own_mean * total[j] + own_total * mean[j]
        for group in range(len(signs.weights)):
            for j in range(len(z)):
                differing[j] = 0
            for w in range(signs.ends[group - 1] if group else 0, signs.ends[group], 2):
                _count_differing(signs.words, np.uint64(w), i, np.uint64(start), differing)
            weight = signs.weights[group]
            for j in range(len(z)):
                z[j] += weight * np.float32(np.int32(differing[j]))
        for k in range(len(contrast)):
            weighted[k] = contrast[k] * Z[i, k]
        bar = np.float32(least) / signs.gain[i]
        for j in range(len(z)):
            passed[j] = abs(z[j]) * gain[j] > bar
        for eight, any_passed in enumerate(passed.view(np.uint64)):
            for j in range(8 * eight, 8 * eight + 8 * (any_passed > 0)):
                if passed[j] and start + j > i:
                    along = variance = _ZERO
                    for k in range(len(contrast)):
                        term = weighted[k] * Z[start + j, k]
                        along += term
                        variance += term * term
                    chi2 = along * along / max(variance, np.float32(1))
                    best[i], best[start + j] = max(best[i], chi2), max(best[start + j], chi2)
