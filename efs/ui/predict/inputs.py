"""Giving the samples to predict, and saying how to read them."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from efs.data.options import CHOICES, NeedsChoice
from efs.study.external.predictor import Predictor
from efs.ui.data import help as data_tips
from efs.ui.data.origin import Origin
from efs.ui.data.refusals import ANSWERS, ask
from efs.ui.predict import help as tips
from efs.ui.predict.state import PredictState, take_loaded
from efs.ui.shell.workspace import Workspace
from efs.ui.study.stages import Stages
from efs.ui.widgets.tables import offer_csv
from efs.ui.widgets.uploads import Target, drop_zone, show_files

_OUTCOMES = {"classes": ["label"], "value": ["value"], "survival": ["time", "event"]}
_NAMED = {  # reading options that are typed
    "group": ("Subject column", tips.SUBJECT),
    "id_column": ("Id column", data_tips.ID_COLUMN),
    "worksheet": ("Worksheet", data_tips.WORKSHEET),
}
_PICKED = {
    "samples_in": ("Layout", data_tips.SAMPLES_IN),
    "decimal": ("Decimal mark", tips.DECIMAL),
    "species": ("The features are", data_tips.SPECIES),
}


def choose_samples(workspace: Workspace, predictor: Predictor) -> None:
    state = workspace.state(PredictState)
    source = predictor.source
    features = source.known_names
    target = Target("predict", state.tray, state.use, lambda: False, features)
    drop_zone(target, "New samples, and any sheet", tips.FILE)
    with st.container(horizontal=True):
        label = "Use the loaded data"
        key = "predict.loaded"
        st.button(label, key=key, help=tips.LOADED, on_click=take_loaded, args=(workspace,))
        if predictor.is_proven and not predictor.model.preparation.needs_profile:
            template = pd.DataFrame(columns=predictor.template)
            offer_csv("Template", template.copy, "new-samples.csv", tips.TEMPLATE)
    show_files(target)
    if workspace.state(Stages).model:
        close = partial(setattr, workspace.state(Stages), "model", None)
        st.button("Close the model file", "predict.close", on_click=close, icon=":material/close:")
    if isinstance(state.samples, Origin):
        _reading_options(state, predictor)


def answer_question(state: PredictState, question: NeedsChoice) -> None:
    def answer(choice: str) -> None:
        state.options = question.answered(state.options, choice)

    ask(question, "predict", answer)


def _reading_options(state: PredictState, predictor: Predictor) -> None:
    named = {name: (name.title(), tips.OUTCOME) for name in _OUTCOMES[predictor.outcome.kind]}
    had = state.options.to_json()
    said = dict[str, Any]()
    form = f"predict.options.{state.tray.count}"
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
