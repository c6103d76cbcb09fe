"""Loading data in the background, and loading it again when a decision changes."""

from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, NamedTuple

from efs.data.asking import ask
from efs.data.audit import Audit, audit
from efs.data.dataset import Dataset
from efs.data.examples import EXAMPLES, load_example
from efs.data.facts.assays import TABLE, short_stem, title_of
from efs.data.load import read_files
from efs.data.options import ReadOptions
from efs.data.overview import Overview, overview
from efs.errors import InputError
from efs.runtime.cancel import Progress
from efs.ui.shell.jobs import Job
from efs.ui.shell.workspace import WORKSPACES, Workspace
from efs.ui.widgets.uploads import Files, Tray, Upload, UploadedFile

JOB = "data.load"
QUICK_SECONDS = 0.8  # worth waiting, to spare a progress bar that only blinks
LARGE_BYTES = 20_000_000
READING_SHARE = 0.85


@dataclass(frozen=True)
class Origin:
    """An example, or uploaded files by their role."""

    example: str | None = None
    files: Files = field(default_factory=dict)

    @property
    def title(self) -> str:
        if self.example:
            return EXAMPLES[self.example].title
        several = any(role.startswith(TABLE) for role in self.files)
        return title_of(self.opened()) if several else self.files["data"][0]

    @property
    def size(self) -> int:
        return sum(len(content) for _, content in self.files.values())

    def opened(self) -> dict[str, Any]:
        """By the reader's names for them."""
        if self.example:
            return EXAMPLES[self.example].files
        files = {role: Upload(*file) for role, file in self.files.items()}
        if others := [file for role, file in files.items() if role.startswith(TABLE)]:
            role = TABLE + short_stem(files["data"].name, others[0].name)
            if role not in files:
                return {role: files.pop("data")} | files
        return files

    def read(self, options: ReadOptions, progress: Progress) -> Dataset:
        if self.example:
            return load_example(self.example, options)
        return read_files(self.opened(), options, progress, needs_outcome=True)


@dataclass(frozen=True, eq=False)
class Loaded:
    dataset: Dataset
    origin: Origin | None  # None if it cannot be read again
    overview: Overview | str  # or why there is none


@dataclass(frozen=True)
class Failure:
    """The latest attempt to load, if it failed."""

    origin: Origin | None
    options: ReadOptions
    error: InputError


class Decision(NamedTuple):
    """It is stored at once, and carried out in its turn, on the data as they then are."""

    control: str
    shown: Any  # by that control meanwhile
    changes: Callable[[Dataset], dict[str, Any]]  # of the reading options
    reread: bool = True
    origin: Origin | None = None  # the same measurements, with other files beside them


@dataclass
class DataState:
    loaded: Loaded | None = None
    failure: Failure | None = None
    attempt: tuple[Origin | None, ReadOptions] | None = None  # the latest with new data
    deciding: bool = False  # the latest job carries out decisions, and brings no new data
    decisions: list[Decision] = field(default_factory=list)  # those that it has yet to
    lock: Lock = field(default_factory=Lock)  # held to change those, or the loaded data
    tray: Tray = field(default_factory=Tray)
    marking: tuple[Origin, ReadOptions] | None = None  # whose cells are on view
    # The merges and drops of each label of these data, for when the user comes back to it.
    classes: dict[str, dict[str, str | None]] = field(default_factory=dict)
    merges: dict[str, str] = field(default_factory=dict)  # class → the class that it is part of
    subjects: str | None = None  # the column that the user named, while its box is unticked
    sought: str | None = None  # the feature whose role is to be changed
    table: str | None = None  # of several, the one whose preparation is on view
    before: tuple[UploadedFile, ReadOptions] | None = None  # the table that another replaced
    colour: str | None = None  # the annotation that colours the map
    n_train: int = 1000  # this and the rest are XOR1's
    n_test: int = 1000
    copies: int = 18
    noise: int = 20
    sample_seed: int = 0


def loaded(workspace: Workspace) -> Loaded:
    workspace.results.pop(JOB, None)  # it holds on to the data set before this one
    state = workspace.state(DataState)
    with state.lock:
        dataset = workspace.dataset
        if not state.loaded or state.loaded.dataset is not dataset:
            state.loaded = Loaded(dataset, None, _overview(dataset, workspace.audit))
        return state.loaded


def load(workspace: Workspace, origin: Origin, options: ReadOptions | None = None) -> None:
    options = options or ReadOptions()
    _load_new(workspace, origin, options, lambda progress: origin.read(options, progress))


def load_generated(workspace: Workspace, make: Callable[[], Dataset]) -> None:
    _load_new(workspace, None, ReadOptions(), lambda progress: make())


