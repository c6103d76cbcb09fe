"""The ratio route, for two features that share a large factor while the outcome moves their ratio.

On a log scale the ratio is a difference. It is small beside the shared factor, so it takes large
weights of opposite sign, which the wide route's strong decay forbids.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from efs.core.network import Network
from efs.methods.complements import in_that_order
from efs.methods.task import Ranking, Task, best_first, places
from efs.methods.weighted_sum import fit_weighted_sum
from efs.outcomes import Survival
from efs.runtime.batches import batches

PAIR_BUDGET = 2**20  # every pair of 1,024 features, or the best 50 of 20,000 with all others
WILD = 4.0  # standard deviations
SHARED = 0.5  # the least correlation; the wide route can weigh features that share less
LEAD = 1.2  # a pair must explain this many times what the best single feature does
NOISE = 0.005  # added to each variance, so that the rounding between two copies is no ratio
SIGNIFICANCE = 0.05
MAX_HITS = 16
CANDIDATES = 32  # of the wide route's best, for forward selection
RIDGE_ON_COVARIANCE = 0.03
RIDGES = np.geomspace(0.003, 10, 8)  # on the covariance too
RIDGE_BESIDE_RATIOS = 1.0  # at the least, which halves the weight of a lone feature


class Ratio(NamedTuple):
    false_hits: float  # how many pairs chance would make as strong
    pair: tuple[int, int]
    tests: float  # among how many pairs it was found


def _tamed(X: np.ndarray) -> np.ndarray:
    """Put wild values at the mean, like missing ones.

    Even clipped, one would outweigh a ratio. Softening would bend the shared factor, which then
    would not cancel.
    """
    return X * (np.abs(X) < WILD)


def _tamed_blocks(X: np.ndarray, rows: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    for part in batches(X.shape[1], 4 * len(rows)):
        block = X[rows, part]
        block[np.abs(block) >= WILD] = 0
        yield part, block


def _unit_columns(X: np.ndarray) -> np.ndarray:
    """Centre the columns and scale them to length 1, in place. Their products are then r."""
    X -= X.mean(axis=0)
    X /= _lengths(X)
    return X


def _lengths(X: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->j", X, X)) + 1e-12


def _evidence(task: Task, columns: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray]:
    """Give these features and the outcome's residuals as unit columns, in independent samples."""
    rows = task.design.independent_rows(task.seed)
    X = _tamed(task.X[:, columns][rows])
    residuals = task.outcome.residuals.T[rows]
    return _unit_columns(X), _unit_columns(residuals)


def screen_ratios(task: Task) -> list[Ratio]:
    """Find the pairs that explain most beyond the sum of what each member explains alone."""
    rows = task.design.independent_rows(task.seed)
    residuals = _unit_columns(task.outcome.residuals.T[rows])
    n = task.X.shape[1]
    lengths = np.empty(n, np.float32)
    alone = np.empty((n, residuals.shape[1]), residuals.dtype)
    for part, block in _tamed_blocks(task.X, rows):
        block -= block.mean(axis=0)
        lengths[part] = _lengths(block)
        alone[part] = block.T @ residuals / lengths[part, None]
    needed = LEAD * np.square(alone).max(axis=0) + 1e-12
    needed[needed >= 1] = np.inf  # no pair can explain more than all
    strength = (np.square(alone) / needed).max(axis=1)
    pinned = np.zeros(n, bool) if task.pinned is None else task.pinned
    i, j, r, correlated = _promising_pairs(task.X, rows, lengths, strength + pinned)

    a, b, r = alone[i], alone[j], r[:, None] / (1 + NOISE)
    apart = a**2 + b**2
    together = np.minimum((apart - 2 * r * a * b) / (1 - r**2), 0.999)
    chi2 = (len(rows) - 3) * np.log(np.maximum(1 - apart, 1e-3) / (1 - together))
    pins = pinned[i].astype(int) + pinned[j]
    chi2 = np.where((together > needed) | (pins == 2)[:, None], chi2, 0).max(axis=1)

    # Only correlated pairs are tested, and the outcome has no say in which those are. A pair with
    # one or two pinned members may have been chosen from fewer still.
    k = int(pinned.sum())
    hits = []
    for count, tried in enumerate([correlated, k * n, k * (k - 1) / 2]):
        tests = min(tried, correlated) * residuals.shape[1]
        among = np.flatnonzero((pins == count) & (chi2 > 0))
        for h in among[best_first(chi2[among])[:MAX_HITS]]:
            hits.append(Ratio(tests * chdtrc(1, float(chi2[h])), (int(i[h]), int(j[h])), tests))
    return sorted(hits, key=lambda hit: hit.false_hits)[:MAX_HITS]


