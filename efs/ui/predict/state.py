"""The samples to predict and what the user said of them. The work runs in the background."""

from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from efs.data.dataset import Dataset
from efs.data.options import NeedsChoice, ReadOptions
from efs.data.vocabulary import find_heading
from efs.errors import InputError
from efs.runtime.cancel import check_cancelled
from efs.study.external.prediction import Prediction
from efs.study.external.reading import read_for
from efs.study.external.validating import validate
from efs.study.scoring.validation import Validation
from efs.study.study import Study
from efs.ui.data.loading import LARGE_BYTES, QUICK_SECONDS, Origin, UploadedFile, loaded
from efs.ui.shell.jobs import Job
from efs.ui.shell.workspace import WORKSPACES, Workspace
from efs.ui.study.state import amend_study

SAMPLES = "predict.samples"
_SETTLED_HERE = ("rescale", "drop_absent", "ct", "recode", "same_sites", "visit", "baseline")


@dataclass(frozen=True, eq=False)
class Answer:
    study: Study
    dataset: Dataset
    prediction: Prediction | None = None
    validation: Validation | None = None
    refusal: InputError | None = None  # of the prediction, or else of the validation


@dataclass
class PredictState:
    samples: Origin | Dataset | None = None  # the latest given
    spare: dict[str, UploadedFile] = field(default_factory=dict)  # waiting for the measurements
    uploads: int = 0
    options: ReadOptions = field(default_factory=ReadOptions)
    from_loaded: Dataset | None = None  # whose outcome serves, if the study's is not in the file
    rescale: bool = False
    drop_absent: bool = False
    same_sites: bool = False
    prevalence: float | None = None  # in percent
    joined: str | None = None  # the validation that these samples gave the study
    question: NeedsChoice | None = None
    asked: tuple = ()  # what the latest job was given
    read: tuple[tuple, Dataset] | None = None  # the same for the latest reading, and its result

    def take(self, samples: Origin | Dataset | None, options: ReadOptions | None = None) -> None:
        """What was said of other samples does not hold for these."""
        self.samples = samples
        self.options = options or ReadOptions()
        self.from_loaded = None
        self.rescale = False
        self.drop_absent = False
        self.same_sites = False
        self.asked = ()
        self.spare = {}
        self.joined = None

    def prevalence_for(self, study: Study) -> float | None:
        """As a share, if the study has two classes."""
        return self.prevalence / 100 if self.prevalence and study.diagnosis else None

    def say(self, **changes: Any) -> None:
        self.options = self.options.revised(**changes)


def take_loaded(workspace: Workspace) -> None:
    now = loaded(workspace)
    state = workspace.state(PredictState)
    state.take(now.origin or now.dataset, now.dataset.options.with_outcome_of(ReadOptions()))
    state.from_loaded = now.dataset


def keep_up(workspace: Workspace, study: Study) -> None:
    """Start the work again if the study, the samples or any choice has changed."""
    state = workspace.state(PredictState)
    choices = state.rescale, state.drop_absent, state.same_sites, state.prevalence
    asked = study.panel, study.diagnosis, state.samples, state.options, choices
    if state.samples is None or state.asked == asked:
        return
    state.asked = asked
    state.question = None
    if (earlier := workspace.results.get(SAMPLES)) and earlier.value.study.panel is not study.panel:
        workspace.results.pop(SAMPLES, None)
    long = isinstance(state.samples, Origin) and state.samples.size > LARGE_BYTES
    work = partial(_answer, workspace, study, copy(state))
    workspace.start(SAMPLES, work, long=long).ended.wait(QUICK_SECONDS)


def _answer(workspace: Workspace, study: Study, given: PredictState, job: Job) -> Answer:
    state = workspace.state(PredictState)
    job.report(0, "Reading")
    try:
        dataset = _read(workspace, study, given, job)
    except NeedsChoice as error:
        state.question = copy(error)
        raise
    state.read = (study.source, given.samples, given.options), dataset
    try:
        choices = {
            "rescale": given.rescale,
            "drop_absent": given.drop_absent,
            "same_sites": given.same_sites,
        }
        prediction = study.predict(dataset, prevalence=given.prevalence_for(study), **choices)
    except InputError as error:
        if error.option not in _SETTLED_HERE:
            raise  # so that samples that cannot be predicted do not replace those that were
        return _joined(workspace, Answer(study, dataset, refusal=copy(error)))
    job.report(0.9, "Scoring")
    try:
        validation = validate(study, dataset, prediction)
    except InputError as error:
        return _joined(workspace, Answer(study, dataset, prediction, refusal=copy(error)))
    return _joined(workspace, Answer(study, dataset, prediction, validation))


def _joined(workspace: Workspace, answer: Answer) -> Answer:
    """A validation joins the study, and leaves it when the choices behind it are taken back."""
    state = workspace.state(PredictState)
    new = answer.validation
    check_cancelled()
    amend_study(workspace, answer.study, lambda now: now.without_validation(state.joined))
    if new:
        amend_study(workspace, answer.study, lambda now: now.with_validation(new))
    state.joined = new.name if new else None
    return answer


def _read(workspace: Workspace, study: Study, given: PredictState, job: Job) -> Dataset:
    if not isinstance(origin := given.samples, Origin):
        assert origin
        return replace(origin, options=replace(origin.options, ct=given.options.ct))
    if given.read and given.read[0] == (study.source, origin, given.options):
        return given.read[1]
    files = origin.opened()
    options = given.options
    if given.from_loaded and not options.outcome_headings:
        options = _with_outcome_of(given.from_loaded, study, options)
    dataset = read_for(study.source, files, options, job.report)
    WORKSPACES.require_room(workspace, dataset.values.nbytes + origin.size, replacing=False)
    return replace(dataset, name=origin.title)


def _with_outcome_of(dataset: Dataset, study: Study, options: ReadOptions) -> ReadOptions:
    """Only if it is of the study's kind, and the study's own headings are not there."""
    wanted = study.source.label_name
    is_same = find_heading(wanted, [dataset.label_name])
    is_there = find_heading(wanted, [*dataset.facts, *dataset.features])
    if not is_same and (is_there or dataset.design.outcome.kind != study.design.outcome.kind):
        return options
    if dataset.labels is not None:
        return replace(options, label=dataset.label_name)
    code = options.event_code or dataset.options.event_code
    return replace(options.with_outcome_of(dataset.options), event_code=code)
