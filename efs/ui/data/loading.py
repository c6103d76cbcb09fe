"""Loading data in the background, and bringing them up to the user's choices.

The choices are one value: the loaded data's options, with the edits that they do not hold yet. A
control shows that value, so it never has to be redrawn while an edit is being carried out.
"""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import reduce
from threading import RLock
from typing import NamedTuple
from weakref import WeakKeyDictionary

from efs.data.asking import ask, needs_rereading
from efs.data.audit import Audit, audit
from efs.data.dataset import Dataset
from efs.data.options import ReadOptions
from efs.data.overview import Overview, overview
from efs.errors import InputError
from efs.runtime.cancel import Progress
from efs.ui.data.origin import Answers, Origin
from efs.ui.shell.jobs import Job
from efs.ui.shell.workspace import WORKSPACES, Workspace
from efs.ui.widgets.tray import Tray

JOB = "data.load"
QUICK_SECONDS = 0.8  # worth waiting, to spare a progress bar that only blinks
LARGE_BYTES = 20_000_000
READING_SHARE = 0.85
TOP = "top"  # the place on the page where the question and the files are
OTHER_DATA = "That choice was made on a page that showed other data, so it was not applied."


@dataclass(frozen=True, eq=False)
class Loaded:
    dataset: Dataset
    audit: Audit
    origin: Origin | None  # None if it cannot be read again
    overview: Overview | str  # or why there is none


class Edit(NamedTuple):
    apply: Callable[[ReadOptions], ReadOptions]
    place: str = TOP  # where on the page it was made, and so where a refusal is shown


@dataclass(frozen=True)
class Failure:
    """The latest attempt, if it failed."""

    origin: Origin | None
    options: ReadOptions
    error: InputError
    edit: Edit | None = None  # that was refused; None if the data themselves were


@dataclass
class DataState:
    loaded: Loaded | None = None
    edits: tuple[Edit, ...] = ()  # that the loaded data do not hold yet
    is_replacing: bool = False  # the latest job brings other data
    failure: Failure | None = None
    lock: RLock = field(default_factory=RLock)  # held to read or change any of the above
    tray: Tray = field(default_factory=Tray)
    answers: Answers = field(default_factory=Answers)
    # Of every data set that is still in use, as by a study that is running.
    origins: WeakKeyDictionary[Dataset, Origin] = field(default_factory=WeakKeyDictionary)
    marking: tuple[Origin, ReadOptions] | None = None  # whose cells are on view
    # The merges and drops of each label of these data, for when the user comes back to it.
    classes: dict[str, dict[str, str | None]] = field(default_factory=dict)
    merges: dict[str, str] = field(default_factory=dict)  # class → the class that it is part of
    subjects: str | None = None  # the column that the user named, while its box is unticked
    sought: str | None = None  # the feature whose role is to be changed
    table: str | None = None  # of several, the one whose preparation is on view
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
        dataset, audited = workspace.dataset, workspace.audit
        if not state.loaded or state.loaded.dataset is not dataset:
            state.loaded = Loaded(dataset, audited, None, _overview(dataset, audited))
        return state.loaded


def chosen(workspace: Workspace) -> tuple[Loaded, ReadOptions]:
    """Return the loaded data, and the options that the user has chosen for them by now."""
    with workspace.state(DataState).lock:
        now = loaded(workspace)
        return now, _applied(_pending(workspace), now.dataset.options)


def is_being_replaced(workspace: Workspace) -> bool:
    return workspace.state(DataState).is_replacing and workspace.running(JOB)


def load(
    workspace: Workspace,
    origin: Origin,
    options: ReadOptions | None = None,
    then: Callable[[], None] | None = None,
) -> None:
    """Read these data in the background. `then` is called as they become the loaded ones."""
    options = options or ReadOptions()
    _replace(workspace, origin, options, lambda progress: origin.read(options, progress), then)


def load_generated(workspace: Workspace, make: Callable[[], Dataset]) -> None:
    _replace(workspace, None, ReadOptions(), lambda progress: make())


def _replace(
    workspace: Workspace,
    origin: Origin | None,
    options: ReadOptions,
    read: Callable[[Progress], Dataset],
    then: Callable[[], None] | None = None,
) -> None:
    def work(job: Job) -> None:
        try:
            result = _checked(workspace, job, origin, read)
        except InputError as error:
            with state.lock:
                job.report(1)  # a job that was taken over from stops here
                # A copy is without the frames, which hold the table.
                state.failure = Failure(origin, options, copy(error))
            return
        with state.lock:
            _install(workspace, job, result)
            state.classes, state.merges, state.subjects = {}, {}, None
            if then:
                then()

    state = workspace.state(DataState)
    with state.lock:
        remember_choices(workspace)
        if origin and origin.files:
            state.answers.remember(origin, options)
        if state.tray.used != (files := origin.files if origin else {}):
            state.tray.hold(files)
        state.failure, state.edits, state.is_replacing = None, (), True
        job = _start(workspace, origin, work)
    job.ended.wait(QUICK_SECONDS)


