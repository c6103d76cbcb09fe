"""The paper's network at each λ1, on Train's split and from the same first weights."""

from dataclasses import dataclass, replace

import numpy as np

from efs.methods.gated.paper import gates_of, train
from efs.methods.task import NetworkSettings
from efs.outcomes import Outcome
from efs.runtime.cancel import Progress
from efs.study.fitting.cohort import Cohort
from efs.training.run import validation_split

LAMBDA1S = (0.001, 0.003, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 3)
WIDE_LAMBDA1S = (0.03, 0.1, 0.3, 1, 3, 10, 20, 30, 50, 100, 300)


def lambda1s_for(outcome: Outcome) -> tuple[float, ...]:
    """List the slider's stops, which hold those that cross-validation tries."""
    return LAMBDA1S if outcome.kind == "classes" else WIDE_LAMBDA1S


@dataclass(frozen=True, eq=False)
class SparsityPath:
    lambda1s: tuple[float, ...]
    columns: np.ndarray  # the data set's, for each of `factors`
    factors: list[np.ndarray]  # α² at each λ1
    validation: list[float]


def sparsity_path(
    cohort: Cohort, network: NetworkSettings, seed: int, progress: Progress = lambda _: None
) -> SparsityPath:
    (training, validation), _ = validation_split(cohort.design, seed)
    prepared = cohort.prepare(training, seed, network)
    task = prepared.task
    unseen = prepared.unseen(validation)
    lambda1s = lambda1s_for(task.outcome)
    path = SparsityPath(lambda1s, prepared.preparation.columns, [], [])
    for done, lambda1 in enumerate(lambda1s):
        progress(done / len(lambda1s))
        fitted = train(replace(task, settings=replace(network, lambda1=lambda1))).network
        path.factors.append(gates_of(fitted, task.X))
        path.validation.append(unseen.score(fitted))
    return path
