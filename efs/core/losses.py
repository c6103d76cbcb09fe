"""How far the outputs are from the outcome. All arrays are float32 with one row an output."""

from typing import NamedTuple

import numpy as np

from efs.core.activations import slopes
from efs.core.cox import RiskSets, cox_gradient, cox_value
from efs.core.jit import compiled

SQUARED, COX = range(2)  # by number, so that one compiled solver serves both
_NO_RISK_SETS = RiskSets.of(np.zeros(0), np.zeros(0))


class Loss(NamedTuple):
    kind: int
    Y: np.ndarray
    weights: np.ndarray  # one a sample
    offset: np.ndarray  # added to what enters the output units; empty for none
    risk_sets: RiskSets

    @classmethod
    def squared(
        cls, Y: np.ndarray, weights: np.ndarray, offset: np.ndarray | None = None
    ) -> "Loss":
        """The weighted mean over samples and outputs."""
        shares = (weights / (weights.sum() * len(Y))).astype(np.float32)
        return cls(SQUARED, _rows(Y), shares, _rows(offset), _NO_RISK_SETS)

    @classmethod
    def cox(cls, times: np.ndarray, events: np.ndarray, offset: np.ndarray | None = None) -> "Loss":
        """The mean over the events. It needs one linear output."""
        shares = (events / max(events.sum(), 1)).astype(np.float32)
        return cls(COX, _rows(None), shares, _rows(offset), RiskSets.of(times, shares))


def _rows(array: np.ndarray | None) -> np.ndarray:
    return np.array(np.zeros((0, 0)) if array is None else array, np.float32, order="C")


@compiled
def loss_value(loss: Loss, outputs: np.ndarray) -> float:
    Y = loss.Y
    weights = loss.weights
    if loss.kind == COX:
        return cox_value(loss.risk_sets, weights, outputs[0])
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
    Y = loss.Y
    weights = loss.weights
    if loss.kind == COX:
        cox_gradient(loss.risk_sets, weights, outputs[0], out[0])
        totals[0] = 0  # only differences between risks count
    for m in range(len(Y)):
        total = np.float32(0)
        for j in range(len(weights)):
            slope, _ = slopes(outputs[m, j], activation)
            out[m, j] = np.float32(2) * weights[j] * (outputs[m, j] - Y[m, j]) * slope
            total += out[m, j]
        totals[m] = total
