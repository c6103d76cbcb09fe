"""What Predict shows."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from efs.charts.cohorts import MOST_MARKERS, markers_by_outcome, markers_in_both, validation_charts
from efs.data.options import NeedsChoice
from efs.errors import Finding
from efs.report import wording
from efs.study.external.prediction import Prediction
from efs.study.external.rescaling import RESCALING
from efs.study.external.transfer import profile_note
from efs.study.scoring.validation import Validation
from efs.study.study import Study
from efs.study.views.tables import answers_table, matches_table
from efs.ui.data.loading import Origin
from efs.ui.predict import help as tips
from efs.ui.predict.inputs import ask
from efs.ui.predict.state import Answer, PredictState
from efs.ui.study.actions import save_button
from efs.ui.widgets.chart import show_chart
from efs.ui.widgets.controls import bound, remembered
from efs.ui.widgets.tables import offer_csv, share_column, show_table
from efs.ui.widgets.text import escape
from efs.wording import counted, listed

_MOST_UNKNOWN = 8


def show_study(study: Study) -> None:
    st.markdown(f"**The study of {escape(study.source.name)}.** {escape(study.sentence)}")
    if study.panel.model.preparation.needs_profile:
        st.caption(profile_note(study.panel))
    elif study.evaluation.signal:
        st.caption(f"It needs {escape(listed(study.names_to_give))}, in the study's units.")
    if covariates := study.design.covariates:
        st.caption(
            f"It also needs a column for each covariate: {escape(listed(covariates.levels, 50))}."
        )


def show_answer(state: PredictState, study: Study, answer: Answer) -> None:
    if answer.study.panel is not study.panel:  # the refusal for this study is already shown
        return
    prediction = answer.prediction
    validation = answer.validation
    refusal = answer.refusal
    said = [] if prediction is None else [*prediction.warnings, *answer.dataset.warnings]
    said = [Finding.of(text) for text in (validation.warnings if validation else said)]
    if prediction is None and refusal:
        st.warning(escape(refusal.message), icon=":material/help:")
    scale = [
        text
        for text in (prediction.warnings if prediction else ())
        if Finding.of(text).code == "scale"
    ]
    for text in scale:
        st.warning(escape(text), icon=":material/straighten:")
    _choices(state, study, answer, bool(scale))
    if prediction is None:
        return
    if validation:
        holds = validation.evaluation.signal and not validation.other_scale
        (st.success if holds else st.warning)(f"**{escape(validation.sentence)}**")
    adjustments = (validation or prediction).adjustments
    if said := [text for text in said if text not in (*scale, *adjustments)]:
        st.warning("\n".join(f"- {escape(text)}" for text in said), icon=":material/warning:")
    if adjustments:
        st.caption("\n".join(f"- {escape(text)}" for text in adjustments))
    with st.container(horizontal=True, vertical_alignment="center"):
        dataset = answer.dataset
        st.markdown(f"**{counted(len(dataset.samples), 'sample')} from {escape(dataset.name)}**")
        offer_csv(
            "Download the predictions", prediction.table.copy, "predictions.csv", tips.DOWNLOAD
        )
        if validation:
            save_button(study)
    tabs: dict[str, Callable[[], None]] = {}
    tabs |= {"Validation": partial(_validation, validation)} if validation else {}
    tabs |= {"Predictions": partial(_predictions, state, study, prediction)}
    tabs |= {"Markers": partial(_markers, study, answer)} if study.evaluation.signal else {}
    for tab, show in zip(st.tabs(list(tabs)), tabs.values(), strict=True):
        with tab:
            show()
    if refusal and prediction.score is None:
        st.caption(escape(refusal.message))


def _choices(state: PredictState, study: Study, answer: Answer, other_scale: bool) -> None:
    """Each appears only where these samples call for it."""
    option = answer.refusal and answer.refusal.option
    prediction = answer.prediction
    tick = partial(remembered, st.checkbox, state=state)
    if state.drop_absent or option == "drop_absent":
        tick("Refit the model without the absent markers", name="drop_absent", help=tips.DROP)
    if study.panel.model.preparation.sites and (
        state.same_sites or answer.dataset.facts.having("site")
    ):
        tick("These are the study's own sites or batches", name="same_sites", help=tips.SAME_SITES)
    elsewhere = prediction and any(m.by == "symbol" for m in prediction.transfer.markers)
    if state.rescale or other_scale or elsewhere or option == "rescale":
        tick("Rescale each marker within the new cohort", name="rescale", help=tips.RESCALE)
        if not state.rescale:
            st.caption(RESCALING)
    if isinstance(answer.refusal, NeedsChoice):
        ask(state, answer.refusal)
    elif state.rescale and answer.dataset.recipe.kind == "none":
        bound(
            st.checkbox,
            "Higher values mean less, as with Ct or ΔCt",
            key="predict.ct",
            value=bool(prediction and prediction.transfer.cycles),
            save=lambda on: state.say(ct="yes" if on else "no"),
            help=tips.CYCLES,
        )
    if prediction and prediction.truth.labels is not None and isinstance(state.samples, Origin):
        _translations(state, study.classes, prediction.truth.labels)


def _translations(state: PredictState, classes: list[str], labels: np.ndarray) -> None:
    def save(name: str, meaning: str | None) -> None:
        others = {old: new for old, new in state.options.classes.items() if old != name}
        state.say(classes=others | ({name: meaning} if meaning else {}))

    own = {old: new for old, new in state.options.classes.items() if new in classes}
    unknown = sorted({*map(str, labels), *own} - {*classes, ""})
    with st.container(horizontal=True):
        for name in unknown if len(unknown) <= _MOST_UNKNOWN else ():
            bound(
                partial(st.selectbox, index=None),
                f"'{escape(name[:30])}' is the study's",
                classes,
                key=f"predict.class.{name}",
                value=own.get(name),
                save=partial(save, name),
                placeholder="None of them",
                help=tips.TRANSLATE,
                width=220,
            )


def _validation(validation: Validation) -> None:
    charts = validation_charts(validation)
    columns = st.columns([1, 1] if len(charts) > 1 else [5, 1], gap="medium")
    for place, (name, figure) in enumerate(charts.items()):
        with columns[place % 2]:
            show_chart(figure, f"new-{name}")
    st.caption(wording.VALIDATION)


def _predictions(state: PredictState, study: Study, prediction: Prediction) -> None:
    table = answers_table(prediction, study.classes)
    outcome = study.design.outcome

    columns: dict[str, Any] = {"sample": "Sample", "class": "Known class", "predicted": "Predicted"}
    columns |= {name: share_column(name) for name in map("P({})".format, study.classes)}
    columns["check"] = "Check"
    if outcome.kind == "survival":
        columns["predicted"] = st.column_config.NumberColumn("Risk score", format="%.3f")
        table["Risk group"] = np.select(
            [table["predicted"] > 0, table["predicted"] <= 0], ["high", "low"], ""
        )
    elif outcome.kind == "value":
        title = f"Predicted {study.source.label_name}"
        columns["predicted"] = st.column_config.NumberColumn(title, format="%.4g")
    show_table(table, columns)
    st.caption(escape(wording.answers_note(study, state.prevalence_for(study))))
    if study.diagnosis:
        remembered(
            partial(st.number_input, value=None, placeholder="Equally common", format="%g"),
            f"Prevalence of {escape(study.diagnosis.positive[:30])} (%)",
            0.001,
            99.999,
            state=state,
            name="prevalence",
            help=tips.PREVALENCE,
            width=260,
        )


def _markers(study: Study, answer: Answer) -> None:
    assert answer.prediction
    new = answer.prediction.transfer
    show_table(matches_table(study, new.markers, new.given), {})
    first = f" The first {MOST_MARKERS} are drawn." if len(new.found) > MOST_MARKERS else ""
    st.caption(f"Values are after any log, and before any rescaling.{first}")
    show_chart(markers_in_both(study, new.markers, new.given, answer.dataset.samples, 4), "cohorts")
    if answer.validation:
        st.markdown("**By outcome, in the new cohort**")
        show_chart(markers_by_outcome(answer.validation, 4), "new-markers")
