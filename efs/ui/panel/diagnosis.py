"""A diagnostic test's figures, with the choices that need no new study."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from efs.charts.diagnosis import calibration_chart, decision_curve, roc_chart
from efs.charts.performance import confusion_matrix
from efs.errors import InputError
from efs.outcomes.survival import Survival
from efs.report import wording
from efs.study.study import Study
from efs.study.views.class_tables import study_confusion
from efs.study.views.clinical import Table
from efs.study.views.tables import diagnosis_table, figures_table
from efs.ui.shell.workspace import current
from efs.ui.study import help as tips
from efs.ui.study.state import change_test
from efs.ui.widgets.chart import show_chart
from efs.ui.widgets.controls import bound
from efs.ui.widgets.tables import show_table
from efs.ui.widgets.text import escape
from efs.wording import shortened

_THRESHOLDS = {
    "": "Classes count alike",
    "specificity": "For a specificity",
    "sensitivity": "For a sensitivity",
}
_REFUSED = "test.refused"
_USUAL_AIM = 0.9
_PERCENT = partial(st.number_input, min_value=0.001, max_value=99.999, step=1.0, format="%g")


def show_test(study: Study) -> None:
    test = study.diagnosis
    assert test
    _controls(study, test.positive)
    show_figures(diagnosis_table(test, study.settings.prevalence))
    st.caption(escape(wording.diagnosis_note(study)))
    roc, confusion = st.columns(2, gap="medium")
    with roc:
        show_chart(roc_chart(study.held_out, [study.classes.index(test.positive)], test), "roc")
        st.caption(wording.roc_caption(study.held_out, test))
    with confusion:
        _confusion(study)


def show_calibration(study: Study) -> None:
    if study.diagnosis:
        choose_prevalence(study)
    else:
        choose_horizon(study)
    if not (found := study.forecasts):
        return
    show_figures(figures_table(None, study.risk, found, None))
    captions = wording.forecast_captions(found, study.settings.prevalence, bool(study.risk))
    charts = {"calibration": calibration_chart, "decision-curve": decision_curve}
    for column, (name, draw) in zip(st.columns(2, gap="medium"), charts.items(), strict=True):
        with column:
            show_chart(draw(found), name)
            st.caption(escape(captions[name]))


def show_figures(table: pd.DataFrame) -> None:
    with st.container(horizontal=True):
        for fact, figure in table.to_numpy():
            value, _, interval = figure.partition(" ")
            st.metric(fact, value, interval.strip("()"), "off", delta_arrow="off")


def show_captioned(table: Table | None) -> None:
    if table:
        st.markdown(f"**{table.title}**")
        with st.container(width=900):
            show_table(table.cells, {}, rows=16)
        st.caption(escape(table.caption))


def choose_horizon(study: Study) -> None:
    def save(horizon: float | None) -> None:
        try:
            change_test(current(), study, horizon=horizon or None)
        except InputError as error:
            st.session_state[_REFUSED] = error.message

    outcome = study.design.outcome
    assert isinstance(outcome, Survival)
    bound(
        partial(st.number_input, min_value=0.0, value=None, step=1.0, format="%g"),
        f"Risk by this time ({outcome.unit or escape(outcome.name)})",
        key="test.horizon",
        value=study.risk and float(study.risk.horizon),
        save=save,
        help=tips.HORIZON,
        width=210,
    )
    if refusal := st.session_state.pop(_REFUSED, None):
        st.error(escape(refusal))


def show_roc_and_confusion(study: Study) -> None:
    classes = study.classes
    names = shortened(classes, 32).__getitem__
    positive = st.selectbox("Against the rest", classes, 0, names, help=tips.POSITIVE, width=300)
    roc, confusion = st.columns([2, 2 if len(classes) <= 4 else 3], gap="large")
    with roc:
        show_chart(roc_chart(study.held_out, [classes.index(positive)], None), "roc")
        st.caption(wording.roc_caption(study.held_out, None))
    with confusion:
        _confusion(study)


def _confusion(study: Study) -> None:
    show_chart(confusion_matrix(study_confusion(study)), "confusion")
    st.caption(wording.confusion_caption(study.held_out, study.diagnosis))


def choose_prevalence(study: Study) -> None:
    assert study.diagnosis
    prevalence = study.settings.prevalence
    own = study.class_shares.get(study.diagnosis.positive)
    bound(
        partial(
            _PERCENT,
            value=None,
            placeholder=f"The study's, {100 * own:.3g}" if own else "Not known",
        ),
        f"Prevalence of {escape(study.diagnosis.positive[:20])} (%)",
        key="test.prevalence",
        value=prevalence and round(100 * prevalence, 6),
        save=lambda new: change_test(current(), study, prevalence=new and new / 100),
        help=tips.PREVALENCE,
        width=210,
    )


def _controls(study: Study, positive: str) -> None:
    settings = study.settings
    wanted = next((name for name in _THRESHOLDS if settings.test.get(name)), "")
    aim = settings.test.get(wanted) or _USUAL_AIM

    def control(widget: Any, *args: Any, name: str, value: Any, changes: Any, **more: Any) -> None:
        def save(new: Any) -> None:
            change_test(current(), study, **changes(new))

        bound(widget, *args, key=f"test.{name}", value=value, save=save, width=210, **more)

    with st.container(horizontal=True):
        control(
            st.selectbox,
            "Positive class",
            study.classes,
            name="positive",
            value=positive,
            changes=lambda name: {"positive": name},
            format_func=shortened(study.classes, 24).get,
            help=tips.POSITIVE,
        )
        control(
            st.selectbox,
            "Threshold",
            list(_THRESHOLDS),
            name="threshold",
            value=wanted,
            changes=lambda new: {n: aim if n == new else None for n in _THRESHOLDS if n},
            format_func=_THRESHOLDS.get,
            help=tips.THRESHOLD,
        )
        if wanted:
            control(
                _PERCENT,
                f"Wanted {wanted} (%)",
                name="aim",
                value=round(100 * aim, 6),
                changes=lambda new: {wanted: new / 100},
                help=tips.THRESHOLD,
            )
        choose_prevalence(study)
