"""What does the panel say about new samples?"""

import streamlit as st

from efs.ui.page import header, next_step
from efs.ui.predict.inputs import answer_question, choose_samples
from efs.ui.predict.results import show_answer, show_bridge, show_needs
from efs.ui.predict.state import SAMPLES, PredictState, current_predictor, keep_up
from efs.ui.shell.progress import show_progress
from efs.ui.study.actions import open_button, show_refusal
from efs.ui.study.state import other_source
from efs.ui.widgets.text import escape

workspace = header("predict", with_warnings=False, other=other_source(running_too=False))
predictor = current_predictor(workspace)
state = workspace.state(PredictState)

stage, inputs = st.columns([2.4, 1], gap="medium")
with inputs:
    if predictor:
        choose_samples(workspace, predictor)
        keep_up(workspace, predictor)
        show_needs(predictor)
    open_button("stretch")

with stage:
    show_refusal()
    show_bridge(workspace)
    if predictor is None:
        st.info(
            "**Predicting needs a study.** Open a study.zip or a model file, or find a panel "
            "first.",
            icon=":material/labs:",
        )
        next_step("panel", "Find a panel")
    elif state.samples is None:
        for doubt in predictor.doubts:
            st.warning(escape(doubt), icon=":material/warning:")
        st.info(
            "**Drop the new samples.** You get a prediction for each. With their true outcomes you "
            "also get an external validation, which you can add to the study's report.",
            icon=":material/upload:",
        )
    elif not show_progress(SAMPLES):
        if state.question:
            answer_question(state, state.question)
        if answer := workspace.results.get(SAMPLES):
            show_answer(workspace, predictor, answer.value)
