"""What λ1 does."""

from dataclasses import dataclass, replace

import numpy as np

from efs.lessons.toy import xor_names, xor_tasks
from efs.methods.paper import has_collapsed, train
from efs.methods.task import NetworkSettings
from efs.study.trace import Frame, Recorder

SAMPLES, NOISE = 300, 8
NAMES = xor_names(NOISE)
LAMBDA1S = (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
SETTINGS = NetworkSettings(lambda2=1e-3, hidden_units=10)


@dataclass(frozen=True, eq=False)
class Path:
    ends: dict[float, Frame]  # λ1 → where its run ended
    collapsed: dict[float, bool]

    def open_noise(self, lambda1: float) -> int:
        return int(self.ends[lambda1].is_open[2:].sum())

    def sentence(self, lambda1: float) -> str:
        end, noise = self.ends[lambda1], self.open_noise(lambda1)
        right = f"{end.validation:.0%} of new samples right"
        if self.collapsed[lambda1]:
            return f"λ1 = {lambda1:g} is too much: the network ignores the data, and gets {right}."
        return (
            f"At λ1 = {lambda1:g}, the gates of {end.open_gates - noise} of the 2 relevant "
            f"features and {noise} of the {NOISE} noise features stayed open. The network gets "
            f"{end.training:.0%} of its training samples and {right}."
        )


def follow_gates(seed: int) -> Path:
    """One run for each λ1, all from the same first weights."""
    task, unseen = xor_tasks(SAMPLES, NOISE, seed, SETTINGS)
    path = Path({}, {})
    for lambda1 in LAMBDA1S:
        fit = train(replace(task, settings=replace(SETTINGS, lambda1=lambda1)))
        recorder = Recorder(task, unseen.X, unseen.y)
        recorder(len(fit.curve), fit.curve[-1], fit.network)
        path.ends[lambda1] = recorder.finish()[-1]
        path.collapsed[lambda1] = has_collapsed(fit.network, task.X)
    return path


def prior(lambda1: float, factors: np.ndarray) -> np.ndarray:
    """Equation 3, the truncated Laplace prior of one α², as a share of its peak."""
    return np.where(factors >= 0, np.exp(-lambda1 / len(NAMES) * np.abs(factors)), 0)
