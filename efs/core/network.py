"""A network's weights, as a value."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from scipy.special import expit

from efs.runtime.batches import batches

Activation = Literal["logistic", "tanh", "linear"]
FUNCTIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "logistic": expit,
    "tanh": np.tanh,
    "linear": np.positive,
}
ACTIVATIONS = tuple(FUNCTIONS)


def soften(X: np.ndarray) -> np.ndarray:
    """Bend scaled values so that none passes ±2: one wild sample then cannot pick a feature."""
    result = X / 2
    return np.multiply(np.tanh(result, out=result), 2, out=result)


@dataclass(frozen=True, eq=False)
class Network:
    features: np.ndarray  # the columns of X that it reads, ascending
    alpha: np.ndarray  # one for each of `features`
    W: np.ndarray  # hidden units × `features`
    b: np.ndarray
    V: np.ndarray  # outputs × hidden units
    b_out: np.ndarray
    activation: str = "tanh"
    output_activation: str = "logistic"
    softens: bool = False
    bound: float | None = None  # the hidden units are kept within ± this
    # Training sees a standardised value. These bring a linear output back to its units.
    scale: float = 1.0
    shift: float = 0.0

    @classmethod
    def random(
        cls,
        shape: tuple[int, int, int],
        seed: int,
        input_range: float | None = None,
        activation: str = "tanh",
        output_activation: str = "logistic",
    ) -> "Network":
        """`shape` is (features, hidden units, classes); W starts within ±1/√n unless told."""
        n, h, c = shape
        rng = np.random.default_rng(seed)

        def uniform(limit: float, *size: int) -> np.ndarray:
            return (rng.random(size, np.float32) * 2 - 1) * np.float32(limit)

        V = uniform(h**-0.5, c, h)
        W = uniform(input_range or n**-0.5, h, n)
        # With no bias the network starts as an odd function, a saddle for even ones such as XOR.
        alpha = np.ones(n, np.float32)
        b = uniform(1, h)
        b_out = np.zeros(c, np.float32)
        return cls(np.arange(n), alpha, W, b, V, b_out, activation, output_activation)

    @property
    def theta(self) -> np.ndarray:
        parts = [self.alpha, self.W.ravel(), self.b, self.V.ravel(), self.b_out]
        return np.concatenate(parts, dtype=np.float32)  # which the kernels take for granted

    def with_theta(self, theta: np.ndarray) -> "Network":
        (h, n) = self.W.shape
        c = len(self.V)
        b_at = n + h * n
        V_at = b_at + h
        W = theta[n:b_at].reshape(h, n)
        V = theta[V_at:-c].reshape(c, h)
        return self._with(alpha=theta[:n], W=W, b=theta[b_at:V_at], V=V, b_out=theta[-c:])

    def _with(self, **fields: np.ndarray) -> Self:
        """A quicker `replace`: folds in threads wait for each other while Python runs."""
        vars(network := object.__new__(type(self))).update(vars(self), **fields)
        return network

    def with_outputs(self, order: np.ndarray) -> Self:
        return self._with(V=self.V[order], b_out=self.b_out[order])

    def saved(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        names = ("activation", "output_activation", "softens", "bound")
        about = {name: vars(self)[name] for name in names}
        weights = {name: vars(self)[name] for name in ("alpha", "W", "b", "V", "b_out")}
        if len(self.V) == 1:
            weights["V"], weights["b_out"] = self.last_layer()
        return about, {"inputs": self.features, **weights}

    def keep(self, positions: np.ndarray) -> "Network":
        """Without the other inputs, as if their gates were shut."""
        W = self.W.take(positions, axis=1)
        return self._with(features=self.features[positions], alpha=self.alpha[positions], W=W)

    def scaling_factors(self, n_features: int) -> np.ndarray:
        """α² of every column of X: 0 for those that the network no longer reads."""
        factors = np.zeros(n_features, np.float32)
        factors[self.features] = self.alpha**2
        return factors

    def inputs(self, X: np.ndarray) -> np.ndarray:
        """The columns that it reads, as it sees them."""
        inputs = X if X.shape[1] == len(self.features) else X.take(self.features, axis=1)
        return soften(inputs) if self.softens else inputs

    def outputs(self, X: np.ndarray, offset: np.ndarray | None = None) -> np.ndarray:
        """Samples × outputs, in float64. `offset` is what the covariates add to the last layer."""
        U = (self.W * self.alpha.astype(float) ** 2).T
        Z = np.vstack([self.inputs(X[rows]) @ U for rows in batches(*X.shape)])
        H = FUNCTIONS[self.activation](Z + self.b)
        if self.bound is not None:
            H = H.clip(-self.bound, self.bound)
        (V, b_out) = self.last_layer()
        return FUNCTIONS[self.output_activation](
            H @ V.T + b_out + (0 if offset is None else offset)
        )

    def last_layer(self) -> tuple[np.ndarray, np.ndarray]:
        return self.V.astype(float) * self.scale, self.b_out.astype(float) * self.scale + self.shift

    def predict(self, X: np.ndarray, offset: np.ndarray | None = None) -> np.ndarray:
        return answers(self.outputs(X, offset))

    def probabilities(self, X: np.ndarray, offset: np.ndarray | None = None) -> np.ndarray:
        """Squared error makes each output estimate its class's probability; these sum to 1.

        A single output, be it a value or a risk, stays as it is.
        """
        outputs = self.outputs(X, offset)
        if len(self.V) == 1:
            return outputs
        outputs += 1e-9 - np.minimum(outputs.min(axis=1, keepdims=True), 0)
        return outputs / outputs.sum(axis=1, keepdims=True)


def answers(outputs: np.ndarray) -> np.ndarray:
    """Along the last axis: the class with the highest output, or else the only output."""
    return outputs[..., 0] if outputs.shape[-1] == 1 else outputs.argmax(axis=-1)