def remember_choices(workspace: Workspace) -> None:
    """Note the choices for the loaded files, which get them back if they are used again."""
    now, options = chosen(workspace)
    if now.origin and now.origin.files and not is_being_replaced(workspace):
        workspace.state(DataState).answers.remember(now.origin, options)


def submit(
    workspace: Workspace,
    origin: Origin | None,
    *edits: Edit,
    then: Callable[[], None] | None = None,
) -> None:
    """Take edits from controls that were drawn for the data of this origin.

    `then` is called once the data hold them.
    """

    def work(job: Job) -> None:
        assert origin
        _catch_up(workspace, job, origin)
        if then and state.failure:
            workspace.notice = state.failure.error.message
        elif then:
            then()

    state = workspace.state(DataState)
    with state.lock:
        if origin is None or origin is not loaded(workspace).origin or is_being_replaced(workspace):
            workspace.notice = OTHER_DATA
            return
        pending = _pending(workspace)
        if not pending or (state.failure and state.failure.edit in edits):
            state.failure = None
        state.edits, state.is_replacing = (*pending, *edits), False
        job = _start(workspace, origin, work)
    job.ended.wait(QUICK_SECONDS)


def _catch_up(workspace: Workspace, job: Job, origin: Origin) -> None:
    """Carry out the longest run of edits that can be. Only the edit after it is refused."""
    state = workspace.state(DataState)
    with state.lock:
        dataset, edits = loaded(workspace).dataset, state.edits
    while edits:
        result = failure = None
        for count in range(len(edits), 0, -1):
            options = _applied(edits[:count], dataset.options)
            try:
                result = _checked(workspace, job, origin, _reader(origin, dataset, options))
                break
            except InputError as error:
                failure = Failure(origin, options, copy(error), edits[count - 1])
        with state.lock:
            job.report(1)
            if result:
                _install(workspace, job, result)
                dataset = result.dataset
            state.failure = failure or state.failure
            edits = state.edits = edits[(count if result else 0) + bool(failure) :]


def _reader(
    origin: Origin, dataset: Dataset, options: ReadOptions
) -> Callable[[Progress], Dataset]:
    if (everyone := dataset.everyone) and not needs_rereading(everyone, options):
        return lambda progress: ask(everyone, options)
    return lambda progress: origin.read(options, progress)


def dismiss(workspace: Workspace) -> None:
    """Give up the latest attempt."""
    state = workspace.state(DataState)
    with state.lock:
        remember_choices(workspace)
        workspace.cancel(JOB)
        workspace.jobs.pop(JOB, None)
        state.failure = state.marking = None


def _pending(workspace: Workspace) -> tuple[Edit, ...]:
    return workspace.state(DataState).edits if workspace.running(JOB) else ()


def _applied(edits: Sequence[Edit], options: ReadOptions) -> ReadOptions:
    return reduce(lambda so_far, edit: edit.apply(so_far), edits, options)


def _start(workspace: Workspace, origin: Origin | None, work: Callable[[Job], None]) -> Job:
    return workspace.start(JOB, work, long=bool(origin and origin.size > LARGE_BYTES))


def _checked(
    workspace: Workspace, job: Job, origin: Origin | None, read: Callable[[Progress], Dataset]
) -> Loaded:
    dataset = read(lambda share: job.report(READING_SHARE * share, "Reading"))
    WORKSPACES.require_room(workspace, _size(dataset, origin))
    job.report(READING_SHARE, "Checking the data")
    audited = audit(dataset)
    return Loaded(dataset, audited, origin, _overview(dataset, audited))


def _install(workspace: Workspace, job: Job, result: Loaded) -> None:
    job.report(1)  # a job that was taken over from stops here
    state = workspace.state(DataState)
    state.loaded, state.marking, state.is_replacing = result, None, False
    if result.origin:
        state.origins[result.dataset] = result.origin
    workspace.load(result.dataset, result.audit)
    workspace.data_bytes = _size(result.dataset, result.origin)


def _size(dataset: Dataset, origin: Origin | None) -> int:
    whole = dataset.everyone.values.nbytes if dataset.everyone and dataset.left_out else 0
    return dataset.values.nbytes + whole + (origin.size if origin else 0)


def _overview(dataset: Dataset, audited: Audit) -> Overview | str:
    try:
        return overview(dataset, audited)
    except InputError as error:
        return error.message
