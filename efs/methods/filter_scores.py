"""Judging each feature by itself. For classes this is the Fisher ratio (FDR)."""

import numpy as np

from efs.core.columns import class_moments
from efs.core.network import soften
from efs.methods.task import Task
from efs.runtime.batches import batches


def fisher_ratio(X: np.ndarray, y: np.ndarray, robust: bool = False) -> np.ndarray:
    """Equation 6. `robust` softens outliers and counts every class equally."""
    sizes = np.bincount(y)
    ratios = []
    for part in batches(X.shape[1], len(X)):
        block = np.ascontiguousarray(soften(X[:, part]) if robust else X[:, part])
        means, squares = class_moments(block, y, sizes)
        centre = np.average(means, axis=0, weights=None if robust else sizes)
        between = ((means - centre) ** 2).sum(axis=0)
        within = squares.sum(axis=0)
        ratios.append(between / (within + 1e-12 * between + 1e-300))
    return np.concatenate(ratios)


def filter_scores(task: Task, robust: bool = False) -> np.ndarray:
    """Otherwise the squared correlation with the outcome's residuals: for Cox, the score test."""
    if task.classes:
        return fisher_ratio(task.X, task.classes.y, robust)
    residuals = task.outcome.residuals
    scores = []
    residuals = residuals / (np.linalg.norm(residuals, axis=1, keepdims=True) + 1e-30)
    for part in batches(task.X.shape[1], len(task.X)):
        Z = soften(task.X[:, part]) if robust else task.X[:, part]
        scores.append(np.square(residuals @ Z).mean(axis=0) / (len(Z) * Z.var(axis=0) + 1e-30))
    return np.concatenate(scores).astype(float)
