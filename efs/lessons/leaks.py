"""How to fool yourself: two ways to a high accuracy on pure noise."""

from dataclasses import dataclass

import numpy as np

from efs.lessons.toy import as_task
from efs.methods.fisher import rank_by_fisher
from efs.methods.folds import balanced_accuracy, stratified_folds
from efs.methods.retraining import retrain
from efs.methods.task import NetworkSettings, Task

FEATURE_COUNTS = (20, 50, 200, 500, 2000, 5000)
SUBJECTS, REPLICATES, KEPT, FOLDS = 60, 3, 20, 5
TABLES = 4  # of noise, since a single small one scores anywhere from 35% to 65% by luck
_REPLICATE_NOISE = 0.3


@dataclass(frozen=True, eq=False)
class Leaks:
    """Cross-validated balanced accuracy, one figure for each table."""

    features: int
    selected_before: np.ndarray
    selected_inside: np.ndarray
    replicates_split: np.ndarray
    replicates_together: np.ndarray

    @property
    def sentence(self) -> str:
        return (
            f"These {self.features:,} features are pure noise, so the truth is 50%. Choosing the "
            f"best {KEPT} before cross-validation scored {self.selected_before.mean():.0%}; "
            f"choosing inside each fold, {self.selected_inside.mean():.0%}. Splitting a subject's "
            f"replicates across folds scored {self.replicates_split.mean():.0%}; keeping them "
            f"together, {self.replicates_together.mean():.0%}."
        )


def fool_yourself(features: int, seed: int) -> Leaks:
    rng = np.random.default_rng(seed)
    return Leaks(features, *np.transpose([_one_table(features, rng, seed) for _ in range(TABLES)]))


def _one_table(features: int, rng: np.random.Generator, seed: int) -> list[float]:
    X = rng.standard_normal((SUBJECTS, features), np.float32)
    task = as_task(X, np.arange(SUBJECTS) % 2, seed, NetworkSettings())
    subject = np.repeat(np.arange(SUBJECTS), REPLICATES)
    replicated = task.rows(subject)
    replicated.X[:] += _REPLICATE_NOISE * rng.standard_normal(replicated.X.shape, np.float32)
    return [
        _cross_validate(task.columns(rank_by_fisher(task).top(KEPT)), task.groups),
        _cross_validate(task, task.groups),
        _cross_validate(replicated, np.arange(len(subject))),
        _cross_validate(replicated, subject),
    ]


def _cross_validate(task: Task, groups: np.ndarray) -> float:
    """FDR+MLPs, selecting inside folds that keep each of `groups` on one side."""
    predicted = np.empty_like(task.y)
    for rows, held_out in stratified_folds(task.y, groups, FOLDS, task.seed):
        fold = task.rows(rows)
        top = rank_by_fisher(fold).top(KEPT)
        predicted[held_out] = retrain(fold.columns(top)).predict(task.X[held_out][:, top])
    return balanced_accuracy(task.y, predicted)