def _load_new(
    workspace: Workspace,
    origin: Origin | None,
    options: ReadOptions,
    read: Callable[[Progress], Dataset],
) -> None:
    def work(job: Job) -> None:
        if _attempt(workspace, job, origin, options, read):
            state.classes = {}
            state.subjects = None
        elif origin and state.failure and not state.failure.error.option and len(origin.files) == 1:
            state.tray.waiting.pop("data", None)  # no other file could mend it

    state = workspace.state(DataState)
    with state.lock:
        workspace.cancel(JOB)
        state.failure = None
        state.deciding = False
        state.decisions = []
        state.attempt = (origin, options)
    _start(workspace, origin, work)


def pending(workspace: Workspace) -> list[Decision]:
    return [*workspace.state(DataState).decisions] if workspace.running(JOB) else []


def decide(workspace: Workspace, reread: bool = True, **changes: Any) -> None:
    """Change how the loaded data are read. Some decisions need no second reading."""
    take_decision(workspace, Decision("", None, lambda _: changes, reread))


def take_decision(workspace: Workspace, decision: Decision) -> None:
    def work(job: Job) -> None:
        for each in decisions:
            _carry_out(workspace, job, each)

    state = workspace.state(DataState)
    origin = loaded(workspace).origin
    with state.lock:
        decisions = [*pending(workspace), decision]
        if decision.control and decisions[1:] and decisions[-2].control == decision.control:
            del decisions[-2]
        workspace.cancel(JOB)
        if not decisions[1:]:
            state.failure = None
        state.deciding = True
        state.decisions = [*decisions]
    _start(workspace, origin, work)


def _carry_out(workspace: Workspace, job: Job, decision: Decision) -> None:
    def read(progress: Progress) -> Dataset:
        options = _revised(workspace, now.dataset, decision.changes(now.dataset))
        if decision.reread and origin:
            return origin.read(options, progress)
        return ask(now.dataset.everyone or now.dataset, options)

    now = loaded(workspace)
    origin = decision.origin or now.origin
    options = now.dataset.options
    with suppress(InputError):  # `read` reports it
        options = _revised(workspace, now.dataset, decision.changes(now.dataset))
    _attempt(workspace, job, origin, options, read)


def _revised(workspace: Workspace, dataset: Dataset, changes: dict[str, Any]) -> ReadOptions:
    changes = dict(changes)
    if becoming := {changes.get(name) for name in ("label", "time", "event", "value")} - {None}:
        covariates = changes.get("covariates", dataset.options.covariates)
        changes["covariates"] = [name for name in covariates if name not in becoming]
    by_label = workspace.state(DataState).classes
    by_label[dataset.label_name] = dataset.options.classes
    if label := changes.get("label"):
        changes["classes"] = by_label.get(label, {})
    return dataset.options.revised(**changes)


def is_deciding(workspace: Workspace) -> bool:
    return workspace.state(DataState).deciding and workspace.dataset.layout is not None


def dismiss(workspace: Workspace) -> None:
    """Give up the latest attempt."""
    state = workspace.state(DataState)
    with state.lock:
        workspace.cancel(JOB)
        workspace.jobs.pop(JOB, None)
        state.failure = state.marking = state.attempt = None


def _start(workspace: Workspace, origin: Origin | None, work: Callable[[Job], None]) -> None:
    long = bool(origin and origin.size > LARGE_BYTES)
    workspace.start(JOB, work, long=long).ended.wait(QUICK_SECONDS)


def _attempt(
    workspace: Workspace,
    job: Job,
    origin: Origin | None,
    options: ReadOptions,
    read: Callable[[Progress], Dataset],
) -> bool:
    """Says whether the data were loaded."""
    state = workspace.state(DataState)
    try:
        dataset = read(lambda share: job.report(READING_SHARE * share, "Reading"))
        size = dataset.values.nbytes + (origin.size if origin else 0)
        WORKSPACES.require_room(workspace, size)
        job.report(READING_SHARE, "Checking the data")
        audited = audit(dataset)
    except InputError as error:
        with state.lock:
            job.report(1)
            # A copy is without the frames, which hold the table.
            state.failure = Failure(origin, options, copy(error))
            del state.decisions[:1]
        return False
    result = Loaded(dataset, origin, _overview(dataset, audited))
    with state.lock:
        job.report(1)  # a job that was taken over from stops here
        state.loaded = result
        state.marking = None
        workspace.load(dataset, audited)
        workspace.data_bytes = size
        del state.decisions[:1]
    return True


def _overview(dataset: Dataset, audited: Audit) -> Overview | str:
    try:
        return overview(dataset, audited)
    except InputError as error:
        return error.message
