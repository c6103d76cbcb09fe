"""Re-ordering a ranking, so that its first few features complement one another."""

import numpy as np
from scipy.special import ndtri

from efs.core.network import soften
from efs.data.preparation.scaling import Scaling
from efs.methods.task import Task
from efs.outcomes import Classes

REORDERED = 16
SEARCHED = 384  # for near copies: more than the largest panel that is offered
NEAR_COPY = 0.95
RIDGE_ON_COVARIANCE = 1.0


def beyond_chance(X: np.ndarray) -> float:
    """The correlation that no unrelated column of X is likely to have with a given one."""
    return float(np.tanh(-ndtri(0.025 / X.shape[1]) / np.sqrt(max(len(X) - 3, 1))))


def without_copies(X: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, int]:
    """A near copy of a better feature is no second marker, and goes behind the others.

    Also gives how many come before the first copy.
    """
    best = order[:SEARCHED]
    Z = Scaling.of(X.take(best, axis=1)).apply(X.take(best, axis=1))
    alike = np.triu(np.abs(Z.T @ Z) / len(Z) >= max(NEAR_COPY, beyond_chance(X)), 1)
    is_copy = np.zeros(len(best), bool)
    for place in np.flatnonzero(alike.any(axis=1)):
        if not is_copy[place]:
            is_copy |= alike[place]
    return np.concatenate([best[~is_copy], best[is_copy], order[SEARCHED:]]), int((~is_copy).sum())


def complementary(task: Task, order: np.ndarray) -> np.ndarray:
    """The best few by forward selection: each is the one that most lowers a ridge fit's error."""
    order, distinct = without_copies(task.X, order)
    best = order[: min(REORDERED, distinct)]
    outcome = task.outcome
    weights = np.ones(len(outcome))
    if isinstance(outcome, Classes):
        weights = 1 / np.bincount(outcome.y)[outcome.y]
    columns = np.hstack([soften(task.X.take(best, axis=1)), outcome.residuals.T])
    covariance = np.atleast_2d(np.cov(columns.T, aweights=weights, ddof=0))
    n = len(best)
    covariance[:n, :n] += RIDGE_ON_COVARIANCE * np.eye(n)

    chosen: list[int] = []
    for _ in range(n):
        gains = np.square(covariance[:n, n:]).sum(axis=1) / np.maximum(
            covariance.diagonal()[:n], 1e-9
        )
        gains[chosen] = -1
        chosen.append(k := int(gains.round(9).argmax()))
        covariance = covariance - np.outer(covariance[k], covariance[k]) / covariance[k, k]
    return np.concatenate([best[chosen], order[n:]])


def in_that_order(scores: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The same scores, dealt out so that they fall along `order`."""
    result = np.empty_like(scores)
    result[order] = -np.sort(-scores)
    return result
