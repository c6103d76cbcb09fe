"""Samples that were computed from other samples, as oversampling does to fill a small class."""

import numpy as np
import scipy  # its graphs are slow to import, and so load only when a file needs them
from scipy.special import bdtrc

from efs.data.audit.replicates import (
    FALSE_ALARM,
    FEWEST_FEATURES,
    FEWEST_SAMPLES,
    MOST_SAMPLES,
    nearest_rows,
    varies_freely,
)
from efs.runtime.batches import batches

COMPARED_FEATURES = 200
NEIGHBOURS = 24
FEWEST = 3  # of the interpolated samples in a class, or of the samples that were copied
FEWEST_SHARE = 0.05  # of a class; in a large one, a few samples line up by chance
STRAIGHT = 0.05  # the sine of the largest bend that rounding explains
BETWEEN = 0.95  # share of the features; a later normalisation moves a few
CLOSE = 0.8  # a copy's distance from its original, against that between originals
FEWEST_COPIES = 0.4  # share of a class
EVEN = 0.1  # how much the distances of one sample's copies may vary, as a share
RIGHT_ANGLE = 0.17  # the largest cosine that counts as one


def find_synthetic(values: np.ndarray, rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return those of `rows` that were made from others with the same label."""
    found = np.zeros(len(rows), bool)
    if len(rows) < FEWEST_SAMPLES:
        return rows[found]
    some = _well_measured(values, rows)
    scores = _standardised(some)
    if not _has_room(np.nan_to_num(scores)):
        return rows[found]
    # Noise may have been added on either scale, and is even only on that one.
    scales = np.nan_to_num([scores, _standardised(np.arcsinh(some))])
    for label in np.unique(labels):
        own = np.flatnonzero(labels == label)
        if FEWEST + 2 <= len(own) <= MOST_SAMPLES:
            made = _interpolated(scores[own])
            found[own] = made if made.any() else max(map(_jittered, scales[:, own]), key=np.sum)
    return rows[found]


def _standardised(some: np.ndarray) -> np.ndarray:
    return ((some - np.nanmean(some, axis=0)) / np.nanstd(some, axis=0)).astype(np.float32)


def _has_room(scores: np.ndarray) -> bool:
    """Tell whether the samples vary in several directions. In a plane, many line up by chance."""
    wide = scores if len(scores) < scores.shape[1] else scores.T
    variances = np.linalg.eigvalsh(wide @ wide.T)
    return len(wide) >= FEWEST_FEATURES and variances[-FEWEST_FEATURES] > variances[-1] / 50**2


def _well_measured(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Take the rows' values in some features that are complete, and seldom tied."""
    few = values[rows[:: len(rows) // 20 + 1]]
    levels = np.nansum(few, axis=0, dtype=float)
    best = np.lexsort((-levels, np.isnan(few).sum(axis=0)))
    best = best[: max(len(best) // 5, COMPARED_FEATURES)]
    some = values[np.ix_(rows, best[:: -(-len(best) // COMPARED_FEATURES)])]
    return some[:, varies_freely(some)].astype(float)


def _interpolated(scores: np.ndarray) -> np.ndarray:
    """Mark the rows that lie between two others, as those of SMOTE and ADASYN do."""
    found = np.zeros(len(scores), bool)
    between, is_telling = _between_neighbours(scores, NEIGHBOURS)
    if np.sum(between & is_telling) < max(FEWEST, FEWEST_SHARE * len(scores)):
        return found
    # The rows that were found may have hidden a parent from the others, so look again, and farther.
    while between.any():
        found[np.flatnonzero(~found)[between]] = True
        between = _between_neighbours(scores[~found], 6 * NEIGHBOURS)[0]
    return found


def _between_neighbours(scores: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Tell whether each row lies between two others, and whether no real sample would do so.

    A real sample with a middling load or purity lies between two others too. But it has noise of
    its own, which takes it about as far from their line as from its nearest neighbour.
    """
    n, width = scores.shape
    if n < 3:
        return np.zeros(n, bool), np.zeros(n, bool)
    filled = np.nan_to_num(scores)
    neighbours, distances = nearest_rows(filled, min(k, n - 1))
    first, second, cosines = _straightest_pairs(filled, neighbours, distances)
    sides = (scores[first] - scores) * (scores[second] - scores)
    inside = np.sum(sides < 0, axis=1)
    untied = inside + np.sum(sides > 0, axis=1)
    # Lying between in each feature survives a log, but it takes many features to rule out chance.
    chance = bdtrc(inside - 1, untied, 0.5)
    is_between = (inside >= BETWEEN * untied) & (chance * n * k < FALSE_ALARM)
    is_in_line = (cosines < -np.sqrt(1 - STRAIGHT**2)) & (inside >= FEWEST_FEATURES)
    rising = np.sum(scores[first] < scores[second], axis=1)
    falling = np.sum(scores[first] > scores[second], axis=1)
    to_first, to_second = (np.linalg.norm(filled[end] - filled, axis=1) for end in (first, second))
    # By the triangle's area, this is the distance from the line times the line's length.
    area = to_first * to_second * np.sqrt(np.maximum(1 - cosines**2, 0))
    lacks_noise = area < distances[:, 0] * (to_first + to_second) / 4
    lacks_noise |= is_between & (inside == untied)
    return is_between | is_in_line, lacks_noise & (np.minimum(rising, falling) > width / 10)


def _straightest_pairs(
    scores: np.ndarray, neighbours: np.ndarray, distances: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Find each row's two neighbours that lie most nearly opposite, and their angle's cosine."""
    n, k = neighbours.shape
    pairs = np.empty(n, int)
    cosines = np.empty(n)
    for part in batches(n, k * max(scores.shape[1], k)):
        directions = scores[neighbours[part]] - scores[part, None]
        directions /= np.where(distances[part] > 0, distances[part], np.inf)[..., None]
        every = (directions @ directions.transpose(0, 2, 1)).reshape(-1, k * k)
        pairs[part] = every.argmin(axis=1)
        cosines[part] = every.min(axis=1)
    return neighbours[np.arange(n), pairs // k], neighbours[np.arange(n), pairs % k], cosines


def _jittered(scores: np.ndarray) -> np.ndarray:
    """Mark the rows that are another row plus noise.

    Such copies lie at right angles and equal distances around their original.
    Replicates, which all have noise of
    their own, lie at 60 degrees from one another, and are left to the check for duplicates.
    """
    original = _originals(scores)
    originals, group = np.unique(original, return_inverse=True)
    if len(originals) < FEWEST or scores.shape[1] < RIGHT_ANGLE**-2:  # or chance bends them more
        return np.zeros(len(scores), bool)
    noise = scores - scores[original]
    distances = np.linalg.norm(noise, axis=1)
    apart = nearest_rows(scores[originals], 1)[1][group, 0]
    close = (distances > 0) & (distances < CLOSE * apart)
    # A few such groups come about where some replicates are less noisy than others.
    stars = np.flatnonzero(np.bincount(group[close]) > 1)
    if len(stars) < FEWEST or close.mean() < FEWEST_COPIES:
        return np.zeros(len(scores), bool)
    cosines, spreads = [], []
    for star in stars:
        copies = close & (group == star)
        directions = noise[copies] / distances[copies, None]
        every = directions @ directions.T
        cosines.append(np.abs(every[np.triu_indices_from(every, 1)]).mean())
        spreads.append(np.log(distances[copies]).std(ddof=1))
    are_square = np.mean(cosines) < RIGHT_ANGLE and np.mean(spreads) < EVEN
    return close & are_square & (distances < 2 * np.median(distances[close]))


def _originals(scores: np.ndarray) -> np.ndarray:
    """Link each row to its nearest, and return the row at the heart of each row's group."""
    n = len(scores)
    nearest = nearest_rows(scores, 1)[0][:, 0]
    links = scipy.sparse.coo_array((np.ones(n), (np.arange(n), nearest)), (n, n))
    group = scipy.sparse.csgraph.connected_components(links, directed=False)[1]
    # Noise takes a copy away from the middle, which is all that tells the two of a pair apart.
    remoteness = np.linalg.norm(scores - scores.mean(axis=0), axis=1)
    order = np.lexsort((remoteness, -np.bincount(nearest, minlength=n)))
    return order[np.unique(group[order], return_index=True)[1]][group]
