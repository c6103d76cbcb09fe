"""The paper's method: train on equation 5, rank by α², retrain a plain network."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np

from efs.core.network import Network
from efs.core.training import Penalty, Trainer
from efs.methods.folds import standard_error, stratified_folds
from efs.methods.task import (
    DEFAULT_HIDDEN_UNITS,
    DEFAULT_LAMBDA1,
    NetworkSettings,
    Ranking,
    Task,
    Watcher,
)
from efs.outcomes import Outcome
from efs.runtime.cancel import Progress

LAMBDA1_GRID = (0.01, 0.03, 0.1, 0.3)
# The losses of values and of survival are far larger than a squared error on 0 and 1. Their gates
# close from about λ1 = 0.3 among twenty features, and from about 10 among thousands.
WIDE_LAMBDA1_GRID = (0.1, 0.3, 1, 3, 10, 30, 100, 300)
HIDDEN_UNITS_GRID = (5, 10)
TUNING_FOLDS = 10
CLOSED_GATE = 1e-3  # as a share of the largest α²
_NARROW = 0.05  # α², which starts at 1
_CHECK_EVERY = 10  # steps
_PATIENCE = 20  # steps over which the objective must fall by `tol`
_DEAD_OUTPUT = 0.02  # spread over the samples of an output that ignores its inputs


@dataclass(frozen=True, eq=False)
class Training:
    network: Network
    curve: list[float]
    openness: np.ndarray  # each column's α², summed over the run


def train(task: Task, gated: bool = True, watch: Watcher | None = None) -> Training:
    """Minimise equation 5; without gates, this is the paper's plain "MLPs"."""
    start, penalty = _posed(task, task.settings, gated)
    return _descend(task.X, task.outcome, start, penalty, task.settings, watch)


def train_plain(settings: NetworkSettings, task: Task) -> Network:
    start, penalty = _posed(task, settings, gated=False)
    return task.fitted(
        start, lambda X, first: _descend(X, task.outcome, first, penalty, settings).network
    )


def _posed(task: Task, settings: NetworkSettings, gated: bool) -> tuple[Network, Penalty]:
    n = task.X.shape[1]
    h = settings.hidden_units or DEFAULT_HIDDEN_UNITS
    lambda1 = DEFAULT_LAMBDA1 if settings.lambda1 is None else settings.lambda1
    start = task.start(
        n,
        h,
        input_range=h**-0.5 if settings.init == "paper" else None,
        activation=settings.activation,
        output_activation=settings.output_activation,
    )
    return start, Penalty.of_paper(lambda1 if gated else None, settings.lambda2, n, h)


def _descend(
    X: np.ndarray,
    outcome: Outcome,
    start: Network,
    penalty: Penalty,
    settings: NetworkSettings,
    watch: Watcher | None = None,
) -> Training:
    trainer = Trainer(X, outcome.loss(balanced=False), start, penalty)
    openness = np.zeros(X.shape[1])
    if watch:
        watch(0, trainer.objective, start)
    for done in range(0, settings.max_iter, _CHECK_EVERY):
        if done > _PATIENCE and _has_settled(trainer.curve, settings.tol):
            break
        if penalty.gates is not None:
            openness[trainer.features] += (factors := trainer.alpha**2)
            _drop_closed_gates(trainer, factors)
        run_watched(trainer, min(_CHECK_EVERY, settings.max_iter - done), watch)
    return Training(trainer.network, trainer.curve, openness)


def run_watched(trainer: Trainer, steps: int, watch: Watcher | None) -> None:
    if watch is None:
        trainer.run(steps)
        return
    for _ in range(steps):
        trainer.run(1)
        watch(len(trainer.curve), trainer.objective, trainer.network)


def _has_settled(curve: list[float], tol: float) -> bool:
    return curve[-1 - _PATIENCE] - curve[-1] < tol


def _drop_closed_gates(trainer: Trainer, factors: np.ndarray) -> None:
    """Set them to exactly 0, once that halves the work and does not raise the objective."""
    still_open = np.flatnonzero(is_open(factors))
    if 0 < len(still_open) <= len(factors) / 2 and (
        trainer.objective_with_only(still_open) <= trainer.objective
    ):
        trainer.keep(still_open)


def is_open(factors: np.ndarray) -> np.ndarray:
    return factors > CLOSED_GATE * factors.max()


def has_collapsed(network: Network, X: np.ndarray) -> bool:
    """Whether all samples get much the same answer."""
    return bool(network.outputs(X).std(axis=0).max() < _DEAD_OUTPUT * network.scale)


