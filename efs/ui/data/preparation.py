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
from efs.ui.data.controls import pick, select, tick
from efs.ui.data.loading import Loaded
from efs.ui.shell.workspace import Workspace
from efs.ui.widgets.chart import show_chart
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
    (controls, chart) = st.columns([1, 1.8], gap="medium")
    with controls:
        st.markdown("**Preparation**", help=tips.PREPARATION)
        for option in _called_for(dataset):
            (label, tip, words) = STEPS[option]
            value = getattr(dataset.options_used, option)
            select(workspace, option, label, value, words, tip, reread=False)
            proposed, reason = dataset.assays[0].proposals[option]
            st.caption(
                escape(
                    sentences(proposed != value and f"Proposed: {words[proposed].lower()}.", reason)
                )
            )
        if dataset.recipe.ct or dataset.recipe.reference:
            pick(
                workspace,
                "reference",
                "Reference genes",
                list(dataset.options_used.reference),
                dataset.features,
                _with_references,
                reread=False,
                help=tips.REFERENCE,
            )
        for kind, fewest in FEWEST.items():
            count = len(dataset.control_values(kind))
            is_on = kind in dataset.options.filters
            if count >= fewest or is_on:
                save = partial(_with_filter, kind)
                tick(
                    workspace,
                    kind,
                    FILTERS[kind].format(count),
                    is_on,
                    save,
                    tips.FILTER,
                    reread=False,
                )
    if not isinstance(now.overview, str):
        with chart:
            st.markdown(
                "**Each sample's values: median and interquartile range**", help=tips.DISTRIBUTIONS
            )
            show_chart(distributions(dataset, now.overview), "distributions")


def _called_for(dataset: Dataset) -> list[str]:
    wanted = {
        "prepare": True,
        "normalise": len(dataset.features) >= FEWEST_FEATURES or dataset.recipe.normalise != "none",
        "missing": np.isnan(dataset.values.min()),
    }
    return [option for option in STEPS if wanted[option] and option in dataset.assays[0].proposals]


def _with_references(dataset: Dataset, names: list[str]) -> dict[str, Any]:
    return {"reference": tuple(names), "normalise": None if names else "none"}


def _with_filter(kind: ControlFilter, dataset: Dataset, is_on: bool) -> dict[str, Any]:
    others = [each for each in dataset.options.filters if each != kind]
    return {"filters": sorted([*others, kind] if is_on else others)}
