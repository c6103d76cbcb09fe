"""The Data page's three ways to get data, and what to do when one fails."""

from functools import partial

import streamlit as st

from efs.data.examples import EXAMPLES
from efs.data.export import template_csv
from efs.data.options import ReadOptions
from efs.data.synthetic import xor1_dataset
from efs.ui.data_loading import (
    JOB,
    Origin,
    Setback,
    is_deciding,
    load,
    load_generated,
    loaded,
    revised,
    setback,
)
from efs.ui.help import data as tips
from efs.ui.progress import show_progress
from efs.ui.text import escape
from efs.ui.widgets import remembered
from efs.ui.workspace import Workspace

UPLOADS = {
    "data": ("Measurements", tips.DATA_FILE),
    "labels": ("Sample sheet (optional)", tips.SHEET),
    "symbols": ("Id-to-symbol table (optional)", tips.SYMBOLS),
}
XOR1_SIZES = {  # label, least, most, default, help
    "n_train": ("Training samples", 20, 10_000, 1000, tips.TRAINING_SAMPLES),
    "n_test": ("Test samples", 20, 10_000, 1000, tips.TEST_SAMPLES),
    "copies": ("Copies of x1 and x2", 0, 200, 18, tips.COPIES),
    "noise": ("Noise features", 0, 2000, 20, tips.NOISE),
    "seed": ("Seed", 0, 999_999, 0, tips.SEED),
}
ANSWERS = {
    "samples_in": {"rows": "One row a sample", "columns": "One column a sample"},
    "decimal": {"point": "Point: 1,234.5", "comma": "Comma: 1.234,5"},
    "group": {"": "None: all are independent"},
}


def choose_source(workspace: Workspace) -> None:
    upload, examples, xor1 = st.tabs(["Upload", "Examples", "XOR1"])
    with upload:
        _uploads(workspace)
    with examples:
        _examples(workspace)
    with xor1:
        _xor1(workspace)


def show_attempt(workspace: Workspace) -> None:
    """The progress of loading, or why it failed."""
    show_progress(JOB)
    if not (failed := setback(workspace)):
        return
    name = escape(workspace.dataset.name)
    still = "Nothing was changed." if is_deciding(workspace) else f"Still loaded: {name}."
    if failed.origin and failed.option:
        with st.container(border=True):
            st.info(f"{escape(failed.message)} {still}", icon=":material/help:")
            _ask(workspace, failed, failed.origin, failed.option)
        return
    st.error(f"{escape(failed.message)}\n\n{still}", icon=":material/error:")
    if failed.origin and failed.origin.files and not is_deciding(workspace):
        _second_try(workspace, failed.origin)


def _uploads(workspace: Workspace) -> None:
    for role, (label, tip) in UPLOADS.items():
        st.file_uploader(
            label, key=f"data.upload.{role}", help=tip, on_change=_uploaded, args=(workspace, role)
        )
    st.download_button(
        "Template CSV",
        template_csv(),
        "template.csv",
        "text/csv",
        key="data.template",
        help=tips.TEMPLATE,
        icon=":material/download:",
        on_click="ignore",
        type="tertiary",
    )


def _uploaded(workspace: Workspace, changed: str) -> None:
    shown = {role: st.session_state.get(f"data.upload.{role}") for role in UPLOADS}
    files = {role: (file.name, file.getvalue()) for role, file in shown.items() if file}
    latest = setback(workspace) or loaded(workspace)
    options = ReadOptions()
    # The boxes are empty after a visit to another page, but their files are still in use.
    if changed != "data" and latest.origin and latest.origin.files:
        files = {role: f for role, f in latest.origin.files.items() if role != changed} | files
        if changed == "symbols":
            options = latest.options if isinstance(latest, Setback) else latest.dataset.options
    if "data" in files:
        load(workspace, Origin(files=files), options)
    else:
        workspace.kept.pop("data.setback", None)


def _examples(workspace: Workspace) -> None:
    key = remembered(
        st.radio,
        "Example",
        EXAMPLES,
        key="data.example",
        default=next(iter(EXAMPLES)),
        format_func=lambda key: EXAMPLES[key].title,
        help=tips.EXAMPLE,
    )
    example = EXAMPLES[key]
    st.markdown(example.description)
    if st.button("Load", key="data.load", type="primary", width="stretch", help=tips.LOAD):
        load(workspace, Origin(example=key))
        st.rerun()
    st.caption(f"Source: {example.source}. Terms: {example.terms}.")


def _xor1(workspace: Workspace) -> None:
    st.markdown("Made-up data in which x1 and x2 tell the class together, and neither does alone.")
    sizes = {
        name: remembered(
            st.number_input, label, least, most, key=f"data.{name}", default=default, help=tip
        )
        for name, (label, least, most, default, tip) in XOR1_SIZES.items()
    }
    if st.button("Generate", key="data.generate", type="primary", width="stretch", help=tips.LOAD):
        load_generated(workspace, partial(xor1_dataset, **sizes))
        st.rerun()


def _ask(workspace: Workspace, failed: Setback, origin: Origin, option: str) -> None:
    def answer() -> None:
        load(workspace, origin, revised(failed.options, **{option: st.session_state[key]}))

    key, words = f"data.answer.{option}", ANSWERS.get(option, {})
    st.selectbox(
        "Your choice",
        failed.choices,
        index=None,
        format_func=lambda choice: words.get(choice, choice),
        key=key,
        help=tips.ANSWER,
        on_change=answer,
    )


def _second_try(workspace: Workspace, origin: Origin) -> None:
    """A wrong guess can get a file refused before there is any decision to show."""
    with st.expander("Say how to read this file"), st.form("data.retry", border=False):
        with st.container(horizontal=True):
            ways = ANSWERS["samples_in"]
            way = st.selectbox("Layout", ways, None, ways.__getitem__, help=tips.SAMPLES_IN)
            label = st.text_input("Label", key="data.retry.label", help=tips.LABEL)
            worksheet = st.text_input("Worksheet", help=tips.WORKSHEET)
        if st.form_submit_button("Read again", key="data.retry.submit", help=tips.LOAD):
            said = {"samples_in": way, "label": label or None, "worksheet": worksheet or None}
            load(workspace, origin, ReadOptions.from_json(said))
            st.rerun()
