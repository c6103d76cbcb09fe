"""Which outcome is predicted, and beside which covariates."""

from typing import Any

import numpy as np
import streamlit as st

from efs.data.dataset import Dataset, Decisions
from efs.data.facts.labels import cleaned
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
    current = _described(options.to_json()) if outcome else dataset.label_name
    named: list[dict[str, Any]] = [{"label": name} for name in decided.label_choices]
    named += [{"time": time, "event": event} for time, event in decided.survival_choices]
    named += [{"value": name} for name in decided.value_choices]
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
    if isinstance(outcome, Survival) and options.event in dataset.sample_annotations:
        codes = cleaned(dataset.sample_annotations[options.event].to_numpy(), rescue_na=False)
        seen = sorted(set(codes[outcome.events]))
        if len(seen) == 1:
            select(workspace, "event_code", "The event is", seen[0], sorted(set(codes)), tips.EVENT)
    if isinstance(outcome, Values) and (outcome.logged or _is_skewed(outcome.y)):
        label = "Predict its log, as it is skewed"
        tick(
            workspace,
            "log_value",
            label,
            outcome.logged,
            lambda on: decide(workspace, log_value=on),
            tips.LOG_VALUE,
        )


def choose_covariates(workspace: Workspace, dataset: Dataset) -> None:
    notes = dataset.sample_annotations
    chosen = list(dataset.options.covariates)
    taken = {*dataset.options.outcome_headings, dataset.subject_column, "split"}
    facts = (h for h in notes if h not in taken and h not in ANY_ID and h not in SAMPLE_ID)
    if offered := list(dict.fromkeys([*chosen, *(h for h in facts if notes[h].nunique() > 1)])):
        pick(
            workspace,
            "covariates",
            "Covariates",
            chosen,
            offered,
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
