"""The preparation: each step with the reason for its proposal, and what it does to the samples."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from efs.charts.overview import distributions
from efs.data.dataset import Dataset
from efs.data.depth import FEWEST_FEATURES
from efs.data.options import ControlFilter
from efs.data.preparation.filters import FEWEST, MOST_RSD, OVER_BLANK
from efs.ui.data import help as tips
from efs.ui.data.controls import Changes, control, pick, tick
from efs.ui.data.loading import DataState, Loaded
from efs.ui.shell.workspace import Workspace
from efs.ui.widgets.chart import show_chart
from efs.ui.widgets.controls import remembered
from efs.ui.widgets.text import escape
from efs.wording import sentences

STEPS = {  # label, help, and the choices in words
    "prepare": (
        "Scale",
        tips.PREPARE,
        {
            "counts": "Log of counts",
            "log": "Log",
            "proportions": "Log of proportions",
            "none": "No log",
        },
    ),
    "normalise": (
        "Normalise samples",
        tips.NORMALISE,
        {
            "none": "No",
            "median": "By each sample's median",
            "total": "By each sample's total",
            "reference": "By reference genes",
        },
    ),
    "missing": ("A missing value means", tips.MISSING, {"mean": "Unknown", "low": "Not detected"}),
}
FILTERS = {
    "pools": f"Drop features that vary by over {MOST_RSD:.0%} in the {{}} QC pools",
    "blanks": f"Drop features under {OVER_BLANK} times their level in the {{}} blanks",
}


def show_preparation(workspace: Workspace, now: Loaded) -> None:
    dataset = now.dataset
    controls, chart = st.columns([1, 1.8], gap="medium")
    number = 0
    with controls:
        st.markdown("**Preparation**", help=tips.PREPARATION)
        if names := list(dataset.tables):
            state = workspace.state(DataState)
            state.table = state.table if state.table in names else names[0]
            number = names.index(
                remembered(st.selectbox, "Table", names, state=state, name="table")
            )
        _controls(workspace, dataset, number)
    recipe = dataset.recipes[number]
    if not isinstance(now.overview, str) and recipe.span in now.overview.spreads:
        with chart:
            title = "**Each sample's values: median and interquartile range**"
            st.markdown(title, help=tips.DISTRIBUTIONS)
            show_chart(distributions(dataset, now.overview, recipe), "distributions")


def _controls(workspace: Workspace, dataset: Dataset, number: int) -> None:
    table = dataset.assays[number].name if number else ""
    part = dataset.only_table(number)

    def of_table(changes: Changes) -> Changes:
        if not table:
            return changes
        return lambda now, choice: now.options.changing_table(table, changes(now, choice))

    for option in _called_for(part):
        label, tip, words = STEPS[option]
        value = getattr(part.options_used, option)
        control(
            workspace,
            st.selectbox,
            label,
            words,
            name=table + option,
            value=value,
            changes=of_table(partial(_with_choice, option)),
            format_func=words.get,
            help=tip,
            reread=False,
        )
        proposed, reason = part.assays[0].proposals[option]
        other = proposed != value and f"Proposed: {words[proposed].lower()}."
        st.caption(escape(sentences(other, reason)))
    if part.recipe.ct or part.recipe.reference:
        pick(
            workspace,
            f"{table}reference",
            "Reference genes",
            list(part.options_used.reference),
            part.features,
            of_table(_with_references),
            reread=False,
            help=tips.REFERENCE,
        )
    for kind, fewest in FEWEST.items():
        count = len(part.control_values(kind))
        is_on = kind in part.options.filters
        if count >= fewest or is_on:
            save = of_table(partial(_with_filter, kind, table))
            label = FILTERS[kind].format(count)
            tick(workspace, table + kind, label, is_on, save, tips.FILTER, reread=False)


def _called_for(dataset: Dataset) -> list[str]:
    wanted = {
        "prepare": True,
        "normalise": len(dataset.features) >= FEWEST_FEATURES or dataset.recipe.normalise != "none",
        "missing": np.isnan(dataset.values.min()),
    }
    return [option for option in STEPS if wanted[option] and option in dataset.assays[0].proposals]


def _with_references(dataset: Dataset, names: list[str]) -> dict[str, Any]:
    return {"reference": tuple(names), "normalise": None if names else "none"}


def _with_choice(option: str, dataset: Dataset, choice: str) -> dict[str, Any]:
    return {option: choice}


def _with_filter(kind: ControlFilter, table: str, dataset: Dataset, is_on: bool) -> dict[str, Any]:
    others = [each for each in dataset.options.of_table(table, not table).filters if each != kind]
    return {"filters": sorted([*others, kind] if is_on else others)}
