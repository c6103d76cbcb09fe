"""The one study that Compare, Panel and Predict show: running it and opening it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import IO, Any

from efs.bundle import load_study_or_model
from efs.data.dataset import Dataset
from efs.runtime.cancel import check_cancelled
from efs.runtime.parallel import Workers
from efs.study.cache import Fits
from efs.study.external.predictor import Predictor
from efs.study.provisional import Provisional
from efs.study.results import installed_versions
from efs.study.revising import describing, resized, run_permutations
from efs.study.run import carry_out, plan_study
from efs.study.settings import Settings
from efs.study.source import Source
from efs.study.study import Study
from efs.study.views.findings import UNFINISHED, unfinished
from efs.ui.shell import environment
from efs.ui.shell.jobs import Job
from efs.ui.shell.workspace import Result, Workspace, current
from efs.ui.study.choices import choose_as_in, table_choices, wanted_settings
from efs.ui.study.stages import Stages, Stopped, Underway

# The result of a permutation test is the study that it was run on, with the test.
STUDY = "study"
PERMUTATIONS = "permutations"
_SHUFFLING = "Repeating the selection on shuffled labels"


def current_study(workspace: Workspace) -> Study | None:
    """With the latest permutation test, if that is of the same procedure."""
    _keep_what_is_finished(workspace)
    result = workspace.results.get(STUDY)
    tested = workspace.results.get(PERMUTATIONS)
    if result is None:
        return None
    study = result.value
    if tested and study.permuted is not tested.value.permuted and alike(study, tested.value):
        study = study.with_test(tested.value.permuted)
    return study


def _keep_what_is_finished(workspace: Workspace) -> None:
    """After Cancel or a failure, it takes the place of the study before it, which stays at hand."""
    state = workspace.state(Stages)
    job = workspace.jobs.get(STUDY)
    if not (underway := state.underway) or not underway.study or not job or job.active:
        return
    state.underway = None
    earlier = workspace.results.get(STUDY)
    if earlier and (stopped := stopped_at(workspace, earlier.value)):
        earlier = stopped.earlier
    study = _with_validations(workspace, underway.study)
    study = replace(study, warnings=(*study.warnings, unfinished(study.settings, underway.wanted)))
    state.stopped = Stopped(study.panel, job.error, earlier)
    workspace.results[STUDY] = Result(study, underway.dataset, None)
    workspace.jobs.pop(STUDY, None)


def stopped_at(workspace: Workspace, study: Study) -> Stopped | None:
    stopped = workspace.state(Stages).stopped
    return stopped if stopped and stopped.panel is study.panel else None


def go_back(workspace: Workspace) -> None:
    """To the study before the one that was stopped, whose fits are kept."""
    state = workspace.state(Stages)
    if state.stopped and state.stopped.earlier:
        workspace.results[STUDY] = state.stopped.earlier
        state.stopped = state.curves = None


def alike(one: Study, other: Study) -> bool:
    """Whether they differ only in rivals, a permutation test, a threshold or validations."""

    def procedure(study: Study) -> tuple:
        found = study.evaluation
        return study.identity, study.settings.procedure, found.rule, found.estimate

    return procedure(one) == procedure(other)


def has_other_test(workspace: Workspace, study: Study) -> bool:
    """Whether the user has run or begun a test that does not hold for this study."""
    tested = workspace.state(Tested).study
    return tested is not None and not alike(study, tested)


@dataclass
class Tested:
    """The study that the latest permutation test is of."""

    study: Study | None = None


def has_data_of(workspace: Workspace, study: Study) -> bool:
    return study.is_of(workspace.dataset, workspace.audit)


def other_source(running_too: bool = True) -> Source | Dataset | None:
    """Of the study on view, which may be a running one, if that is not the table now loaded."""
    workspace = current()
    underway = workspace.state(Stages).underway
    if not running_too and (model := workspace.state(Stages).model):
        return model.source if model.source.name != workspace.dataset.name else None
    if running_too and workspace.running(STUDY) and underway:
        return underway.dataset if underway.dataset.name != workspace.dataset.name else None
    study = current_study(workspace)
    if study and study.source.name != workspace.dataset.name and not has_data_of(workspace, study):
        return study.source
    return None


def goes_on_from(study: Study, wanted: Settings) -> bool:
    """Tell whether a study with these settings would keep all of this one's work."""
    had = study.settings
    same = replace(wanted, repeats=had.repeats).procedure == had.procedure
    return same and had.repeats <= wanted.repeats and study.versions == installed_versions()


def revise_study(workspace: Workspace, study: Study, **changes: Any) -> None:
    """Run this study again with these changes, and with no other choice that is pending."""
    vars(table_choices(workspace)).update(changes)
    start_study(workspace, Settings.from_json(study.settings.to_json() | changes))


