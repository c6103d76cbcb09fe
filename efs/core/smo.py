"""A support vector machine's dual, by sequential minimal optimisation.

The pair to move is chosen as in libsvm (Fan, Chen and Lin, JMLR 6, 2005).
"""

import numpy as np

from efs.core.jit import compiled

TOLERANCE = 1e-3


@compiled
def smo_steps(
    K: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    duals: np.ndarray,
    errors: np.ndarray,
    steps: int,
) -> float:
    """Move the signed duals within their bounds. `errors` is and stays signs − K·duals.

    Gives the intercept, or NaN if more steps are needed.
    """
    diagonal = np.empty(len(K))
    for k in range(len(K)):
        diagonal[k] = K[k, k]
    for _ in range(steps):
        i = 0
        top = -np.inf
        for k in range(len(K)):
            if errors[k] > top and duals[k] < high[k]:
                i = k
                top = errors[k]
        j = 0
        bottom = np.inf
        gain = 0.0
        size = 0.0
        for k in range(len(K)):
            if duals[k] > low[k]:
                bottom = min(bottom, errors[k])
                gap = top - errors[k]
                second_derivative = max(diagonal[i] + diagonal[k] - 2 * K[i, k], 1e-12)
                if gap > 0 and gap * gap > gain * second_derivative:
                    j = k
                    gain = gap * gap / second_derivative
                    size = gap / second_derivative
        if top - bottom < TOLERANCE:
            return (top + bottom) / 2
        up = high[i] - duals[i]
        down = duals[j] - low[j]
        size = min(size, up, down)
        duals[i] = high[i] if size == up else duals[i] + size
        duals[j] = low[j] if size == down else duals[j] - size
        for k in range(len(K)):
            errors[k] -= size * (K[i, k] - K[j, k])
    return np.nan
