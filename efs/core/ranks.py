"""Kernels of the screen: ranks, and the search for pairs whose product follows a contrast."""

from typing import NamedTuple

import numpy as np

from efs.core.jit import compiled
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
    """The signs of rows, as bits. The samples in one word share a weight."""

    words: np.ndarray  # uint32, words × rows
    weights: np.ndarray  # one a word
    # Each row's mean, weighted sum and inverse spread: with many ties, its signs are not balanced.
    mean: np.ndarray
    total: np.ndarray
    gain: np.ndarray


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
        for w in range(0, len(signs.weights), 2):
            a = signs.words[w, i]
            first = signs.weights[w]
            others = signs.words[w, start:stop]
            b = signs.words[w + 1, i]
            second = signs.weights[w + 1]
            more = signs.words[w + 1, start:stop]
            for j in range(len(z)):
                z[j] += first * np.float32(np.int32(set_bits(np.uint32(a ^ others[j]))))
                z[j] += second * np.float32(np.int32(set_bits(np.uint32(b ^ more[j]))))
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
