"""The one study that Compare, Panel and Predict show: running it and opening it."""

from dataclasses import replace
from typing import IO

from efs.bundle import load_study
from efs.study.comparison import Comparison
from efs.study.permutation import run_permutations
from efs.study.run import run_study
from efs.study.study import Study
from efs.ui.shell import environment
from efs.ui.shell.jobs import Job
from efs.ui.shell.workspace import Result, Workspace
from efs.ui.study.choices import choose_as_in, wanted_settings

STUDY, PERMUTATIONS = "study", "study.permutations"


def current_study(workspace: Workspace) -> Study | None:
    result = workspace.results.get(STUDY)
    return result.value if result else None


def has_data_of(workspace: Workspace, study: Study) -> bool:
    return study.source.is_of(workspace.dataset, workspace.audit, study.design)


def start_study(workspace: Workspace) -> None:
    dataset, settings = workspace.dataset, wanted_settings(workspace)

    def work(job: Job) -> Study:
        def report(share: float, so_far: Comparison) -> None:
            job.report(share, partial=so_far if so_far.folds else None)

        job.report(0, "Selecting features and testing them, fold by fold")
        return run_study(dataset, settings, report, scheduler=environment.SCHEDULER)

    _forget_job(workspace, PERMUTATIONS)
    workspace.start(STUDY, work, settings, long=True)


def start_permutations(workspace: Workspace, count: int) -> None:
    dataset, before = workspace.dataset, workspace.results[STUDY]

    def work(job: Job) -> None:
        job.report(0, "Repeating the selection on shuffled labels")
        study = run_permutations(before.value, dataset, count, job.report, environment.SCHEDULER)
        job.report(1)
        if workspace.results[STUDY] is before:
            workspace.results[STUDY] = replace(before, value=study)

    workspace.results.pop(PERMUTATIONS, None)  # only a sign that an earlier test ended
    workspace.start(PERMUTATIONS, work, long=True)


def open_study(workspace: Workspace, file: IO[bytes]) -> None:
    """Make a saved study the current one, and set the controls as it had them."""
    study = load_study(file)
    for name in (STUDY, PERMUTATIONS):
        _forget_job(workspace, name)
    choose_as_in(workspace, study)
    workspace.results[STUDY] = Result(study, workspace.dataset, study.settings)


def _forget_job(workspace: Workspace, name: str) -> None:
    workspace.cancel(name)
    workspace.jobs.pop(name, None)