def gates_of(network: Network, X: np.ndarray) -> np.ndarray:
    """Each column's α². Small ones count while large weights make up for them, and not after."""
    factors = network.scaling_factors(X.shape[1])
    return factors * (factors.max() >= _NARROW or not has_collapsed(network, X))


def _way_out(settings: NetworkSettings) -> str:
    ways = {
        "more steps": settings.max_iter < 2 * _PATIENCE,
        "more hidden units": (settings.hidden_units or 0) <= 2,
        "a hidden activation that bends": settings.activation == "linear",
        "a smaller λ2": settings.lambda2 >= 0.1,
    }
    likely = [way for way, applies in ways.items() if applies]
    too_large = (settings.lambda1 or 0) > (max(LAMBDA1_GRID) if likely else 0)
    if too_large:
        likely.append("a smaller λ1")
    return " or ".join(likely) or "another seed"


@dataclass(frozen=True, eq=False)
class GridSearch:
    """The cross-validated score of each pair of λ1 and h."""

    lambda1s: tuple[float, ...]
    hidden_units: tuple[int, ...]
    scores: np.ndarray  # folds × λ1 × h
    collapsed: np.ndarray  # λ1 × h: whether most folds' networks gave every sample one answer

    @property
    def choice(self) -> tuple[float, int]:
        """The largest λ1 within one standard error of the best, with its best h.

        Where the signal is weak a collapsed network is within that error too, so it is passed over.
        """
        means = self.scores.mean(axis=0)
        if not self.collapsed.all():
            means[self.collapsed] = -np.inf
        bar = means.max() - standard_error(self.scores).flat[means.argmax()]
        row = np.flatnonzero(means.max(axis=1) >= bar)[-1]
        return self.lambda1s[row], self.hidden_units[means[row].argmax()]


def lambda1_grid(outcome: Outcome) -> tuple[float, ...]:
    return LAMBDA1_GRID if outcome.kind == "classes" else WIDE_LAMBDA1_GRID


def tune(task: Task, progress: Progress | None = None) -> GridSearch:
    """Try the grid for whichever of λ1 and h the task leaves open."""
    given = task.settings
    lambda1s = lambda1_grid(task.outcome) if given.lambda1 is None else (given.lambda1,)
    sizes = HIDDEN_UNITS_GRID if given.hidden_units is None else (given.hidden_units,)
    everything = np.arange(len(task.X))
    folds = stratified_folds(task.design, TUNING_FOLDS, task.seed)
    folds = folds or [(everything, everything)]  # too few samples to hold any out
    scores = np.empty((len(folds), len(lambda1s), len(sizes)))
    collapsed = np.zeros(scores.shape, bool)
    for k, (rows, held_out) in enumerate(folds):
        fold = task.rows(rows)
        for (i, lambda1), (j, h) in product(enumerate(lambda1s), enumerate(sizes)):
            fit = train(replace(fold, settings=replace(given, lambda1=lambda1, hidden_units=h)))
            scores[k, i, j] = task.rows(held_out).score(fit.network)
            collapsed[k, i, j] = has_collapsed(fit.network, fold.X)
            if progress:
                progress((np.ravel_multi_index((k, i, j), scores.shape) + 1) / scores.size)
    return GridSearch(lambda1s, sizes, scores, collapsed.mean(axis=0) > 0.5)


def tuned(task: Task, progress: Progress | None = None) -> NetworkSettings:
    """The task's settings, with λ1 and h both set."""
    if task.settings.lambda1 is not None and task.settings.hidden_units is not None:
        return task.settings
    lambda1, h = tune(task, progress).choice
    return replace(task.settings, lambda1=lambda1, hidden_units=h)


def rank_as_in_paper(task: Task, watch: Watcher | None = None) -> Ranking:
    settings = tuned(task)
    fit = train(replace(task, settings=settings), watch=watch)
    factors = gates_of(fit.network, task.X)
    scores = np.where(is_open(factors), factors, 0)
    explanation = (
        f"Features were ranked by their scaling factors α², with λ1 = {settings.lambda1:g} and "
        f"h = {settings.hidden_units}; {np.count_nonzero(scores)} of {len(scores):,} gates "
        "stayed open."
    )
    if collapsed := has_collapsed(fit.network, task.X):
        gates = "Gates stayed open, but" if scores.any() else "Every gate closed, so"
        explanation = (
            f"{gates} the network gives all samples the same answer, and its ranking means little. "
            f"Try {_way_out(settings)}."
        )
    # What is left in a closed gate is rounding noise; how long it stayed open is not.
    order = np.lexsort((-fit.openness, -scores))
    retrain = partial(train_plain, settings)
    return Ranking(order, scores, retrain, explanation, network=fit.network, collapsed=collapsed)
