"""The procedure that makes a panel, in a fold and on all samples alike: prepare, rank, retrain."""

from dataclasses import dataclass, replace

import numpy as np

from efs.data.preparation import Preparation
from efs.methods.registry import METHODS, PAPER
from efs.methods.task import Classifier, Fitted, Model, NetworkSettings, Ranking, Task
from efs.study.cohort import Cohort
from efs.study.settings import Settings


@dataclass(frozen=True)
class Sizes:
    candidates: list[int]  # that the panel may have
    curve: list[int]  # those too, and last of all the number of usable features

    @classmethod
    def of(cls, cohort: Cohort, settings: Settings) -> "Sizes":
        n, wanted = len(cohort.usable()), [settings.size] if settings.size else settings.sizes
        candidates = {min(max(size, len(cohort.pinned)), n) for size in wanted}
        curve = {n, *candidates, *(min(size, n) for size in settings.sizes)}
        return cls(sorted(candidates), sorted(curve))


@dataclass(frozen=True, eq=False)
class Procedure:
    """Fitted to some of a cohort's rows. Its answers number the classes as the cohort does."""

    cohort: Cohort
    settings: Settings
    task: Task
    preparation: Preparation

    @classmethod
    def on(cls, cohort: Cohort, rows: np.ndarray, settings: Settings) -> "Procedure":
        return cls(cohort, settings, *cohort.prepare(rows, settings.seed, NetworkSettings()))

    def rank(self, method: str) -> Ranking:
        task = replace(self.task, settings=self.settings.network) if method == PAPER else self.task
        return METHODS[method].rank(task).pinning(self.cohort.is_pinned(self.preparation))

    def retrain(self, ranking: Ranking[Fitted], size: int) -> Fitted:
        return ranking.retrain(self.task.columns(ranking.top(size)))

    def model(self, ranking: Ranking[Model], size: int) -> Model:
        order = self.task.outcome.positions(self.cohort.design.outcome.names)
        return self.retrain(ranking, size).with_outputs(order)

    def predict(self, classifier: Classifier, X: np.ndarray) -> np.ndarray:
        numbers = self.cohort.design.outcome.positions(self.task.outcome.names)
        return numbers[classifier.predict(X)].astype(np.int16)
