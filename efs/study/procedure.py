"""The procedure that makes a panel: choose the size in inner folds, prepare, rank, retrain."""

from dataclasses import dataclass, replace

import numpy as np

from efs.data.preparation import Preparation
from efs.methods.folds import MIN_SUBJECTS_FOR_INNER_FOLDS, stratified_folds
from efs.methods.registry import METHODS, PAPER, RECOMMENDED
from efs.methods.task import Fitted, Model, NetworkSettings, Ranking, Task
from efs.study.cohort import Cohort
from efs.study.settings import Settings

INNER_FOLDS = 3
SIZE_FOR_FEW_SAMPLES = 4


@dataclass(frozen=True, eq=False)
class Training:
    """Some of a cohort's rows, prepared."""

    cohort: Cohort
    settings: Settings
    task: Task
    preparation: Preparation

    @classmethod
    def on(cls, cohort: Cohort, rows: np.ndarray, settings: Settings) -> "Training":
        return cls(cohort, settings, *cohort.prepare(rows, settings.seed, NetworkSettings()))

    def rank(self, method: str) -> Ranking:
        task = replace(self.task, settings=self.settings.network) if method == PAPER else self.task
        return METHODS[method].rank(task).pinning(self.cohort.is_pinned(self.preparation))

    def retrain(self, ranking: Ranking[Fitted], size: int) -> Fitted:
        return ranking.retrain(self.task.columns(ranking.top(size)))

    def predictions(self, ranking: Ranking, sizes: list[int], X: np.ndarray) -> np.ndarray:
        """Sizes × samples: the classes that the best features of each size give these samples."""
        return np.array(
            [self.retrain(ranking, d).predict(X.take(ranking.top(d), axis=1)) for d in sizes],
            np.int16,
        )


def curve_sizes(cohort: Cohort, settings: Settings) -> list[int]:
    """Every size that a panel can have is among them, so rivals can be met at that size."""
    n = len(cohort.columns)
    wanted = {*settings.sizes, *_candidate_sizes(cohort, settings), n}
    return sorted({min(size, n) for size in wanted})


def _candidate_sizes(cohort: Cohort, settings: Settings) -> list[int]:
    sizes = settings.sizes if settings.size is None else [settings.size]
    return sorted({min(max(d, len(cohort.pinned)), len(cohort.columns)) for d in sizes})


def has_inner_folds(cohort: Cohort, rows: np.ndarray) -> bool:
    subjects = cohort.design.take(rows).subjects_per_stratum
    return bool(subjects.min() >= MIN_SUBJECTS_FOR_INNER_FOLDS)


def choose_size(cohort: Cohort, rows: np.ndarray, settings: Settings) -> int:
    """The smallest within one standard error of the best.

    Each inner fold ranks afresh: the outer ranking has seen the inner test samples, and would
    favour sizes that overfit.
    """
    sizes = _candidate_sizes(cohort, settings)
    if len(sizes) == 1 or not has_inner_folds(cohort, rows):
        return min(sizes, key=lambda size: abs(size - SIZE_FOR_FEW_SAMPLES))
    design = cohort.design.take(rows)
    y = design.outcome.y
    right = np.zeros((len(sizes), len(rows)))
    for inner, held_out in stratified_folds(design, INNER_FOLDS, settings.seed):
        predicted = _inner_predictions(cohort, rows[inner], rows[held_out], settings, sizes)
        right[:, held_out] = predicted == y[held_out]
    recalls = right @ np.eye(y.max() + 1)[y] / np.bincount(y)
    accuracy = recalls.mean(axis=1)
    best = recalls[accuracy.argmax()]
    # The binomial error: one estimated from three folds' scores would be mostly noise.
    error = np.sqrt((best * (1 - best) / design.subjects_per_stratum).sum()) / len(best)
    return sizes[int(np.argmax(accuracy >= accuracy.max() - error))]


def _inner_predictions(
    cohort: Cohort, rows: np.ndarray, held_out: np.ndarray, settings: Settings, sizes: list[int]
) -> np.ndarray:
    training = Training.on(cohort, rows, settings)
    ranking = training.rank(RECOMMENDED)
    return training.predictions(ranking, sizes, cohort.prepared(training.preparation, held_out))


@dataclass(frozen=True, eq=False)
class Selection:
    training: Training
    ranking: Ranking
    size: int
    model: Model  # reads the columns `ranking.top(size)`

    @property
    def preparation(self) -> Preparation:
        """Of the network's inputs."""
        return self.training.preparation.take(self.ranking.top(self.size))

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        return self.model.probabilities(self.training.cohort.prepared(self.preparation, rows))


def select(cohort: Cohort, rows: np.ndarray, settings: Settings) -> Selection:
    size = choose_size(cohort, rows, settings)
    training = Training.on(cohort, rows, settings)
    ranking = training.rank(RECOMMENDED)
    return Selection(training, ranking, size, training.retrain(ranking, size))
