"""Would more samples help?"""

import streamlit as st

from efs.charts.learning import learning_chart
from efs.study.study import Study
from efs.study.views.samples import cohort_in_words, forecast_in_words
from efs.ui.shell.workspace import Workspace
from efs.ui.study.actions import ask_for_data
from efs.ui.study.choices import StudyChoices
from efs.ui.study.state import has_data_of, revise_study
from efs.ui.widgets.chart import show_chart
from efs.ui.widgets.controls import remembered
from efs.ui.widgets.text import escape


def show_more_samples(workspace: Workspace, study: Study) -> None:
    def draw() -> None:
        revise_study(workspace, study, learning_curve=True)

    st.markdown("**Would more samples help?**")
    if study.learning:
        st.markdown(forecast_in_words(study))
        with st.container(width=640):
            show_chart(learning_chart(study), "learning")
    elif has_data_of(workspace, study):
        st.button("Draw the learning curve", "compare.learning", on_click=draw)
    else:
        ask_for_data(study, "A learning curve")
    if study.diagnosis and study.evaluation.signal:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            choices = workspace.state(StudyChoices)
            label = "Precision (± points)"
            within = remembered(
                st.number_input, label, 1, 25, state=choices, name="within", width=170
            )
            st.markdown(escape(cohort_in_words(study, within / 100)), width="stretch")
