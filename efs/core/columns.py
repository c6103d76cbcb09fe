"""Work on every column of a wide matrix, for which NumPy would need copies or several passes."""

import numpy as np

from efs.core.jit import compiled


@compiled
def reorder_columns(X: np.ndarray, order: np.ndarray) -> None:
    """X[:] = X[:, order]"""
    row = np.empty(len(order), X.dtype)
    for i in range(len(X)):
        for j in range(len(order)):
            row[j] = X[i, j]
        for j in range(len(order)):
            X[i, j] = row[np.uint64(order[j])]


@compiled
def class_moments(X: np.ndarray, y: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the means, and the sums of squares about them, as classes × features."""
    means = np.zeros((len(sizes), X.shape[1]))
    squares = np.zeros((len(sizes), X.shape[1]))
    for i in range(len(X)):
        own = np.uint64(y[i])
        for j in range(X.shape[1]):
            means[own, j] += X[i, j]
    for k in range(len(sizes)):
        for j in range(X.shape[1]):
            means[k, j] /= sizes[k]
    for i in range(len(X)):
        own = np.uint64(y[i])
        for j in range(X.shape[1]):
            squares[own, j] += (X[i, j] - means[own, j]) ** 2
    return means, squares
