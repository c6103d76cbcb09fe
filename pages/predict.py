"""What does the panel say about new samples, and does it hold in another cohort?"""

import streamlit as st

from efs.ui.page import header, next_step
from efs.ui.predict.inputs import ask, choose_samples
from efs.ui.predict.results import show_answer, show_study
from efs.ui.predict.state import SAMPLES, PredictState, keep_up
from efs.ui.shell.progress import show_progress
from efs.ui.study.actions import open_button, show_refusal
from efs.ui.study.state import current_study, other_source

workspace = header("predict", other=other_source(running_too=False))
study = current_study(workspace)
inputs, stage = st.columns([1, 2.4], gap="medium")

with inputs:
    if study:
        show_study(study)
    open_button("stretch")
    if study:
        choose_samples(workspace, study)
        keep_up(workspace, study)
        study = current_study(workspace)  # a validation may have joined it

with stage:
    show_refusal()
    if study is None:
        st.info(
            "**Predicting needs a study.** Open a study.zip, or find a panel first.",
            icon=":material/labs:",
        )
        next_step("panel", "Find a panel")
    elif not show_progress(SAMPLES):
        state = workspace.state(PredictState)
        if state.question:
            ask(state, state.question)
        if answer := workspace.results.get(SAMPLES):
            show_answer(state, study, answer.value)
        elif state.samples is None:
            st.info(
                "**Upload the new samples.** You get a prediction for each. With their true "
                "outcomes you also get an external validation, which joins the study's report.",
                icon=":material/upload:",
            )
