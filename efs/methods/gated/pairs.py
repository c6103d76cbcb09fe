"""Pairs of features whose product follows a contrast: first by their signs, then exactly."""

import numpy as np

from efs.core.lanes import RUN
from efs.core.ranks import Signs, best_products
from efs.methods.task import best_first
from efs.runtime.batches import batches
from efs.runtime.cancel import check_cancelled

EXACT = 512  # features among which every pair gets the exact test
MAX_PAIRS = 1000
SIGN_CORRELATION = 0.75  # between a product of two ranks and the product of their signs
MARGIN = 2.6  # standard deviations: of pairs that are just at the bar, 1 in 200 is lost
_LARGEST_GROUP = 240  # samples, whose differing signs are counted in a byte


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
    for start in range(0, len(Z), RUN):
        check_cancelled()
        best_products(Z, contrast, signs, least, start, best)
    return np.sort(best_first(best)[: min(EXACT, np.count_nonzero(best > bar))])


def _signs(Z: np.ndarray, contrast: np.ndarray) -> tuple[Signs, float]:
    """Also how closely the groups' weights follow the contrast, as a correlation."""
    centred = contrast - contrast.mean()
    groups = _groups(centred)
    above = Z > 0
    words = [np.packbits(above.take(group, axis=1), axis=1) for group in groups]
    sizes = np.array([len(group) for group in groups])
    weights = np.array([centred[group].mean() for group in groups], np.float32)
    counts = np.array([np.bitwise_count(each).sum(axis=1) for each in words])
    sums = (2.0 * counts - sizes[:, None]).astype(np.float32)
    fidelity = float(np.sqrt(sizes @ weights**2))
    weights /= fidelity
    mean = sums.sum(axis=0) / Z.shape[1]
    gain = 1 / np.sqrt(np.maximum(1 - mean**2, 1 / Z.shape[1]))
    ends = np.cumsum([each.shape[1] for each in words])
    # The weights sum to 0 over the samples, so only the signs that differ count, and twice.
    signs = Signs(np.hstack(words), ends, 2 * weights, mean, weights @ sums, gain)
    return signs, fidelity


def _groups(centred: np.ndarray) -> list[np.ndarray]:
    """Of samples with much the same contrast: few for classes, and finer ones for a value."""
    order = np.argsort(centred, kind="stable")
    groups = []
    for side in np.split(order, [np.count_nonzero(centred < 0)]):
        is_even = len(np.unique(centred[side])) == 1
        size = _LARGEST_GROUP if is_even else min(16 * (len(side) // 64 + 1), _LARGEST_GROUP)
        groups += [side[at : at + size] for at in range(0, len(side), size)]
    return groups
