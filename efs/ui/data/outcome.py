"""Which outcome is predicted, and beside which covariates."""

from typing import Any

import numpy as np
import streamlit as st

from efs.data.dataset import Dataset, Decisions
from efs.data.facts.column import Fact
from efs.data.facts.follow_up import survival_choices
from efs.data.facts.values import value_choices
from efs.data.options import CHOICES
from efs.data.vocabulary import ANY_ID, SAMPLE_ID
from efs.outcomes import Survival, Values
from efs.ui.data import help as tips
from efs.ui.data.controls import pick, select, tick
from efs.ui.data.loading import JOB, decide
from efs.ui.shell.workspace import Workspace
from efs.ui.widgets.controls import bound

SKEWED = 3  # how much farther the highest values lie from the median than the lowest


def choose_outcome(workspace: Workspace, dataset: Dataset, decided: Decisions) -> None:
    options = dataset.options
    outcome = dataset.outcome
    current = _described(options.to_json()) if dataset.labels is None else dataset.label_name
    named: list[dict[str, Any]] = [{"label": name} for name in decided.label_choices]
    named += [{"time": time, "event": event} for time, event in survival_choices(dataset.facts)]
    named += [{"value": name} for name in value_choices(dataset.facts)]
    choices = {_described(each): each for each in named}
    bound(
        st.selectbox,
        "Outcome",
        list(dict.fromkeys([current, *choices])),
        key="data.label",
        value=current,
        save=lambda choice: decide(workspace, **choices.get(choice, {})),
        help=tips.LABEL,
        disabled=workspace.running(JOB),
    )
    if isinstance(outcome, Survival) and (status := dataset.facts.find(options.event)):
        _choose_event(workspace, status, outcome)
    if isinstance(outcome, Values) and (outcome.logged or _is_skewed(outcome.y)):
        tick(
            workspace,
            "log_value",
            "Predict its log, as it is skewed",
            outcome.logged,
            lambda on: decide(workspace, log_value=on),
            tips.LOG_VALUE,
        )


def _choose_event(workspace: Workspace, status: Fact, outcome: Survival) -> None:
    seen = sorted(set(status.codes[outcome.events]))
    if len(status.levels) <= 2:
        select(workspace, "event_code", "The event is", seen[0], status.levels, tips.EVENT)
    else:
        pick(
            workspace,
            "event_codes",
            "The event is any of",
            seen,
            status.levels,
            lambda codes: decide(workspace, event_code=",".join(codes) or None),
            help=tips.EVENT,
        )
    if not workspace.dataset.options.start:
        units = CHOICES["time_unit"]
        select(workspace, "time_unit", "The time is in", outcome.unit or None, units, tips.UNIT)


def choose_covariates(workspace: Workspace, dataset: Dataset) -> None:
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
        pick(
            workspace,
            "covariates",
            "Covariates",
            chosen,
            [heading for heading in facts if heading in (*chosen, *others)],
            lambda names: decide(workspace, covariates=names),
            help=tips.COVARIATES,
        )


def _described(named: dict[str, Any]) -> str:
    if named.get("time"):
        return f"Survival: {named['time']} and {named['event']}"
    return f"Value: {named['value']}" if named.get("value") else named["label"]


def _is_skewed(values: np.ndarray) -> bool:
    low, middle, high = np.quantile(values, [0.05, 0.5, 0.95])
    return bool(values.min() > 0 and high - middle > SKEWED * (middle - low))
