"""A linear support vector machine with C = 1 and balanced classes, one against one."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.linalg import lapack

from efs.core.smo import smo_steps
from efs.core.span import inner_products
from efs.methods.task import Task
from efs.runtime.batches import batches
from efs.runtime.cancel import check_cancelled

FEW_SAMPLES = 150  # up to which the dual is the quicker, whatever the features
_GAP = 1e-6  # between the primal and the dual, a sample
_MOST_STEPS = 100


@dataclass(frozen=True, eq=False)
class LinearSVM:
    """A row for each pair of classes, which votes for the first where it is above 0."""

    W: np.ndarray
    b: np.ndarray
    pairs: np.ndarray

    def predict(self, X: np.ndarray) -> np.ndarray:
        winners = np.where(X @ self.W.T + self.b > 0, *self.pairs.T)
        return np.argmax([(winners == k).sum(axis=1) for k in range(self.pairs.max() + 1)], axis=0)


def train_svm(task: Task, columns: np.ndarray | None = None) -> LinearSVM:
    X = task.X
    y = task.y
    columns = np.arange(X.shape[1]) if columns is None else columns
    costs = len(y) / ((y.max() + 1) * np.bincount(y))
    pairs = np.array([*combinations(range(len(costs)), 2)])
    signs = (y == pairs[:, :1]) - 1.0 * (y == pairs[:, 1:])  # 0 for the other classes
    # With over two samples a feature no plane separates noise, and the dual is slow to solve.
    if np.count_nonzero(signs, axis=1).max() > max(2 * len(columns), FEW_SAMPLES):
        planes = np.array(
            [_plane(X[np.ix_(s != 0, columns)], s[s != 0], costs[y[s != 0]]) for s in signs]
        )
        return LinearSVM(planes[:, :-1], planes[:, -1], pairs)
    K = task.products if len(columns) == X.shape[1] else inner_products(X, columns)
    duals, b = zip(*(_dual(K, s, costs[y]) for s in signs), strict=True)
    mixtures = np.array(duals, np.float32)
    is_few = len(columns) < X.shape[1] / 32  # or else to gather them costs more than the product
    W = mixtures @ X.take(columns, axis=1) if is_few else (mixtures @ X)[:, columns]
    return LinearSVM(W, np.array(b), pairs)


def _dual(K: np.ndarray, signs: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, float]:
    result = np.zeros(len(K))
    rows = np.flatnonzero(signs)
    if len(rows) < len(K):
        K = K[np.ix_(rows, rows)]
        signs = signs[rows]
        costs = costs[rows]
    low = np.minimum(signs, 0) * costs
    high = np.maximum(signs, 0) * costs
    duals = np.zeros(len(K))
    errors = signs.copy()
    while np.isnan(intercept := smo_steps(K, low, high, duals, errors, 10_000)):
        check_cancelled()
    result[rows] = duals
    return result, intercept


def _plane(X: np.ndarray, signs: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """The weights and then the intercept, by Mehrotra's interior-point method.

    Each step solves a system as large as the features (Ferris and Munson, 2002).
    """
    A = np.c_[X, np.ones(len(X))] * signs[:, None]
    ridge = np.r_[np.ones(X.shape[1]), 0]
    w = np.zeros(A.shape[1])
    # The multipliers of margin ≥ 1 − slack and of slack ≥ 0; then that surplus, and the slack.
    state = np.array([costs / 2, costs / 2, np.ones(len(A)), np.full(len(A), 2.0)])
    duals = state[:2]
    primals = state[2:]
    step = np.empty_like(state)
    for _ in range(_MOST_STEPS):
        products = duals * primals
        if (gap := products.sum() / products.size) < _GAP:
            break
        ratios = primals / duals
        stiffness = 1 / (ratios[0] + ratios[1])
        system = np.diag(ridge)
        for rows in batches(*A.shape):
            block = A[rows] * np.sqrt(stiffness[rows, None])
            system += block.T @ block
        factors, pivots, _ = lapack.dgetrf(system.T, overwrite_a=True)
        unbalanced = duals[0] @ A - ridge * w
        aim = -primals  # of the products, over the duals
        for corrected in (False, True):
            pull = aim[0] - aim[1]
            dw = lapack.dgetrs(factors, pivots, unbalanced + (stiffness * pull) @ A)[0]
            step[0] = stiffness * (pull - A @ dw)
            step[1] = -step[0]
            step[2:] = aim - ratios * step[:2]
            size = min(1, 0.99 / max(-(step / state).min(), 1e-12))
            if not corrected:
                trial = state + size * step
                centre = (np.vdot(trial[:2], trial[2:]) / products.size) ** 3 / gap**2
                aim += (centre - step[:2] * step[2:]) / duals
        w += size * dw
        state += size * step
    return w
