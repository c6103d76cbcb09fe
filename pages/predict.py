"""What does the panel say about new samples?"""

import streamlit as st

from efs.ui.predict.inputs import SAMPLES, choose_samples
from efs.ui.predict.results import show_prediction, show_study
from efs.ui.shell.page import header, next_step
from efs.ui.shell.progress import show_progress
from efs.ui.study.actions import open_button, show_refusal
from efs.ui.study.state import current_study, other_source

workspace = header("predict", other=other_source())
study = current_study(workspace)
inputs, stage = st.columns([1, 2.4], gap="medium")

with inputs:
    if study:
        show_study(study)
    open_button("stretch")
    if study:
        choose_samples(workspace, study)

with stage:
    show_refusal()
    if study is None:
        st.info(
            "**Predicting needs a study.** Open a study.zip, or find a panel first.",
            icon=":material/labs:",
        )
        next_step("panel", "Find a panel")
    elif not show_progress(SAMPLES):
        if samples := workspace.results.get(SAMPLES):
            show_prediction(study, samples.value)
        else:
            st.info(
                "**Upload the new samples.** They must be measured and normalised as the study's "
                "were. You get a prediction for each, and a score if the file has their true "
                "outcomes.",
                icon=":material/upload:",
            )
