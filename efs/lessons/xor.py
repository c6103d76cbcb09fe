"""Why a filter misses XOR."""

from dataclasses import dataclass

import numpy as np

from efs.core.network import Network
from efs.lessons.toy import XOR_SPREAD, xor_names, xor_tasks
from efs.methods.folds import balanced_accuracy
from efs.methods.paper import train
from efs.methods.task import NetworkSettings, Task, best_first
from efs.study.trace import Recorder, Trace

SAMPLES = 400
NOISE_COUNTS = range(1, 9)
SETTINGS = NetworkSettings(lambda1=0.01, lambda2=3e-3, hidden_units=8, max_iter=200)
SURFACE_AXIS = np.linspace(-1, 1, 25)


@dataclass(frozen=True, eq=False)
class XorRun:
    points: np.ndarray  # x1 and x2 of the training samples
    y: np.ndarray
    names: list[str]
    alone: float  # accuracy of x1 or x2 by itself, whichever is higher
    trace: Trace

    @property
    def widest(self) -> list[str]:
        return [self.names[i] for i in sorted(best_first(self.trace[-1].factors)[:2])]

    @property
    def sentence(self) -> str:
        return (
            f"Judged alone, as a filter judges them, x1 and x2 get at best {self.alone:.0%} of new "
            f"samples right. The network sees all {len(self.names)} features together: it left "
            f"the gates of {' and '.join(self.widest)} widest open, and gets "
            f"{self.trace[-1].validation:.0%} right."
        )


def watch_xor(noise: int, seed: int) -> XorRun:
    task, unseen = xor_tasks(SAMPLES, noise, seed, SETTINGS)
    recorder = Recorder(task, unseen.X, unseen.y)
    train(task, watch=recorder)
    alone = max(_accuracy_alone(task, unseen, column) for column in (0, 1))
    return XorRun(task.X[:, :2] * XOR_SPREAD, task.y, xor_names(noise), alone, recorder.finish())


def _accuracy_alone(task: Task, unseen: Task, column: int) -> float:
    only = np.array([column])
    network = train(task.columns(only), gated=False).network
    return balanced_accuracy(unseen.y, network.predict(unseen.X[:, only]))


def surface(network: Network, n_features: int) -> np.ndarray:
    """The probability of "same sign" over x2 (rows) and x1 (columns), with the noise at zero."""
    x1, x2 = np.meshgrid(SURFACE_AXIS, SURFACE_AXIS)
    X = np.zeros((x1.size, n_features), np.float32)
    X[:, 0], X[:, 1] = x1.ravel(), x2.ravel()
    return network.probabilities(X / XOR_SPREAD)[:, 1].reshape(x1.shape)
