"""The whole study, from a data set to a panel with an honest estimate."""

from dataclasses import replace
from typing import Any

from efs.data.dataset import Dataset
from efs.methods.registry import RECOMMENDED
from efs.runtime.cancel import Progress, part_of
from efs.runtime.parallel import Workers, one_blas_thread, run_all
from efs.study.cache import Fits
from efs.study.fingerprint import Fingerprint
from efs.study.fitting.panel import fit_panel
from efs.study.fitting.plan import Plan
from efs.study.scoring.asides import SITE_GROUPS, answer, questions_for
from efs.study.scoring.calibration import calibrate
from efs.study.scoring.decoys import DECOY_DRAWS, expected_false
from efs.study.scoring.diagnosis import positive_class
from efs.study.scoring.evaluation import evaluate, needs_permutations
from efs.study.scoring.held_out import HeldOut
from efs.study.scoring.learning import SHARES, learning_curve
from efs.study.scoring.permutation import DEFAULT_PERMUTATIONS, deciding_shuffles
from efs.study.scoring.risk import horizon_for
from efs.study.scoring.sites import site_scores
from efs.study.scoring.tables import table_scores
from efs.study.settings import Settings
from efs.study.study import Study
from efs.study.views.account import account_of
from efs.study.views.findings import study_findings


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
    """Whatever can be refused is refused here, before the long part."""
    plan = Plan.of(dataset, settings)
    positive_class(plan.cohort.design.outcome, plan.settings)
    horizon_for(plan.cohort.design.outcome, plan.settings.horizon)
    return plan


def carry_out(plan: Plan, fits: Fits, progress: Progress, workers: Workers) -> Study:
    """`fits` gets each one as it is finished."""
    fitting_share = 1 - _later_seconds(plan) / max(seconds_left(plan, fits), 1e-9)
    with one_blas_thread():
        _fit_everything(plan, fits, part_of(progress, 0, fitting_share), workers)
        study = conclude(plan, fits)
        # Work that was not foreseen starts the progress again.
        later = part_of(progress, fitting_share if fitting_share < 1 else 0, 1)
        if study.evaluation.rule == "permutations":
            statistic = study.evaluation.statistic
            shuffles = deciding_shuffles(plan.cohort, plan.settings, statistic, later, workers)
            study = study.with_test(shuffles)
            later = part_of(progress, 1, 1)
        study = _with_asides(study, plan, part_of(later, 0, 0.5), workers)
        if study.evaluation.signal:
            count = expected_false(
                plan.cohort, plan.settings, study.panel, part_of(later, 0.5, 0.6), workers
            )
            study = replace(study, expected_false=count)
        if plan.settings.learning_curve:
            curve = learning_curve(
                plan.cohort,
                plan.settings,
                plan.splits,
                study.evaluation,
                part_of(later, 0.6, 1),
                workers,
            )
            study = replace(study, learning=curve)
        later(1)
    return replace(study, account=account_of(study))


def _with_asides(study: Study, plan: Plan, progress: Progress, workers: Workers) -> Study:
    questions = questions_for(plan.cohort, plan.settings, study.evaluation.signal)
    asides = {}
    for done, question in enumerate(questions):
        share = part_of(progress, done / len(questions), (done + 1) / len(questions))
        if found := answer(question, plan.cohort, plan.settings, study.evaluation, share, workers):
            asides[question] = found
    return replace(study, asides=asides)


def conclude(plan: Plan, fits: Fits) -> Study:
    """Choose the size and any table and pay for that, fit the panel, and say what was done."""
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
        tables=table_scores(*tests),
    ).with_diagnosis()
    warnings = *plan.dataset.warnings, *plan.audit.findings, *study_findings(study, plan.audit)
    study = replace(study, warnings=warnings)
    return replace(study, account=account_of(study))


def seconds_left(plan: Plan, fits: Fits) -> float:
    """About how long `carry_out` takes on one core."""
    return sum(each.seconds for each in fits.pending(plan)) + _later_seconds(plan)


def _later_seconds(plan: Plan) -> float:
    """Of what follows the folds."""
    tests = [test for _, test in plan.splits]
    questions = questions_for(plan.cohort, plan.settings, signal=True)
    folds = sum(SITE_GROUPS if each == "new_site" else len(tests) for each in questions)
    folds += DECOY_DRAWS // 2
    if plan.settings.learning_curve:
        folds += len(tests) * len(SHARES) // 2
    if needs_permutations(plan.cohort.design, tests):
        folds += DEFAULT_PERMUTATIONS // 2 * len(tests)
    return folds * plan.seconds([RECOMMENDED])


def _fit_everything(plan: Plan, fits: Fits, progress: Progress, workers: Workers) -> None:
    """Rank on all samples, test each feature, and run every method in every fold."""
    pending = fits.pending(plan)
    total = sum(each.seconds for each in pending)
    done = 0.0

    def arrived(number: int, result: Any) -> None:
        nonlocal done
        fits.add(result)
        done += pending[number].seconds
        progress(min(done / total, 1))

    run_all([each.fit for each in pending], plan.cohort, arrived, workers)
