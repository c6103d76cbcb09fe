"""The networks that classify once the features have been chosen.

Penalties shrink with the square of the number of classes, as the error's slope does: it is a mean
over that many outputs, each of which is mostly 0.
"""

from dataclasses import replace

from efs.core.network import Network
from efs.core.training import Penalty, Trainer
from efs.methods.gated.paper import run_watched
from efs.methods.task import Task, Watcher

HIDDEN_UNITS = 10
DECAY = 4.8  # ÷ (samples × classes²)
FEW_SAMPLES = 60  # with fewer, decay grows no further: it would flatten the network to a constant
STEPS = 60
MAX_SOFTENED = 4096  # among more features one outlier weighs nothing, and softening copies X

FLEXIBLE_HIDDEN_UNITS = 32
FLEXIBLE_GATES, FLEXIBLE_INPUTS, FLEXIBLE_OUTPUTS = 8e-3, 4e-4, 1.2e-4  # ÷ classes²
RAMP = (0.03, 0.2, 1.0)  # the full penalties at once would shut the gates before XOR is found


def retrain(task: Task) -> Network:
    """Strong weight decay: nearly linear on few samples, which is what gene data rewards."""
    shape = (task.X.shape[1], HIDDEN_UNITS, task.outcome.n_outputs)
    decay = DECAY / (max(len(task.X), FEW_SAMPLES) * task.outcome.n_outputs**2)
    start = replace(Network.random(shape, task.seed), softens=shape[0] <= MAX_SOFTENED)
    penalty = Penalty(None, decay, decay)
    return Trainer(task.X, task.outcome.loss(), start, penalty).run(STEPS).network


def retrain_flexible(task: Task) -> Network:
    start = Network.random(
        (task.X.shape[1], FLEXIBLE_HIDDEN_UNITS, task.outcome.n_outputs), task.seed
    )
    return train_flexible(task, start).network


def train_flexible(
    task: Task, start: Network, gates: float | None = None, watch: Watcher | None = None
) -> Trainer:
    """Weak penalties, for features that act together. Gates keep idle ones from adding noise."""
    scale = task.outcome.n_outputs**-2
    gates = scale * FLEXIBLE_GATES if gates is None else gates
    inputs, outputs = scale * FLEXIBLE_INPUTS, scale * FLEXIBLE_OUTPUTS
    penalties = [Penalty(share * gates, share * inputs, share * outputs) for share in RAMP]
    trainer = Trainer(task.X, task.outcome.loss(), start, penalties[0])
    for penalty in penalties:
        trainer.restart(penalty)
        run_watched(trainer, STEPS, watch)
    return trainer
