"""The Fisher discriminant ratio (FDR), which judges each feature alone."""

import numpy as np

from efs.core.batches import batches
from efs.core.network import soften
from efs.methods.gated.retraining import retrain
from efs.methods.task import Ranking, Task, best_first


def class_moments(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Classes × features: the means, and the sums of squares about them."""
    means, squares = np.empty((2, y.max() + 1, X.shape[1]))
    for k in range(len(means)):
        members = X[y == k].astype(float)
        means[k] = members.mean(axis=0)
        members -= means[k]
        squares[k] = np.einsum("ij,ij->j", members, members)
    return means, squares


def fisher_ratio(X: np.ndarray, y: np.ndarray, robust: bool = False) -> np.ndarray:
    """Equation 6. `robust` softens outliers and counts every class equally."""
    sizes, ratios = np.bincount(y), []
    for part in batches(X.shape[1], len(X)):
        means, squares = class_moments(soften(X[:, part]) if robust else X[:, part], y)
        centre = np.average(means, axis=0, weights=None if robust else sizes)
        between, within = ((means - centre) ** 2).sum(axis=0), squares.sum(axis=0)
        ratios.append(between / (within + 1e-12 * between + 1e-300))
    return np.concatenate(ratios)


def rank_by_fisher(task: Task) -> Ranking:
    scores = fisher_ratio(task.X, task.outcome.y)
    return Ranking(best_first(scores), scores, retrain)
