"""One outer fold: everything is fitted to its training rows, and the rest are predicted."""

from dataclasses import dataclass

import numpy as np

from efs.methods.folds import Split
from efs.methods.table import GATED, PAPER, PLAIN, RECOMMENDED
from efs.study.cohort import Cohort
from efs.study.selection import curve_sizes, select
from efs.study.settings import Settings

RANKS_KEPT = 256


@dataclass(frozen=True, eq=False)
class Fold:
    test: np.ndarray  # rows of the cohort
    size: int  # of this fold's panel
    probabilities: np.ndarray  # test samples × classes, from this fold's panel
    rankings: dict[str, np.ndarray]  # method → its best features, best first
    predictions: dict[str, np.ndarray]  # method → sizes × test samples; one row for GATED and PLAIN
    collapsed: bool  # every gate of the paper's network closed

    @property
    def panel(self) -> np.ndarray:
        return self.rankings[RECOMMENDED][: self.size]


def evaluate_fold(cohort: Cohort, split: Split, settings: Settings) -> Fold:
    rows, test = split
    selection = select(cohort, rows, settings)
    training, sizes = selection.training, curve_sizes(cohort, settings)
    X = cohort.prepared(training.preparation, test)
    rankings, predictions, collapsed = {}, {}, False
    for method in settings.methods:
        ranking = selection.ranking if method == RECOMMENDED else training.rank(method)
        best = ranking.order[: max(RANKS_KEPT, selection.size)]
        rankings[method] = training.preparation.columns[best]
        predictions[method] = training.predictions(ranking, sizes, X)
        if method == PAPER and ranking.network is not None:
            predictions[GATED] = ranking.network.predict(X)[None].astype(np.int16)
            predictions[PLAIN] = predictions[PAPER][-1:]
            collapsed = ranking.collapsed
    probabilities = selection.probabilities(test)
    return Fold(test, selection.size, probabilities, rankings, predictions, collapsed)
