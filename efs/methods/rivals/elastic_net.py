"""Logistic regression with an elastic-net penalty."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from efs.core.cancel import check_cancelled
from efs.methods.rivals.fisher import fisher_ratio
from efs.methods.task import Ranking, Task, best_first, places

L1_RATIO = 0.5
PATH = np.geomspace(0.8, 0.02, 8)  # shares of the weakest penalty that lets no feature in
MAX_FEATURES = 2000  # SAGA is slow on wide tables, and a path this short never needs the rest


def train_logistic(task: Task) -> LogisticRegression:
    return LogisticRegression(class_weight="balanced", max_iter=1000).fit(task.X, task.outcome.y)


def rank_by_elastic_net(task: Task) -> Ranking:
    """By the size of each feature's coefficients, summed along the path of penalties."""
    fisher = fisher_ratio(task.X, task.outcome.y)
    candidates = np.sort(best_first(fisher)[:MAX_FEATURES])
    X, sizes = task.X.take(candidates, axis=1), np.bincount(task.outcome.y)
    residuals = (np.eye(len(sizes)) - 1 / len(sizes))[task.outcome.y] / sizes[task.outcome.y, None]
    strongest = np.abs(X.T @ residuals).max() * len(X) / len(sizes) / L1_RATIO
    model = LogisticRegression(
        solver="saga",
        l1_ratio=L1_RATIO,
        class_weight="balanced",
        warm_start=True,
        tol=1e-3,
        max_iter=100_000,  # so that `tol` ends each fit, and nothing warns
        random_state=task.seed,
    )
    total = np.zeros(len(fisher))
    for share in PATH:
        check_cancelled()
        model.set_params(C=1 / (share * strongest + 1e-12)).fit(X, task.outcome.y)
        total[candidates] += np.linalg.norm(model.coef_, axis=0)
    return Ranking(np.lexsort((places(best_first(fisher)), -total)), total, train_logistic)
