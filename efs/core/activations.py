"""The paper's three activations, by number so that kernels can take them."""

import numpy as np

from efs.core.jit import compiled, inner

LOGISTIC, TANH, LINEAR = range(3)  # as in `network.ACTIVATIONS`

_HALF = np.float32(0.5)
_ONE = np.float32(1)
_SATURATED = np.float32(9)
# Lambert's continued fraction for tanh, cut where its error on ±9 is that of float32.
_LAMBERT_DEPTH = 13


@inner
def _tanh(x: np.float32) -> np.float32:
    """Unlike the library's tanh, a loop over this vectorises."""
    x = min(max(x, -_SATURATED), _SATURATED)
    square = x * x
    numerator = np.float32(2 * _LAMBERT_DEPTH + 1)
    denominator = _ONE
    for k in range(_LAMBERT_DEPTH - 1, -1, -1):
        numerator, denominator = np.float32(2 * k + 1) * numerator + square * denominator, numerator
    return min(max(x * denominator / numerator, -_ONE), _ONE)


@compiled
def activate(Z: np.ndarray, bias: np.ndarray, activation: int) -> None:
    """Z = φ(Z + bias) in place, with one row a unit."""
    for k in range(len(Z)):
        row = Z[k]
        shift = bias[k]
        if activation == LOGISTIC:
            for j in range(len(row)):
                row[j] = _HALF + _HALF * _tanh(_HALF * (row[j] + shift))
        elif activation == TANH:
            for j in range(len(row)):
                row[j] = _tanh(row[j] + shift)
        else:
            for j in range(len(row)):
                row[j] += shift


@inner
def slopes(y: np.float32, activation: int) -> tuple[np.float32, np.float32]:
    """φ′ and φ″ at the point where φ is y."""
    if activation == LOGISTIC:
        first = y * (_ONE - y)
        return first, first * (_ONE - y - y)
    if activation == TANH:
        first = _ONE - y * y
        return first, -first * (y + y)
    return _ONE, np.float32(0)
