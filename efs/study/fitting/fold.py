"""One outer fold: everything is fitted to its training rows, and the rest are predicted."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from efs.core.network import answers
from efs.methods.folds import Split
from efs.methods.registry import BASELINE, GATED, PAPER, PLAIN, RECOMMENDED
from efs.study.fitting.cohort import Cohort
from efs.study.fitting.procedure import Procedure, Sizes
from efs.study.settings import Settings

RANKS_KEPT = 256


@dataclass(frozen=True, eq=False)
class Fold:
    test: np.ndarray  # rows of the cohort
    rankings: dict[str, np.ndarray]  # method → its best features, best first
    predictions: dict[str, np.ndarray]  # method → sizes × test samples; one row for a reference
    collapsed: bool = False  # every gate of the paper's network closed
    # Size → the recommended method's, test samples × outputs, before calibration.
    probabilities: dict[int, np.ndarray] = field(default_factory=dict)
    offset: np.ndarray | None = None  # what any covariates add to those outputs' units

    def only(self, methods: Sequence[str]) -> "Fold":
        """With these of its methods, and the reference lines that go with them."""
        rankings = {method: self.rankings[method] for method in methods if method in self.rankings}
        lines = [*rankings, BASELINE]
        if PAPER in rankings:
            lines[-1:-1] = [GATED, PLAIN]
        predictions = {key: self.predictions[key] for key in lines if key in self.predictions}
        collapsed = self.collapsed and PAPER in rankings
        return replace(self, rankings=rankings, predictions=predictions, collapsed=collapsed)

    def joined(self, other: "Fold") -> "Fold":
        """With the methods of both."""
        return Fold(
            self.test,
            self.rankings | other.rankings,
            self.predictions | other.predictions,
            self.collapsed or other.collapsed,
            self.probabilities | other.probabilities,
            other.offset if self.offset is None else self.offset,
        )


def evaluate_fold(
    cohort: Cohort, split: Split, settings: Settings, sizes: Sizes, methods: Sequence[str] = ()
) -> Fold:
    """Of these `methods`, or else of all in the settings."""
    rows, test = split
    procedure = Procedure.on(cohort, rows, settings)
    ranked = {method: procedure.rank(method) for method in methods or settings.methods}
    unseen = procedure.unseen(test)
    columns = procedure.preparation.columns
    offset = unseen.outcome.offset
    offset = None if offset is None else offset[:, procedure.output_order]
    found: dict[str, list[np.ndarray]] = {method: [] for method in ranked}
    probabilities = {}
    for (method, ranking), size in product(ranked.items(), sizes.curve):
        inputs = unseen.columns(ranking.top(size))
        if method == RECOMMENDED:
            probabilities[size] = procedure.network(ranking, size).probabilities(inputs.X, offset)
            found[method].append(answers(probabilities[size]))
        else:
            found[method].append(
                procedure.renumbered(inputs.predict(procedure.retrain(ranking, size)))
            )
    if (paper := ranked.get(PAPER)) and paper.network:
        gated = procedure.renumbered(unseen.predict(paper.network))
        found |= {GATED: [gated], PLAIN: found[PAPER][-1:]}
    if offset is not None:
        found[BASELINE] = [answers(offset)]
    kind = np.int16 if unseen.outcome.kind == "classes" else float
    kept = max(RANKS_KEPT, *sizes.candidates)
    return Fold(
        test=test,
        rankings={method: columns[ranking.order[:kept]] for method, ranking in ranked.items()},
        predictions={method: np.array(each, kind) for method, each in found.items()},
        collapsed=bool(paper and paper.collapsed),
        probabilities=probabilities,
        offset=offset,
    )
