"""What Predict shows."""

import streamlit as st

from efs.charts.outcomes import against_truth, risk_groups
from efs.charts.performance import confusion_matrix
from efs.data.dataset import Dataset
from efs.errors import InputError
from efs.outcomes import Survival, Values
from efs.report.wording import MEASURES
from efs.study.class_tables import new_confusion_table
from efs.study.prediction import Prediction, profile_note
from efs.study.study import Study
from efs.study.tables import answers_table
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
    if covariates := study.design.covariates:
        st.caption(
            f"It also needs a column for each covariate: {escape(listed(covariates.levels, 50))}."
        )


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
    outcome, at = study.design.outcome, len(table.columns) - len(study.classes)
    chances = {name: share_column(name) for name in table.columns[at:]}
    if not study.classes:
        title = (
            "Risk score" if outcome.kind == "survival" else f"Predicted {study.source.label_name}"
        )
        chances["predicted"] = st.column_config.NumberColumn(title, format="%.4g")
    show_table(
        table, {"sample": "Sample", "class": "Known class", "predicted": "Predicted"} | chances
    )
    st.caption(tips.ANSWERS[outcome.kind])
    if prediction.score is not None:
        _score(study, prediction, prediction.score)


def _score(study: Study, prediction: Prediction, accuracy: float) -> None:
    score, confusion = st.columns([1, 2])
    outcome, truth, outputs = study.design.outcome, prediction.truth, prediction.outputs
    score.metric(outcome.measure_title, outcome.shown(accuracy), help=MEASURES[outcome.kind])
    score.caption(
        f"On the {counted(prediction.scored, 'sample')} with both a known outcome and an answer."
    )
    with confusion:
        if isinstance(truth, Survival) and outputs is not None:
            show_chart(risk_groups(truth, outputs), "new-risk-groups")
        elif isinstance(truth, Values) and outputs is not None:
            show_chart(against_truth(truth, outputs), "new-values")
        else:
            show_chart(
                confusion_matrix(new_confusion_table(prediction, study.classes)), "new-confusion"
            )
