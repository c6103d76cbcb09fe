"""A linear model of each feature, and the moderated F-test of Smyth (2004)."""

from typing import NamedTuple

import numpy as np
import scipy  # its optimisers are slow to import, and a prediction seldom needs one
from scipy.sparse import csr_array
from scipy.special import digamma, fdtrc, polygamma

FEWEST_FOR_A_TREND = 100  # features


class LinearFit(NamedTuple):
    """Each array has an entry for each feature."""

    explained: np.ndarray  # sums of squares: by the tested columns, and left
    residual: np.ndarray
    tested: np.ndarray  # their degrees of freedom
    df_residual: np.ndarray
    mean: np.ndarray


class Slopes(NamedTuple):
    values: np.ndarray  # tested columns × features
    # Tested columns × those again × features. Times its own transpose and a feature's residual
    # variance, it is the covariance of that feature's slopes.
    root: np.ndarray


def fit(
    Y: np.ndarray, covariates: np.ndarray, tested: np.ndarray, blocks: np.ndarray
) -> tuple[LinearFit, Slopes]:
    """Fit each feature where it has values, with an intercept for each block.

    The tested columns' slopes are returned too. Gram–Schmidt is used, so that a column that gaps or
    the other columns make useless just drops out.
    """
    seen = ~np.isnan(Y)
    seen = seen[:, :1] if seen.all() else seen
    members = csr_array((np.ones(len(Y)), (blocks, np.arange(len(Y)))))
    counts = members @ seen

    def centred(values: np.ndarray) -> np.ndarray:
        means = members @ values / np.maximum(counts, 1)
        return (values - means[blocks if len(means) > 1 else 0]) * seen

    Y = np.where(seen, Y, np.float64(0))
    mean = Y.sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
    Y = centred(Y)
    basis = list[np.ndarray]()
    lengths = []
    overlaps = {}
    for column in (*covariates.T, *tested.T):
        new = centred(column[:, None] * seen)
        for i, each in enumerate(basis):
            overlaps[i, len(basis)] = _dot(each, new)
            new -= each * overlaps[i, len(basis)]
        length = np.sqrt(_dot(new, new))
        length[length <= 1e-4 * np.linalg.norm(column)] = np.inf
        basis.append(new / length)
        lengths.append(length)
    parts = np.array([_dot(each, Y) for each in basis])
    k = covariates.shape[1]
    used = np.array([each.any(axis=0) for each in basis]) * np.ones_like(parts)
    residual = np.maximum(_dot(Y, Y) - np.sum(parts**2, axis=0), 0)
    df_residual = seen.sum(axis=0) - (counts > 0).sum(axis=0) - used.sum(axis=0)
    explained = np.sum(parts[k:] ** 2, axis=0)
    m = tested.shape[1]
    root = np.zeros((m, m, seen.shape[1]))
    for i in reversed(range(m)):
        later = sum(overlaps[k + i, k + j] * root[j] for j in range(i + 1, m))
        root[i] = (np.eye(m)[i, :, None] - later) / lengths[k + i]
    root = np.broadcast_to(root, (m, m, Y.shape[1]))
    slopes = Slopes(np.einsum("ijf,jf->if", root, parts[k:]), root)
    return LinearFit(explained, residual, used[k:].sum(axis=0), df_residual, mean), slopes


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", a, b)


def moderated_test(found: LinearFit, trend: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Give each feature's p, and its variance after that is drawn towards the others'.

    With `trend`, it is drawn towards the variances of features with a similar mean.
    """
    p, variances = np.full((2, len(found.mean)), np.nan)
    usable = (found.tested > 0) & (found.df_residual > 0)
    if not usable.any():
        return p, variances
    explained, residual, tested, df_residual, mean = (each[usable] for each in found)
    prior, weight = _prior(residual / df_residual, df_residual, mean if trend else None)
    variances[usable] = np.maximum((weight * prior + residual) / (weight + df_residual), 1e-300)
    total = np.minimum(weight + df_residual, df_residual.sum())
    p[usable] = fdtrc(tested, total, explained / tested / variances[usable])
    return p, variances


def _prior(
    variances: np.ndarray, df_residual: np.ndarray, means: np.ndarray | None
) -> tuple[np.ndarray, float]:
    """Estimate the prior variance and its degrees of freedom from the log variances' moments."""
    if len(variances) < 3:
        return variances, 0
    floor = 1e-5 * (np.median(variances) or 1)
    logs = np.log(np.maximum(variances, floor)) - digamma(df_residual / 2) + np.log(df_residual / 2)
    centre = np.full(len(logs), logs.mean())
    if means is not None and len(logs) >= FEWEST_FOR_A_TREND:
        place = np.searchsorted(np.sort(means), means)
        centre = np.polynomial.Polynomial.fit(place, logs, 4)(place)
    excess = np.var(logs - centre, ddof=1) - polygamma(1, df_residual / 2).mean()
    half = scipy.optimize.brentq(lambda x: polygamma(1, x) - max(excess, 1e-7), 1e-4, 1e8)
    return np.exp(centre + digamma(half) - np.log(half)), 2 * half


def q_values(p: np.ndarray) -> np.ndarray:
    """Give Benjamini and Hochberg's q-values, among the features that have a p.

    SciPy's would hold the first verdict up for the second that `scipy.stats` takes to import.
    """
    q = np.full(len(p), np.nan)
    worst_first = np.argsort(p)[: np.isfinite(p).sum()][::-1]
    ranks = np.arange(len(worst_first), 0, -1)
    q[worst_first] = np.minimum.accumulate(p[worst_first] * len(ranks) / ranks)
    return q
