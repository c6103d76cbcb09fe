"""The one study that Compare, Panel and Predict show: its settings, running it and opening it."""

from dataclasses import replace
from typing import IO, Any

from efs.bundle import load_study
from efs.methods.task import NetworkSettings
from efs.study.comparison import Comparison
from efs.study.permutation import run_permutations
from efs.study.run import run_study
from efs.study.settings import Settings
from efs.study.study import Study
from efs.ui import environment
from efs.ui.jobs import Job
from efs.ui.presets import preset
from efs.ui.workspace import Result, Workspace

STUDY, PERMUTATIONS = "study", "study.permutations"
_DEFAULTS: dict[str, Any] = Settings().to_json() | {"random_splits": 15, "tune": False}
_OF_THE_DATA = ("size", "pinned", "excluded", "splits", "repeats")  # not carried to other data


def current_study(workspace: Workspace) -> Study | None:
    result = workspace.results.get(STUDY)
    return result.value if result else None


def has_data_of(workspace: Workspace, study: Study) -> bool:
    return study.source.is_of(workspace.dataset, workspace.audit)


def key_of(name: str, checksum: str) -> str:
    """Where `workspace.kept` has the user's choice for one of `_DEFAULTS`."""
    return f"study.{name}.{checksum[:12]}" if name in _OF_THE_DATA else f"study.{name}"


def chosen(workspace: Workspace, name: str) -> Any:
    return workspace.kept.get(key_of(name, workspace.dataset.checksum), default(workspace, name))


def default(workspace: Workspace, name: str) -> Any:
    # XOR1 is what a first visitor runs, and with 2,000 samples repeats add little but minutes.
    return 1 if (name, workspace.dataset.name) == ("repeats", "XOR1") else _DEFAULTS[name]


def wanted_settings(workspace: Workspace) -> Settings:
    """Those that a study would get if it were started now."""
    splits, excluded = chosen(workspace, "splits"), chosen(workspace, "excluded")
    if splits == "own" and workspace.dataset.test_mask is None:
        splits = _DEFAULTS["splits"]
    return Settings(
        seed=workspace.seed,
        size=chosen(workspace, "size"),
        pinned=tuple(name for name in chosen(workspace, "pinned") if name not in excluded),
        excluded=excluded,
        methods=chosen(workspace, "methods"),
        sizes=tuple(sorted(chosen(workspace, "sizes") or _DEFAULTS["sizes"])),
        splits=splits,
        folds=chosen(workspace, "folds"),
        repeats=chosen(workspace, _repeats_name(splits)),
        test_share=chosen(workspace, "test_share"),
        network=_network(workspace),
    )


def _repeats_name(splits: str) -> str:
    return "random_splits" if splits == "random" else "repeats"


def _network(workspace: Workspace) -> NetworkSettings:
    """Train's. What its cross-validation chose has seen the test samples, so that is never used."""
    network = workspace.network
    if chosen(workspace, "tune"):
        return replace(network, lambda1=None, hidden_units=None)
    if network.lambda1 is None or network.hidden_units is None:
        by_hand = workspace.kept.get("train.by_hand", preset(workspace.dataset)[0])
        return replace(network, lambda1=by_hand.lambda1, hidden_units=by_hand.hidden_units)
    return network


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
    settings = study.settings
    choices = settings.to_json() | {"tune": settings.network.lambda1 is None}
    choices[_repeats_name(settings.splits)] = choices.pop("repeats")
    workspace.seed = choices.pop("seed")
    del choices["network"]  # Train keeps its own
    workspace.kept |= {key_of(name, study.source.checksum): v for name, v in choices.items()}
    workspace.results[STUDY] = Result(study, workspace.dataset, settings)


def _forget_job(workspace: Workspace, name: str) -> None:
    workspace.cancel(name)
    workspace.jobs.pop(name, None)
