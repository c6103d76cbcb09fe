"""How far the outputs are from the outcome. All arrays are float32 with one row an output."""

from typing import NamedTuple

import numpy as np

from efs.core.activations import slopes
from efs.core.jit import compiled


class Loss(NamedTuple):
    Y: np.ndarray
    weights: np.ndarray  # one a sample

    @classmethod
    def squared(cls, Y: np.ndarray, weights: np.ndarray) -> "Loss":
        """The weighted mean over samples and outputs."""
        shares = weights / (weights.sum() * len(Y))
        return cls(np.ascontiguousarray(Y, np.float32), shares.astype(np.float32))


@compiled
def loss_value(loss: Loss, outputs: np.ndarray) -> float:
    Y, weights = loss
    error = 0.0
    for m in range(len(Y)):
        for j in range(len(weights)):
            residual = outputs[m, j] - Y[m, j]
            error += weights[j] * residual * residual
    return error


@compiled
def loss_gradient(
    loss: Loss, outputs: np.ndarray, activation: int, out: np.ndarray, totals: np.ndarray
) -> None:
    """With respect to what enters the output units; `totals` gets its sum over the samples."""
    Y, weights = loss
    for m in range(len(Y)):
        total = np.float32(0)
        for j in range(len(weights)):
            slope, _ = slopes(outputs[m, j], activation)
            out[m, j] = np.float32(2) * weights[j] * (outputs[m, j] - Y[m, j]) * slope
            total += out[m, j]
        totals[m] = total
