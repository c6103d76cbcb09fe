"""The final panel: the procedure that the folds tested, run once on all samples."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from efs.core.network import Network
from efs.data.design import Design
from efs.data.preparation import Preparation
from efs.methods.baseline import Baseline
from efs.methods.gated.retraining import FLEXIBLE_HIDDEN_UNITS, retrain, retrain_flexible
from efs.methods.registry import RECOMMENDED
from efs.methods.task import Ranking, Task, best_first, places
from efs.methods.weighted_sum import fit_weighted_sum
from efs.runtime.batches import batches
from efs.study.fitting.cohort import Cohort
from efs.study.fitting.procedure import Procedure, centred
from efs.study.settings import Settings
from efs.wording import counted

MAX_STAND_INS = 3
MIN_CORRELATION = 0.7
NEAR_COPY = 0.95


@dataclass(frozen=True, eq=False)
class Panel:
    """Features are columns of the data set throughout."""

    size: int
    ranking: np.ndarray  # every feature that could be ranked, best first
    scores: np.ndarray  # one for each of `ranking`
    explanation: str
    pairs: list[tuple[int, int]]  # features of the panel that act together
    stand_ins: list[list[tuple[int, float]]]  # for each of `features`: others, with their r
    copies: list[list[int]]  # for each of `features`: its near copies
    preparation: Preparation  # of the model's inputs
    model: Network
    shown: np.ndarray  # `features`, then their stand-ins
    values: np.ndarray  # samples × `shown`, after any log but not scaled; NaN where missing
    baseline: Baseline | None = None  # the covariates' part of the model
    power: float | None = None  # that calibrates classes' probabilities

    @property
    def features(self) -> np.ndarray:
        return self.ranking[: self.size]

    def representatives(self, n_features: int) -> np.ndarray:
        """Each feature counts as the best in the panel of which it is a near copy, or as itself."""
        result = np.full(n_features, -1)
        for feature, copies in zip(self.features, self.copies, strict=True):
            new = [i for i in (feature, *copies) if result[i] < 0]
            result[new] = feature if result[feature] < 0 else result[feature]
        return np.where(result < 0, np.arange(n_features), result)

    @property
    def training_values(self) -> np.ndarray:
        """Samples × the model's inputs."""
        return np.column_stack([self.values_of(i) for i in self.preparation.columns])

    def values_of(self, feature: int) -> np.ndarray:
        return self.values[:, self.shown.tolist().index(feature)]


class Ranked(NamedTuple):
    ranking: Ranking[Network]
    features: np.ndarray  # its order, in columns of the data set


def rank_all(cohort: Cohort, settings: Settings) -> Ranked:
    procedure = Procedure.on(cohort, cohort.everyone, settings)
    ranking = procedure.rank(RECOMMENDED)
    return Ranked(ranking, procedure.preparation.columns[ranking.order])


def fit_panel(cohort: Cohort, settings: Settings, ranking: Ranking[Network], size: int) -> Panel:
    """`ranking` is `rank_all`'s, which need not wait for the size."""
    procedure = Procedure.on(cohort, cohort.everyone, settings)
    preparation = procedure.preparation
    chosen = ranking.order[:size]
    columns = preparation.columns
    stand_ins, copies = zip(*_followers(procedure.task.X, chosen), strict=True)
    shown = np.array([*dict.fromkeys([*chosen, *(i for found in stand_ins for i, _ in found)])])
    values = preparation.take(shown).unscaled(cohort.values[:, columns[shown]], cohort.values)
    baseline = procedure.baseline
    place = places(ranking.order)
    pairs = [pair for pair in ranking.pairs if place[list(pair)].max() < len(chosen)]
    return Panel(
        size=len(chosen),
        ranking=columns[ranking.order],
        scores=ranking.scores[ranking.order],
        explanation=_explanation(ranking, len(cohort.pinned), len(chosen)),
        pairs=[(int(columns[i]), int(columns[j])) for i, j in pairs],
        stand_ins=[[(int(columns[i]), r) for i, r in found] for found in stand_ins],
        copies=[sorted(columns[found].tolist()) for found in copies],
        preparation=preparation.take(ranking.top(size)),
        model=procedure.model(ranking, size),
        shown=columns[shown],
        values=values[cohort.rows],
        baseline=baseline
        and replace(
            baseline.take(ranking.top(size)), weights=baseline.weights[procedure.output_order]
        ),
    )


def refitted(panel: Panel, design: Design, kept: np.ndarray, settings: Settings) -> Panel:
    """With a model of only these inputs, trained on the stored values."""
    preparation = panel.preparation.take(kept)
    baseline = panel.baseline and panel.baseline.take(kept)
    X = preparation.scaling.apply(panel.training_values[:, kept])
    task = Task(X, baseline.applied(X, design) if baseline else design, settings.seed)
    train = retrain_flexible if len(panel.model.b) == FLEXIBLE_HIDDEN_UNITS else retrain
    model = (fit_weighted_sum if settings.model == "linear" else train)(task)
    return replace(panel, preparation=preparation, baseline=baseline, model=centred(model, task))


def _explanation(ranking: Ranking, pinned: int, size: int) -> str:
    if pinned >= size:
        return "The panel is what the user pinned, so the ranking chose nothing in it."
    pins = f" The user pinned {counted(pinned, 'feature')}, which come{'s' * (pinned == 1)} first."
    return ranking.explanation + pins * bool(pinned)


def _followers(
    X: np.ndarray, chosen: np.ndarray
) -> Iterator[tuple[list[tuple[int, float]], np.ndarray]]:
    """For each chosen feature, its stand-ins and its near copies: closer than chance would give."""
    by_chance = np.tanh(-ndtri(0.025 / X.shape[1]) / np.sqrt(max(len(X) - 3, 1)))
    for part in batches(len(chosen), X.shape[1]):
        for r in X.take(chosen[part], axis=1).T @ X / len(X):
            copies = np.flatnonzero(np.abs(r) >= max(NEAR_COPY, by_chance))
            r[chosen] = 0
            close = np.flatnonzero(np.abs(r) >= max(MIN_CORRELATION, by_chance))
            closest = close[best_first(np.abs(r[close]))[:MAX_STAND_INS]]
            yield [(int(i), round(float(r[i]), 3)) for i in closest], copies
