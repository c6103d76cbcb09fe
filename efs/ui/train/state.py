"""The runs that Train remembers, and when it starts another."""

from dataclasses import dataclass, field, replace

from efs.data.dataset import Dataset
from efs.methods.registry import PAPER
from efs.methods.task import NetworkSettings
from efs.study.fitting.cohort import Cohort
from efs.training.path import SparsityPath, sparsity_path
from efs.training.run import TrainingRun, TrainingSettings, run_training
from efs.ui.shell.jobs import Job
from efs.ui.shell.presets import preset
from efs.ui.shell.workspace import Result, Workspace
from efs.ui.study.choices import untuned_network

TRAIN = "train"
PATH = "train.path"
MOST_RUNS = 8
FIGURE_3_SEED = 0  # some seeds miss XOR
FIRST_FRAMES_SECONDS = 0.06  # worth waiting, to draw them with this rerun and not the next


@dataclass
class TrainState:
    strategy: str = PAPER
    runs: dict[int, TrainingRun] = field(default_factory=dict)  # of one data set, by number
    other: int | None = None  # the run that is laid over the one on view
    asked: TrainingSettings | None = None  # of the latest job
    pressed: TrainingSettings | None = None  # of the latest run that a button started
    asked_path: tuple = ()

    def forget_path(self) -> None:
        self.asked_path = ()

    def runs_of(self, dataset: Dataset) -> dict[int, TrainingRun]:
        return {k: run for k, run in self.runs.items() if run.dataset is dataset}

    def remember(self, run: TrainingRun) -> None:
        """In place of an earlier one with the same settings."""
        own = self.runs_of(run.dataset)
        same = (k for k, each in own.items() if each.request == run.request)
        own[next(same, max(own, default=0) + 1)] = run
        self.runs = dict(sorted(own.items())[-MOST_RUNS:])


def start(workspace: Workspace, cohort: Cohort, request: TrainingSettings) -> None:
    state = workspace.state(TrainState)
    dataset = workspace.dataset

    def work(job: Job) -> TrainingRun:
        run = run_training(dataset, cohort, request, job.report)
        job.report(1)
        state.remember(run)
        return run

    state.asked = request
    job = workspace.start(TRAIN, work, request, long=request.takes_long(dataset))
    job.ended.wait(FIRST_FRAMES_SECONDS)


def press(workspace: Workspace, request: TrainingSettings) -> None:
    """Start a run that the user has asked to watch, so that a phone scrolls to it."""
    workspace.state(TrainState).pressed = request
    start(workspace, workspace.cohort, request)


def play_figure_3(workspace: Workspace) -> None:
    """Run the paper's method on XOR1, which must be loaded, with settings that find XOR."""
    usual = preset(workspace.dataset)
    workspace.state(TrainState).strategy = PAPER
    workspace.network = usual.network
    workspace.size = usual.size
    workspace.seed = FIGURE_3_SEED
    press(workspace, TrainingSettings.of(PAPER, usual.network, usual.size, FIGURE_3_SEED))


def keep_up(workspace: Workspace, cohort: Cohort, request: TrainingSettings) -> None:
    """Once the user has trained on these data, new settings show their run if that is quick."""
    state = workspace.state(TrainState)
    dataset = workspace.dataset
    runs = state.runs_of(dataset).values()
    if not runs or request == state.asked:
        return
    if run := next((run for run in runs if run.request == request), None):
        workspace.cancel(TRAIN)
        workspace.jobs.pop(TRAIN, None)
        state.asked = request
        workspace.results[TRAIN] = Result(run, dataset, request)
    elif request.is_quick(dataset):
        start(workspace, cohort, request)


def recall(workspace: Workspace, number: int) -> None:
    """Set the controls as that run had them, which brings it back."""
    state = workspace.state(TrainState)
    request = state.runs[number].request
    state.strategy = request.method
    workspace.size = request.size
    workspace.seed = request.seed
    if request.method == PAPER:
        workspace.by_hand = untuned_network(workspace)
        workspace.network = request.network


def start_path(workspace: Workspace) -> NetworkSettings:
    """Unless it was started for these data and settings. Gives the settings but for λ1."""
    state = workspace.state(TrainState)
    dataset = workspace.dataset
    cohort = workspace.cohort
    h = workspace.network.hidden_units or untuned_network(workspace).hidden_units
    network = replace(workspace.network, lambda1=None, hidden_units=h)
    seed = workspace.seed

    def work(job: Job) -> SparsityPath:
        job.report(0, "Training at each λ1")
        return sparsity_path(cohort, network, seed, job.report)

    if state.asked_path != (dataset, network, seed):
        state.asked_path = dataset, network, seed
        workspace.results.pop(PATH, None)
        quick = TrainingSettings(PAPER, replace(network, lambda1=0), 1, seed).is_quick(dataset)
        workspace.start(PATH, work, network, long=not quick)
    return network
