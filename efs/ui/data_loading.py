"""Loading data in the background, and loading it again when a decision changes."""

import io
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from efs.data.audit import Audit, audit
from efs.data.dataset import Dataset
from efs.data.examples import load_example
from efs.data.options import NeedsChoice, ReadOptions
from efs.data.overview import Projection, project
from efs.data.parsing.source import Progress
from efs.data.reading import read_dataset
from efs.errors import InputError
from efs.ui.jobs import Job
from efs.ui.workspace import Workspace

JOB = "data.load"
QUICK_SECONDS = 0.8  # worth waiting, to spare a progress bar that only blinks
LARGE_BYTES = 20_000_000
READING_SHARE = 0.85
# A decision is void once one that it rests on changes.
DEPENDENTS = {
    "worksheet": ("samples_in", "id_column", "classes"),
    "samples_in": ("label", "group", "classes"),
    "label": ("classes",),
}


@dataclass(frozen=True)
class Origin:
    """An example, or uploaded files as role → (name, content)."""

    example: str | None = None
    files: dict[str, tuple[str, bytes]] = field(default_factory=dict)

    def read(self, options: ReadOptions, progress: Progress) -> Dataset:
        if self.example:
            return load_example(self.example, options)
        files = {role: _Upload(*file) for role, file in self.files.items()}
        data, labels, symbols = files["data"], files.get("labels"), files.get("symbols")
        return read_dataset(data, labels, symbols=symbols, options=options, progress=progress)


@dataclass(frozen=True, eq=False)
class Loaded:
    dataset: Dataset
    origin: Origin | None  # None if it cannot be read again
    projection: Projection | str  # or why there is none


@dataclass(frozen=True)
class Setback:
    """The latest attempt to load, if it failed."""

    origin: Origin | None
    options: ReadOptions
    message: str
    option: str | None = None  # the decision that it waits for, with its choices
    choices: tuple[str, ...] = ()


class _Upload(io.BytesIO):
    def __init__(self, name: str, content: bytes) -> None:
        super().__init__(content)
        self.name = name


def loaded(workspace: Workspace) -> Loaded:
    workspace.results.pop(JOB, None)  # it holds on to the data set before this one
    dataset, kept = workspace.dataset, workspace.kept.get("data.loaded")
    if workspace.running(JOB) and kept:
        return kept
    if kept is None or kept.dataset is not dataset:
        kept = Loaded(dataset, None, _projection(dataset, workspace.audit))
        workspace.kept["data.loaded"] = kept
    return kept


def setback(workspace: Workspace) -> Setback | None:
    return workspace.kept.get("data.setback")


def load(workspace: Workspace, origin: Origin, options: ReadOptions | None = None) -> None:
    options = options or ReadOptions()
    _start(workspace, origin, options, lambda progress: origin.read(options, progress))


def load_generated(workspace: Workspace, make: Callable[[], Dataset]) -> None:
    _start(workspace, None, ReadOptions(), lambda progress: make())


def decide(workspace: Workspace, reread: bool = True, **changes: Any) -> None:
    """Change how the loaded data are read. Some decisions need no second reading."""
    now = loaded(workspace)
    options = revised(now.dataset.options, **changes)
    if reread and now.origin:
        load(workspace, now.origin, options)
    else:
        preparation = options.prepare or now.dataset.preparation
        changed = replace(now.dataset, options=options, preparation=preparation)
        _start(workspace, now.origin, options, lambda progress: changed)
    workspace.kept["data.deciding"] = True


def is_deciding(workspace: Workspace) -> bool:
    """Whether the latest attempt came from a changed decision, and not from new data."""
    return workspace.kept.get("data.deciding", False) and workspace.dataset.decisions is not None


def revised(options: ReadOptions, **changes: Any) -> ReadOptions:
    void = {name for changed in changes for name in DEPENDENTS.get(changed, ())}
    return replace(options, **{name: getattr(ReadOptions(), name) for name in void} | changes)


def _start(
    workspace: Workspace,
    origin: Origin | None,
    options: ReadOptions,
    read: Callable[[Progress], Dataset],
) -> None:
    def work(job: Job) -> None:
        try:
            dataset = read(lambda share: job.report(READING_SHARE * share, "Reading"))
            job.report(READING_SHARE, "Checking the data")
            findings = audit(dataset)
        except NeedsChoice as error:
            failed = Setback(origin, options, f"{error.question}.", error.option, (*error.choices,))
        except InputError as error:
            failed = Setback(origin, options, re.sub(r" \(--[\w-]+\)", "", str(error)))
        else:
            result = Loaded(dataset, origin, _projection(dataset, findings))
            job.report(1)
            workspace.load(dataset, findings)
            workspace.kept["data.loaded"] = result
            return
        job.report(1)
        workspace.kept["data.setback"] = failed

    workspace.kept.pop("data.setback", None)
    workspace.kept["data.deciding"] = False
    size = sum(len(content) for _, content in origin.files.values()) if origin else 0
    workspace.start(JOB, work, long=size > LARGE_BYTES).ended.wait(QUICK_SECONDS)


def _projection(dataset: Dataset, findings: Audit) -> Projection | str:
    try:
        return project(dataset, findings)
    except InputError as error:
        return str(error)
