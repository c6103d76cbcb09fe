"""The final panel: the procedure that the folds tested, run once on all samples."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from efs.core.batches import batches
from efs.data.preparation import Preparation
from efs.methods.task import Model, best_first, places
from efs.study.cohort import Cohort
from efs.study.procedure import select
from efs.study.settings import Settings

MAX_STAND_INS = 3
MIN_CORRELATION = 0.7


@dataclass(frozen=True, eq=False)
class Panel:
    """Features are columns of the data set throughout."""

    size: int
    ranking: np.ndarray  # every feature that could be ranked, best first
    scores: np.ndarray  # one for each of `ranking`
    explanation: str
    pairs: list[tuple[int, int]]  # features of the panel that act together
    stand_ins: list[list[tuple[int, float]]]  # for each of `features`: others, with their r
    preparation: Preparation  # of the model's inputs
    model: Model
    shown: np.ndarray  # `features`, then their stand-ins
    values: np.ndarray  # samples × `shown`, after any log but not scaled; NaN where missing

    @property
    def features(self) -> np.ndarray:
        return self.ranking[: self.size]

    def values_of(self, feature: int) -> np.ndarray:
        return self.values[:, self.shown.tolist().index(feature)]


def fit_panel(cohort: Cohort, settings: Settings) -> Panel:
    selection = select(cohort, cohort.everyone, settings)
    ranking, preparation = selection.ranking, selection.training.preparation
    columns, chosen = preparation.columns, ranking.order[: selection.size]
    stand_ins = _stand_ins(selection.training.task.X, chosen)
    shown = np.array([*dict.fromkeys([*chosen, *(i for found in stand_ins for i, _ in found)])])
    values = preparation.take(shown).unscaled(cohort.values[:, columns[shown]], cohort.values)
    place = places(ranking.order)
    pairs = [pair for pair in ranking.pairs if place[list(pair)].max() < len(chosen)]
    return Panel(
        size=len(chosen),
        ranking=columns[ranking.order],
        scores=ranking.scores[ranking.order],
        explanation=ranking.explanation,
        pairs=[(int(columns[i]), int(columns[j])) for i, j in pairs],
        stand_ins=[[(int(columns[i]), r) for i, r in found] for found in stand_ins],
        preparation=selection.preparation,
        model=selection.model,
        shown=columns[shown],
        values=values[cohort.rows],
    )


def _stand_ins(X: np.ndarray, chosen: np.ndarray) -> list[list[tuple[int, float]]]:
    """The features outside the panel that follow each one closely, and more than chance would."""
    by_chance = np.tanh(-ndtri(0.025 / X.shape[1]) / np.sqrt(max(len(X) - 3, 1)))
    found = []
    for part in batches(len(chosen), X.shape[1]):
        correlations = X.take(chosen[part], axis=1).T @ X / len(X)
        correlations[:, chosen] = 0
        for r in correlations:
            close = np.flatnonzero(np.abs(r) >= max(MIN_CORRELATION, by_chance))
            closest = close[best_first(np.abs(r[close]))[:MAX_STAND_INS]]
            found.append([(int(i), round(float(r[i]), 3)) for i in closest])
    return found
