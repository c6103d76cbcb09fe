"""The logistic lasso that the benchmarks compare with, tuned as its users would tune it."""

from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, make_scorer
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier

from efs.methods.folds import stratified_folds
from efs.methods.task import Ranking, Task

GRID = np.geomspace(0.03, 10, 10)  # of C, the inverse of the penalty
PATH = np.geomspace(0.01, 100, 20)


def _lasso(C: float = 1) -> OneVsRestClassifier:
    fixed = {"solver": "liblinear", "class_weight": "balanced", "intercept_scaling": 10}
    return OneVsRestClassifier(LogisticRegression(C=C, l1_ratio=1, random_state=0, **fixed))


def tuned_lasso(X: np.ndarray, y: np.ndarray, folds: Any) -> OneVsRestClassifier:
    """Fit the lasso with the penalty that has the least deviance in these folds."""
    loss = make_scorer(
        log_loss, greater_is_better=False, response_method="predict_proba", labels=np.unique(y)
    )
    search = GridSearchCV(_lasso(), {"estimator__C": GRID}, scoring=loss, cv=folds)
    return search.fit(X, y).best_estimator_


def lasso_for(task: Task) -> OneVsRestClassifier:
    return tuned_lasso(task.X, task.y, stratified_folds(task.design, 5, 0))


def weights_of(lasso: OneVsRestClassifier) -> np.ndarray:
    """Give each feature's largest weight for any class, without its sign."""
    return np.abs([each.coef_[0] for each in lasso.estimators_]).max(axis=0)


def size_of(lasso: OneVsRestClassifier) -> int:
    return int(np.count_nonzero(weights_of(lasso)))


def rank_by_lasso(task: Task) -> Ranking:
    """Rank features as they enter the lasso's path. It is tuned again on those that are kept."""
    path = np.array([weights_of(_lasso(C).fit(task.X, task.y)) for C in PATH])
    return Ranking(np.lexsort(-path[::-1]), path.mean(axis=0), lasso_for)
