"""One outer fold: everything is fitted to its training rows, and the rest are predicted."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from efs.core.network import answers
from efs.methods.folds import Split
from efs.methods.registry import COVARIATES_ALONE, GATED, PAPER, PLAIN, RECOMMENDED
from efs.methods.task import Ranking
from efs.study.fitting.cohort import Cohort
from efs.study.fitting.procedure import TOGETHER, Procedure, Sizes, rank_by_table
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
    # Of several tables, the recommended method's on each alone and on all together.
    tables: dict[str, "Fold"] = field(default_factory=dict)

    def only(self, methods: Sequence[str]) -> "Fold":
        """Keep only these methods, and the reference lines that go with them."""
        rankings = {method: self.rankings[method] for method in methods if method in self.rankings}
        lines = [*rankings, COVARIATES_ALONE]
        if PAPER in rankings:
            lines[-1:-1] = [GATED, PLAIN]
        predictions = {key: self.predictions[key] for key in lines if key in self.predictions}
        collapsed = self.collapsed and PAPER in rankings
        return replace(self, rankings=rankings, predictions=predictions, collapsed=collapsed)

    def joined(self, other: "Fold") -> "Fold":
        """Combine the methods of both folds."""
        return Fold(
            self.test,
            self.rankings | other.rankings,
            self.predictions | other.predictions,
            self.collapsed or other.collapsed,
            self.probabilities | other.probabilities,
            other.offset if self.offset is None else self.offset,
            self.tables | other.tables,
        )

    def of_table(self, name: str | None) -> "Fold":
        """Take that table's answers as the recommended method's."""
        return self if name is None else self.joined(self.tables[name])


def evaluate_fold(
    cohort: Cohort, split: Split, settings: Settings, sizes: Sizes, methods: Sequence[str] = ()
) -> Fold:
    """Train and test these `methods` on one split, or else all the methods in the settings."""
    rows, test = split
    methods = methods or settings.methods
    procedure = Procedure.on(cohort, rows, settings)
    if not cohort.tables or RECOMMENDED not in methods:
        return _tested(procedure, {m: procedure.rank(m) for m in methods}, test, sizes)
    tables = {
        name: _tested(part, {RECOMMENDED: ranking}, test, sizes)
        for name, (part, ranking) in rank_by_table(procedure).items()
    }
    fold = replace(tables[TOGETHER], tables=tables)
    if rivals := {m: procedure.rank(m) for m in methods if m != RECOMMENDED}:
        return fold.joined(_tested(procedure, rivals, test, sizes))
    return fold


def _tested(
    procedure: Procedure, ranked: dict[str, Ranking], test: np.ndarray, sizes: Sizes
) -> Fold:
    unseen = procedure.unseen(test)
    columns = procedure.preparation.columns
    offset = unseen.outcome.offset
    offset = None if offset is None else offset[:, procedure.output_order]

    @cache
    def outputs(method: str, size: int) -> np.ndarray:
        ranking = ranked[method]
        inputs = unseen.columns(ranking.top(size))
        if method == RECOMMENDED:
            return procedure.network(ranking, size).probabilities(inputs.X, offset)
        return procedure.renumbered(inputs.predict(procedure.retrain(ranking, size)))

    found = {m: [outputs(m, min(size, len(columns))) for size in sizes.curve] for m in ranked}
    probabilities = {}
    if RECOMMENDED in found:
        probabilities = dict(zip(sizes.curve, found[RECOMMENDED], strict=True))
        found[RECOMMENDED] = list(map(answers, found[RECOMMENDED]))
    if (paper := ranked.get(PAPER)) and paper.network:
        gated = procedure.renumbered(unseen.predict(paper.network))
        found |= {GATED: [gated], PLAIN: found[PAPER][-1:]}
    if offset is not None:
        found[COVARIATES_ALONE] = [answers(offset)]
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
