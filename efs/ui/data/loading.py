"""Loading data in the background, and loading it again when a decision changes."""

import io
from collections import Counter
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from typing import Any

from efs.data.audit import Audit, audit
from efs.data.dataset import Dataset
from efs.data.examples import EXAMPLES, load_example
from efs.data.load import read_dataset, reconsidered
from efs.data.options import ReadOptions
from efs.data.overview import Overview, overview
from efs.errors import InputError
from efs.runtime.cancel import Progress
from efs.ui.shell.jobs import Job
from efs.ui.shell.workspace import WORKSPACES, Workspace

JOB = "data.load"
UploadedFile = tuple[str, bytes]  # name and content
QUICK_SECONDS = 0.8  # worth waiting, to spare a progress bar that only blinks
LARGE_BYTES = 20_000_000
READING_SHARE = 0.85


@dataclass(frozen=True)
class Origin:
    """An example, or uploaded files by their role."""

    example: str | None = None
    files: dict[str, UploadedFile] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return EXAMPLES[self.example].title if self.example else self.files["data"][0]

    @property
    def size(self) -> int:
        return sum(len(content) for _, content in self.files.values())

    def opened(self) -> dict[str, Any]:
        """By the reader's names for them."""
        if self.example:
            return EXAMPLES[self.example].files
        return {role: Upload(*file) for role, file in self.files.items()}

    def read(self, options: ReadOptions, progress: Progress) -> Dataset:
        if self.example:
            return load_example(self.example, options)
        return read_dataset(**self.opened(), options=options, progress=progress, needs_outcome=True)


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


@dataclass
class DataState:
    loaded: Loaded | None = None
    failure: Failure | None = None
    attempt: tuple[Origin | None, ReadOptions] | None = None  # the latest
    spare: dict[str, UploadedFile] = field(default_factory=dict)  # waiting for measurements
    earlier: dict[str, UploadedFile] = field(default_factory=dict)  # went with other measurements
    uploads: Counter[str] = field(default_factory=Counter)  # how many, by role
    marking: tuple[Origin, ReadOptions] | None = None  # whose cells are on view
    # The merges and drops of each file and label, for when the user comes back to it.
    classes: dict[tuple[str, str], dict[str, str | None]] = field(default_factory=dict)
    merges: dict[str, str] = field(default_factory=dict)  # class → the class that it is part of
    colour: str | None = None  # the annotation that colours the map
    deciding: bool = False  # the latest attempt came from a changed decision, not from new data
    example: str = next(iter(EXAMPLES))
    n_train: int = 1000  # this and the rest are XOR1's
    n_test: int = 1000
    copies: int = 18
    noise: int = 20
    sample_seed: int = 0


class Upload(io.BytesIO):
    def __init__(self, name: str, content: bytes) -> None:
        super().__init__(content)
        self.name = name


def loaded(workspace: Workspace) -> Loaded:
    workspace.results.pop(JOB, None)  # it holds on to the data set before this one
    dataset = workspace.dataset
    state = workspace.state(DataState)
    if not state.loaded or (state.loaded.dataset is not dataset and not workspace.running(JOB)):
        state.loaded = Loaded(dataset, None, _overview(dataset, workspace.audit))
    return state.loaded


def load(workspace: Workspace, origin: Origin, options: ReadOptions | None = None) -> None:
    options = options or ReadOptions()
    _start(workspace, origin, options, lambda progress: origin.read(options, progress))


def load_generated(workspace: Workspace, make: Callable[[], Dataset]) -> None:
    _start(workspace, None, ReadOptions(), lambda progress: make())


def decide(workspace: Workspace, reread: bool = True, **changes: Any) -> None:
    """Change how the loaded data are read. Some decisions need no second reading."""
    now = loaded(workspace)
    if becoming := {changes.get(name) for name in ("label", "time", "event", "value")} - {None}:
        covariates = changes.get("covariates", now.dataset.options.covariates)
        changes["covariates"] = [name for name in covariates if name not in becoming]
    by_label = workspace.state(DataState).classes
    by_label[now.dataset.name, now.dataset.label_name] = now.dataset.options.classes
    if label := changes.get("label"):
        changes["classes"] = by_label.get((now.dataset.name, label), {})
    options = now.dataset.options.revised(**changes)
    if reread and now.origin:
        load(workspace, now.origin, options)
    else:
        _start(workspace, now.origin, options, lambda progress: reconsidered(now.dataset, options))
    workspace.state(DataState).deciding = True


def is_deciding(workspace: Workspace) -> bool:
    return workspace.state(DataState).deciding and workspace.dataset.decisions is not None


def _start(
    workspace: Workspace,
    origin: Origin | None,
    options: ReadOptions,
    read: Callable[[Progress], Dataset],
) -> None:
    def work(job: Job) -> None:
        try:
            dataset = read(lambda share: job.report(READING_SHARE * share, "Reading"))
            size = dataset.values.nbytes + (origin.size if origin else 0)
            WORKSPACES.require_room(workspace, size)
            job.report(READING_SHARE, "Checking the data")
            audited = audit(dataset)
        except InputError as error:
            # A copy is without the frames, which hold the table.
            failure = Failure(origin, options, copy(error))
        else:
            result = Loaded(dataset, origin, _overview(dataset, audited))
            job.report(1)
            state.loaded = result
            state.marking = None
            workspace.load(dataset, audited)
            workspace.data_bytes = size
            return
        job.report(1)
        state.failure = failure

    state = workspace.state(DataState)
    state.failure = None
    state.deciding = False
    state.attempt = (origin, options)
    workspace.start(JOB, work, long=bool(origin and origin.size > LARGE_BYTES)).ended.wait(
        QUICK_SECONDS
    )


def _overview(dataset: Dataset, audited: Audit) -> Overview | str:
    try:
        return overview(dataset, audited)
    except InputError as error:
        return error.message
