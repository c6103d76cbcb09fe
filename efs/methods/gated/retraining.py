"""The networks that predict once the features have been chosen."""

from dataclasses import replace

import numpy as np

from efs.core.network import Network
from efs.core.training import Penalty, Trainer
from efs.methods.gated.paper import run_watched
from efs.methods.gated.penalties import retraining_decay, strengths
from efs.methods.gated.screen import pairs_can_stand_out, screen
from efs.methods.task import Task, Watcher
from efs.methods.weighted_sum import MAX_SOFTENED, fit_weighted_sum, has_many_classes

HIDDEN_UNITS = 10
STEPS = 60


FLEXIBLE_HIDDEN_UNITS = 32
FLEXIBLE_GATES = 8e-3
FLEXIBLE_INPUTS = 4e-4
FLEXIBLE_OUTPUTS = 1.2e-4
LEAST_TRUST = 0.1  # a factor on an input, which raises its penalties
RAMP = (0.03, 0.2, 1.0)  # the full penalties at once would shut the gates before XOR is found


def retrain(task: Task) -> Network:
    """Strong weight decay: nearly linear on few samples, which is what gene data rewards."""
    if has_many_classes(task):  # more than the hidden units can tell apart
        return fit_weighted_sum(task)
    n = task.X.shape[1]
    decay = retraining_decay(task)
    start = replace(task.start(n, HIDDEN_UNITS), softens=n <= MAX_SOFTENED)
    loss = task.outcome.loss()
    penalty = Penalty(None, decay, decay)
    return task.fitted(start, lambda X, first: Trainer(X, loss, first, penalty).run(STEPS).network)


def retrain_flexible(task: Task) -> Network:
    """Fit a network that is free to bend, but less so along features with little evidence.

    Those were chosen for fitting these very samples, and the gates alone would not shut them out.
    """
    trust = screen(task, pairs_can_stand_out(*task.X.shape)).trust
    scales = np.maximum(trust / trust.max(), LEAST_TRUST) if trust.any() else np.ones(len(trust))
    scales = scales.astype(np.float32)
    start = task.start(len(scales), FLEXIBLE_HIDDEN_UNITS)
    network = train_flexible(replace(task, X=task.X * scales), start).network
    return replace(network, W=network.W * scales)


def train_flexible(
    task: Task, start: Network, gates: float | None = None, watch: Watcher | None = None
) -> Trainer:
    """Weak penalties, for features that act together. Gates keep idle ones from adding noise."""
    scale = strengths(task.outcome).flexible
    gates = scale * FLEXIBLE_GATES if gates is None else gates
    inputs = scale * FLEXIBLE_INPUTS
    outputs = scale * FLEXIBLE_OUTPUTS
    penalties = [Penalty(share * gates, share * inputs, share * outputs) for share in RAMP]
    trainer = Trainer(task.X, task.outcome.loss(), start, penalties[0])
    for penalty in penalties:
        trainer.restart(penalty)
        run_watched(trainer, STEPS, watch)
    return trainer