def _promising_pairs(
    X: np.ndarray, rows: np.ndarray, lengths: np.ndarray, strength: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Pair the strongest columns with all others, and give those that could do, with their r.

    `strength` is the share that a column explains of what a pair must, or 1 more if it is pinned.
    Two columns explain at most their sum over 1 − |r|, which rules out nearly every pair.
    The last result estimates how many of all pairs are correlated enough to be tested.
    """
    n = X.shape[1]
    order = best_first(strength)
    affordable = max(PAIR_BUDGET // n, np.count_nonzero(strength >= 1), 1)
    leaders = order[: min(affordable, np.count_nonzero(strength))]
    leading = _unit_columns(_tamed(X.take(leaders, axis=1)[rows])).T
    # The leaders are centred, so the others need not be. A constant goes with none of them.
    scales = np.where(lengths > 1e-3, 1 / lengths, 0)
    correlations = np.empty((len(leaders), n), np.float32)
    for part, block in _tamed_blocks(X, rows):
        correlations[:, part] = leading @ block * scales[part]
    reach = np.abs(correlations)
    partners = np.count_nonzero(reach >= SHARED) / max(len(leaders), 1) - 1
    reach += strength
    at, j = np.divmod(np.flatnonzero(reach >= 1 - strength[leaders, None]), n)
    r = correlations[at, j]
    kept = (np.abs(r) >= SHARED) & (places(order)[j] > at)
    return leaders[at][kept], j[kept], r[kept], max(n * partners / 2, kept.sum(), 1)


def has_ratio(hits: list[Ratio]) -> bool:
    """Tell whether the best pair passes Bonferroni's bar."""
    return bool(hits) and hits[0].false_hits < SIGNIFICANCE


def rank_by_ratios(task: Task, hits: list[Ratio], wide: Ranking) -> Ranking[Network]:
    """Put the best pair first, then other pairs that add to it, then the best single additions."""
    pinned = [] if task.pinned is None else np.flatnonzero(task.pinned).tolist()
    members = [column for hit in hits for column in hit.pair]
    columns = list(dict.fromkeys([*pinned, *members, *wide.order[:CANDIDATES].tolist()]))
    Z, residuals = _evidence(task, np.array(columns))
    selection = _ForwardSelection(Z, residuals)
    pairs: list[tuple[int, int]] = []
    for hit in hits:
        both = [columns.index(column) for column in hit.pair]
        is_new = not {*both} & {*selection.chosen}
        if not pairs or (is_new and hit.tests * selection.p_value(both) < SIGNIFICANCE):
            pairs.append(hit.pair)
            selection.add(both)
    selection.add(list(range(len(pinned))))
    while len(selection.chosen) < len(columns):
        selection.add([selection.best()])
    first = np.array(columns)[selection.chosen]
    order = np.concatenate([first, wide.order[~np.isin(wide.order, first)]])
    return Ranking(order, in_that_order(wide.scores, order), retrain_weakly, pairs=tuple(pairs))


class _ForwardSelection:
    """The covariance of features and residuals that a ridge fit to the chosen features leaves."""

    def __init__(self, Z: np.ndarray, residuals: np.ndarray) -> None:
        self.samples, self.n = Z.shape
        both = np.hstack([Z, residuals], dtype=float)
        self.left = both.T @ both
        self.left[: self.n, : self.n] += RIDGE_ON_COVARIANCE * np.eye(self.n)
        self.chosen: list[int] = []

    def add(self, features: list[int]) -> None:
        for k in features:
            if k not in self.chosen:
                self.chosen.append(k)
                self.left = self.left - np.outer(self.left[k], self.left[k]) / self.left[k, k]

    def best(self) -> int:
        """Find the feature that would lower the error most."""
        variances = np.maximum(self.left.diagonal()[: self.n], 1e-9)
        gains = np.square(self.left[: self.n, self.n :]).sum(axis=1) / variances
        gains[self.chosen] = -1
        return int(gains.round(9).argmax())

    def p_value(self, pair: list[int]) -> float:
        """Test whether the pair adds to the chosen features."""
        with_outcome = self.left[pair, self.n :]
        slopes = np.linalg.solve(self.left[np.ix_(pair, pair)], with_outcome)
        share = (slopes * with_outcome).sum(axis=0) / (self.left.diagonal()[self.n :] + 1e-12)
        return float(chdtrc(2, -(self.samples - len(self.chosen) - 3) * np.log1p(-share.max())))


def retrain_weakly(task: Task) -> Network:
    """Fit a weighted sum of unsoftened values, in which only the ratios' members are weakly held.

    The other features were chosen for fitting what the ratios leave of these very samples, so
    leave-one-out would trust them far too much.
    """
    Z, residuals = _evidence(task, slice(None))
    tamed = _tamed(task.X)
    ridges = np.full(Z.shape[1], _best_ridge(Z, residuals))
    if hits := screen_ratios(task):
        proven = [hit for hit in hits if hit.false_hits < SIGNIFICANCE] or hits[:1]
        members = np.unique([hit.pair for hit in proven])
        ridges = np.maximum(ridges, RIDGE_BESIDE_RATIOS)
        # A wild value leaves the others of its column with far less than unit variance.
        ridges[members] = _best_ridge(Z[:, members], residuals) * tamed[:, members].var(axis=0)

    # To shrink a column is to raise its ridge.
    scales = np.sqrt(ridges.min() / ridges).astype(np.float32)
    scaled = tamed * scales
    ridge = ridges.min() * _curvature(task)
    network = fit_weighted_sum(replace(task, X=scaled), ridge, softens=False)
    if task.outcome.kind == "value":
        # A probability or a rank has limits, but one mistyped cell's squared error would sink R².
        network = replace(network, bound=float(np.abs(scaled @ network.W.T).max()))
    return replace(network, W=network.W * scales)


def _best_ridge(Z: np.ndarray, residuals: np.ndarray) -> float:
    """Choose the ridge on the covariance that has the least leave-one-out error."""
    if Z.shape[1] < len(Z):
        axes, lengths, _ = np.linalg.svd(Z.astype(float), full_matrices=False)
        variances = lengths**2
    else:
        variances, axes = np.linalg.eigh((Z @ Z.T).astype(float))

    def error(ridge: float) -> float:
        kept = variances / (variances + ridge)
        leverage = np.square(axes) @ kept + 1 / len(Z)
        errors = residuals - (axes * kept) @ (axes.T @ residuals)
        return float(np.square(errors / np.maximum(1 - leverage, 1e-9)[:, None]).sum())

    return float(min(RIDGES, key=error))


def _curvature(task: Task) -> float:
    """Give the summed loss's curvature at zero weights, which puts a ridge on that loss's scale."""
    outcome = task.outcome
    if isinstance(outcome, Survival):
        return float(max(outcome.events.sum(), 1))
    c = outcome.n_outputs
    return len(outcome) * ((c - 1) / c**2 if outcome.kind == "classes" else 1)
