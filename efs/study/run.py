"""The whole study, from a data set to a panel with an honest estimate."""

from dataclasses import replace
from typing import Any

from efs.data.dataset import Dataset
from efs.data.facts.sites import proper_names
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
from efs.study.scoring.decoys import expected_false
from efs.study.scoring.diagnosis import class_shares, positive_class
from efs.study.scoring.evaluation import evaluate
from efs.study.scoring.held_out import HeldOut
from efs.study.scoring.learning import learning_curve
from efs.study.scoring.permutation import deciding_shuffles
from efs.study.scoring.risk import horizon_for
from efs.study.scoring.secondary import secondary_analyses, table_scores
from efs.study.scoring.subgroups import groups_of, site_scores, subgroup_scores
from efs.study.settings import Settings
from efs.study.study import Study
from efs.study.views.findings import study_findings
from efs.study.views.methods_section import methods_section_of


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
    return plan


def carry_out(plan: Plan, fits: Fits, progress: Progress, workers: Workers) -> Study:
    """Take the method's steps in turn. `fits` gets each fit as it is finished."""
    stage = Schedule(plan, fits, progress).stage
    cohort, settings = plan.cohort, plan.settings
    with one_blas_thread():
        fit_all(plan, fits, stage("folds"), workers)
        study = conclude(plan, fits)
        study = _decided_by_shuffles(study, plan, stage("shuffles"), workers)
        secondary = secondary_analyses(
            cohort, settings, study.evaluation, stage("secondary"), workers
        )
        by_chance = _chance_markers(study, plan, stage("decoys"), workers)
        learning = learning_curve(plan, study.evaluation, stage("learning curve"), workers)
        study = _with_pathways(study, plan, fits)
    progress(1)
    return _described(
        replace(study, secondary=secondary, expected_false=by_chance, learning=learning), plan
    )


def _decided_by_shuffles(study: Study, plan: Plan, progress: Progress, workers: Workers) -> Study:
    """With few subjects, a permutation test decides whether there is a signal."""
    if study.evaluation.rule != "permutations":
        return study
    statistic = study.evaluation.statistic
    return study.with_test(
        deciding_shuffles(plan.cohort, plan.settings, statistic, progress, workers)
    )


def _chance_markers(study: Study, plan: Plan, progress: Progress, workers: Workers) -> float | None:
    if not study.evaluation.signal:
        return None
    return expected_false(plan.cohort, plan.settings, study.panel, progress, workers)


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
        comparison=replace(comparison, folds=folds, blocks=held.blocks),
        evaluation=evaluation,
        panel=panel,
        markers=fits.markers.of(panel.features),
        sites=site_scores(held) if settings.by_sites else (),
        fingerprint=Fingerprint.of(cohort.values, cohort.rows, cohort.profile, cohort.recipes),
        subgroups=subgroup_scores(held, groups_of(plan.dataset, cohort.rows, settings.by)),
        tables=table_scores(*tests),
        class_shares=class_shares(cohort.design.outcome),
        named_sites=proper_names(cohort.design.sites),
    ).with_diagnosis()
    warnings = *plan.dataset.warnings, *plan.audit.findings, *study_findings(study, plan.audit)
    return _described(replace(study, warnings=warnings), plan)
