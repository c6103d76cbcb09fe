"""Train's controls. Their values live in the workspace, where Compare also reads them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from efs.core.network import ACTIVATIONS
from efs.methods.registry import PAPER, RECOMMENDED
from efs.study.fitting.cost import fold_seconds
from efs.study.settings import MAX_SEED
from efs.training.path import lambda1s_for
from efs.training.run import TrainingSettings
from efs.ui.shell.progress import say_how_long
from efs.ui.shell.workspace import Workspace, current
from efs.ui.study.choices import untuned_network
from efs.ui.train import help as tips
from efs.ui.train.state import TRAIN, TrainState
from efs.ui.widgets.controls import bound, remembered

STRATEGIES = {PAPER: "The paper's", RECOMMENDED: "Recommended"}
_LAMBDA2S = (0, 1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1, 1)
_HIDDEN_UNITS = (1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50)
_INITS = {"scaled": "±1/√n", "paper": "±1/√h, as in the paper"}
_MAX_STEPS = 10_000


def train_controls(workspace: Workspace) -> TrainingSettings:
    method = remembered(
        st.radio,
        "Strategy",
        list(STRATEGIES),
        state=workspace.state(TrainState),
        name="strategy",
        format_func=STRATEGIES.get,
        horizontal=True,
        help=tips.STRATEGY,
    )
    if method == PAPER:
        _paper_controls(workspace)
    most = len(workspace.dataset.features)
    _workspace_number("size", "Features to keep (d)", 1, most, tips.SIZE)
    with st.expander("Advanced"):
        if method == PAPER:
            _advanced_controls()
        _workspace_number("seed", "Seed", 0, MAX_SEED, tips.SEED)
    dataset = workspace.dataset
    shape = dataset.values.shape
    outputs = dataset.design.outcome.n_outputs
    say_how_long(fold_seconds(shape, outputs, [method], workspace.network), on_cluster=False)
    return TrainingSettings.of(method, workspace.network, workspace.size, workspace.seed)


def _paper_controls(workspace: Workspace) -> None:
    network = workspace.network
    tuned = network.lambda1 is None or network.hidden_units is None
    label = "Choose λ1 and h by cross-validation"
    toggle = partial(st.toggle, wrap=True)
    bound(toggle, label, key="train.tune", value=tuned, save=_set_tuning, help=tips.TUNE)
    if not tuned:
        _slider(
            "lambda1",
            "Sparsity λ1",
            (0, *lambda1s_for(workspace.dataset.design.outcome)),
            tips.LAMBDA1,
        )
        _slider("hidden_units", "Hidden units h", _HIDDEN_UNITS, tips.HIDDEN_UNITS)
    _slider("lambda2", "Weight decay λ2", _LAMBDA2S, tips.LAMBDA2)


def _advanced_controls() -> None:
    choose = partial(_network_control, st.selectbox)
    choose("activation", "Hidden activation", ACTIVATIONS, help=tips.ACTIVATION)
    if current().dataset.labels is not None and not current().dataset.options.covariates:
        choose("output_activation", "Output activation", ACTIVATIONS, help=tips.OUTPUT_ACTIVATION)
    choose("init", "First weights", list(_INITS), format_func=_INITS.get, help=tips.INIT)
    most = max(_MAX_STEPS, current().network.max_iter)
    _network_control(st.number_input, "max_iter", "Steps, at most", 1, most, help=tips.STEPS)


def _set_tuning(tuned: bool) -> None:
    """Turning it off leaves the sliders at what it chose."""
    workspace = current()
    by_hand = workspace.by_hand = untuned_network(workspace)
    result = workspace.results.get(TRAIN)
    grid = result.value.grid if result and result.dataset is workspace.dataset else None
    lambda1, h = (None, None) if tuned else (by_hand.lambda1, by_hand.hidden_units)
    if grid and not tuned:
        lambda1, h = workspace.cross_validated = grid.choice
    workspace.network = replace(workspace.network, lambda1=lambda1, hidden_units=h)


def _slider(name: str, label: str, stops: tuple[float, ...], tip: str) -> None:
    options = sorted({*stops, getattr(current().network, name)})
    _network_control(st.select_slider, name, label, options, format_func=_in_full, help=tip)


def _in_full(number: float) -> str:
    return np.format_float_positional(number, trim="-")


def _network_control(widget: Callable[..., Any], name: str, *args: Any, **options: Any) -> None:
    def save(value: Any) -> None:
        current().network = replace(current().network, **{name: value})

    value = getattr(current().network, name)
    bound(widget, *args, key=f"train.{name}", value=value, save=save, **options)


def _workspace_number(name: str, label: str, low: int, high: int, tip: str) -> None:
    def save(value: int) -> None:
        setattr(current(), name, value)

    value = min(getattr(current(), name), high)
    bound(st.number_input, label, low, high, key=f"train.{name}", value=value, save=save, help=tip)
