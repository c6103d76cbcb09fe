"""The two routes of the recommended strategy: train, drop the weakest inputs, train on."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from efs.core.network import Network
from efs.core.training import Penalty, Trainer
from efs.methods.filter_scores import filter_scores
from efs.methods.gated.paper import run_watched
from efs.methods.gated.penalties import FEW_SAMPLES, strengths
from efs.methods.gated.retraining import train_flexible
from efs.methods.gated.screen import Screen
from efs.methods.task import Task, Watcher, best_first, places
from efs.methods.weighted_sum import has_many_classes

WIDE_HIDDEN_UNITS = 4
WIDE_LAMBDA1 = 0.01
# On few or weak features the full decay flattens the network, whose ranking would then be noise.
DECAY_SHARES = (1, 0.3, 0.1, 0.03)
FIRST_STEPS = 20
WIDE_CANDIDATES = 2048  # the best by the filter; four a sample if that is more

INTERACTION_HIDDEN_UNITS = 16


def reciprocal_rank(order: np.ndarray) -> np.ndarray:
    return 1 / (4 + places(order))


def _eliminate(
    trainer: Trainer,
    importance: Callable[[Network], np.ndarray],
    steps: int,
    watch: Watcher | None,
) -> np.ndarray:
    """The network's columns, the last to be dropped first."""
    order = (network := trainer.network).features.copy()
    while True:
        size = len(network.features)
        best = best_first(importance(network))
        order[:size] = network.features[best]
        if size <= 2:
            return order
        trainer.keep(np.sort(best[: size // 2 if size > 256 else size * 3 // 4]))
        run_watched(trainer, steps, watch)
        network = trainer.network


def _linear_effect(network: Network) -> np.ndarray:
    return network.alpha**2 * np.linalg.norm(network.V @ network.W, axis=0)


def any_effect(network: Network) -> np.ndarray:
    """Hidden units that cancel in V·W still count: that is how a network builds XOR."""
    return network.alpha**2 * np.sqrt(np.square(network.V).sum(axis=0) @ np.square(network.W))


def wide_scores(task: Task, watch: Watcher | None = None) -> np.ndarray:
    """Gradual elimination under strong weight decay, fused with the filter's steadier ranking."""
    softens = not has_many_classes(task)
    by_filter = best_first(filter_scores(task, robust=softens))
    given = task.settings
    columns = np.sort(by_filter[: max(WIDE_CANDIDATES, 4 * len(task.X))])
    n = len(columns)
    h = given.hidden_units or max(WIDE_HIDDEN_UNITS, task.outcome.n_outputs)
    start = task.start(n, h, input_range=0.01 / n**0.5)
    start = replace(start, features=columns, b=np.zeros_like(start.b), softens=softens)
    lambda1 = WIDE_LAMBDA1 if given.lambda1 is None else given.lambda1
    strength = strengths(task.outcome)
    loss = task.outcome.loss()
    decay = strength.ranking / max(len(task.X), FEW_SAMPLES)
    flat = _flat(task, start)
    for share in DECAY_SHARES:
        penalty = Penalty(lambda1 / n, share * decay, share * decay / 100)
        if (trainer := Trainer(task.X, loss, start, penalty).run(FIRST_STEPS)).objective < flat:
            break
    if watch:  # only the run that counts
        run_watched(trainer := Trainer(task.X, loss, start, penalty), FIRST_STEPS, watch)
    order = np.concatenate([_eliminate(trainer, _linear_effect, 10, watch), by_filter[n:]])
    return reciprocal_rank(order) + strength.filter_weight * reciprocal_rank(by_filter)


def _flat(task: Task, start: Network) -> float:
    """Just under the loss of a network that ignores its inputs."""
    if task.classes:
        return 0.99 * (len(start.V) - 1) / len(start.V) ** 2
    blind = replace(start.keep(np.arange(1)), V=np.zeros_like(start.V))
    loss = Trainer(task.X, task.outcome.loss(), blind, Penalty(None, 0)).objective
    return loss - 0.01 * min(loss, 1)


def interaction_order(task: Task, found: Screen, watch: Watcher | None = None) -> np.ndarray:
    """The shortlist, best first, by a network that is free to bend."""
    n = len(found.shortlist)
    given = task.settings
    h = given.hidden_units or INTERACTION_HIDDEN_UNITS
    start = task.start(n, h, input_range=0.5)
    gates = None if given.lambda1 is None else given.lambda1 / n
    trainer = train_flexible(task, replace(start, features=found.shortlist), gates, watch)
    # A false hit barely passes the screen, and the network can overfit it: weigh by evidence.
    trust = found.trust
    return _eliminate(trainer, lambda net: any_effect(net) * trust[net.features], 20, watch)
