"""The final panel: the procedure that the folds tested, run once on all samples."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from efs.core.network import Network
from efs.methods.complements import NEAR_COPY, beyond_chance
from efs.methods.registry import RECOMMENDED
from efs.methods.task import Ranking, best_first, places
from efs.runtime.batches import batches
from efs.study.fitting.cohort import Cohort
from efs.study.fitting.model import Model
from efs.study.fitting.procedure import TOGETHER, Procedure, rank_by_table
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
    copies: list[list[int]]  # for each of `features`: its near copies
    model: Model
    shown: np.ndarray  # `features`, then their stand-ins
    values: np.ndarray  # samples × `shown`, after any log but not scaled; NaN where missing

    @property
    def features(self) -> np.ndarray:
        return self.ranking[: self.size]

    @property
    def n_ranked(self) -> int:
        """The features of any tables that the panel does without come after so many."""
        return int(np.count_nonzero(~np.isnan(self.scores)))

    def representatives(self, n_features: int) -> np.ndarray:
        """Map each feature to the best in the panel of which it is a near copy, or to itself."""
        result = np.full(n_features, -1)
        for feature, copies in zip(self.features, self.copies, strict=True):
            new = [i for i in (feature, *copies) if result[i] < 0]
            result[new] = feature if result[feature] < 0 else result[feature]
        return np.where(result < 0, np.arange(n_features), result)

    @property
    def training_values(self) -> np.ndarray:
        """Give the values that the model was trained on, as samples × inputs."""
        return np.column_stack([self.values_of(i) for i in self.model.preparation.columns])

    @property
    def knows_empty_samples(self) -> bool:
        """Tell whether a sample in which no marker was detected is like some in training.

        If so, it is answered. Otherwise it is taken not to have been measured.
        """
        preparation = self.model.preparation
        recipes = [block.recipe for block, _ in preparation.parts()]
        if len(recipes) > 1 or recipes[0].missing != "low":
            return False
        if recipes[0].kind in ("counts", "proportions"):
            return True
        nothing = np.full((1, self.size), np.nan, np.float32)
        filled = preparation.unscaled(nothing, [np.ones(1, np.float32)])
        return bool((self.training_values == filled).all(axis=1).any())

    def values_of(self, feature: int) -> np.ndarray:
        return self.values[:, self.shown.tolist().index(feature)]


class Ranked(NamedTuple):
    ranking: Ranking[Network]
    features: np.ndarray  # its order, in columns of the data set; then any of other tables
    tables: dict[str, "Ranked"]  # of several, each alone and all together


def rank_all(cohort: Cohort, settings: Settings) -> Ranked:
    procedure = Procedure.on(cohort, cohort.everyone, settings)
    if not cohort.tables:
        ranking = procedure.rank(RECOMMENDED)
        return Ranked(ranking, procedure.preparation.columns[ranking.order], {})
    found = rank_by_table(procedure)
    orders = {name: part.preparation.columns[r.order] for name, (part, r) in found.items()}
    rest = np.concatenate([orders[TOGETHER], *orders.values(), procedure.preparation.columns])
    tables = {
        name: Ranked(ranking, pd.unique(np.concatenate([orders[name], rest])), {})
        for name, (_, ranking) in found.items()
    }
    return tables[TOGETHER]._replace(tables=tables)


def fit_panel(cohort: Cohort, settings: Settings, ranked: Ranked, size: int) -> Panel:
    """Fit the model to the best `size` features of `ranked`, which comes from `rank_all`."""
    ranking = ranked.ranking
    count = len(ranking.order)
    procedure = Procedure.on(cohort, cohort.everyone, settings).among(ranked.features[:count])
    columns = procedure.preparation.columns
    chosen = ranking.order[:size]
    stand_ins, copies = zip(*_followers(procedure.task.X, chosen), strict=True)
    shown = np.array([*dict.fromkeys([*chosen, *(i for found in stand_ins for i, _ in found)])])
    values = procedure.preparation.take(shown).values_of(
        cohort.values, cohort.measured(cohort.everyone)
    )
    place = places(ranking.order)
    pairs = [pair for pair in ranking.pairs if place[list(pair)].max() < len(chosen)]
    return Panel(
        size=len(chosen),
        ranking=ranked.features,
        scores=pd.Series(ranking.scores[ranking.order])
        .reindex(range(len(ranked.features)))
        .to_numpy(),
        explanation=ranking.explanation,
        pairs=[(int(columns[i]), int(columns[j])) for i, j in pairs],
        stand_ins=[[(int(columns[i]), r) for i, r in found] for found in stand_ins],
        copies=[sorted(columns[found].tolist()) for found in copies],
        model=procedure.model(ranking, size),
        shown=columns[shown],
        values=values,
    )


def _followers(
    X: np.ndarray, chosen: np.ndarray
) -> Iterator[tuple[list[tuple[int, float]], np.ndarray]]:
    """Find each chosen feature's stand-ins and near copies, which are closer than by chance."""
    by_chance = beyond_chance(X)
    for part in batches(len(chosen), X.shape[1]):
        for r in X.take(chosen[part], axis=1).T @ X / len(X):
            copies = np.flatnonzero(np.abs(r) >= max(NEAR_COPY, by_chance))
            r[chosen] = 0
            close = np.flatnonzero(np.abs(r) >= max(MIN_CORRELATION, by_chance))
            closest = close[best_first(np.abs(r[close]))[:MAX_STAND_INS]]
            yield [(int(i), round(float(r[i]), 3)) for i in closest], copies
