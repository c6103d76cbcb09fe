"""Samples that are copies of each other, or closer than chance would put them."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import pdtrc

from efs.core.batches import batches

COMPARED_FEATURES = 400
MOST_FOR_NEAR = 5000  # samples; beyond it, comparing all pairs takes seconds
FEWEST_FEATURES = 5
NEAR, FAR = 4, 8  # the neighbours that set a sample's scale of distance
RATIOS = (0.35, 0.2, 0.1, 0.03)
FALSE_ALARM = 1e-4


def find_duplicates(
    values: np.ndarray, rows: np.ndarray, columns: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """Pairs among `rows`, which have these labels."""
    # Chosen by their sums, so that the order of the features plays no part.
    sums = np.nansum(values[rows[:: len(values) // 50 + 1]], axis=0, dtype=float)[columns]
    chosen = columns[np.argsort(sums, kind="stable")[:: len(columns) // COMPARED_FEATURES + 1]]
    some = values.take(chosen, axis=1)[rows]
    pairs = _copies(lambda at: values[rows[at], columns], some) | _near_copies(some, labels)
    return rows[np.array(sorted(pairs), int).reshape(-1, 2)]


def _copies(whole: Callable[[int], np.ndarray], some: np.ndarray) -> set[tuple[int, int]]:
    alike = defaultdict(list)
    for row, profile in enumerate(some):
        alike[hash(profile.tobytes())].append(row)
    pairs = set()
    for rows in (rows for rows in alike.values() if len(rows) > 1):
        first_with: dict[int, int] = {}
        copies = [(first_with.setdefault(hash(whole(r).tobytes()), r), r) for r in rows]
        # With few or coarse features, different samples agree by chance.
        others = ((some[:1000] == some[rows[0]]) | np.isnan(some[rows[0]])).sum(axis=0)
        others -= sum(row < 1000 for row in rows[:2])
        surprise = -np.log(np.minimum((others + 0.1) / min(len(some), 1000), 1)).sum()
        if surprise > 4 * np.log(len(some)) + 5:
            pairs |= {(first, row) for first, row in copies if first != row}
    return pairs


def _near_copies(some: np.ndarray, labels: np.ndarray) -> set[tuple[int, int]]:
    """Neighbours far closer than the next ones, and more often than the data's dimension explains.

    In d dimensions, a neighbour lies within r times the distance of a later one with chance r^d.
    """
    n = len(some)
    if not FAR + 2 <= n <= MOST_FOR_NEAR:
        return set()
    # Features that are the same, or missing, in a third of the samples bring strangers together.
    ordered, third = np.sort(np.nan_to_num(some, nan=np.inf), axis=0), n // 3
    ranks = (
        pd.DataFrame(some[:, (ordered[third:] > ordered[:-third]).all(axis=0)]).rank().to_numpy()
    )
    if ranks.shape[1] < FEWEST_FEATURES:
        return set()
    scores = np.nan_to_num(ranks / np.nanmean(ranks, axis=0) - 1).astype(np.float32)
    neighbours, distances = _nearest(scores)
    sound = distances[:, NEAR - 1] > 0
    spread = np.log(distances[sound, FAR - 1] / distances[sound, NEAR - 1])
    if not spread.any():
        return set()
    dimension = min(np.sum(1 / np.arange(NEAR, FAR)) / spread.mean(), ranks.shape[1])
    class_sizes = dict(zip(*np.unique(labels, return_counts=True), strict=True))
    for ratio in RATIOS:
        rows, places = np.nonzero(distances[:, : NEAR - 1] < ratio * distances[:, [NEAR - 1]])
        pairs = {
            (int(min(a, b)), int(max(a, b)))
            for a, b in zip(rows, neighbours[rows, places], strict=True)
            if labels[a] != labels[b]
            or class_sizes[labels[a]] > NEAR  # or it is just a small class
        }
        expected = n * (NEAR - 1) * ratio**dimension
        if len(pairs) > 5 * expected and pdtrc(len(pairs) - 1, expected) < FALSE_ALARM:
            return pairs
    return set()


def _nearest(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's FAR nearest other rows and their distances, the nearest first."""
    neighbours, distances = np.empty((len(scores), FAR), int), np.empty((len(scores), FAR))
    squares = np.square(scores).sum(axis=1)
    for part in batches(len(scores), len(scores)):
        apart = squares[part, None] + squares - 2 * scores[part] @ scores.T
        np.fill_diagonal(apart[:, part], np.inf)
        near = np.argpartition(apart, FAR, axis=1)[:, :FAR]
        exact = np.linalg.norm(scores[near] - scores[part, None], axis=2)
        order = exact.argsort(axis=1, kind="stable")
        neighbours[part] = np.take_along_axis(near, order, axis=1)
        distances[part] = np.take_along_axis(exact, order, axis=1)
    return neighbours, distances
