"""What a ranking method is given, and what it gives back."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from typing import Any, Protocol

import numpy as np

from efs.core.activations import ACTIVATIONS
from efs.core.network import Network
from efs.errors import InputError

DEFAULT_LAMBDA1 = 0.03
DEFAULT_HIDDEN_UNITS = 10


def require_number(
    name: str, value: Any, low: float, whole: bool = False, high: float = sys.float_info.max
) -> None:
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (is_number and low <= value <= high):
        what = "a whole number" if whole else "a number"
        span = f"{low} or more" if high == sys.float_info.max else f"from {low} to {high}"
        raise InputError(f"{name} must be {what}, {span}; it is {value!r}.")


def require_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}; it is {value!r}.")


@dataclass(frozen=True)
class NetworkSettings:
    """The paper's settings. λ1 or h left as `None` is chosen by the method."""

    lambda1: float | None = None
    lambda2: float = 1e-5
    hidden_units: int | None = None
    activation: str = "tanh"
    output_activation: str = "logistic"
    init: str = "scaled"
    max_iter: int = 300
    tol: float = 1e-7

    def __post_init__(self) -> None:
        if self.lambda1 is not None:
            require_number("Sparsity λ1 (lambda1)", self.lambda1, 0)
        require_number("Weight decay λ2 (lambda2)", self.lambda2, 0)
        if self.hidden_units is not None:
            require_number("Hidden units h (hidden_units)", self.hidden_units, 1, True, high=1000)
        require_choice("activation", self.activation, ACTIVATIONS)
        require_choice("output_activation", self.output_activation, ACTIVATIONS)
        require_choice("init", self.init, ("scaled", "paper"))
        require_number("The number of steps (max_iter)", self.max_iter, 1, whole=True)
        require_number("tol", self.tol, 0)


# Called as a network trains, with the steps taken so far, the objective and the network.
Watcher = Callable[[int, float, Network], None]


@dataclass(frozen=True, eq=False)
class Task:
    """Prepared training samples."""

    X: np.ndarray  # float32, scaled
    y: np.ndarray  # class numbers from 0, each of which occurs
    groups: np.ndarray  # rows with the same number stay together in inner folds
    seed: int = 0
    settings: NetworkSettings = field(default_factory=NetworkSettings)

    @property
    def n_classes(self) -> int:
        return int(self.y.max()) + 1

    def rows(self, rows: np.ndarray) -> "Task":
        return replace(self, X=self.X[rows], y=self.y[rows], groups=self.groups[rows])

    def columns(self, columns: np.ndarray) -> "Task":
        """`columns` ascend, so as many as there are means no change and no copy."""
        whole = len(columns) == self.X.shape[1]
        return self if whole else replace(self, X=self.X.take(columns, axis=1))


class Classifier(Protocol):
    def predict(self, X: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True, eq=False)
class Ranking:
    order: np.ndarray  # columns, best first
    scores: np.ndarray  # one a column; higher is better
    retrain: Callable[[Task], Classifier]  # what this method fits to the columns that are kept
    explanation: str = ""
    pairs: tuple[tuple[int, int], ...] = ()  # columns that act together, strongest first
    network: Network | None = None  # the gated network that ranked, if it can classify
    collapsed: bool = False  # every gate closed

    def top(self, size: int) -> np.ndarray:
        """The best columns, in column order: a model does not depend on how they were ranked."""
        return np.sort(self.order[:size])

    def pinning(self, pinned: np.ndarray) -> "Ranking":
        """With the columns of this mask moved to the front."""
        return replace(self, order=self.order[np.argsort(~pinned[self.order], kind="stable")])

    def among(self, columns: np.ndarray, n_features: int) -> tuple[np.ndarray, np.ndarray]:
        """Order and scores in a wider table, of which `columns` were ranked. The rest come last."""
        scores, left_out = np.zeros(n_features), np.ones(n_features, bool)
        scores[columns], left_out[columns] = self.scores, False
        return np.concatenate([columns[self.order], np.flatnonzero(left_out)]), scores


def best_first(scores: np.ndarray) -> np.ndarray:
    return np.argsort(-scores, kind="stable")


def places(order: np.ndarray) -> np.ndarray:
    """Each column's place in `order`, from 0."""
    result = np.empty_like(order)
    result[order] = np.arange(len(order))
    return result
