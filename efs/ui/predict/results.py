"""What Predict shows."""

import streamlit as st

from efs.charts.performance import confusion_matrix
from efs.data.dataset import Dataset
from efs.errors import InputError
from efs.study.prediction import Prediction, profile_note
from efs.study.study import Study
from efs.study.tables import answers_table, new_confusion_table
from efs.ui.predict import help as tips
from efs.ui.widgets.chart import show_chart
from efs.ui.widgets.tables import offer_csv, share_column, show_table
from efs.ui.widgets.text import escape
from efs.wording import counted, listed


def show_study(study: Study) -> None:
    st.markdown(f"**The study of {escape(study.source.name)}.** {escape(study.sentence)}")
    if study.panel.preparation.needs_profile:
        st.caption(profile_note(study.panel))
    elif study.evaluation.signal:
        st.caption(f"It needs {escape(listed(study.names_to_give))}, in the study's units.")


def show_prediction(study: Study, dataset: Dataset) -> None:
    try:
        prediction = study.predict(dataset)
    except InputError:  # they were read for another study, and the refusal is already shown
        return
    for warning in (*prediction.warnings, *dataset.warnings):
        st.warning(escape(warning), icon=":material/warning:")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{counted(len(dataset.samples), 'sample')} from {escape(dataset.name)}**")
        offer_csv(
            "Download the predictions", prediction.table.copy, "predictions.csv", tips.DOWNLOAD
        )
    table = answers_table(prediction)
    chances = {name: share_column(name) for name in table.columns[-len(study.classes) :]}
    show_table(
        table, {"sample": "Sample", "class": "Known class", "predicted": "Predicted"} | chances
    )
    st.caption(tips.PROBABILITIES)
    if prediction.balanced_accuracy is not None:
        _score(study, prediction, prediction.balanced_accuracy)


def _score(study: Study, prediction: Prediction, accuracy: float) -> None:
    score, confusion = st.columns([1, 2])
    score.metric("Balanced accuracy", f"{accuracy:.0%}", help=tips.SCORE)
    score.caption(
        f"On the {counted(prediction.scored, 'sample')} with both a known class and an answer."
    )
    with confusion:
        counts = new_confusion_table(prediction, study.classes)
        show_chart(confusion_matrix(counts), "new-confusion")
