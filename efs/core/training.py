"""Training one network, a few steps at a time."""

from dataclasses import dataclass

import numpy as np

from efs.core.activations import ACTIVATIONS
from efs.core.cancel import check_cancelled
from efs.core.network import Network
from efs.core.objective import Buffers, Problem, value
from efs.core.scg import Search, start_search, take_steps

_FIRST_DAMPING = 1e-6
_WORK_BETWEEN_CHECKS = 2e8  # samples × weights × steps: some hundredths of a second


@dataclass(frozen=True)
class Loss:
    """Mean squared error + gates·Σα² + inputs·ΣW² + outputs·ΣV²."""

    gates: float | None  # None: a plain network, whose α stays put
    inputs: float
    outputs: float = 0.0
    balanced: bool = False  # whether the mean weighs classes equally, or samples

    @classmethod
    def of_paper(cls, lambda1: float | None, lambda2: float, n: int, h: int) -> "Loss":
        """Equation 5, whose penalties are means over n features and h hidden units."""
        return cls(None if lambda1 is None else lambda1 / n, lambda2 / (n * h))


def pose(X: np.ndarray, y: np.ndarray, network: Network, loss: Loss) -> tuple[Problem, Buffers]:
    """What the kernels need; y holds class numbers from 0."""
    (h, n), c = network.W.shape, len(network.V)
    inputs = network.inputs(X)
    tall = len(X) > n
    weights = 1 / np.bincount(y)[y] if loss.balanced else np.ones(len(y))
    problem = Problem(
        X=np.require(inputs.T if tall else inputs, np.float32, ["C", "W"]),
        tall=tall,
        Y=(np.arange(c)[:, None] == y).astype(np.float32),
        error_weights=(weights / (weights.sum() * c)).astype(np.float32),
        hidden_activation=ACTIVATIONS.index(network.activation),
        output_activation=ACTIVATIONS.index(network.output_activation),
        gated=loss.gates is not None,
        gate_penalty=float(loss.gates or 0),
        input_penalty=float(loss.inputs),
        output_penalty=float(loss.outputs),
    )
    return problem, Buffers.of(len(X), n, h, c)


class Trainer:
    """SCG on one network. How the steps are split between calls does not change the result."""

    def __init__(self, X: np.ndarray, y: np.ndarray, network: Network, loss: Loss) -> None:
        self._X, self._y, self._loss = X, y, loss
        self.curve: list[float] = []
        self._start(network, np.zeros_like(network.theta), _FIRST_DAMPING)

    def restart(self, loss: Loss) -> None:
        """Go on from the same weights with other penalties."""
        self._loss = loss
        self._start(self.network, np.zeros_like(self._search.theta), _FIRST_DAMPING)

    def _start(self, network: Network, direction: np.ndarray, damping: float) -> None:
        self._layout = network
        self._problem, self._work = pose(self._X, self._y, network, self._loss)
        self._search: Search = start_search(
            self._problem, self._work, network.theta, direction, damping
        )

    @property
    def network(self) -> Network:
        return self._layout.with_theta(self._search.theta.copy())

    @property
    def objective(self) -> float:
        return self._search.objective

    def run(self, steps: int) -> "Trainer":
        stride = max(1, int(_WORK_BETWEEN_CHECKS / (len(self._X) * len(self._search.theta))))
        for done in range(0, steps, stride):
            check_cancelled()
            curve = np.empty(min(stride, steps - done))
            self._search = take_steps(self._problem, self._work, self._search, curve)
            self.curve += curve.tolist()
        return self

    def objective_with_only(self, positions: np.ndarray) -> float:
        """What `objective` would be after `keep(positions)`."""
        network = self.network
        shut = np.ones(len(network.alpha), bool)
        shut[positions] = False
        network.alpha[shut] = network.W[:, shut] = 0
        return value(self._problem, network.theta, self._work)

    def keep(self, positions: np.ndarray) -> None:
        """Drop the other inputs, and go on in the same conjugate direction without them."""
        direction = self._layout.with_theta(self._search.direction).keep(positions).theta
        del self._problem, self._work  # frees the old copy of X before the new one is made
        self._start(self.network.keep(positions), direction, self._search.damping)
