"""Guyon's recursive feature elimination with a linear support vector machine."""

from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np
from sklearn.svm import SVC

from efs.core.batches import batches
from efs.methods.task import Ranking, Task, best_first, places


def _inner_products(A: np.ndarray, B: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """By blocks: libsvm would make a float64 copy of the whole matrix."""
    products = np.zeros((len(A), len(B)))
    for part in batches(len(columns), len(B)):
        block = B.take(columns[part], axis=1)
        products += (block if A is B else A.take(columns[part], axis=1)) @ block.T
    return products


def _fit(X: np.ndarray, y: np.ndarray, columns: np.ndarray) -> SVC:
    weights = dict(enumerate(len(y) / ((y.max() + 1) * np.bincount(y))))  # balanced
    svm = SVC(kernel="precomputed", C=1, class_weight=weights, random_state=0)
    return svm.fit(_inner_products(X, X, columns), y)


@dataclass(frozen=True, eq=False)
class LinearSVM:
    svm: SVC
    X: np.ndarray

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.svm.predict(_inner_products(X, self.X, np.arange(X.shape[1])))


def train_svm(task: Task) -> LinearSVM:
    return LinearSVM(_fit(task.X, task.y, np.arange(task.X.shape[1])), task.X)


def _squared_weights(svm: SVC, X: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Summed over the one-against-one machines."""
    spans = [slice(*ends) for ends in pairwise([0, *np.cumsum(svm.n_support_)])]
    pairs = list(combinations(range(len(spans)), 2))
    duals = np.zeros((len(pairs), len(X)), np.float32)
    for row, (i, j) in zip(duals, pairs, strict=True):
        row[svm.support_[spans[i]]] = svm.dual_coef_[j - 1, spans[i]]
        row[svm.support_[spans[j]]] = svm.dual_coef_[i, spans[j]]
    weights = (duals @ X.take(columns[part], axis=1) for part in batches(len(columns), len(X)))
    return np.concatenate([np.square(block).sum(axis=0) for block in weights])


def _next_size(size: int) -> int:
    if size > 128:
        return max(size // 2, 128)
    return max(size * 4 // 5, 16) if size > 16 else size - 1


def rank_by_svm_rfe(task: Task) -> Ranking:
    order, size = np.arange(task.X.shape[1]), task.X.shape[1]
    while size > 1:
        columns = np.sort(order[:size])
        svm = _fit(task.X, task.y, columns)
        order[:size] = columns[best_first(_squared_weights(svm, task.X, columns))]
        size = _next_size(size)
    return Ranking(order, 1 / (1 + places(order)), train_svm)
