"""One outer fold: everything is fitted to its training rows, and the rest are predicted."""

from dataclasses import dataclass, field
from itertools import product

import numpy as np

from efs.methods.folds import Split
from efs.methods.registry import GATED, PAPER, PLAIN, RECOMMENDED
from efs.study.cohort import Cohort
from efs.study.procedure import Procedure, Sizes
from efs.study.settings import Settings

RANKS_KEPT = 256


@dataclass(frozen=True, eq=False)
class Fold:
    test: np.ndarray  # rows of the cohort
    rankings: dict[str, np.ndarray]  # method → its best features, best first
    predictions: dict[str, np.ndarray]  # method → sizes × test samples; one row for GATED and PLAIN
    collapsed: bool = False  # every gate of the paper's network closed
    # Size → the recommended method's, test samples × classes. Kept only until the size is chosen.
    probabilities: dict[int, np.ndarray] = field(default_factory=dict)


def evaluate_fold(cohort: Cohort, split: Split, settings: Settings, sizes: Sizes) -> Fold:
    rows, test = split
    procedure = Procedure.on(cohort, rows, settings)
    ranked = {method: procedure.rank(method) for method in settings.methods}
    X, columns = cohort.prepared(procedure.preparation, test), procedure.preparation.columns
    answers: dict[str, list[np.ndarray]] = {method: [] for method in ranked}
    probabilities = {}
    for (method, ranking), size in product(ranked.items(), sizes.curve):
        inputs = X.take(ranking.top(size), axis=1)
        if method == RECOMMENDED:
            probabilities[size] = procedure.model(ranking, size).probabilities(inputs)
            answers[method].append(probabilities[size].argmax(axis=1))
        else:
            answers[method].append(procedure.predict(procedure.retrain(ranking, size), inputs))
    if (paper := ranked.get(PAPER)) and paper.network:
        answers |= {GATED: [procedure.predict(paper.network, X)], PLAIN: answers[PAPER][-1:]}
    kept = max(RANKS_KEPT, *sizes.candidates)
    return Fold(
        test=test,
        rankings={method: columns[ranking.order[:kept]] for method, ranking in ranked.items()},
        predictions={method: np.array(found, np.int16) for method, found in answers.items()},
        collapsed=bool(paper and paper.collapsed),
        probabilities=probabilities,
    )
