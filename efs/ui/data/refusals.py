"""Why the data, or a choice about them, could not be taken; and the ways on from there."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from efs.data.options import NeedsChoice, ReadOptions
from efs.ui.data import help as tips
from efs.ui.data.loading import TOP, DataState, Edit, Failure, dismiss, load, loaded, submit
from efs.ui.data.marking import offer_marking
from efs.ui.data.origin import Origin
from efs.ui.shell.workspace import ServerFull, Workspace
from efs.ui.widgets.controls import bound
from efs.ui.widgets.text import escape

ANSWERS = {
    "species": {
        "human": "Human genes or proteins",
        "mouse": "Mouse genes or proteins",
        "rat": "Rat genes or proteins",
        "none": "Something else, or not known",
    },
    "samples_in": tips.LAYOUTS,
    "decimal": {"point": "Point: 1,234.5", "comma": "Comma: 1.234,5"},
    "group": {"": "None: all are independent"},
    "ct": {"yes": "Yes: higher means less", "no": "No: higher means more"},
}


def show_refusal(workspace: Workspace, place: str = TOP) -> None:
    """Show the latest refusal, if what was refused was done at this place on the page."""
    failed = workspace.state(DataState).failure
    if not failed or place != (failed.edit.place if failed.edit else TOP):
        return
    origin = failed.origin
    still = "That was not changed." if failed.edit else f"Still loaded: {workspace.dataset.name}."
    text = escape(f"{failed.error.message} {still if workspace.has_data else ''}")
    if origin and isinstance(failed.error, NeedsChoice):
        st.info(text, icon=":material/help:")
        ask(failed.error, "data", partial(_answer, workspace, failed, failed.error))
    elif origin and failed.error.option == "labels" and "labels" not in origin.files:
        st.info(text, icon=":material/upload:")
    else:
        st.error(text, icon=":material/error:")
    with st.container(horizontal=True):
        st.button("Dismiss", key="data.dismiss", on_click=_give_up, args=(workspace, failed))
        if origin and origin.files and not failed.edit and not isinstance(failed.error, ServerFull):
            _second_try(workspace, origin, failed.options)
            offer_marking(workspace, origin, failed.options, "data.mark.refused")


def ask(question: NeedsChoice, page: str, answer: Callable[[str], None]) -> None:
    words = ANSWERS.get(str(question.option), {})
    bound(
        partial(st.selectbox, index=None),
        "Your choice",
        question.choices,
        key=f"{page}.answer.{question.option}",
        value=None,
        save=lambda choice: None if choice is None else answer(choice),
        format_func=lambda choice: words.get(choice, choice),
        help=tips.ANSWER,
        width=420,
    )


def _answer(workspace: Workspace, failed: Failure, question: NeedsChoice, choice: str) -> None:
    """The edit that raised the question is made again, so that later edits are not undone."""
    if workspace.state(DataState).failure is not failed or not failed.origin:
        return
    if not (edit := failed.edit):
        load(workspace, failed.origin, question.answered(failed.options, choice))
        return
    answered = Edit(lambda options: question.answered(edit.apply(options), choice), edit.place)
    workspace.state(DataState).failure = None
    submit(workspace, failed.origin, answered)


def _give_up(workspace: Workspace, failed: Failure) -> None:
    """Refused files stay in the list, and those that are loaded get their roles back."""
    state = workspace.state(DataState)
    if state.failure is not failed:
        return
    state.failure = None
    if not failed.edit:
        dismiss(workspace)
        origin = loaded(workspace).origin
        state.tray.go_back_to(origin.files if origin else {})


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
