"""The loaded data's statistics, and which features the user is looking at."""

from dataclasses import dataclass, field

import pandas as pd

from efs.data.dataset import Dataset
from efs.data.finder import Finder
from efs.explore.ranks import study_ranks
from efs.explore.statistics import Statistics, feature_statistics
from efs.runtime.memo import Memo
from efs.ui.shell.jobs import Job
from efs.ui.shell.workspace import Workspace
from efs.ui.study.choices import wanted_settings
from efs.ui.study.state import current_study, has_data_of
from efs.ui.widgets.tray import UploadedFile

STATISTICS = "explore.statistics"
QUICK_SECONDS = 2
RECENT = 3


@dataclass
class ExploreState:
    query: str = ""
    seen: list[str] = field(default_factory=list)  # the one on view first
    partner: str | None = None
    by: str = ""  # the fact by which a feature is drawn, in place of the outcome
    gene_sets: UploadedFile | None = None  # the user's own
    uploads: int = 0
    gene_set: tuple[str, str] | None = None  # the name of the one last clicked, and its query
    asked: tuple = ()  # what the latest job was given
    memo: Memo = field(default_factory=Memo)  # so that a click redraws only what it changes

    def look_at(self, name: str) -> None:
        self.seen = [*dict.fromkeys([name, *self.seen])][:RECENT]
        self.partner = None


def prepare(workspace: Workspace) -> None:
    """Start on the statistics of the loaded data, unless that was done."""
    state = workspace.state(ExploreState)
    dataset = workspace.dataset
    cohort = workspace.cohort
    positive = wanted_settings(workspace).positive

    def work(job: Job) -> Statistics:
        job.report(0, "Testing each feature")
        return feature_statistics(dataset, cohort, positive, job.report)

    if state.asked != (dataset, positive):
        if state.asked and {*state.asked[0].features}.isdisjoint(dataset.features):
            state.query = ""  # it would hide most of another table
        state.asked = (dataset, positive)
        state.memo.clear()
        workspace.results.pop(STATISTICS, None)
        workspace.start(STATISTICS, work)


def statistics(workspace: Workspace) -> Statistics | None:
    """None while they are being worked out."""
    prepare(workspace)
    workspace.jobs[STATISTICS].ended.wait(QUICK_SECONDS)
    result = workspace.results.get(STATISTICS)
    return result.value if result and result.dataset is workspace.dataset else None


def finder(workspace: Workspace, dataset: Dataset) -> Finder:
    return workspace.state(ExploreState).memo.get("finder", (dataset,), lambda: Finder(dataset))


def ranks(workspace: Workspace) -> pd.DataFrame | None:
    """By the current study, if that is of the loaded data."""
    if (study := current_study(workspace)) is None:
        return None
    return workspace.state(ExploreState).memo.get(
        "ranks",
        (study.panel, workspace.dataset),
        lambda: study_ranks(study) if has_data_of(workspace, study) else None,
    )
