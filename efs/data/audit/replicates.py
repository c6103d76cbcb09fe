"""Groups of samples that lie far closer to each other than chance would put them.

In d dimensions, a stranger lies within r times the distance of the next with chance r^d.
"""

import numpy as np
import pandas as pd
import scipy  # its graphs are slow to import, and so load only when a file needs them
from scipy.special import pdtrc

from efs.runtime.batches import batches

FEWEST_SAMPLES = 10
MOST_SAMPLES = 5000  # beyond it, comparing all pairs takes seconds
FEWEST_FEATURES = 5
LARGEST_GROUP = 16
# How much closer than strangers, and the share of the samples that must be so. Subtypes make a
# few samples alike, but only replicates make most of them.
RATIOS = (
    (0.8, 0.6),
    (0.65, 0.5),
    (0.5, 0.25),
    (0.4, 0.25),
    (0.3, 0),
    (0.2, 0),
    (0.1, 0),
    (0.03, 0),
)
FALSE_ALARM = 1e-4


def can_find_near_copies(n_samples: int, n_features: int) -> bool:
    return FEWEST_SAMPLES <= n_samples <= MOST_SAMPLES and n_features >= FEWEST_FEATURES


def near_copies(some: np.ndarray, labels: np.ndarray) -> set[tuple[int, int]]:
    """Pairs of rows, which link the members of each group."""
    if not can_find_near_copies(*some.shape):
        return set()
    scores = _ranks(some)
    if not can_find_near_copies(*scores.shape):
        return set()
    n = len(scores)
    neighbours, distances = nearest_rows(scores, min(LARGEST_GROUP, n // 3 + 1))
    for ratio, share in RATIOS:
        close = _before_a_jump(neighbours, distances, ratio)
        group = _groups(neighbours, close, labels)
        first = np.unique(group, return_index=True)[1]
        members = np.bincount(group)[group] > 1
        # A handful of loose groups may be the conditions of an experiment.
        if not members.any() or members.mean() < share or len(first) < (8 if ratio > 0.45 else 4):
            continue
        # Groups would distort the dimension, so it is that of one sample from each.
        strangers = nearest_rows(scores[first], min(8, len(first) - 1))[1]
        chance = ratio ** min(_dimension(strangers), scores.shape[1])
        # A few close pairs can come from one dense corner, so they are held to more.
        expected = n * chance * (0.5 if share else 3)
        found = n - len(first)
        if found > 3 * expected and pdtrc(found - 1, expected) < FALSE_ALARM:
            if members.mean() > 0.25:
                # Replicates are the rule here. To join strangers is safer than to miss some.
                near = np.median(distances[members, 0])
                far = np.median(strangers[:, 0])
                group = _groups(
                    neighbours, close | (distances < np.sqrt(near * far)), labels, group
                )
            first = np.unique(group, return_index=True)[1]
            return {(int(first[g]), row) for row, g in enumerate(group) if first[g] != row}
    return set()


def varies_freely(some: np.ndarray) -> np.ndarray:
    """Mark the features that are neither the same nor missing in a third of the samples.

    The other features bring strangers together.
    """
    ordered = np.sort(np.nan_to_num(some, nan=np.inf), axis=0)
    third = len(some) // 3
    return np.asarray((ordered[third:] > ordered[:-third]).all(axis=0))


def _ranks(some: np.ndarray) -> np.ndarray:
    ranks = pd.DataFrame(some[:, varies_freely(some)]).rank().to_numpy()
    return np.nan_to_num(ranks / np.nanmean(ranks, axis=0) - 1).astype(np.float32)


def _before_a_jump(neighbours: np.ndarray, distances: np.ndarray, ratio: float) -> np.ndarray:
    """Each row's neighbours up to its last jump in distance, if they count it among theirs."""
    jumps = distances[:, :-1] < ratio * distances[:, 1:]
    last = np.where(jumps.any(axis=1), jumps.shape[1] - jumps[:, ::-1].argmax(axis=1), 0)
    close = np.arange(distances.shape[1]) < last[:, None]
    reach = np.where(close, distances, -1).max(axis=1)
    return close & (distances <= reach[neighbours] * (1 + 1e-6))


def _groups(
    neighbours: np.ndarray,
    close: np.ndarray,
    labels: np.ndarray,
    otherwise: np.ndarray | None = None,
) -> np.ndarray:
    """A number for each row. A group that is most of a class is only that class, being distinct."""
    n = len(labels)
    (rows, places) = np.nonzero(close)
    links = scipy.sparse.coo_array((np.ones(len(rows)), (rows, neighbours[rows, places])), (n, n))
    group = scipy.sparse.csgraph.connected_components(links, directed=False)[1]
    y = pd.factorize(labels)[0]
    sizes = np.bincount(group)[group]
    classes = np.bincount(y)[y]
    of_own_class = pd.Series(y).groupby([group, y]).transform("size").to_numpy()
    is_class = (of_own_class > classes / 2) & (of_own_class > 1)
    undone = np.isin(group, group[is_class]) | (sizes > 2 * LARGEST_GROUP)
    return pd.factorize(
        np.where(undone, n + (np.arange(n) if otherwise is None else otherwise), group)
    )[0]


def _dimension(distances: np.ndarray) -> float:
    """Levina and Bickel's estimate, from the farther half of each row's neighbours."""
    far = distances.shape[1]
    near = (distances.shape[1] + 1) // 2
    sound = distances[distances[:, near - 1] > 0]
    spread = np.log(sound[:, far - 1] / sound[:, near - 1]).sum()
    return float(len(sound) * np.sum(1 / np.arange(near, far)) / spread) if spread else 0


def nearest_rows(scores: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's k nearest other rows and their distances, the nearest first."""
    neighbours = np.empty((len(scores), k), int)
    distances = np.empty((len(scores), k))
    squares = np.square(scores).sum(axis=1)
    for part in batches(len(scores), max(len(scores), k * scores.shape[1])):
        squared = squares[part, None] + squares - 2 * scores[part] @ scores.T
        np.fill_diagonal(squared[:, part], np.inf)
        near = np.argpartition(squared, k - 1, axis=1)[:, :k]
        exact = np.linalg.norm(scores[near] - scores[part, None], axis=2)
        order = exact.argsort(axis=1, kind="stable")
        neighbours[part] = np.take_along_axis(near, order, axis=1)
        distances[part] = np.take_along_axis(exact, order, axis=1)
    return neighbours, distances
