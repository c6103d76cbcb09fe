"""The fits that a study has finished, which one with more rivals or repeats need not redo."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from efs.data.design import Design
from efs.methods.registry import METHODS, PAPER, RECOMMENDED
from efs.methods.task import NetworkSettings
from efs.runtime.cancel import Progress
from efs.runtime.parallel import Workers, run_all
from efs.study.fitting.cohort import Cohort
from efs.study.fitting.fold import RANKS_KEPT, Fold, evaluate_fold
from efs.study.fitting.panel import Ranked, rank_all
from efs.study.fitting.plan import Plan
from efs.study.fitting.splits import blocks_for
from efs.study.markers.table import Markers, markers_of
from efs.study.results import Results, installed_versions
from efs.study.scoring.comparison import Comparison
from efs.study.settings import Settings
from efs.study.source import Source


class Pending(NamedTuple):
    fit: Callable[[Cohort], Ranked | Markers | Fold]
    seconds: float


@dataclass(eq=False)
class Fits:
    basis: tuple  # all that a fit depends on, but for its method and its test rows
    network: NetworkSettings  # on which the paper's method alone depends
    ranked: Ranked | None = None  # on all samples
    markers: Markers | None = None  # of all features
    _folds: dict[bytes, Fold] = field(default_factory=dict)

    @classmethod
    def for_plan(cls, plan: Plan, earlier: Iterable["Fits"] = ()) -> Self:
        """Start a plan's fits with those of the `earlier` ones that hold for it too."""
        curve = plan.sizes.curve
        basis = _basis(plan.source, plan.cohort.design, plan.settings, curve, installed_versions())
        fits = cls(basis, plan.settings.network)
        for other in earlier:
            if other.basis == basis:
                fits._reuse(other)
        return fits

    @classmethod
    def of(cls, study: Results) -> Self:
        curve = study.comparison.sizes
        basis = _basis(study.source, study.design, study.settings, curve, study.versions)
        fits = cls(basis, study.settings.network)
        for fold in study.comparison.folds:
            fits.add(fold)
        return fits

    def add(self, result: Ranked | Markers | Fold) -> None:
        if isinstance(result, Ranked):
            self.ranked = result
        elif isinstance(result, Markers):
            self.markers = result
        else:
            self._folds[_key(result.test)] = self.fold(result.test).joined(result)

    def fold(self, test: np.ndarray) -> Fold:
        """Get the fold with the methods that are finished in it, which may be none."""
        return self._folds.get(_key(test)) or Fold(test, {}, {})

    def pending(self, plan: Plan) -> list[Pending]:
        """List the fits to do: the ranking, the verdict's folds by round, then the rivals'."""
        settings = plan.settings
        pending = []
        if not self.ranked:
            pending.append(
                Pending(partial(rank_all, settings=settings), plan.seconds([RECOMMENDED]))
            )
        if not self.markers:
            pending.append(Pending(markers_of, plan.seconds(["fisher"])))
        fit = partial(evaluate_fold, settings=settings, sizes=plan.sizes)
        for wanted in (settings.methods[:1], settings.methods[1:]):
            for split in plan.splits:
                if methods := [m for m in wanted if m not in self.fold(split[1]).rankings]:
                    work = partial(fit, split=split, methods=methods)
                    pending.append(Pending(work, plan.seconds(methods)))
        return pending

    def comparison(self, plan: Plan) -> Comparison:
        """Compare the methods in those of the plan's folds that have all of them."""
        settings = plan.settings
        folds = [self.fold(test) for _, test in plan.splits]
        return Comparison(
            outcome=plan.cohort.design.outcome,
            sizes=plan.sizes.curve,
            folds=[f.only(settings.methods) for f in folds if {*settings.methods} <= {*f.rankings}],
            blocks=blocks_for(plan.cohort.design, settings),
            linear=settings.model == "linear",
            most=len(self.ranked.ranking.order) if self.ranked else None,
        )

    def _reuse(self, other: "Fits") -> None:
        self.ranked = self.ranked or other.ranked
        self.markers = self.markers or other.markers
        methods = [key for key in METHODS if key != PAPER or other.network == self.network]
        for fold in list(other._folds.values()):
            self.add(fold.only(methods))


def fit_all(plan: Plan, fits: Fits, progress: Progress, workers: Workers) -> None:
    """Rank on all samples, test each feature, and run every method in every fold."""
    pending = fits.pending(plan)
    total = sum(each.seconds for each in pending)
    done = 0.0

    def arrived(number: int, result: Ranked | Markers | Fold) -> None:
        nonlocal done
        fits.add(result)
        done += pending[number].seconds
        progress(min(done / total, 1))

    run_all([each.fit for each in pending], plan.cohort, arrived, workers)


def _key(test: np.ndarray) -> bytes:
    return test.astype(int).tobytes()


def _basis(
    source: Source, design: Design, settings: Settings, curve: list[int], versions: dict[str, str]
) -> tuple:
    constraints = (
        {*settings.pinned},
        {*settings.excluded},
        {*settings.candidates},
        settings.model,
        settings.by_sites,
        settings.paired,
    )
    ranks_kept = max(RANKS_KEPT, *([settings.size] if settings.size else settings.sizes))
    return source.identity(design), constraints, settings.seed, curve, ranks_kept, versions
