"""The Data page's three ways to get data, and what to do when one fails."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from efs.data.dataset import Dataset
from efs.data.examples import EXAMPLES
from efs.data.facts.assays import TABLE
from efs.data.options import NeedsChoice, ReadOptions
from efs.data.synthetic import xor1_dataset
from efs.data.tidy import template
from efs.ui.data import help as tips
from efs.ui.data.loading import (
    JOB,
    DataState,
    Decision,
    Origin,
    dismiss,
    is_deciding,
    load,
    load_generated,
    loaded,
    take_decision,
)
from efs.ui.data.marking import offer_marking
from efs.ui.shell.progress import show_progress
from efs.ui.shell.workspace import ServerFull, Workspace
from efs.ui.widgets.controls import remembered
from efs.ui.widgets.tables import offer_csv
from efs.ui.widgets.text import escape
from efs.ui.widgets.uploads import Files, Target, drop_zone, offer_joining, show_files

XOR1_SIZES = {  # label, least, most, help
    "n_train": ("Training samples", 20, 10_000, tips.TRAINING_SAMPLES),
    "n_test": ("Test samples", 20, 10_000, tips.TEST_SAMPLES),
    "copies": ("Copies of x1 and x2", 0, 200, tips.COPIES),
    "noise": ("Noise features", 0, 2000, tips.NOISE),
    "sample_seed": ("Seed", 0, 999_999, tips.SEED),
}
ANSWERS = {
    "samples_in": tips.LAYOUTS,
    "decimal": {"point": "Point: 1,234.5", "comma": "Comma: 1.234,5"},
    "group": {"": "None: all are independent"},
    "ct": {"yes": "Yes: higher means less", "no": "No: higher means more"},
}


def target_of(workspace: Workspace) -> Target:
    origin = loaded(workspace).origin
    in_use = origin.files if origin else {}
    return Target("data", workspace.state(DataState).tray, in_use, partial(_use, workspace), False)


def show_uploads(workspace: Workspace) -> None:
    drop_zone(target_of(workspace), "Drop your files here, in any order", tips.FILES)
    show_files(target_of(workspace))
    offer_csv("Template CSV", template, "template.csv", tips.TEMPLATE, "tertiary")


def _use(workspace: Workspace, files: Files) -> None:
    """Decisions stay with the very file that they were made for, and never go by its name."""
    state = workspace.state(DataState)
    in_use = target_of(workspace).in_use
    tried, options = state.attempt or (None, None)
    origin = Origin(files=files)
    if files == in_use:
        dismiss(workspace)
    elif not files:
        dismiss(workspace)
        workspace.unload()
    elif role := next(
        (r for r in in_use if r.startswith(TABLE) and in_use[r] is files["data"]), ""
    ):
        load(workspace, origin, _with_first(role.removeprefix(TABLE), workspace.dataset, files))
    elif files["data"] is not in_use.get("data"):
        is_same = bool(tried and files["data"] is tried.files.get("data"))
        if state.before and files["data"] is state.before[0]:
            is_same = True
            options = state.before[1]
        elif in_use:
            state.before = in_use["data"], workspace.dataset.options
        load(workspace, origin, options if is_same else None)
    elif in_use.keys() - files.keys() - {"symbols"}:  # the outcome may go with that file
        options = workspace.dataset.options
        workspace.unload()
        load(workspace, origin, options)
    else:
        take_decision(workspace, Decision("", None, lambda _: {}, origin=origin))


def _with_first(name: str, dataset: Dataset, files: Files) -> ReadOptions:
    """The decisions so far, once that table of several has become the first."""
    others = {
        table: own for table, own in dataset.options.by_table.items() if TABLE + table in files
    }
    return replace(dataset.options.of_table(name, False), by_table=others)


def show_examples(workspace: Workspace) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        for key, example in EXAMPLES.items():
            tip = f"{example.description} Source: {example.citation}. Terms: {example.terms}."
            chosen = workspace, Origin(example=key), example.options
            st.button(example.title, f"data.example.{key}", tip, load, chosen)
        with st.popover("XOR1, made up"):
            _xor1(workspace)


def show_attempt(workspace: Workspace) -> None:
    """The progress of loading, or why it failed."""
    show_progress(JOB)
    if not (failed := workspace.state(DataState).failure):
        return
    name = escape(workspace.dataset.name)
    still = "Nothing was changed." if is_deciding(workspace) else f"Still loaded: {name}."
    still = still if workspace.has_data else ""
    if failed.origin and failed.error.option == "labels" and "labels" not in failed.origin.files:
        st.info(f"{escape(failed.error.message)} {still}", icon=":material/upload:")
    elif failed.origin and isinstance(failed.error, NeedsChoice):
        st.info(f"{escape(failed.error.message)} {still}", icon=":material/help:")
        _ask(workspace, failed.origin, failed.options, failed.error)
    else:
        st.error(f"{escape(failed.error.message)}\n\n{still}", icon=":material/error:")
    with st.container(horizontal=True):
        offer_joining(target_of(workspace), "data.join.refused", "primary")
        st.button("Dismiss", key="data.dismiss", on_click=_give_up, args=(workspace,))
        may_help = not isinstance(failed.error, ServerFull) and not is_deciding(workspace)
        if failed.origin and failed.origin.files and may_help:
            _second_try(workspace, failed.origin, failed.options)
            offer_marking(workspace, failed.origin, failed.options, "data.mark.refused")


def _give_up(workspace: Workspace) -> None:
    dismiss(workspace)
    workspace.state(DataState).tray.waiting = {}


def _xor1(workspace: Workspace) -> None:
    st.markdown("Made-up data in which x1 and x2 tell the class together, and neither does alone.")
    state = workspace.state(DataState)
    sizes = [
        remembered(st.number_input, *label_and_limits, state=state, name=name, help=tip)
        for name, (*label_and_limits, tip) in XOR1_SIZES.items()
    ]
    if st.button("Generate", key="data.generate", type="primary", width="stretch", help=tips.LOAD):
        load_generated(workspace, partial(xor1_dataset, *sizes))
        st.rerun()


def _ask(workspace: Workspace, origin: Origin, options: ReadOptions, error: NeedsChoice) -> None:
    key = f"data.answer.{error.option}"
    words = ANSWERS.get(str(error.option), {})
    st.selectbox(
        "Your choice",
        error.choices,
        index=None,
        format_func=lambda choice: words.get(choice, choice),
        key=key,
        help=tips.ANSWER,
        on_change=lambda: load(workspace, origin, error.answered(options, st.session_state[key])),
    )


def _second_try(workspace: Workspace, origin: Origin, options: ReadOptions) -> None:
    """A wrong guess can get a file refused before there is any decision to show."""
    with st.popover("Say how to read this file"), st.form("data.retry", border=False):
        with st.container(horizontal=True):
            ways = ANSWERS["samples_in"]
            way = st.selectbox("Layout", ways, None, ways.__getitem__, help=tips.SAMPLES_IN)
            label = st.text_input("Label", key="data.retry.label", help=tips.LABEL)
            value = st.text_input("Or a value", key="data.retry.value", help=tips.LABEL)
            worksheet = st.text_input("Worksheet", help=tips.WORKSHEET)
        if st.form_submit_button("Read again", key="data.retry.submit", help=tips.LOAD):
            said: dict[str, Any] = {"samples_in": way, "worksheet": worksheet or None}
            outcome = {"value": value} if value and not label else {"label": label or None}
            load(workspace, origin, replace(options.revised(**outcome), **said))
            st.rerun()
