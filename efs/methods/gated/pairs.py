"""Pairs of features whose product follows a contrast: first by their signs, then exactly."""

import numpy as np

from efs.core.ranks import Signs, best_products
from efs.methods.task import best_first
from efs.runtime.batches import batches
from efs.runtime.cancel import check_cancelled

EXACT = 512  # features among which every pair gets the exact test
MAX_PAIRS = 1000
SIGN_CORRELATION = 0.75  # between a product of two ranks and the product of their signs
MARGIN = 2.6  # standard deviations: of pairs that are just at the bar, 1 in 200 is lost
_WORD = 32


def pair_hits(Z: np.ndarray, contrast: np.ndarray, bar: float) -> list[tuple[float, int, int]]:
    """The strongest pairs of standardised rows with χ² over `bar`."""
    contrast = (contrast / np.linalg.norm(contrast)).astype(np.float32)
    rows = np.arange(len(Z)) if len(Z) <= EXACT else _promising(Z, contrast, bar)
    sums, variances = np.zeros((2, len(rows), len(rows)), np.float32)
    for part in batches(Z.shape[1], len(rows)):
        block = Z[rows, part]
        weighted = block * contrast[part]
        sums += weighted @ block.T
        variances += np.square(weighted) @ np.square(block).T
    chi2 = np.square(sums) / np.maximum(variances, 1)
    i, j = np.nonzero(np.triu(chi2 > bar, 1))
    best = best_first(chi2[i, j])[:MAX_PAIRS]
    i = i[best]
    j = j[best]
    return [*zip(chi2[i, j].tolist(), rows[i].tolist(), rows[j].tolist(), strict=True)]


def _promising(Z: np.ndarray, contrast: np.ndarray, bar: float) -> np.ndarray:
    """The rows that are in the strongest pairs, ascending."""
    signs, fidelity = _signs(Z, contrast)
    r = SIGN_CORRELATION * fidelity
    least = r * bar**0.5 - MARGIN * (1 - r**2) ** 0.5
    best = np.zeros(len(Z), np.float32)
    for start in range(0, len(Z), EXACT):
        check_cancelled()
        best_products(Z, contrast, signs, least, start, min(start + EXACT, len(Z)), best)
    return np.sort(best_first(best)[: min(EXACT, np.count_nonzero(best > bar))])


def _signs(Z: np.ndarray, contrast: np.ndarray) -> tuple[Signs, float]:
    """Also how closely the words' weights follow the contrast, as a correlation."""
    order = np.argsort(contrast, kind="stable")
    centred = contrast - contrast.mean()
    sides = np.split(order, [np.count_nonzero(centred < 0)])
    groups = [side[at : at + _WORD] for side in sides for at in range(0, len(side), _WORD)]
    count = len(groups) + len(groups) % 2  # the kernel takes two at a time
    words = np.zeros((count, len(Z)), np.uint32)
    weights = np.zeros(count, np.float32)
    sizes = np.zeros(count)
    sums = np.zeros((count, len(Z)), np.float32)
    above = np.ascontiguousarray((Z > 0).T)
    for w, group in enumerate(groups):
        words[w] = (above[group] << np.arange(len(group), dtype=np.uint32)[:, None]).sum(axis=0)
        weights[w] = centred[group].mean()
        sizes[w] = len(group)
        sums[w] = 2.0 * np.bitwise_count(words[w]) - len(group)
    fidelity = float(np.sqrt(sizes @ weights**2))
    weights /= fidelity
    mean = sums.sum(axis=0) / Z.shape[1]
    gain = 1 / np.sqrt(np.maximum(1 - mean**2, 1 / Z.shape[1]))
    # The weights sum to 0 over the samples, so only the signs that differ count, and twice.
    return Signs(words, 2 * weights, mean, weights @ sums, gain), fidelity
