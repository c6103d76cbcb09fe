"""The whole study, from a data set to a panel with an honest estimate."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from efs.data.audit import audit
from efs.data.dataset import Dataset
from efs.study.cohort import Cohort
from efs.study.comparison import Comparison
from efs.study.findings import study_findings
from efs.study.fold import evaluate_fold
from efs.study.panel import fit_panel
from efs.study.parallel import run_all
from efs.study.procedure import curve_sizes
from efs.study.settings import Settings
from efs.study.source import Source
from efs.study.splits import split
from efs.study.study import Study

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
    audited = audit(dataset)
    cohort = Cohort.of(dataset, audited).steered(dataset, settings.pinned, settings.excluded)
    splits = split(cohort.design, settings)
    comparison = Comparison(cohort.design.outcome, curve_sizes(cohort, settings), [])

    def report(results: dict[int, Any]) -> None:
        if progress:
            so_far = [results[number] for number in sorted(results) if number]
            progress(len(results) / len(fits), replace(comparison, folds=so_far))

    fits: list[Callable[[Cohort], Any]] = [partial(fit_panel, settings=settings)]
    fits += [partial(evaluate_fold, split=rows, settings=settings) for rows in splits]
    panel, *folds = run_all(fits, cohort, report, scheduler, threads)
    warnings = (
        *dataset.warnings,
        *audited.findings,
        *study_findings(cohort, settings, splits, folds, panel),
    )
    source = Source.of(dataset, audited, cohort)
    return Study(settings, source, cohort.design, warnings, replace(comparison, folds=folds), panel)
