"""The samples to predict and what the user said of them. The work runs in the background."""

from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from efs.data.dataset import Dataset
from efs.data.options import TABLE_OPTIONS, NeedsChoice, ReadOptions
from efs.data.signatures import Signature
from efs.data.vocabulary import find_heading
from efs.errors import InputError
from efs.study.external.alignment import Choices
from efs.study.external.prediction import Prediction, predict
from efs.study.external.predictor import Predictor
from efs.study.external.reading import as_new_samples, read_for
from efs.study.external.validating import validate
from efs.study.scoring.validation import Validation
from efs.ui.data.loading import LARGE_BYTES, QUICK_SECONDS, loaded
from efs.ui.data.origin import Origin
from efs.ui.shell.jobs import Job
from efs.ui.shell.workspace import WORKSPACES, Workspace
from efs.ui.study.stages import Stages
from efs.ui.study.state import current_study
from efs.ui.widgets.tray import Files, Tray

SAMPLES = "predict.samples"
_SETTLED_HERE = (
    "rescale",
    "drop_absent",
    "ct",
    "recode",
    "same_sites",
    "visit",
    "baseline",
    "match",
)
_SAID_HERE = ("ct", "reference", "match", "restore", "time_unit", "study_time_unit")


@dataclass(frozen=True, eq=False)
class Answer:
    predictor: Predictor
    dataset: Dataset
    prediction: Prediction | None = None
    validation: Validation | None = None
    refusal: InputError | None = None  # of the prediction, or else of the validation


@dataclass
class PredictState:
    samples: Origin | Dataset | None = None  # the latest given
    tray: Tray = field(default_factory=Tray)
    options: ReadOptions = field(default_factory=ReadOptions)
    from_loaded: Dataset | None = None  # whose outcome serves, if the study's is not in the file
    choices: Choices = field(default_factory=Choices)
    by: tuple[str, ...] = ()  # the columns of subgroups, for a validation
    signatures: tuple[Signature, ...] = ()  # that a validation scores besides the study's
    explained: str | None = None  # the sample that was clicked
    question: NeedsChoice | None = None
    bridge_refusal: InputError | None = None  # of the latest try to keep these samples' scale
    asked: tuple = ()  # what the latest job was given
    read: tuple[tuple, Dataset] | None = None  # the same for the latest reading, and its result

    @property
    def files(self) -> Files:
        return self.samples.files if isinstance(self.samples, Origin) else {}

    def take(self, samples: Origin | Dataset | None, options: ReadOptions | None = None) -> None:
        """What was said of other samples does not hold for these."""
        self.samples = samples
        self.options = options or ReadOptions()
        self.from_loaded = None
        self.choices = Choices()
        self.by = self.signatures = ()
        self.asked = ()
        if self.tray.used != self.files:
            self.tray.hold(self.files)

    def use(self, files: Files) -> None:
        if files == self.files:
            return
        if "data" not in files:
            self.samples = None
        elif files["data"] != self.files.get("data"):
            self.take(Origin(files=files))
        else:
            if files.get("labels") != self.files.get("labels"):  # those were of the other sheet
                own = self.options.to_json()
                self.options = ReadOptions(
                    **{name: own[name] for name in (*TABLE_OPTIONS, "by_table")}
                )
                self.by = ()
            self.samples = Origin(files=files)

    def say(self, **changes: Any) -> None:
        self.options = self.options.revised(**changes)


def current_predictor(workspace: Workspace) -> Predictor | None:
    """A model file's, if one was opened after the latest study."""
    if model := workspace.state(Stages).model:
        return model
    study = current_study(workspace)
    return study.predictor if study else None


def take_loaded(workspace: Workspace) -> None:
    now = loaded(workspace)
    state = workspace.state(PredictState)
    state.take(now.origin or now.dataset, now.dataset.options.with_outcome_of(ReadOptions()))
    state.from_loaded = now.dataset


def keep_up(workspace: Workspace, predictor: Predictor) -> None:
    """Start the work again if the study, the samples or any choice has changed."""
    state = workspace.state(PredictState)
    earlier = workspace.results.get(SAMPLES)
    if state.samples is None or (
        earlier and earlier.value.predictor.source is not predictor.source
    ):
        workspace.results.pop(SAMPLES, None)
    model = predictor.source, predictor.model, predictor.settings, predictor.risk
    asked = model, state.samples, state.options, state.choices, state.by, state.signatures
    if state.samples is None or state.asked == asked:
        return
    state.asked = asked
    state.question = state.bridge_refusal = None
    long = isinstance(state.samples, Origin) and state.samples.size > LARGE_BYTES
    work = partial(_answer, workspace, predictor, copy(state))
    workspace.start(SAMPLES, work, long=long).ended.wait(QUICK_SECONDS)


def _answer(workspace: Workspace, predictor: Predictor, given: PredictState, job: Job) -> Answer:
    state = workspace.state(PredictState)
    job.report(0, "Reading")
    try:
        dataset = _read(workspace, predictor, given, job)
    except NeedsChoice as error:
        state.question = copy(error)
        raise
    state.read = (predictor.source, given.samples, given.options), dataset
    try:
        prediction = predict(predictor, dataset, given.choices, None)
    except InputError as error:
        if error.option not in _SETTLED_HERE:
            raise  # so that samples that cannot be predicted do not replace those that were
        return Answer(predictor, dataset, refusal=copy(error))
    job.report(0.9, "Scoring")
    try:
        validation = validate(predictor, dataset, prediction, given.by, given.signatures)
        return Answer(predictor, dataset, prediction, validation)
    except InputError as error:
        return Answer(predictor, dataset, prediction, refusal=copy(error))


def _read(workspace: Workspace, predictor: Predictor, given: PredictState, job: Job) -> Dataset:
    if not isinstance(origin := given.samples, Origin):
        assert origin
        said = {name: value for name in _SAID_HERE if (value := getattr(given.options, name))}
        options = replace(replace(origin.options, ct=None, reference=()), **said)
        return as_new_samples(predictor.source, replace(origin, options=options))
    if given.read and given.read[0] == (predictor.source, origin, given.options):
        return given.read[1]
    options = given.options
    if given.from_loaded and not options.outcome_headings:
        options = _with_outcome_of(given.from_loaded, predictor, options)
    dataset = read_for(predictor.source, origin.opened(), options, job.report)
    WORKSPACES.require_room(workspace, dataset.values.nbytes + origin.size, replacing=False)
    return replace(dataset, name=origin.title)


def _with_outcome_of(dataset: Dataset, predictor: Predictor, options: ReadOptions) -> ReadOptions:
    """Only if it is of the study's kind, and the study's own headings are not there."""
    wanted = predictor.source.label_name
    is_same = find_heading(wanted, [dataset.label_name])
    is_there = find_heading(wanted, [*dataset.facts, *dataset.features])
    if not is_same and (is_there or dataset.design.outcome.kind != predictor.outcome.kind):
        return options
    if dataset.labels is not None:
        return replace(options, label=dataset.label_name)
    code = options.event_code or dataset.options.event_code
    is_said = options.event_code or options.competing is not None
    competing = (options if is_said else dataset.options).competing
    unit = options.time_unit or dataset.options.time_unit
    return replace(
        options.with_outcome_of(dataset.options),
        event_code=code,
        competing=competing,
        time_unit=unit,
    )
