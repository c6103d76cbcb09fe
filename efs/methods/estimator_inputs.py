"""From scikit-learn's `fit(X, y)` to a `Task`."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, is_regressor
from sklearn.utils import check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from efs.data.design import Design
from efs.errors import InputError
from efs.methods.task import NetworkSettings, Task
from efs.outcomes import Values


def task_of(
    estimator: BaseEstimator, X: Any, y: Any, settings: NetworkSettings, groups: Any = None
) -> tuple[Task, np.ndarray]:
    """The task, and which column of X each of its columns is. Sets `estimator.classes_`."""
    with np.errstate(over="ignore"):  # scikit-learn then says that a value is too large
        X, y = validate_data(estimator, X, y, dtype=np.float32, y_numeric=is_regressor(estimator))
    check_consistent_length(y, groups)
    subjects = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
    if is_regressor(estimator):
        design = Design(Values("y", y.astype(float)), subjects)
    else:
        check_classification_targets(y)
        estimator.classes_ = np.unique(y)
        design = Design.of(y, subjects)
        if len(estimator.classes_) < 2:
            raise InputError(f"y holds one class, {y[0]!r}; at least two are needed.")
    seed = getattr(estimator, "random_state", 0)
    if not isinstance(seed, int | np.integer):
        seed = check_random_state(seed).randint(2**31 - 1)

    varies = (X[0] != X).any(axis=0)
    columns = np.flatnonzero(varies if varies.any() else ~varies)
    task, order = Task.arranged(X.take(columns, axis=1), design, int(seed), settings)
    return task, columns[order]


def checked_samples(estimator: BaseEstimator, X: Any) -> np.ndarray:
    check_is_fitted(estimator)
    with np.errstate(over="ignore"):
        return validate_data(estimator, X, dtype=np.float32, reset=False)
