"""One outer fold: everything is fitted to its training rows, and the rest are predicted."""

from dataclasses import dataclass

import numpy as np

from efs.methods.folds import Split
from efs.methods.registry import GATED, PAPER, PLAIN, RECOMMENDED
from efs.study.cohort import Cohort
from efs.study.procedure import curve_sizes, select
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
    ranked = {RECOMMENDED: selection.ranking} | {m: training.rank(m) for m in settings.methods[1:]}

    X, columns = cohort.prepared(training.preparation, test), training.preparation.columns
    rankings = {m: columns[r.order[: max(RANKS_KEPT, selection.size)]] for m, r in ranked.items()}
    predictions = {m: training.predictions(r, sizes, X) for m, r in ranked.items()}
    collapsed = False
    if (paper := ranked.get(PAPER)) and paper.network:
        predictions[GATED] = paper.network.predict(X)[None].astype(np.int16)
        predictions[PLAIN], collapsed = predictions[PAPER][-1:], paper.collapsed
    probabilities = selection.probabilities(test)
    return Fold(test, selection.size, probabilities, rankings, predictions, collapsed)
