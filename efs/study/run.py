"""The whole study, from a data set to a panel with an honest estimate."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from efs.data.dataset import Dataset
from efs.data.facts.sites import proper_names
from efs.errors import InputError
from efs.runtime.cancel import Progress
from efs.runtime.parallel import Workers, one_blas_thread
from efs.study.cache import Fits, fit_all
from efs.study.fingerprint import Fingerprint
from efs.study.fitting.panel import fit_panel
from efs.study.fitting.plan import Plan
from efs.study.markers.pathways import shipped_pathways
from efs.study.markers.table import MarkerTests, Unscaled
from efs.study.markers.units import Units
from efs.study.schedule import Schedule
from efs.study.scoring.calibration import calibrate
from efs.study.scoring.decoys import OWN_EVIDENCE, expected_false
from efs.study.scoring.diagnosis import class_shares, positive_class
from efs.study.scoring.evaluation import evaluate
from efs.study.scoring.explanations import explanations_of
from efs.study.scoring.held_out import HeldOut
from efs.study.scoring.learning import learning_curve
from efs.study.scoring.permutation import deciding_shuffles
from efs.study.scoring.risk import horizon_for
from efs.study.scoring.secondary import secondary_analyses, table_scores
from efs.study.scoring.signatures import SignatureScorer
from efs.study.scoring.subgroups import groups_of, site_scores, subgroup_scores
from efs.study.scoring.suspects import (
    LEVEL,
    MISSING,
    Suspect,
    Tests,
    can_be_tried,
    followers_of,
    suspects_of,
    telling_gaps,
)
from efs.study.settings import Settings
from efs.study.study import Study
from efs.study.views.effects import evidence
from efs.study.views.findings import explanation_findings, study_findings
from efs.study.views.methods_section import methods_section_of
from efs.study.views.rivals import rival_findings
from efs.wording import quoted


def run_study(
    dataset: Dataset,
    settings: Settings | dict[str, Any] | None = None,
    progress: Progress = lambda share: None,
    *,
    scheduler: str | None = None,
    threads: int | None = None,
    **changes: Any,
) -> Study:
    """Compare the methods in outer folds, and fit the final panel.

    Parameters
    ----------
    dataset : Dataset
        From `read_dataset`, with an outcome.
    settings : dict, optional
        What a settings file holds; docs/library.md lists the keys.
    scheduler : str, optional
        The address of a Dask cluster.
    threads : int, optional
        Neither this nor the scheduler changes the result.
    **changes
        Single settings by name, as in ``size=8``.

    Returns
    -------
    Study
    """
    given = settings.to_json() if isinstance(settings, Settings) else settings or {}
    plan = plan_study(dataset, Settings.from_json(given | changes))
    return carry_out(plan, Fits.for_plan(plan), progress, Workers(scheduler, threads))


def plan_study(dataset: Dataset, settings: Settings) -> Plan:
    """Plan the study, and refuse whatever can be refused before the long part begins."""
    plan = Plan.of(dataset, settings)
    positive_class(plan.cohort.design.outcome, plan.settings)
    horizon_for(plan.cohort.design.outcome, plan.settings.horizon)
    groups_of(dataset, plan.cohort.rows, settings.by)
    for name in settings.consequence:
        if not can_be_tried(dataset, name):
            text = f"There is no column {quoted(name)}. Name a column, or {LEVEL} or {MISSING}."
            raise InputError(text, "consequence")
    return plan


def carry_out(
    plan: Plan,
    fits: Fits,
    progress: Progress,
    workers: Workers,
    on_verdict: Callable[[Study], None] = lambda study: None,
) -> Study:
    """Take the method's steps in turn. `fits` gets each fit as it is finished.

    `on_verdict` gets the study as soon as its verdict and panel are final, and again with its
    secondary analyses. Both come before any rival runs.
    """
    stage = Schedule(plan, fits, progress).stage
    own = plan.without_rivals
    with one_blas_thread():
        fit_all(own, fits, stage("folds"), workers)
        study = conclude(own, fits)
        study = _decided_by_shuffles(study, own, stage("shuffles"), workers)
        study = _with_explanations(study, own, stage("explanations"), workers)
        on_verdict(_described(study, own))
        secondary = secondary_analyses(
            plan.cohort, own.settings, study.evaluation, stage("secondary"), workers
        )
        by_chance = _chance_markers(study, own, stage("decoys"), workers)
        study = _with_signatures(study, own, stage("signatures"))
        study = replace(study, secondary=secondary, expected_false=by_chance, is_finished=True)
        on_verdict(_described(study, own))
        fit_all(plan, fits, stage("rivals"), workers)
        study = _with_rivals(study, plan, fits)
        learning = learning_curve(plan, study.evaluation, stage("learning curve"), workers)
        study = _with_pathways(study, plan, fits)
        progress(1)
    return _described(replace(study, learning=learning), plan)


def _decided_by_shuffles(study: Study, plan: Plan, progress: Progress, workers: Workers) -> Study:
    """With few subjects, a permutation test decides whether there is a signal."""
    if study.evaluation.rule != "permutations":
        return study
    statistic = study.evaluation.statistic
    return study.with_test(
        deciding_shuffles(plan.cohort, plan.settings, statistic, progress, workers)
    )


def suspects_in(study: Study, plan: Plan) -> list[Suspect]:
    if not study.evaluation.signal:
        return []
    tests = Tests(study.held_out, plan.settings.paired)
    return suspects_of(plan.dataset, plan.cohort, study.panel, tests)


def _with_explanations(study: Study, plan: Plan, progress: Progress, workers: Workers) -> Study:
    """Try what else could explain the panel, which may take its signal away."""
    suspects = suspects_in(study, plan)
    found = explanations_of(plan, suspects, progress, workers)
    study = replace(study, explanations=found)
    if study.explained_by:
        return replace(study, evaluation=replace(study.evaluation, signal=False))
    if not study.evaluation.signal:
        return study
    tests = Tests(study.held_out, plan.settings.paired)
    gaps = telling_gaps(plan.cohort, study.panel, tests)
    survived = {fact for each in found if each.comes_first for fact in each.facts}
    followers = {
        s.name: followers_of(s, study.panel, tests) for s in suspects if s.name in survived
    }
    return replace(study, warnings=(*study.warnings, *explanation_findings(study, followers, gaps)))


def _chance_markers(study: Study, plan: Plan, progress: Progress, workers: Workers) -> float | None:
    """Take the count of decoys, or of markers without evidence of their own if that is higher.

    The network also takes noise that happens to cancel other noise, which decoys undercount.
    """
    if not study.evaluation.signal:
        return None
    decoys = expected_false(plan.cohort, plan.settings, study.panel, progress, workers)
    q = evidence(study)["q"].to_numpy()[len(plan.cohort.pinned) :]
    return max(decoys, float(np.fmin(q / OWN_EVIDENCE, 1).sum()))


def _with_signatures(study: Study, plan: Plan, progress: Progress) -> Study:
    positive = study.diagnosis.positive if study.diagnosis else None
    tests = plan.cohort, plan.splits, study.held_out
    scorer = SignatureScorer(plan.dataset, *tests, plan.settings, positive)
    return replace(study, signatures=scorer.scores(plan.settings.signatures, progress))


def _with_rivals(study: Study, plan: Plan, fits: Fits) -> Study:
    folds = [fold.of_table(study.evaluation.table) for fold in fits.comparison(plan).folds]
    settings = replace(study.settings, methods=plan.settings.methods)
    study = replace(study, settings=settings, comparison=replace(study.comparison, folds=folds))
    return replace(study, warnings=(*study.warnings, *rival_findings(study)))


def _with_pathways(study: Study, plan: Plan, fits: Fits) -> Study:
    """Test the gene sets, where there is a signal and the features are genes."""
    assert fits.markers
    if not study.evaluation.signal or not any(plan.dataset.genes):
        return study
    cohort = plan.cohort.origin or plan.cohort
    positive = study.diagnosis.positive if study.diagnosis else None
    values = Unscaled.of(cohort), Units.of(cohort.design)
    tests = MarkerTests(plan.dataset, *values, fits.markers, positive)
    return replace(study, pathways=shipped_pathways(tests))


def _described(study: Study, plan: Plan) -> Study:
    return replace(study, methods_section=methods_section_of(study, plan))


def conclude(plan: Plan, fits: Fits) -> Study:
    """Choose the size and any table, correct for that choice, fit the panel, and describe it."""
    assert fits.ranked and fits.markers
    settings = plan.settings
    cohort = plan.cohort
    comparison = fits.comparison(plan)
    tests = comparison.folds, cohort.design, plan.sizes.candidates, settings.seed, comparison.blocks
    held = HeldOut.of(*tests)
    evaluation = evaluate(held)
    table = evaluation.table
    ranked = fits.ranked if table is None else fits.ranked.tables[table]
    panel = fit_panel(cohort, settings, ranked, evaluation.sizes[0])
    if cohort.design.outcome.kind == "classes":
        inverse_temperature, probabilities = calibrate(held)
        evaluation = replace(evaluation, probabilities=probabilities)
        panel = replace(panel, model=replace(panel.model, inverse_temperature=inverse_temperature))
    folds = [fold.of_table(table) for fold in comparison.folds]
    study = Study(
        settings=settings,
        source=plan.source,
        design=cohort.design,
        comparison=replace(comparison, folds=folds, blocks=held.blocks, most=panel.n_ranked),
        evaluation=evaluation,
        panel=panel,
        markers=fits.markers.of(panel.features),
        sites=site_scores(held) if settings.by_sites else (),
        fingerprint=Fingerprint.of(cohort.values, cohort.rows, cohort.profile, cohort.recipes),
        subgroups=subgroup_scores(held, groups_of(plan.dataset, cohort.rows, settings.by)),
        tables=table_scores(*tests),
        is_finished=False,
        class_shares=class_shares(cohort.design.outcome),
        named_sites=proper_names(cohort.design.sites),
    ).with_diagnosis()
    warnings = *plan.dataset.warnings, *plan.audit.findings, *study_findings(study, plan.audit)
    return _described(replace(study, warnings=warnings), plan)
