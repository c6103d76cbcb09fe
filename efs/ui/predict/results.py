"""What Predict shows."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from efs.charts.cohorts import MOST_MARKERS, markers_by_outcome, markers_in_both, validation_charts
from efs.data.dataset import Dataset
from efs.data.facts.status import codes_named
from efs.data.facts.subset import levels_meeting
from efs.data.names import labels_of, with_labels
from efs.data.options import CHOICES, NeedsChoice
from efs.data.signatures import Signature
from efs.errors import Finding, InputError
from efs.outcomes.survival import Survival
from efs.report import wording
from efs.study.external.prediction import BORDERLINE, OK, Prediction
from efs.study.external.predictor import Predictor
from efs.study.external.preparing import profile_note
from efs.study.external.rescaling import FEWEST_TO_RESCALE, RESCALING
from efs.study.external.truth import Truth
from efs.study.scoring.subgroups import subgroup_choices
from efs.study.scoring.validation import Validation
from efs.study.study import Study
from efs.study.views import clinical
from efs.study.views.tables import answers_table, figures_table, matches_table
from efs.ui.data import help as data_tips
from efs.ui.data.origin import Origin
from efs.ui.data.subset import keeping_only
from efs.ui.panel.diagnosis import choose_horizon, choose_prevalence, show_captioned, show_figures
from efs.ui.predict import help as tips
from efs.ui.predict.call import show_call
from efs.ui.predict.inputs import answer_question
from efs.ui.predict.state import Answer, PredictState
from efs.ui.shell.workspace import Workspace, current
from efs.ui.study.actions import offer_model, save_button
from efs.ui.study.signatures import ask_for_signature
from efs.ui.study.stages import Stages
from efs.ui.study.state import amend_study, current_study
from efs.ui.widgets.chart import show_chart
from efs.ui.widgets.controls import bound, bound_list, edited
from efs.ui.widgets.findings import show_findings
from efs.ui.widgets.tables import offer_csv, share_column, show_table
from efs.ui.widgets.text import escape
from efs.wording import counted, listed, quoted, sentences

_MOST_UNKNOWN = 8
_OF_PROBABILITIES = ("calibration", "decision-curve")


def show_needs(predictor: Predictor) -> None:
    source = predictor.source
    needs = ""
    if predictor.model.preparation.needs_profile:
        needs = profile_note(predictor)
    elif predictor.is_proven:
        labels = labels_of(source.features, source.symbols)
        needs = with_labels(f"It needs {listed(predictor.names_to_give)}.", labels)
    if predictor.covariates:
        needs += f" It also needs each sample's {listed(predictor.covariates, 50)}."
    provisional = [warning for warning in predictor.warnings if warning.code == "provisional"]
    text = sentences(f"The panel of {source.name}.", *provisional, *predictor.shortfalls, needs)
    st.caption(escape(text), help=escape(predictor.verdict))


def show_answer(workspace: Workspace, predictor: Predictor, answer: Answer) -> None:
    if answer.predictor.model is not predictor.model:  # the refusal for this one is already shown
        return
    study = current_study(workspace) if predictor.trained else None
    prediction = answer.prediction
    validation = answer.validation
    refusal = answer.refusal
    if validation:
        holds = predictor.is_proven and validation.evaluation.signal and not validation.other_scale
        _show_verdict(predictor, validation.headline, holds)
        st.caption(escape(validation.details))
        for sentence in validation.signature_sentences:
            st.markdown(escape(sentence))
    elif prediction:
        holds = predictor.is_proven and prediction.checks.isin([OK, BORDERLINE]).all()
        holds = holds and (prediction.checks == OK).any()
        _show_verdict(predictor, _tally(predictor, answer.dataset, prediction), holds)
    elif refusal:
        st.warning(escape(refusal.message), icon=":material/help:")
    said = _findings(answer)
    show_findings(said, labels_of(predictor.source.features, predictor.source.symbols))
    state = workspace.state(PredictState)
    if state.bridge_refusal:
        text = f"The scale was not kept. {state.bridge_refusal.message}"
        st.warning(escape(text), icon=":material/help:")
    _choices(state, predictor, answer, any(finding.option == "rescale" for finding in said))
    if prediction is None:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if study and validation:
            _offer_validation(workspace, study, validation)
            _offer_signature(state, study, answer.dataset)
        if study and prediction.alignment.rescaling:
            _offer_bridge(workspace, study, answer.dataset)
        offer_csv(
            "Download the predictions", prediction.table.copy, "predictions.csv", tips.DOWNLOAD
        )
    tabs: dict[str, Callable[[], None]] = {}
    if validation:
        tabs["Validation"] = partial(_validation, validation, predictor)
    tabs |= {"Predictions": partial(_predictions, predictor, prediction, study)}
    if study and predictor.is_proven:
        tabs["Markers"] = partial(_markers, predictor, answer)
    for tab, show in zip(st.tabs(list(tabs)), tabs.values(), strict=True):
        with tab:
            show()
    has_calls = (prediction.alignment.reasons == "").any()
    is_asked = isinstance(refusal, NeedsChoice)
    if refusal and not is_asked and has_calls and (prediction.score is None or refusal.option):
        st.caption(escape(refusal.message))


def _show_verdict(predictor: Predictor, text: str, holds: bool) -> None:
    """What speaks against the panel itself is said in the same breath."""
    (st.success if holds else st.warning)(f"**{escape(sentences(text, *predictor.doubts))}**")


def _findings(answer: Answer) -> list[Finding]:
    if answer.prediction is None:
        return []
    coded: dict[str, str] = {
        text: text for text in (*answer.prediction.warnings, *answer.dataset.warnings)
    }
    texts = answer.validation.warnings if answer.validation else coded
    others = (text for text in texts if text not in answer.predictor.doubts)
    return [Finding.of(coded.get(text, text)) for text in others]


def _tally(predictor: Predictor, dataset: Dataset, prediction: Prediction) -> str:
    answered = ~np.isnan(prediction.outputs[:, 0])
    if not answered.any():
        return f"No sample of {dataset.name} gets a call."
    parts = ["all were predicted" if answered.all() else f"{answered.sum():,} predicted"]
    if predictor.classes:
        calls = Counter(prediction.table.iloc[answered, 1])
        parts = [f"{count:,} called {quoted(name)}" for name, count in calls.most_common(6)]
    if not answered.all():
        parts.append(f"{np.sum(~answered):,} with no call")
    borderline = np.sum(prediction.checks == BORDERLINE)
    doubtful = answered.sum() - borderline - np.sum(prediction.checks == OK)
    return sentences(
        f"Of {counted(len(answered), 'sample')} in {dataset.name}: {', '.join(parts)}.",
        borderline and f"{borderline:,} {'are' if borderline > 1 else 'is'} borderline.",
        doubtful and f"{doubtful:,} {'are' if doubtful > 1 else 'is'} in doubt.",
    )


def _offer_bridge(workspace: Workspace, study: Study, dataset: Dataset) -> None:
    state = workspace.state(PredictState)

    def bridge() -> None:
        try:
            bridged = study.bridged(dataset, drop_absent=state.choices.drop_absent)
        except InputError as error:
            state.bridge_refusal = copy(error)
            return
        amend_study(workspace, study, lambda now: replace(now, bridge=bridged.bridge))
        state.take(None)

    st.button(
        "Keep this scale, to call one sample at a time", "predict.bridge", tips.BRIDGE, bridge
    )


def show_bridge(workspace: Workspace) -> None:
    def remove() -> None:
        assert study
        amend_study(workspace, study, lambda now: replace(now, bridge=None))

    if (study := current_study(workspace)) and study.bridge and not workspace.state(Stages).model:
        with st.container(horizontal=True, vertical_alignment="center"):
            text = (
                "This study now reads values on the scale of "
                f"**{escape(study.bridge.source.name)}**."
            )
            st.markdown(text, help=escape(" ".join(study.bridge.adjustments)))
            save_button(study)
            offer_model(study)
            st.button(
                "Go back to its own scale", "predict.unbridge", on_click=remove, type="tertiary"
            )


def _offer_validation(workspace: Workspace, study: Study, validation: Validation) -> None:
    def add() -> None:
        amend_study(workspace, study, lambda now: now.with_validation(validation))

    if any(
        each.is_like(validation)
        and each.warnings == validation.warnings
        and each.signature_sentences == validation.signature_sentences
        for each in study.validations
    ):
        if not study.bridge:  # the line about the bridge has this button
            save_button(study)
        st.caption("This validation is in the study and its report.", width="content")
    else:
        st.button("Add this validation to the study", "predict.add", on_click=add, type="primary")


def _offer_signature(state: PredictState, study: Study, dataset: Dataset) -> None:
    def remove(name: str) -> None:
        state.signatures = tuple(each for each in state.signatures if each.name != name)

    def add(new: Signature) -> None:
        remove(new.name)
        state.signatures += (new,)

    with st.popover("Score a signature"):
        ask_for_signature(study, dataset, add)
    for number, each in enumerate(state.signatures):
        label = escape(f"Remove {quoted(each.name)}")
        st.button(label, f"predict.signature.{number}", on_click=remove, args=(each.name,))


def _choices(state: PredictState, predictor: Predictor, answer: Answer, other_scale: bool) -> None:
    """Each appears only where these samples call for it."""
    refusal = state.bridge_refusal or answer.refusal
    option = refusal and refusal.option
    prediction = answer.prediction
    chosen = state.choices

    def tick(label: str, name: str, help: str) -> None:
        def save(is_on: bool) -> None:
            state.choices = state.choices._replace(**{name: is_on})

        bound(st.checkbox, label, key=name, value=getattr(chosen, name), save=save, help=help)

    if chosen.drop_absent or option == "drop_absent":
        tick("Refit the model without the absent markers", name="drop_absent", help=tips.DROP)
    may_be_same = prediction and any(text.option == "same_sites" for text in prediction.warnings)
    if chosen.same_sites or may_be_same:
        tick("These are the study's own sites or batches", name="same_sites", help=tips.SAME_SITES)
    elsewhere = prediction and any(
        m.by in ("symbol", "orthologue") for m in prediction.alignment.markers
    )
    elsewhere = (
        elsewhere and not predictor.bridge and len(answer.dataset.samples) >= FEWEST_TO_RESCALE
    )
    line = prediction.alignment.rescaling if prediction else None
    if chosen.rescale or other_scale or elsewhere or option == "rescale":
        tick("Rescale each marker within the new cohort", name="rescale", help=tips.RESCALE)
        if not chosen.rescale:
            st.caption(RESCALING)
    if isinstance(refusal, NeedsChoice):
        if prediction and not state.bridge_refusal:  # otherwise it stands at the top
            st.warning(escape(refusal.message), icon=":material/help:")
        answer_question(state, refusal)
    elif chosen.rescale and answer.dataset.recipe.kind == "none":
        bound(
            st.checkbox,
            "Higher values mean less, as with Ct or ΔCt",
            key="predict.ct",
            value=bool(line and line.cycles),
            save=lambda on: state.say(ct="yes" if on else "no"),
            help=tips.CYCLES,
        )
    if chosen.rescale and line and line.cycles:
        genes = [answer.dataset.features[i] for i in line.preparation.reference]

        def edit(added: list[str], removed: list[str]) -> None:
            names = edited(state.options.reference or genes, added, removed)
            state.say(reference=tuple(names), normalise=None if names else "none")

        bound_list(
            st.multiselect,
            "Reference genes",
            answer.dataset.features,
            key="predict.reference",
            value=genes,
            edit=edit,
            help=tips.REFERENCE,
            width=420,
        )
    if prediction and prediction.truth.labels is not None and isinstance(state.samples, Origin):
        _translations(state, predictor.classes, prediction.truth.labels)
    if prediction and isinstance(state.samples, Origin):
        with st.container(horizontal=True):
            _choose_event(state, answer.dataset, prediction.truth)
            _choose_units(state, predictor, prediction)
            _choose_subsets(state, predictor, answer)


def _choose_event(state: PredictState, dataset: Dataset, truth: Truth) -> None:
    if truth.options and (status := dataset.facts.find(truth.options.event)):
        codes = [c for c in status.levels if f",{c}," in f",{truth.options.event_code},"]
        bound_list(
            st.multiselect,
            escape(f"The event, in {status.heading}"),
            status.levels,
            key="predict.event_code",
            value=codes,
            edit=lambda *edit: state.say(event_code=",".join(edited(codes, *edit)) or None),
            help=data_tips.EVENT,
            width=260,
        )
        if len(status.levels) > 2:
            competing = codes_named(status, truth.options.competing)
            bound_list(
                st.multiselect,
                "Competing events",
                [code for code in status.levels if code not in codes],
                key="predict.competing",
                value=competing,
                edit=lambda *edit: state.say(competing=",".join(edited(competing, *edit))),
                help=data_tips.COMPETING,
                width=260,
            )


def _choose_units(state: PredictState, predictor: Predictor, prediction: Prediction) -> None:
    """Offer the units of time where one was assumed, converted or chosen."""

    def save(name: str, unit: str | None) -> None:
        state.say(**{name: unit})

    study = predictor.outcome
    stated = [text for text in prediction.warnings if text.code == "time-unit"]
    if not isinstance(study, Survival) or not (stated or state.options.time_unit):
        return
    labels = {"time_unit": "These times are in"}
    labels |= {} if study.unit else {"study_time_unit": "The study's times were in"}
    for name, label in labels.items():
        bound(
            partial(st.selectbox, index=None),
            label,
            CHOICES["time_unit"],
            key=f"predict.{name}",
            value=getattr(state.options, name),
            save=partial(save, name),
            placeholder="Change the unit",
            width=220,
        )
    for text in stated:
        st.caption(escape(text))


def _choose_subsets(state: PredictState, predictor: Predictor, answer: Answer) -> None:
    """Offer other levels of the columns that the study kept samples by, and subgroups to score."""

    def keep(heading: str, levels: list[str], *edit: list[str]) -> None:
        state.say(**keeping_only(state.options, heading, edited(levels, *edit)))

    facts = (answer.dataset.everyone or answer.dataset).facts
    asked = {
        c.heading: c for c in (*predictor.source.options.conditions, *state.options.conditions)
    }
    for heading, condition in asked.items():
        if (fact := facts.find(heading)) and condition.sign in ("=", "!="):
            levels = []
            with suppress(InputError):  # it has other codes, as a warning says
                levels = levels_meeting(fact, [condition])
            bound_list(
                st.multiselect,
                escape(f"Samples where {heading} is"),
                fact.levels,
                key=f"predict.only.{heading}",
                value=levels,
                edit=partial(keep, heading, levels),
                width=260,
            )
    if (answer.validation or state.by) and (headings := subgroup_choices(answer.dataset)):
        bound_list(
            st.multiselect,
            "Also score by",
            [*dict.fromkeys([*headings, *state.by])],
            key="predict.by",
            value=state.by,
            edit=lambda *edit: setattr(state, "by", tuple(edited(state.by, *edit))),
            placeholder="No subgroups",
            width=260,
        )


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


def _validation(validation: Validation, predictor: Predictor) -> None:
    units = predictor.source.units
    charts = validation_charts(validation)
    if not predictor.is_proven:  # nobody should act on its probabilities
        charts = {name: charts[name] for name in charts if name not in _OF_PROBABILITIES}
    elif found := validation.forecasts:
        show_figures(figures_table(None, validation.risk, found, None))
    captions = wording.validation_captions(validation)
    columns = st.columns([1, 1] if len(charts) > 1 else [5, 1], gap="medium")
    for place, (name, figure) in enumerate(charts.items()):
        with columns[place % 2]:
            show_chart(figure, f"new-{name}")
            if name in captions:
                st.caption(escape(captions[name]))
    st.caption(
        escape(sentences(wording.what_predicts(validation.held_out, units), wording.VALIDATION))
    )
    show_captioned(clinical.multivariable_table(validation, units))
    show_captioned(clinical.risk_groups_table(validation))


def _predictions(predictor: Predictor, prediction: Prediction, study: Study | None) -> None:
    table = answers_table(prediction, predictor.classes)
    outcome = predictor.outcome
    columns: dict[str, Any] = {"sample": "Sample", "class": "Known class", "predicted": "Predicted"}
    columns |= {name: share_column(name) for name in map("P({})".format, predictor.classes)}
    columns["check"] = "Check"
    if outcome.kind == "survival":
        columns["predicted"] = st.column_config.NumberColumn("Risk score", format="%.3f")
        table["Risk group"] = np.select(
            [table["predicted"] > 0, table["predicted"] <= 0], ["high", "low"], ""
        )
        if predictor.risk and isinstance(outcome, Survival):
            columns["risk"] = share_column(f"Risk by {outcome.span(predictor.risk.horizon)}")
    elif outcome.kind == "value":
        title = f"Predicted {predictor.source.label_name}"
        columns["predicted"] = st.column_config.NumberColumn(title, format="%.4g")
    state = current().state(PredictState)
    pick = partial(setattr, state, "explained")
    show_table(table, columns, on_pick=pick, picked=("sample", "Sample"))
    st.caption(escape(wording.answers_note(predictor)))
    if study and study.diagnosis:
        choose_prevalence(study)
        if study.settings.prevalence:
            st.caption("This is now the study's prevalence, on Panel and in its report too.")
    elif study and outcome.kind == "survival":
        choose_horizon(study)
    show_call(prediction, study, state.explained)


def _markers(predictor: Predictor, answer: Answer) -> None:
    assert answer.prediction
    new = answer.prediction.alignment
    show_table(matches_table(predictor, new.markers, new.given), {})
    first = f" The first {MOST_MARKERS} are drawn." if len(new.found) > MOST_MARKERS else ""
    st.caption(f"Values are after any log, and before any rescaling.{first}")
    show_chart(
        markers_in_both(predictor, new.markers, new.given, answer.dataset.samples), "cohorts"
    )
    if answer.validation:
        st.markdown("**By outcome, in the new cohort**")
        show_chart(markers_by_outcome(answer.validation, 4), "new-markers")
