"""Giving the samples to predict, and saying how to read them."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from efs.data.options import CHOICES, NeedsChoice
from efs.study.study import Study
from efs.ui.data import help as data_tips
from efs.ui.data.loading import Origin
from efs.ui.data.sources import ANSWERS
from efs.ui.data.uploads import ROLES
from efs.ui.predict import help as tips
from efs.ui.predict.state import PredictState, take_loaded
from efs.ui.shell.workspace import Workspace
from efs.ui.widgets.tables import offer_csv
from efs.ui.widgets.text import escape

_OUTCOMES = {"classes": ["label"], "value": ["value"], "survival": ["time", "event"]}
_NAMED = {  # reading options that are typed
    "group": ("Subject column", tips.SUBJECT),
    "id_column": ("Id column", data_tips.ID_COLUMN),
    "worksheet": ("Worksheet", data_tips.WORKSHEET),
}
_PICKED = {
    "samples_in": ("Layout", data_tips.SAMPLES_IN),
    "decimal": ("Decimal mark", tips.DECIMAL),
}


def choose_samples(workspace: Workspace, study: Study) -> None:
    state = workspace.state(PredictState)
    covariates = study.design.covariates
    _uploader(state, "data", "New samples", tips.FILE)
    with st.container(horizontal=True):
        label = "Use the loaded data"
        key = "predict.loaded"
        st.button(label, key=key, help=tips.LOADED, on_click=take_loaded, args=(workspace,))
        if study.evaluation.signal and not study.panel.model.preparation.needs_profile:
            template = pd.DataFrame(
                columns=["sample", *(covariates.levels if covariates else ()), *study.names_to_give]
            )
            offer_csv("Template", template.copy, "new-samples.csv", tips.TEMPLATE)
    files = state.samples.files if isinstance(state.samples, Origin) else {}
    for role, (name, _) in (files | state.spare).items():
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.caption(f"{ROLES[role][0]}: {escape(name)}", width="stretch")
            if role != "data":
                key = f"predict.remove.{role}"
                st.button("Remove", key, type="tertiary", on_click=_remove, args=(state, role))
    with st.expander("Add a sample sheet or symbols"):
        for role in ("labels", "symbols"):
            _uploader(state, role, *ROLES[role])
    if isinstance(state.samples, Origin):
        _reading_options(state, study)


def ask(state: PredictState, question: NeedsChoice) -> None:
    option = str(question.option)
    key = f"predict.answer.{question.option}.{state.uploads}"
    st.selectbox(
        "Your choice",
        question.choices,
        index=None,
        format_func=lambda choice: ANSWERS.get(option, {}).get(choice, choice),
        key=key,
        help=data_tips.ANSWER,
        on_change=lambda: setattr(
            state, "options", question.answered(state.options, st.session_state[key])
        ),
        width=320,
    )


def _uploader(state: PredictState, role: str, label: str, tip: str) -> None:
    # A new key empties the box: it would forget its file on a reload, while the list does not.
    key = f"predict.upload.{role}.{state.uploads}"

    def uploaded() -> None:
        if not (file := st.session_state[key]):
            return
        state.uploads += 1
        new = {role: (file.name, file.getvalue())}
        before = state.samples
        if role == "data":
            state.take(Origin(files=new | state.spare))
        elif isinstance(before, Origin) and before.files:
            state.samples = Origin(files=before.files | new)
        else:
            state.spare |= new

    st.file_uploader(label, key=key, help=tip, on_change=uploaded)


def _remove(state: PredictState, role: str) -> None:
    if not state.spare.pop(role, None) and isinstance(state.samples, Origin):
        state.samples = Origin(files={r: f for r, f in state.samples.files.items() if r != role})


def _reading_options(state: PredictState, study: Study) -> None:
    named = {name: (name.title(), tips.OUTCOME) for name in _OUTCOMES[study.design.outcome.kind]}
    had = state.options.to_json()
    said = dict[str, Any]()
    form = f"predict.options.{state.uploads}"
    with st.expander("Say how to read this file"), st.form(form, border=False):
        for name, (label, tip) in (named | _NAMED).items():
            text = st.text_input(label, had[name] or "", key=f"{form}.{name}", help=tip)
            said[name] = text.strip() or None
        for name, (label, tip) in _PICKED.items():
            at = CHOICES[name].index(had[name]) if had[name] else None
            words = ANSWERS[name].__getitem__
            said[name] = st.selectbox(label, CHOICES[name], at, words, f"{form}.{name}", tip)
        if st.form_submit_button("Read again", key="predict.again", help=tips.AGAIN):
            blank: dict[str, Any] = {n: None for names in _OUTCOMES.values() for n in names}
            state.options = replace(state.options, **blank | said)
            state.asked = ()
