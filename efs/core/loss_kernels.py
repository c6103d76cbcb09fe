"""Each loss's value, gradient and curvature, under one set of signatures.

A gradient is with respect to what enters the output units, and `totals` gets its sum over the
samples. For a curvature, `rates` are how fast that changes, and `second` half its own rate.
"""

import numpy as np

from efs.core.activations import slopes
from efs.core.cox import cox_curvature, cox_gradient, cox_value
from efs.core.jit import inner
from efs.core.losses import COX, SQUARED, Loss
from efs.core.products import dot


@inner
def _squared_value(loss: Loss, outputs: np.ndarray) -> float:
    Y = loss.Y
    weights = loss.weights
    error = 0.0
    for m in range(len(Y)):
        for j in range(len(weights)):
            residual = outputs[m, j] - Y[m, j]
            error += weights[j] * residual * residual
    return error


@inner
def _squared_gradient(
    loss: Loss, outputs: np.ndarray, activation: int, out: np.ndarray, totals: np.ndarray
) -> None:
    Y = loss.Y
    weights = loss.weights
    for m in range(len(Y)):
        total = np.float32(0)
        for j in range(len(weights)):
            slope, _ = slopes(outputs[m, j], activation)
            out[m, j] = np.float32(2) * weights[j] * (outputs[m, j] - Y[m, j]) * slope
            total += out[m, j]
        totals[m] = total


@inner
def _squared_curvature(
    loss: Loss,
    outputs: np.ndarray,
    activation: int,
    d_outputs: np.ndarray,
    rates: np.ndarray,
    second: np.ndarray,
) -> float:
    Y = loss.Y
    weights = loss.weights
    total = 0.0
    for m in range(len(Y)):
        part = np.float32(0)
        for j in range(len(weights)):
            slope, second_derivative = slopes(outputs[m, j], activation)
            stiffness = weights[j] * (slope * slope + (outputs[m, j] - Y[m, j]) * second_derivative)
            part += stiffness * rates[m, j] * rates[m, j] + d_outputs[m, j] * second[m, j]
        total += 2 * float(part)
    return total


@inner
def _cox_value(loss: Loss, outputs: np.ndarray) -> float:
    return cox_value(loss.risk_sets, loss.weights, outputs[0])


@inner
def _cox_gradient(
    loss: Loss, outputs: np.ndarray, activation: int, out: np.ndarray, totals: np.ndarray
) -> None:
    cox_gradient(loss.risk_sets, loss.weights, outputs[0], out[0])
    totals[0] = 0  # only differences between risks count


@inner
def _cox_curvature(
    loss: Loss,
    outputs: np.ndarray,
    activation: int,
    d_outputs: np.ndarray,
    rates: np.ndarray,
    second: np.ndarray,
) -> float:
    return cox_curvature(loss.risk_sets, outputs[0], rates[0]) + 2 * dot(d_outputs[0], second[0])


KERNELS = {
    SQUARED: (_squared_value, _squared_gradient, _squared_curvature),
    COX: (_cox_value, _cox_gradient, _cox_curvature),
}
