"""A weighted sum of the panel's softened values: logistic, linear or Cox ridge regression."""

from dataclasses import replace

import numpy as np

from efs.core.network import Network
from efs.methods.task import Task
from efs.runtime.cancel import check_cancelled

RIDGE = {"classes": 5.0, "value": 10.0, "survival": 50.0}  # against a loss summed over the samples
MAX_SOFTENED = 4096  # among more features one outlier weighs nothing, and softening copies X
MANY_CLASSES = 10


def has_many_classes(task: Task) -> bool:
    """Each is then so rare that its markers lie far out, where softening would flatten them."""
    return task.outcome.n_outputs > MANY_CLASSES


def fit_weighted_sum(task: Task, ridge: float | None = None, softens: bool = True) -> Network:
    """As a network whose hidden units pass their sums straight on, so that it is saved as one."""
    from scipy.optimize import minimize  # slow to import

    n = task.X.shape[1]
    c = task.outcome.n_outputs
    ridge = ridge or RIDGE[task.outcome.kind]
    softens = softens and n <= MAX_SOFTENED and not has_many_classes(task)
    start = replace(task.start(n, c, activation="linear"), softens=softens)
    X = start.inputs(task.X)

    def objective(theta: np.ndarray) -> tuple[float, np.ndarray]:
        check_cancelled()
        W = theta[:-c].reshape(n, c)
        b = theta[-c:]
        loss, slopes = task.outcome.deviance(X @ W.astype(np.float32) + b)
        gradient = X.T @ slopes.astype(np.float32) + ridge * W
        return loss + ridge * np.sum(W**2) / 2, np.r_[gradient.ravel(), slopes.sum(axis=0)]

    theta = minimize(objective, np.zeros((n + 1) * c), method="L-BFGS-B", jac=True, tol=1e-7).x
    W = theta[:-c].reshape(n, c).T.astype(np.float32)
    b = theta[-c:].astype(np.float32)
    return replace(start, W=W, b=np.zeros_like(b), V=np.eye(c, dtype=np.float32), b_out=b)
