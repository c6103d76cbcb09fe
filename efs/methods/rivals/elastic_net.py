"""Logistic, linear or Cox regression with an elastic-net penalty."""

from collections.abc import Iterator

import numpy as np
from sklearn.linear_model import ElasticNet, LogisticRegression

from efs.methods.filter_scores import filter_scores
from efs.methods.gated.retraining import retrain
from efs.methods.task import Ranking, Task, best_first, places
from efs.outcomes import Survival
from efs.runtime.cancel import check_cancelled

L1_RATIO = 0.5
PATH = np.geomspace(0.8, 0.02, 8)  # shares of the weakest penalty that lets no feature in
COX_PENALTIES = 5  # further on, its fit has more features than events
MAX_FEATURES = 2000  # SAGA is slow on wide tables, and a path this short never needs the rest


def train_logistic(task: Task) -> LogisticRegression:
    return LogisticRegression(class_weight="balanced", max_iter=1000).fit(task.X, task.y)


def rank_by_elastic_net(task: Task) -> Ranking:
    """By the size of each feature's coefficients, summed along the path of penalties."""
    by_filter = best_first(filter_scores(task))
    candidates = np.sort(by_filter[:MAX_FEATURES])
    total = np.zeros(len(by_filter))
    path = _logistic_path if task.outcome.kind == "classes" else _linear_path
    for sizes in path(task.columns(candidates)):
        check_cancelled()
        total[candidates] += sizes
    model = train_logistic if task.outcome.kind == "classes" else retrain
    return Ranking(np.lexsort((places(by_filter), -total)), total, model)


def _linear_path(task: Task) -> Iterator[np.ndarray]:
    """Cox's likelihood is fitted as weighted least squares, a few times for each penalty."""
    outcome = task.outcome
    X = np.asfortranarray(task.X, float)
    strongest = np.abs(outcome.residuals @ X).max() / len(X) / L1_RATIO
    model = ElasticNet(l1_ratio=L1_RATIO, warm_start=True, tol=1e-3, max_iter=100_000)
    offset = 0 if outcome.offset is None else outcome.offset[:, 0]
    fitted = np.zeros(len(X))
    for share in PATH[: None if outcome.kind == "value" else COX_PENALTIES]:
        if isinstance(outcome, Survival):
            for _ in range(3):
                residuals = outcome.martingale(offset + fitted)
                weights = np.maximum(outcome.events - residuals, 1e-3)
                model.set_params(alpha=(share * strongest + 1e-12) / weights.mean())
                fitted = model.fit(X, fitted + residuals / weights, weights).predict(X)
        else:
            model.set_params(alpha=share * strongest + 1e-12).fit(X, outcome.residuals[0])
        yield np.abs(model.coef_)


def _logistic_path(task: Task) -> Iterator[np.ndarray]:
    X = task.X
    sizes = np.bincount(task.y)
    residuals = (np.eye(len(sizes)) - 1 / len(sizes))[task.y] / sizes[task.y, None]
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
    for share in PATH:
        alpha = share * strongest + 1e-12
        # scikit-learn 1.10 replaces C with its inverse.
        penalty = {"alpha": alpha} if hasattr(model, "alpha") else {"C": 1 / alpha}
        model.set_params(**penalty).fit(X, task.y)
        yield np.linalg.norm(model.coef_, axis=0)
