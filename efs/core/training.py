"""Training one network, a few steps at a time."""

from dataclasses import dataclass

import numpy as np

from efs.core.activations import ACTIVATIONS
from efs.core.cancel import check_cancelled
from efs.core.losses import Loss
from efs.core.network import Network
from efs.core.objective import Buffers, Problem, value
from efs.core.scg import State, start_state, take_steps

_FIRST_DAMPING = 1e-6
_WORK_BETWEEN_CHECKS = 2e8  # samples × weights × steps: some hundredths of a second


@dataclass(frozen=True)
class Penalty:
    """Added to the loss: gates·Σα² + inputs·ΣW² + outputs·ΣV²."""

    gates: float | None  # None: a plain network, whose α stays put
    inputs: float
    outputs: float = 0.0

    @classmethod
    def of_paper(cls, lambda1: float | None, lambda2: float, n: int, h: int) -> "Penalty":
        """Equation 5, whose penalties are means over n features and h hidden units."""
        return cls(None if lambda1 is None else lambda1 / n, lambda2 / (n * h))


def pose(X: np.ndarray, loss: Loss, network: Network, penalty: Penalty) -> tuple[Problem, Buffers]:
    """What the kernels need."""
    (h, n), c = network.W.shape, len(network.V)
    inputs = network.inputs(X)
    tall = len(X) > n
    problem = Problem(
        X=np.require(inputs.T if tall else inputs, np.float32, ["C", "W"]),
        tall=tall,
        loss=loss,
        hidden_activation=ACTIVATIONS.index(network.activation),
        output_activation=ACTIVATIONS.index(network.output_activation),
        gated=penalty.gates is not None,
        gate_penalty=float(penalty.gates or 0),
        input_penalty=float(penalty.inputs),
        output_penalty=float(penalty.outputs),
    )
    return problem, Buffers.of(len(X), n, h, c)


class Trainer:
    """SCG on one network. How the steps are split between calls does not change the result."""

    def __init__(self, X: np.ndarray, loss: Loss, network: Network, penalty: Penalty) -> None:
        self._X, self._loss, self._penalty = X, loss, penalty
        self.curve: list[float] = []
        self._start(network, np.zeros_like(network.theta), _FIRST_DAMPING)

    def restart(self, penalty: Penalty) -> None:
        """Go on from the same weights with other penalties."""
        self._penalty = penalty
        self._start(self.network, np.zeros_like(self._state.theta), _FIRST_DAMPING)

    def _start(self, network: Network, direction: np.ndarray, damping: float) -> None:
        self._layout = network
        self._problem, self._work = pose(self._X, self._loss, network, self._penalty)
        self._state: State = start_state(
            self._problem, self._work, network.theta, direction, damping
        )

    @property
    def network(self) -> Network:
        return self._layout.with_theta(self._state.theta.copy())

    @property
    def objective(self) -> float:
        return self._state.objective

    def run(self, steps: int) -> "Trainer":
        stride = max(1, int(_WORK_BETWEEN_CHECKS / (len(self._X) * len(self._state.theta))))
        for done in range(0, steps, stride):
            check_cancelled()
            curve = np.empty(min(stride, steps - done))
            self._state = take_steps(self._problem, self._work, self._state, curve)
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
        direction = self._layout.with_theta(self._state.direction).keep(positions).theta
        del self._problem, self._work  # frees the old copy of X before the new one is made
        self._start(self.network.keep(positions), direction, self._state.damping)
