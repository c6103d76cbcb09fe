"""A study's controls: Compare has those of the curves, and Panel those of the panel."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from efs.methods.table import METHODS, NAMES, PAPER, RECOMMENDED
from efs.report.methods import paper_values
from efs.study.settings import MAX_SEED
from efs.study.study import Study
from efs.ui.help import study as tips
from efs.ui.study_state import chosen, default, key_of, start_study, wanted_settings
from efs.ui.widgets import bound, remembered
from efs.ui.workspace import Workspace, current

SPLITS = {
    "folds": "Repeated stratified folds",
    "random": "Repeated random splits",
    "own": "The data's own split",
}
_SIZES = [2**power for power in range(13)]
_MAX_REPEATS = 1000


def comparison_controls(workspace: Workspace) -> None:
    _rivals(workspace)
    splits = [key for key in SPLITS if key != "own" or workspace.dataset.test_mask is not None]
    kind = bound(
        st.radio,
        "Splits",
        splits,
        key="study.splits",
        value=wanted_settings(workspace).splits,
        save=partial(_choose, "splits"),
        format_func=SPLITS.get,
        help=tips.SPLITS,
    )
    left, right = st.columns(2)
    if kind == "folds":
        _control(left.number_input, "folds", "Folds", 2, help=tips.FOLDS)
        _control(right.number_input, "repeats", "Repeats", 1, _MAX_REPEATS, help=tips.REPEATS)
    elif kind == "random":
        _control(left.number_input, "random_splits", "Repeats", 1, _MAX_REPEATS, help=tips.REPEATS)
        _control(
            right.number_input, "test_share", "Held out", 0.05, 0.9, step=0.05, help=tips.SHARE
        )
    with st.expander("Advanced"):
        _control(st.toggle, "tune", "Tune λ1 and h inside every fold", help=tips.TUNE)
        sizes = sorted({*_SIZES, *chosen(workspace, "sizes")})
        _control(st.multiselect, "sizes", "Numbers of features", sizes, help=tips.SIZES)
        bound(
            st.number_input,
            "Seed",
            0,
            MAX_SEED,
            key="study.seed",
            value=workspace.seed,
            save=lambda seed: setattr(current(), "seed", seed),
            help=tips.SEED,
        )
    if PAPER in (settings := wanted_settings(workspace)).methods:
        st.caption(f"From Train, the paper's method will get {paper_values(settings.network)}.")


def _rivals(workspace: Workspace) -> None:
    def save(method: str, wanted: bool) -> None:
        others = [key for key in chosen(current(), "methods") if key != method]
        _choose("methods", others + [method] * wanted)

    with st.container(gap="xxsmall"):
        for method in METHODS:
            bound(
                st.checkbox,
                NAMES[method],
                key=f"study.method.{method}",
                value=method in chosen(workspace, "methods"),
                save=partial(save, method),
                disabled=method == RECOMMENDED,
                help=tips.METHODS.get(method, tips.RIVAL),
            )


def steering_controls(workspace: Workspace, study: Study | None) -> None:
    """For the data now loaded, and their study if there is one."""
    dataset = workspace.dataset
    order = [*(study.panel.ranking.tolist() if study else ()), *range(len(dataset.features))]
    labels = {
        dataset.features[i]: f"{dataset.features[i]} {dataset.descriptions[i][:50]}".strip()
        for i in order
    }
    size, pins, exclusions = st.columns([1, 2, 2])
    may_be_empty = partial(size.number_input, value=None, placeholder="Automatic")
    _control(may_be_empty, "size", "Features to keep d", 1, help=tips.SIZE)
    pick = {"format_func": labels.get, "placeholder": "Type a name", "filter_mode": "contains"}
    _control(pins.multiselect, "pinned", "Pin", labels, select_all=False, help=tips.PIN, **pick)
    _control(
        exclusions.multiselect,
        "excluded",
        "Exclude",
        labels,
        select_all=False,
        help=tips.EXCLUDE,
        **pick,
    )
    if chosen(workspace, "pinned") or chosen(workspace, "excluded"):
        st.warning(tips.CHOOSING_AFTER_LOOKING, icon=":material/warning:")
    if study:
        st.button(
            "Refit", key="study.refit", help=tips.REFIT, on_click=lambda: start_study(current())
        )


def _choose(name: str, value: Any) -> None:
    workspace = current()
    workspace.kept[key_of(name, workspace.dataset.checksum)] = value


def _control(widget: Callable[..., Any], name: str, *args: Any, **options: Any) -> None:
    key = key_of(name, current().dataset.checksum)
    remembered(widget, *args, key=key, default=default(current(), name), **options)
