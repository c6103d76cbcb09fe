"""Guyon's recursive feature elimination with a linear support vector machine."""

import numpy as np

from efs.methods.rivals.svm import train_svm
from efs.methods.task import Ranking, Task, best_first, places


def _next_size(size: int) -> int:
    if size > 128:
        return max(size // 2, 128)
    return max(size * 4 // 5, 16) if size > 16 else size - 1


def rank_by_svm_rfe(task: Task) -> Ranking:
    order = np.arange(task.X.shape[1])
    size = task.X.shape[1]
    while size > 1:
        columns = np.sort(order[:size])
        order[:size] = columns[best_first(np.square(train_svm(task, columns).W).sum(axis=0))]
        size = _next_size(size)
    return Ranking(order, 1 / (1 + places(order)), train_svm)
