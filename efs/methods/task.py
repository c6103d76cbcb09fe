"""What a ranking method is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Annotated, Any, Generic, Literal, Protocol, Self, TypeVar, cast

import numpy as np
from msgspec import Meta

from efs.core.columns import reorder_columns
from efs.core.network import Activation, Network
from efs.core.span import Span, inner_products, span_pays
from efs.data.design import Design
from efs.data.order import column_order, row_order
from efs.outcomes import Classes, Outcome
from efs.runtime.batches import batches
from efs.runtime.memo import Memo
from efs.typecheck import Count, NonNegative, check_fields

DEFAULT_LAMBDA1 = 0.03
DEFAULT_HIDDEN_UNITS = 10

# Every fold and permutation starts from the same first weights, which training only copies.
_remembered_start = lru_cache(64)(Network.random)
_FEW_WEIGHTS = 2**15


@dataclass(frozen=True)
class NetworkSettings:
    """The paper's settings. λ1 or h left as `None` is chosen by the method."""

    lambda1: NonNegative | None = None
    lambda2: NonNegative = 1e-5
    hidden_units: Annotated[int, Meta(ge=1, le=1000)] | None = None
    activation: Activation = "tanh"
    output_activation: Activation = "logistic"
    init: Literal["scaled", "paper"] = "scaled"
    max_iter: Count = 300
    tol: NonNegative = 1e-7

    def __post_init__(self) -> None:
        check_fields(self)


# Called as a network trains, with the steps taken so far, the objective and the network.
Watcher = Callable[[int, float, Network], None]


@dataclass(frozen=True, eq=False)
class Task:
    """Prepared training samples."""

    X: np.ndarray  # float32, scaled
    design: Design  # in which every class occurs
    seed: int = 0
    settings: NetworkSettings = field(default_factory=NetworkSettings)
    pinned: np.ndarray | None = None  # a mask of the columns that will be kept in any case
    _memo: Memo = field(default_factory=Memo, init=False)

    @classmethod
    def arranged(
        cls, X: np.ndarray, design: Design, seed: int, settings: NetworkSettings
    ) -> tuple["Task", np.ndarray]:
        """The same task however samples, features and classes were ordered or named.

        X is rearranged in place. Also gives where each of the task's columns was.
        """
        rows = row_order(X)
        for part in batches(X.shape[1], len(X)):
            X[:, part] = X[rows, part]
        columns = column_order(X)
        reorder_columns(X, columns)
        design = design.take(rows)
        return cls(
            X, replace(design, outcome=design.outcome.in_order_of_appearance()), seed, settings
        ), columns

    @property
    def outcome(self) -> Outcome:
        return self.design.outcome

    def start(self, n: int, h: int, **options: Any) -> Network:
        """Seeded first weights for n inputs, with output units that suit the outcome."""
        shape = n, h, self.outcome.n_outputs
        draw = _remembered_start if n * h <= _FEW_WEIGHTS else Network.random
        return self.outcome.fitted_to(draw(shape, self.seed, **options))

    def fitted(self, start: Network, fit: Callable[[np.ndarray, Network], Network]) -> Network:
        """`fit(X, start)` for a network without gates, by the shorter way."""
        if not span_pays(self.X):
            return fit(self.X, start)
        seen = replace(self, X=start.inputs(self.X)) if start.softens else self
        return seen._memo.get("span", (), lambda: Span.of(seen.X, seen.products)).fitted(start, fit)

    @property
    def products(self) -> np.ndarray:
        """Samples × samples."""
        return self._memo.get(
            "products", (), lambda: inner_products(self.X, np.arange(self.X.shape[1]))
        )

    def predict(self, model: Any) -> np.ndarray:
        """With covariates, only a network will do."""
        offset = self.outcome.offset
        return model.predict(self.X) if offset is None else model.predict(self.X, offset)

    def score(self, model: "Classifier") -> float:
        return self.outcome.score(self.predict(model))

    @property
    def y(self) -> np.ndarray:
        """For the methods that know only classes."""
        return cast(Classes, self.outcome).y

    @property
    def classes(self) -> Classes | None:
        """The outcome, if it is classes without covariates."""
        plain = isinstance(self.outcome, Classes) and self.outcome.offset is None
        return cast(Classes, self.outcome) if plain else None

    def rows(self, rows: np.ndarray) -> "Task":
        return replace(self, X=self.X[rows], design=self.design.take(rows))

    def columns(self, columns: np.ndarray) -> "Task":
        """`columns` ascend, so as many as there are means no change and no copy."""
        if len(columns) == self.X.shape[1]:
            return self
        pinned = None if self.pinned is None else self.pinned[columns]
        return replace(self, X=self.X.take(columns, axis=1), pinned=pinned)


class Classifier(Protocol):
    def predict(self, X: np.ndarray) -> np.ndarray: ...


Fitted = TypeVar("Fitted", bound=Classifier, covariant=True)


@dataclass(frozen=True, eq=False)
class Ranking(Generic[Fitted]):
    order: np.ndarray  # columns, best first
    scores: np.ndarray  # one a column; higher is better
    retrain: Callable[[Task], Fitted]  # what this method fits to the columns that are kept
    explanation: str = ""
    pairs: tuple[tuple[int, int], ...] = ()  # columns that act together, strongest first
    network: Network | None = None  # the gated network that ranked, if it can classify
    collapsed: bool = False  # every gate closed

    def top(self, size: int) -> np.ndarray:
        """The best columns, in column order: a model does not depend on how they were ranked."""
        return np.sort(self.order[:size])

    def pinning(self, pinned: np.ndarray) -> Self:
        """With the columns of this mask moved to the front."""
        return replace(self, order=self.order[np.argsort(~pinned[self.order], kind="stable")])

    def among(self, columns: np.ndarray, n_features: int) -> tuple[np.ndarray, np.ndarray]:
        """Order and scores in a wider table, of which `columns` were ranked. The rest come last."""
        scores = np.zeros(n_features)
        left_out = np.ones(n_features, bool)
        scores[columns] = self.scores
        left_out[columns] = False
        return np.concatenate([columns[self.order], np.flatnonzero(left_out)]), scores


def best_first(scores: np.ndarray) -> np.ndarray:
    return np.argsort(-scores, kind="stable")


def places(order: np.ndarray) -> np.ndarray:
    """Each column's place in `order`, from 0."""
    result = np.empty_like(order)
    result[order] = np.arange(len(order))
    return result
