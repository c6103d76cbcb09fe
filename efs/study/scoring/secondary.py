"""Secondary analyses: the same procedure, on the other questions that a design raises."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from efs.data.design import Design
from efs.errors import InputError
from efs.methods.folds import Split
from efs.outcomes.base import Blocks
from efs.runtime.cancel import Progress, part_of
from efs.runtime.parallel import Workers, results_of
from efs.study.fitting.cohort import Cohort
from efs.study.fitting.fold import Fold, evaluate_fold
from efs.study.fitting.procedure import Sizes
from efs.study.fitting.splits import blocks_for, leaving_out, site_groups, split
from efs.study.scoring.evaluation import Evaluation, Score, evaluate
from efs.study.scoring.held_out import Candidate, HeldOut, candidates_of, comparable
from efs.study.settings import Settings

SITE_GROUPS = 5
FEWEST_SITES = 3
SecondaryAnalysis = Literal["new_site", "within_subjects", "without_covariates"]


@dataclass(frozen=True)
class Performance:
    estimate: Score
    interval: tuple[Score, Score]
    chance: Score
    covariates_alone: Score | None = None

    @classmethod
    def of(cls, found: Evaluation) -> "Performance":
        return cls(found.estimate, found.interval, found.chance, found.covariates_alone)

    @property
    def beats_chance(self) -> bool:
        return self.interval[0] > self.chance


def analyses_for(cohort: Cohort, settings: Settings, signal: bool) -> list[SecondaryAnalysis]:
    design = cohort.design
    analyses: list[SecondaryAnalysis] = []
    if len(design.site_rows) >= FEWEST_SITES and not settings.by_sites:
        analyses.append("new_site")
    if design.is_paired and not cohort.differences:
        analyses.append("within_subjects")
    if design.covariates and not signal:
        analyses.append("without_covariates")
    return analyses


def secondary_analyses(
    cohort: Cohort, settings: Settings, study: Evaluation, progress: Progress, workers: Workers
) -> dict[SecondaryAnalysis, Performance]:
    analyses = analyses_for(cohort, settings, study.signal)
    scores = {}
    for done, analysis in enumerate(analyses):
        share = part_of(progress, done / len(analyses), (done + 1) / len(analyses))
        if found := _analyse(analysis, cohort, settings, study, share, workers):
            scores[analysis] = found
    return scores


def _analyse(
    analysis: SecondaryAnalysis,
    cohort: Cohort,
    settings: Settings,
    study: Evaluation,
    progress: Progress,
    workers: Workers,
) -> Performance | None:
    """Run one analysis, or return None if the data cannot support it."""
    settings = replace(settings, methods=())
    if analysis == "new_site":
        return _at_a_new_site(cohort, settings, study, progress, workers)
    try:
        if analysis == "within_subjects":
            cohort = cohort.paired()
        else:
            cohort = replace(cohort, design=replace(cohort.design, covariates=None))
        splits = split(cohort.design, settings)
    except InputError:
        return None
    sizes = Sizes.of(cohort, settings).candidates
    return Performance.of(evaluate(held_out_of(cohort, settings, splits, sizes, progress, workers)))


def _at_a_new_site(
    cohort: Cohort, settings: Settings, study: Evaluation, progress: Progress, workers: Workers
) -> Performance | None:
    """Score the panel's size on left-out sites, less the optimism of choosing that size."""
    design = cohort.design
    splits = leaving_out(design, site_groups(design, SITE_GROUPS))
    is_scored = [not design.take(test).is_confounded for _, test in splits]
    if sum(is_scored) < 2:
        return None
    # Many small sites cannot each count alike.
    each_alone = len(design.site_rows) <= SITE_GROUPS
    settings = replace(settings, splits="sites" if each_alone else "folds")
    sizes = study.sizes[:1]
    folds = _folds(cohort, settings, splits, sizes, progress, workers)
    found = evaluate(_gathered(folds, design, settings, sizes))
    scores = [
        _gathered([fold], design, settings, sizes).scores(None)[0, 0]
        for fold in compress(folds, is_scored)
    ]
    reach = prediction_margin(scores)
    low = min(found.interval[0], found.estimate - reach)
    high = min(max(found.interval[1], found.estimate + reach), 1)
    optimism = study.uncorrected - study.estimate
    floor = design.outcome.lowest_score
    estimate, low = (max(each - optimism, floor) for each in (found.estimate, low))
    return Performance(estimate, (low, high), found.chance)


def prediction_margin(scores: list[float]) -> float:
    """Give the half-width of Student's 95% interval for one more of these scores.

    A bootstrap of the samples knows only the mean of the sites at hand.
    """
    k = len(scores)
    return float(stdtrit(k - 1, 0.975) * np.std(scores, ddof=1) * np.sqrt(1 + 1 / k))


def held_out_of(
    cohort: Cohort,
    settings: Settings,
    splits: list[Split],
    sizes: list[int],
    progress: Progress,
    workers: Workers,
) -> HeldOut:
    folds = _folds(cohort, settings, splits, sizes, progress, workers)
    return _gathered(folds, cohort.design, settings, sizes)


def _folds(
    cohort: Cohort,
    settings: Settings,
    splits: list[Split],
    sizes: list[int],
    progress: Progress,
    workers: Workers,
) -> list[Fold]:
    fit = partial(evaluate_fold, settings=settings, sizes=Sizes(sizes, sizes))
    return results_of([partial(fit, split=each) for each in splits], cohort, progress, workers)


def _gathered(folds: list[Fold], design: Design, settings: Settings, sizes: list[int]) -> HeldOut:
    return HeldOut.of(folds, design, sizes, settings.seed, blocks_for(design, settings))


def table_scores(
    folds: list[Fold], design: Design, sizes: list[int], seed: int, blocks: Blocks | None
) -> dict[str, Performance]:
    """Score each table alone, and all together, on the same folds and samples.

    Each score is corrected for the choice of its own size.
    """
    blocks = blocks and blocks.counting(comparable(design))
    candidates = candidates_of(folds, sizes)
    scores = {}
    for name in folds[0].tables:
        if all(name in fold.tables for fold in folds):
            own = [each for each in candidates if each.table == name] or [Candidate(name, sizes[0])]
            found = evaluate(HeldOut.among(folds, design, own, seed, blocks))
            scores[name] = Performance.of(found)
    return scores
