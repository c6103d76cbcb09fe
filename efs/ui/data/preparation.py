"""The preparation: each step with the reason for its proposal, and what it does to the samples."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from efs.charts.overview import distributions
from efs.data.dataset import Dataset
from efs.data.depth import FEWEST_FEATURES
from efs.data.options import ControlFilter, ReadOptions
from efs.data.preparation.filters import FEWEST, MOST_RSD, OVER_BLANK
from efs.ui.data import help as tips
from efs.ui.data.controls import Changes, Editor
from efs.ui.data.refusals import ANSWERS, show_refusal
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


def show_preparation(editor: Editor) -> None:
    now = editor.now
    dataset = now.dataset
    controls, chart = st.columns([1, 1.8], gap="medium")
    number = 0
    with controls:
        st.markdown("**Preparation**", help=tips.PREPARATION)
        if names := list(dataset.tables):
            state = editor.state
            state.table = state.table if state.table in names else names[0]
            number = names.index(
                remembered(st.selectbox, "Table", names, state=state, name="table")
            )
        _controls(editor, number)
        show_refusal(editor.workspace, editor.place)
    recipe = dataset.recipes[number]
    if not isinstance(now.overview, str) and recipe.span in now.overview.spreads:
        with chart:
            title = "**Each sample's values: median and interquartile range**"
            st.markdown(title, help=tips.DISTRIBUTIONS)
            show_chart(distributions(dataset, now.overview, recipe), "distributions")


def _controls(editor: Editor, number: int) -> None:
    table = editor.dataset.assays[number].name if number else ""
    part = editor.dataset.only_table(number)

    def own(options: ReadOptions) -> ReadOptions:
        return options.of_table(table, not table)

    def change(options: ReadOptions, **changes: Any) -> Changes:
        return options.changing_table(table, changes) if table else changes

    def set_step(option: str, options: ReadOptions, choice: str) -> Changes:
        return change(options, **{option: choice})

    def set_references(options: ReadOptions, names: list[str]) -> Changes:
        return change(options, reference=tuple(names), normalise=None if names else "none")

    def references(options: ReadOptions) -> Sequence[str]:
        is_open = own(options).normalise in (None, "reference")
        return own(options).reference or (part.options_used.reference if is_open else ())

    def set_filter(kind: ControlFilter, options: ReadOptions, is_on: bool) -> Changes:
        others = [each for each in own(options).filters if each != kind]
        return change(options, filters=sorted([*others, kind] if is_on else others))

    for option in _called_for(part):
        label, tip, words = STEPS[option]
        value = getattr(own(editor.options), option) or getattr(part.options_used, option)
        editor.control(
            st.selectbox,
            label,
            list(words),
            name=table + option,
            value=value,
            changes=partial(set_step, option),
            format_func=words.get,
            help=tip,
        )
        proposed, reason = part.assays[0].proposals[option]
        other = proposed != value and f"Proposed: {words[proposed].lower()}."
        st.caption(escape(sentences(other, reason)))
    editor.control(
        st.selectbox,
        "The features are",
        list(ANSWERS["species"]),
        name=f"{table}species",
        value=own(editor.options).species or part.species,
        changes=partial(set_step, "species"),
        format_func=ANSWERS["species"].get,
        help=tips.SPECIES,
    )
    if part.recipe.ct or part.recipe.reference:
        name = f"{table}reference"
        editor.pick(
            name, "Reference genes", part.features, references, set_references, help=tips.REFERENCE
        )
    for kind, fewest in FEWEST.items():
        count = len(part.control_values(kind))
        is_on = kind in own(editor.options).filters
        if count >= fewest or is_on:
            editor.control(
                st.checkbox,
                FILTERS[kind].format(count),
                name=table + kind,
                value=is_on,
                changes=partial(set_filter, kind),
                help=tips.FILTER,
            )


def _called_for(dataset: Dataset) -> list[str]:
    wanted = {
        "prepare": True,
        "normalise": len(dataset.features) >= FEWEST_FEATURES or dataset.recipe.normalise != "none",
        "missing": np.isnan(dataset.values.min()),
    }
    return [option for option in STEPS if wanted[option] and option in dataset.assays[0].proposals]
