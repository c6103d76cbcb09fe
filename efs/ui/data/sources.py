"""The Data page's three ways to get data."""

from functools import partial

import streamlit as st

from efs.data.examples import EXAMPLES
from efs.data.options import ReadOptions
from efs.data.synthetic import xor1_dataset
from efs.data.tidy import template
from efs.ui.data import help as tips
from efs.ui.data.loading import (
    DataState,
    chosen,
    dismiss,
    load,
    load_generated,
    loaded,
    remember_choices,
)
from efs.ui.data.origin import Origin
from efs.ui.shell.workspace import Workspace
from efs.ui.study.choices import StudyChoices
from efs.ui.widgets.controls import remembered
from efs.ui.widgets.tables import offer_csv
from efs.ui.widgets.text import escape
from efs.ui.widgets.tray import Files
from efs.ui.widgets.uploads import Target, drop_zone, show_files
from efs.wording import listed, quoted, sentences

XOR1_SIZES = {  # label, least, most, help
    "n_train": ("Training samples", 20, 10_000, tips.TRAINING_SAMPLES),
    "n_test": ("Test samples", 20, 10_000, tips.TEST_SAMPLES),
    "copies": ("Copies of x1 and x2", 0, 200, tips.COPIES),
    "noise": ("Noise features", 0, 2000, tips.NOISE),
    "sample_seed": ("Seed", 0, 999_999, tips.SEED),
}
CHOICES_OF_A_SHEET = {
    "covariates": "the covariates",
    "site": "the site",
    "group": "the subjects",
    "only": "which samples to study",
    "drop": "the samples to leave out",
}


def show_uploads(workspace: Workspace) -> None:
    def has_work() -> bool:
        origin = loaded(workspace).origin
        return bool(origin and origin.files and origin.files == tray.used)

    tray = workspace.state(DataState).tray
    target = Target("data", tray, partial(_use, workspace), has_work)
    drop_zone(target, "Drop your files here, in any order", tips.FILES)
    show_files(target)
    with st.container(horizontal=True):
        offer_csv("Template CSV", template, "template.csv", tips.TEMPLATE, "tertiary")
        if workspace.has_data:
            st.button("Start again", "data.close", tips.CLOSE, close, (workspace,), type="tertiary")


def warn_of_waiting_files(workspace: Workspace) -> None:
    if waiting := workspace.state(DataState).tray.waiting:
        text = (
            f"Not in use yet: {listed(each.name for each in waiting)}. This page still shows your "
            "earlier data. In the list of files, say what the new ones are for, or remove them."
        )
        st.warning(escape(text), icon=":material/pending_actions:")


def _use(workspace: Workspace, files: Files) -> None:
    origin = loaded(workspace).origin
    if origin and files == origin.files:
        if workspace.state(DataState).is_replacing:
            dismiss(workspace)
    elif "data" in files:
        remember_choices(workspace)
        new = Origin(files=files)
        options = workspace.state(DataState).answers.recall(new)
        if origin and origin.files.get("data") == files["data"]:
            _say_what_is_cleared(workspace, origin, new, options)
        load(workspace, new, options)
    else:
        dismiss(workspace)
        if origin and origin.files:
            workspace.unload()


def _say_what_is_cleared(
    workspace: Workspace, old: Origin, new: Origin, options: ReadOptions
) -> None:
    """The same table is read with another sheet, or without one."""
    _, had = chosen(workspace)
    cleared = [
        words
        for name, words in CHOICES_OF_A_SHEET.items()
        if getattr(had, name) and not getattr(options, name)
    ]
    said = []
    if old.sheet and new.sheet and old.sheet != new.sheet:
        said.append(
            f"The columns of the earlier sheet, {quoted(old.files['labels'][0])}, are no longer "
            "used. For columns of both sheets, put them in one file."
        )
    if cleared:
        said.append(f"If you still want them, choose these again: {', '.join(cleared)}.")
    workspace.notice = sentences(*said) or workspace.notice


def close(workspace: Workspace) -> None:
    dismiss(workspace)
    workspace.state(DataState).tray.hold({})
    workspace.state(StudyChoices).tables = []
    workspace.unload()


def show_examples(workspace: Workspace) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        for key, example in EXAMPLES.items():
            tip = f"{example.description} Source: {example.citation}. Terms: {example.terms}."
            wanted = workspace, Origin(example=key), example.options
            st.button(example.title, f"data.example.{key}", tip, load, wanted)
        with st.popover("XOR1, made up"):
            _xor1(workspace)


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
