"""The plain network that classifies once the features have been chosen."""

from dataclasses import replace

from efs.core.network import Network
from efs.core.training import Loss, Trainer
from efs.methods.task import Task

HIDDEN_UNITS = 10
DECAY = (
    4.8  # ÷ (samples × classes²), as the error is a mean over both and flatter with more classes
)
STEPS = 60

FLEXIBLE_HIDDEN_UNITS = 20
FLEXIBLE_LOSS = Loss(gates=5e-4, inputs=1e-4, outputs=1e-5, balanced=True)
FLEXIBLE_STEPS = 150


def retrain(task: Task) -> Network:
    """Strong weight decay: nearly linear on few samples, which is what gene data rewards."""
    shape = (task.X.shape[1], HIDDEN_UNITS, task.n_classes)
    decay = DECAY / (len(task.y) * task.n_classes**2)
    start = replace(Network.random(shape, task.seed), softens=True)
    loss = Loss(None, decay, decay, balanced=True)
    return Trainer(task.X, task.y, start, loss).run(STEPS).network


def retrain_flexible(task: Task) -> Network:
    """Weak penalties, for features that act together. Gates keep idle ones from adding noise."""
    shape = (task.X.shape[1], FLEXIBLE_HIDDEN_UNITS, task.n_classes)
    start = Network.random(shape, task.seed)
    return Trainer(task.X, task.y, start, FLEXIBLE_LOSS).run(FLEXIBLE_STEPS).network