def start_study(workspace: Workspace, settings: Settings | None = None) -> None:
    dataset = workspace.dataset
    settings = settings or wanted_settings(workspace)
    state = workspace.state(Stages)
    before = current_study(workspace)
    underway = Underway(dataset, settings)
    if before and has_data_of(workspace, before) and goes_on_from(before, settings):
        said = tuple(warning for warning in before.warnings if warning.code not in UNFINISHED)
        underway.begun_with = replace(before, warnings=said)

    def work(job: Job) -> Study:
        def report(share: float) -> None:
            job.report(share)
            underway.ranked = fits.ranked
            underway.has_folds = not fits.pending(own)
            underway.comparison = state.curves = fits.comparison(plan)
            underway.study = provisional.newer() or underway.study
            job.report(share, underway.doing, underway)

        def on_verdict(study: Study) -> None:
            underway.study = study

        job.report(0, underway.doing)
        plan = plan_study(dataset, settings)
        fits = Fits.for_plan(plan, filter(None, [state.fits, Fits.of(before) if before else None]))
        provisional = Provisional(plan, fits)
        own = plan.without_rivals
        job.report(0)
        state.fits = fits
        study = carry_out(plan, fits, report, Workers(environment.SCHEDULER), on_verdict)
        study = _with_test_since(workspace, _with_validations(workspace, study), before)
        underway.begun_with, underway.study = study, None  # on view until the job has ended
        state.curves = state.model = None
        return study

    tested = workspace.state(Tested).study
    if not (
        tested
        and has_data_of(workspace, tested)
        and tested.settings.procedure == settings.procedure
    ):
        workspace.cancel(PERMUTATIONS)
    workspace.start(STUDY, work, long=True)
    state.underway = underway
    state.asked = dataset, wanted_settings(workspace)


@dataclass
class Validated:
    """The latest study with validations that another panel took the place of."""

    study: Study | None = None


def _with_validations(workspace: Workspace, study: Study) -> Study:
    state = workspace.state(Validated)
    before = current_study(workspace)
    check_cancelled()
    candidates = [
        each for each in (before, state.study) if each and (each.validations or each.bridge)
    ]
    same = next((each for each in candidates if study.has_model_of(each)), None)
    state.study = next((each for each in candidates if not study.has_model_of(each)), None)
    return study.with_validations_of(same) if same else study


def _with_test_since(workspace: Workspace, study: Study, before: Study | None) -> Study:
    """Keep a prevalence, threshold or horizon that was set while this study was being made."""
    now = current_study(workspace)
    if before and now and now.identity == study.identity and now.panel is before.panel:
        test = now.settings.test
        return study if test == before.settings.test else study.with_diagnosis(**test)
    return study


def start_resizing(workspace: Workspace, study: Study, size: int) -> None:
    dataset = workspace.dataset

    def work(job: Job) -> Study:
        job.report(0, "Fitting the panel")
        new = _with_validations(workspace, resized(study, dataset, size, job.report))
        return _with_test_since(workspace, new, study)

    table = table_choices(workspace)
    table.size = table.by_eye = size
    state = workspace.state(Stages)
    state.underway = state.curves = None
    state.asked = dataset, wanted_settings(workspace)
    workspace.cancel(PERMUTATIONS)
    workspace.start(STUDY, work, long=True)


def amend_study(workspace: Workspace, study: Study, change: Callable[[Study], Study]) -> None:
    """Unless another has taken its place meanwhile."""
    if (result := workspace.results.get(STUDY)) and result.value.panel is study.panel:
        workspace.results[STUDY] = replace(result, value=change(result.value))


def change_test(workspace: Workspace, study: Study, **changes: Any) -> None:
    amend_study(workspace, study, lambda now: now.with_diagnosis(**changes))
    if has_data_of(workspace, study) and (now := current_study(workspace)):
        table_choices(workspace).test = {k: v for k, v in now.settings.test.items() if v}


def describe_too(workspace: Workspace, study: Study, headings: list[str]) -> None:
    amend_study(workspace, study, lambda now: describing(now, workspace.dataset, headings))
    table_choices(workspace).describe = headings


def start_permutations(workspace: Workspace, study: Study, count: int) -> None:
    dataset = workspace.dataset

    def work(job: Job) -> Study:
        job.report(0, _SHUFFLING)
        return run_permutations(study, dataset, count, job.report, environment.SCHEDULER)

    if has_other_test(workspace, study):
        workspace.results.pop(PERMUTATIONS, None)
    workspace.state(Tested).study = study
    workspace.start(PERMUTATIONS, work, long=True)


def open_study(workspace: Workspace, file: IO[bytes]) -> None:
    """Make a saved study the current one, and set the controls as it had them."""
    study = load_study_or_model(file)
    state = workspace.state(Stages)
    if isinstance(study, Predictor):
        state.model = study
        return
    state.underway = state.curves = state.model = None
    workspace.cancel(STUDY)
    workspace.jobs.pop(STUDY, None)
    if has_other_test(workspace, study):
        workspace.cancel(PERMUTATIONS)
    choose_as_in(workspace, study)
    workspace.results[STUDY] = Result(study, workspace.dataset, None)
    if study.permuted is not None:
        workspace.state(Tested).study = study
        workspace.results[PERMUTATIONS] = workspace.results[STUDY]
