"""The question, as a sentence whose parts are controls."""

from typing import Any

import numpy as np
import streamlit as st

from efs.data.dataset import Dataset
from efs.data.design import question_of
from efs.data.facts.column import Fact
from efs.data.facts.follow_up import survival_choices
from efs.data.facts.sites import repeats
from efs.data.facts.values import value_choices
from efs.data.options import CHOICES, NO_SITE
from efs.data.outcome_choice import label_choices
from efs.data.vocabulary import ANY_ID, BATCH, SAMPLE_ID
from efs.outcomes import Survival, Values
from efs.ui.data import help as tips
from efs.ui.data.controls import Changes, control, pick, select, tick
from efs.ui.shell.workspace import Workspace
from efs.ui.widgets.text import escape
from efs.wording import counted

SKEWED = 3  # how much farther the highest values lie from the median than the lowest
_BARE: dict[str, Any] = {"label_visibility": "collapsed"}


def show_question(workspace: Workspace, dataset: Dataset, editable: bool) -> None:
    """Such as: Predict death, by months, in 455 patients at 3 sites, beyond age and stage."""
    if not editable or not dataset.layout:
        st.markdown(f"#### {escape(question_of(dataset.design, dataset.options))}")
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="question"):
        st.markdown("**Predict**")
        _choose_outcome(workspace, dataset)
        st.markdown(f"**in {_who(workspace)}**")
        _choose_sites(workspace, dataset)
        _choose_covariates(workspace, dataset)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        outcome = dataset.outcome
        if isinstance(outcome, Survival) and (status := dataset.facts.find(dataset.options.event)):
            _choose_event(workspace, status, outcome)
        if isinstance(outcome, Values) and (outcome.logged or _is_skewed(outcome.y)):
            label = "Predict its log, as it is skewed"
            changes = _sets("log_value")
            tick(workspace, "log_value", label, outcome.logged, changes, tips.LOG_VALUE)


def _sets(option: str) -> Changes:
    return lambda _, choice: {option: choice}


def _who(workspace: Workspace) -> str:
    rows = workspace.audit.rows
    subjects = len({*workspace.audit.design.subjects[rows]})
    samples = counted(len(rows), "sample")
    return samples if subjects == len(rows) else f"{samples} from {counted(subjects, 'subject')}"


def _choose_outcome(workspace: Workspace, dataset: Dataset) -> None:
    current = (
        _described(dataset.options.to_json()) if dataset.labels is None else dataset.label_name
    )
    everyone = dataset.everyone or dataset
    labels = label_choices(everyone, everyone.facts)
    named: list[dict[str, Any]] = [{"label": name} for name in labels]
    named += [{"time": time, "event": event} for time, event in survival_choices(dataset.facts)]
    named += [{"value": name} for name in value_choices(dataset.facts)]
    choices = {_described(each): each for each in named}
    control(
        workspace,
        st.selectbox,
        "Outcome",
        list(dict.fromkeys([current, *choices])),
        name="label",
        value=current,
        changes=lambda _, choice: choices.get(choice, {}),
        width=min(max(8 * len(current) + 70, 170), 330),
        **_BARE,
    )


def _choose_event(workspace: Workspace, status: Fact, outcome: Survival) -> None:
    seen = sorted(set(status.codes[outcome.events]))
    if len(status.levels) <= 2:
        select(
            workspace, "event_code", "The event is", seen[0], status.levels, tips.EVENT, width=170
        )
    else:
        pick(
            workspace,
            "event_codes",
            "The event is any of",
            seen,
            status.levels,
            lambda _, codes: {"event_code": ",".join(codes) or None},
            help=tips.EVENT,
            width=330,
        )
    if not workspace.dataset.options.start:
        unit = outcome.unit or None
        select(
            workspace, "time_unit", "Time is in", unit, CHOICES["time_unit"], tips.UNIT, width=170
        )


def _choose_sites(workspace: Workspace, dataset: Dataset) -> None:
    headings = [h for h, fact in dataset.facts.items() if h in BATCH and repeats(fact)]
    named = {h: f"{counted(len(dataset.facts[h].levels), 'site')} ({h})" for h in headings}
    if column := dataset.site_column:
        named[column] = f"{counted(len(dataset.design.site_rows), 'site')} ({column})"
    if named:
        st.markdown("**at**", help=tips.SITE)
        named[NO_SITE] = "sites not allowed for"
        now = column or NO_SITE
        select(workspace, "site", "Sites or batches", now, named, tips.SITE, width=200, **_BARE)


def _choose_covariates(workspace: Workspace, dataset: Dataset) -> None:
    facts = dataset.facts
    chosen = [fact.heading for fact in facts.having("covariate")]
    others = [
        heading
        for heading, fact in facts.items()
        if facts.role_of(heading) in ("note", "site")
        and fact.kind != "id"
        and heading not in ANY_ID
        and heading not in SAMPLE_ID
        and len(fact.levels) > 1
    ]
    if chosen or others:
        st.markdown("**beyond**", help=tips.COVARIATES)
        pick(
            workspace,
            "covariates",
            "Covariates",
            chosen,
            [heading for heading in facts if heading in (*chosen, *others)],
            _sets("covariates"),
            placeholder="no clinical fact",
            width=300,
            **_BARE,
        )


def _described(named: dict[str, Any]) -> str:
    if named.get("time"):
        return f"{named['event']}, by {named['time']}"
    return f"the value of {named['value']}" if named.get("value") else named["label"]


def _is_skewed(values: np.ndarray) -> bool:
    low, middle, high = np.quantile(values, [0.05, 0.5, 0.95])
    return bool(values.min() > 0 and high - middle > SKEWED * (middle - low))
