"""The procedure that makes a panel, in a fold and on all samples alike: prepare, rank, retrain."""

from dataclasses import dataclass, replace

import numpy as np

from efs.core.network import Network
from efs.methods.gated.auto import rank_for_weighted_sum, rank_without_some_tables
from efs.methods.gated.retraining import retrain
from efs.methods.registry import METHODS, PAPER, RECOMMENDED
from efs.methods.task import Fitted, NetworkSettings, Ranking
from efs.study.fitting.cohort import Cohort, Prepared
from efs.study.fitting.model import Model, centred, kind_of
from efs.study.settings import Settings

TOGETHER = ""  # in place of a table's name
SHORTLIST = 64  # of each table, so that a large one cannot swamp a small one


@dataclass(frozen=True)
class Sizes:
    candidates: list[int]  # that the panel may have
    curve: list[int]  # those too, and last of all the number of usable features

    @classmethod
    def of(cls, cohort: Cohort, settings: Settings) -> "Sizes":
        n = len(cohort.usable())
        wanted = [settings.size] if settings.size else settings.sizes
        candidates = {min(max(size, len(cohort.pinned)), n) for size in wanted}
        curve = {n, *candidates, *(min(size, n) for size in settings.sizes)}
        return cls(sorted(candidates), sorted(curve))


@dataclass(frozen=True, eq=False)
class Procedure(Prepared):
    """The procedure on some of a cohort's rows. Its answers number classes as the cohort does."""

    settings: Settings

    @classmethod
    def on(cls, cohort: Cohort, rows: np.ndarray, settings: Settings) -> "Procedure":
        return cls(
            **vars(cohort.prepare(rows, settings.seed, NetworkSettings())), settings=settings
        )

    def among(self, columns: np.ndarray) -> "Procedure":
        """Keep only these columns of the data set, and the samples that have any of them."""
        at = np.flatnonzero(np.isin(self.preparation.columns, columns))
        if len(at) == len(self.preparation.columns) and not self.cohort.tables:
            return self
        task = self.task.columns(at)
        having = [task.design.having([table]) for table in self.cohort.tables_of(columns)]
        rows = np.flatnonzero(np.any(having, axis=0))
        if len(rows) < len(task.X) and task.design.take(rows).can_be_learned_from:
            task = task.rows(rows)
        covariate_model = self.covariate_model and self.covariate_model.take(at)
        return replace(
            self, task=task, preparation=self.preparation.take(at), covariate_model=covariate_model
        )

    def rank(self, method: str) -> Ranking:
        task = replace(self.task, settings=self.settings.network) if method == PAPER else self.task
        rank = METHODS[method].rank
        if method == RECOMMENDED and self.settings.model == "linear":
            rank = rank_for_weighted_sum
        elif method == RECOMMENDED and self._has_unknown_tables:
            rank = rank_without_some_tables
        pinned = self.cohort.is_pinned(self.preparation)
        ranking = rank(replace(task, pinned=pinned) if pinned.any() else task).pinning(pinned)
        if self.covariate_model and method not in (
            RECOMMENDED,
            PAPER,
        ):  # only a network takes an offset
            return replace(ranking, retrain=retrain)
        return ranking

    @property
    def _has_unknown_tables(self) -> bool:
        return not self.task.design.having(self.cohort.tables_of(self.preparation.columns)).all()

    def retrain(self, ranking: Ranking[Fitted], size: int) -> Fitted:
        return ranking.retrain(self.task.columns(ranking.top(size)))

    def network(self, ranking: Ranking[Network], size: int) -> Network:
        task = self.task.columns(ranking.top(size))
        return centred(ranking.retrain(task), task).with_outputs(self.output_order)

    def model(self, ranking: Ranking[Network], size: int) -> Model:
        inputs = ranking.top(size)
        covariate_model = self.covariate_model and self.covariate_model.take(inputs)
        if covariate_model:
            covariate_model = replace(
                covariate_model, weights=covariate_model.weights[self.output_order]
            )
        preparation = self.preparation.take(inputs)
        return Model(kind_of(ranking), preparation, self.network(ranking, size), covariate_model)

    @property
    def output_order(self) -> np.ndarray:
        """Find the task's output for each of the cohort's outputs."""
        return self.task.outcome.output_order(self.cohort.design.outcome)

    def renumbered(self, predicted: np.ndarray) -> np.ndarray:
        is_class = self.task.outcome.kind == "classes"
        return np.argsort(self.output_order)[predicted] if is_class else predicted


def shortlist(settings: Settings, pins: int) -> int:
    """Count the best features that each table may give to the ranking of all together."""
    return max(SHORTLIST, settings.size or 0, pins)


def rank_by_table(procedure: Procedure) -> dict[str, tuple[Procedure, Ranking[Network]]]:
    """Rank each table alone, and then the best features of all tables together.

    A table is no choice by itself if a feature of another is pinned.
    """
    cohort = procedure.cohort
    columns = procedure.preparation.columns
    count = shortlist(procedure.settings, len(cohort.pinned))
    found = {}
    best = []
    for name, recipe in zip(cohort.tables, cohort.recipes, strict=True):
        if (own := columns[recipe.holds(columns)]).size:
            part = procedure.among(own)
            ranking = part.rank(RECOMMENDED)
            best.append(part.preparation.columns[ranking.order[:count]])
            if recipe.holds(np.array(cohort.pinned)).all():
                found[name] = part, ranking
    together = procedure.among(np.concatenate(best))
    return found | {TOGETHER: (together, together.rank(RECOMMENDED))}
