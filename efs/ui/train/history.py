"""Train's runs side by side, and the whole λ1 path."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from efs.charts.runs import overlay, path_figure
from efs.methods.registry import GATED, PAPER
from efs.training.path import lambda1s_for
from efs.training.run import TrainingRun
from efs.ui.explore.feature import opener
from efs.ui.shell.progress import show_progress
from efs.ui.shell.workspace import Workspace
from efs.ui.train import help as tips
from efs.ui.train.results import first_names, score_of
from efs.ui.train.state import PATH, TRAIN, TrainState, recall, start_path
from efs.ui.widgets.chart import show_chart
from efs.ui.widgets.controls import bound
from efs.ui.widgets.tables import show_table
from efs.ui.widgets.text import escape


def show_runs(workspace: Workspace) -> None:
    state = workspace.state(TrainState)
    result = workspace.results.get(TRAIN)
    if show_progress(TRAIN):
        return
    runs = state.runs_of(workspace.dataset)
    if len(runs) < 2 or not result:
        st.info("Train twice, with other settings, to see the runs side by side.")
        return
    titles = {k: f"{k}: {run.title}" for k, run in reversed(runs.items())}
    shown = next((k for k, run in runs.items() if run is result.value), max(runs))
    others = [k for k in titles if k != shown]
    choose = partial(bound, st.selectbox, format_func=titles.get)
    with st.container(horizontal=True):
        save = partial(recall, workspace)
        choose(
            "Recall a run", list(titles), key="train.run", value=shown, save=save, help=tips.RECALL
        )
        other = choose(
            "Lay over it",
            others,
            key="train.other",
            value=state.other if state.other in others else others[0],
            save=partial(setattr, state, "other"),
        )
    pair = {f"Run {k}": runs[k] for k in (shown, other)}
    dataset = workspace.dataset
    about = f"run {titles[shown]} · run {titles[other]}"
    show_chart(overlay(pair), "runs", opener(dataset), about)
    show_table(pd.DataFrame([_row(k, runs[k]) for k in titles]), {})
    both = [name for name in runs[shown].kept_names if name in runs[other].kept_names]
    st.caption(f"Kept by both: {escape(first_names(both)) or 'none'}. {tips.BY_EYE}")


def _row(number: int, run: TrainingRun) -> dict[str, object]:
    assert run.selection
    scores = {method: score_of(run, score) for method, score in run.selection.accuracy.items()}
    return {
        "Run": number,
        "Settings": run.title,
        "Gates open": f"{run.trace[-1].open_gates:,}" if run.request.method == PAPER else "",
        "Score, gated": scores.get(GATED, ""),
        "Score, d kept": scores.get(run.request.method, ""),
        "Kept": first_names(run.kept_names),
    }


def show_path(workspace: Workspace) -> None:
    def choose(lambda1: float) -> None:
        if lambda1 in lambda1s_for(workspace.dataset.design.outcome):
            workspace.network = replace(network, lambda1=lambda1)

    network = start_path(workspace)
    if show_progress(PATH):
        return
    if not (result := workspace.results.get(PATH)):
        st.button("Draw the path", "train.path", on_click=workspace.state(TrainState).forget_path)
        return
    figure = path_figure(result.value, result.dataset, workspace.network.lambda1)
    h = network.hidden_units
    show_chart(figure, "lambda1-path", choose, f"h = {h}, seed {workspace.seed}", leave=290)
    st.caption(f"One network for each λ1, with h = {h}. Click to set λ1. {tips.BY_EYE}")
