"""What the lessons' small experiments share."""

import numpy as np

from efs.data.design import Design
from efs.data.synthetic import xor_problem
from efs.methods.task import NetworkSettings, Task

SEEDS = range(10)
UNSEEN = 1000  # fresh samples on which accuracy is measured
XOR_SPREAD = 3**-0.5  # the standard deviation of a feature drawn evenly from ±1


def as_task(X: np.ndarray, y: np.ndarray, seed: int, settings: NetworkSettings) -> Task:
    return Task(np.ascontiguousarray(X, np.float32), Design.of(y), seed, settings)


def xor_tasks(samples: int, noise: int, seed: int, settings: NetworkSettings) -> tuple[Task, Task]:
    """Scaled samples to train on, and unseen ones. Columns 0 and 1 are x1 and x2."""
    X, y = xor_problem(samples + UNSEEN, copies=0, noise=noise, seed=seed)
    task = as_task(X / XOR_SPREAD, y > 0, seed, settings)
    return task.rows(np.arange(samples)), task.rows(np.arange(samples, len(y)))


def xor_names(noise: int) -> list[str]:
    return ["x1", "x2", *(f"noise {i + 1}" for i in range(noise))]
