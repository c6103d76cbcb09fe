"""Training one network, a few steps at a time."""

from dataclasses import dataclass

import numpy as np

from efs.core.kernels import kernels_for
from efs.core.long_products import LONG
from efs.core.losses import Loss
from efs.core.network import ACTIVATIONS, Network
from efs.core.objective import Buffers, Problem, value
from efs.core.scg import State, start_state, take_steps
from efs.runtime.cancel import check_cancelled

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
    """What the kernels need. X has the network's inputs, as it sees them."""
    (h, n) = network.W.shape
    c = len(network.V)
    tall = len(X) > n
    problem = Problem(
        X=np.require(X.T if tall else X, np.float32, ["C", "W"]),
        tall=tall,
        loss=loss,
        hidden_activation=ACTIVATIONS.index(network.activation),
        output_activation=ACTIVATIONS.index(network.output_activation),
        gated=penalty.gates is not None,
        gate_penalty=float(penalty.gates or 0),
        input_penalty=float(penalty.inputs),
        output_penalty=float(penalty.outputs),
        kernels=kernels_for(loss.kind, tall, max(len(X), n) >= LONG),
    )
    return problem, Buffers.of(len(X), n, h, c)


class Trainer:
    """SCG on one network. How the steps are split between calls does not change the result."""

    def __init__(self, X: np.ndarray, loss: Loss, network: Network, penalty: Penalty) -> None:
        self._loss = loss
        self._layout = network
        self.curve: list[float] = []
        self._start(network.inputs(X), penalty, network.theta)

    def restart(self, penalty: Penalty) -> None:
        """Go on from the same weights with other penalties."""
        self._start(self._X, penalty, self._state.theta)

    def _start(
        self,
        X: np.ndarray,
        penalty: Penalty,
        theta: np.ndarray,
        direction: np.ndarray | None = None,
        damping: float = _FIRST_DAMPING,
    ) -> None:
        self._penalty = penalty
        self._problem, self._work = pose(X, self._loss, self._layout, penalty)
        direction = np.zeros_like(theta) if direction is None else direction
        self._state: State = start_state(self._problem, self._work, theta, direction, damping)

    @property
    def network(self) -> Network:
        return self._layout.with_theta(self._state.theta.copy())

    @property
    def _X(self) -> np.ndarray:
        return self._problem.X.T if self._problem.tall else self._problem.X

    @property
    def features(self) -> np.ndarray:
        return self._layout.features

    @property
    def alpha(self) -> np.ndarray:
        return self._state.theta[: len(self.features)]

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
        state = self._state
        (h, n) = self._layout.W.shape
        old = self._problem
        gates_and_W = (positions + n * np.arange(h + 1)[:, None]).ravel()
        kept = np.concatenate([gates_and_W, np.arange(n * (h + 1), len(state.theta))])
        X = old.X[positions].T if old.tall else old.X.take(positions, axis=1)
        self._layout = self._layout.keep(positions)
        self._start(X, self._penalty, state.theta[kept], state.direction[kept], state.damping)
