"""The whole study, from a data set to a panel with an honest estimate."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from efs.core.cancel import Progress
from efs.data.audit import Audit, audit
from efs.data.dataset import Dataset
from efs.errors import Finding, InputError
from efs.methods.task import Ranking
from efs.study.account import account_of
from efs.study.calibration import calibrate
from efs.study.cohort import Cohort
from efs.study.comparison import Comparison
from efs.study.diagnosis import positive_class
from efs.study.evaluation import evaluate, needs_permutations
from efs.study.findings import BY_EYE, study_findings
from efs.study.fold import evaluate_fold
from efs.study.held_out import HeldOut
from efs.study.panel import fit_panel, rank_all
from efs.study.parallel import one_blas_thread, run_all
from efs.study.permutation import decide_by_permutations, runner
from efs.study.procedure import Sizes
from efs.study.settings import Settings
from efs.study.sites import site_scores
from efs.study.source import Source
from efs.study.splits import split
from efs.study.study import Study

_FOLDS_SHARE = 0.1  # of the work, where a permutation test follows
# Gets the share of the work that is done, and the folds finished so far.
OnFold = Callable[[float, Comparison], None]


def run_study(
    dataset: Dataset,
    settings: Settings | dict[str, Any] | None = None,
    progress: OnFold | None = None,
    *,
    scheduler: str | None = None,
    threads: int | None = None,
    **changes: Any,
) -> Study:
    """Compare the methods in outer folds, and fit the final panel.

    `settings` is what a settings file holds; single ones can be given by name, as in
    `run_study(dataset, size=8)`. `scheduler` is the address of a Dask cluster. Neither it nor
    `threads` changes the result.
    """
    given = settings.to_json() if isinstance(settings, Settings) else settings or {}
    settings = Settings.from_json(given | changes)
    audited = audit(dataset, settings.pinned)
    cohort = Cohort.of(dataset, audited).steered(dataset, settings.pinned, settings.excluded)
    design = cohort.design
    settings = settings.for_outcome(design.outcome)
    positive_class(design.outcome, settings)  # refuses before the long part
    splits, sizes = split(design, settings), Sizes.of(cohort, settings)
    progress = progress or (lambda share, comparison: None)
    comparison = Comparison(
        design.outcome, sizes.curve, [], True, settings.by_sites, settings.model == "linear"
    )
    share = _FOLDS_SHARE if needs_permutations(design, [test for _, test in splits]) else 1

    def report(results: dict[int, Any]) -> None:
        so_far = [results[number] for number in sorted(results) if number]
        progress(share * len(results) / len(fits), replace(comparison, folds=so_far))

    fits: list[Callable[[Cohort], Any]] = [partial(rank_all, settings=settings)]
    fits += [partial(evaluate_fold, split=rows, settings=settings, sizes=sizes) for rows in splits]
    with one_blas_thread():
        ranking, *folds = run_all(fits, cohort, report, scheduler, threads)
        comparison = replace(comparison, folds=folds)
        study = _concluded(
            dataset, audited, cohort, settings, comparison, ranking, sizes.candidates
        )
    if study.evaluation.rule == "permutations":
        begun = share % 1  # a test that was not foreseen starts the progress again

        def shuffled(done: float) -> None:
            progress(begun + (1 - begun) * done, comparison)

        run = runner(cohort, shuffled, scheduler, threads)
        return decide_by_permutations(study, cohort, run)
    return study


def resized(study: Study, dataset: Dataset, size: int, progress: Progress) -> Study:
    """With the panel at another size on its curves. `dataset` must be the one it was run on."""
    settings = replace(study.settings, size=size)
    audited = audit(dataset, settings.pinned)
    cohort = Cohort.of(dataset, audited).steered(dataset, settings.pinned, settings.excluded)
    if size < len(cohort.pinned):
        raise InputError(f"{len(cohort.pinned):,} features are pinned: choose a larger size.")
    with one_blas_thread():
        ranking = rank_all(cohort, settings)
        study = _concluded(dataset, audited, cohort, settings, study.comparison, ranking, [size])
    study = replace(study, warnings=(*study.warnings, Finding("by-eye", BY_EYE)))
    if study.evaluation.rule == "permutations":
        return decide_by_permutations(study, cohort, runner(cohort, progress, None))
    return study


def _concluded(
    dataset: Dataset,
    audited: Audit,
    cohort: Cohort,
    settings: Settings,
    comparison: Comparison,
    ranking: Ranking,
    sizes: list[int],
) -> Study:
    held = HeldOut.of(comparison.folds, cohort.design, sizes, settings.seed, settings.by_sites)
    evaluation, source = evaluate(held), Source.of(dataset, audited)
    panel = fit_panel(cohort, settings, ranking, evaluation.sizes[0])
    study = completed(Study(settings, source, cohort.design, comparison, evaluation, panel), held)
    read = *map(Finding.of, dataset.warnings), *audited.findings
    return replace(
        study, warnings=(*read, *study_findings(study, audited)), account=account_of(study)
    )


def completed(study: Study, held: HeldOut) -> Study:
    """With calibration, a diagnostic test's figures and the sites' scores, where those apply."""
    size = study.evaluation.sizes[0]
    if study.classes:
        power, probabilities = calibrate(held, size)
        evaluation = replace(study.evaluation, probabilities=probabilities)
        study = replace(study, evaluation=evaluation, panel=replace(study.panel, power=power))
    sites = tuple(sorted(site_scores(held, size), key=lambda site: site.name)) if held.apart else ()
    return replace(study, sites=sites).as_test()
