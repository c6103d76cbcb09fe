"""What is loaded: its findings, charts and preview."""

import pandas as pd
import streamlit as st

from efs.charts.assays import availability
from efs.charts.outcomes import kaplan_meier, value_histogram
from efs.charts.overview import HEIGHT, class_sizes, sample_map
from efs.data.dataset import Dataset
from efs.data.overview import Overview
from efs.data.tidy import values_frame
from efs.outcomes import Classes, Survival, Values
from efs.ui.data import help as tips
from efs.ui.data.loading import DataState, Loaded
from efs.ui.shell.workspace import Workspace
from efs.ui.widgets.chart import show_chart
from efs.ui.widgets.controls import bound
from efs.ui.widgets.text import escape
from efs.wording import counted

PREVIEW = (100, 30)  # samples, features
LISTED_NAMES = 5000
TABLE_HEIGHT = 320


def shape_of(now: Loaded) -> str:
    dataset = now.dataset
    samples, features = dataset.values.shape
    facts = [counted(samples, "sample"), counted(features, "feature")]
    if species := [each for each in dict.fromkeys(dataset.table_species) if each != "none"]:
        facts[-1] += f" ({' and '.join(species)})"
    if isinstance(dataset.outcome, Survival):
        facts.append(counted(dataset.outcome.events.sum(), "event"))
    if dataset.layout and dataset.layout.format != "table":
        facts.append(f"read as {dataset.layout.format}")
    line = f"{escape(dataset.name)}: {', '.join(facts)}"
    analysed = len(now.audit.rows), now.audit.n_usable
    if analysed != (samples, features):
        line += f". Analysed after the checks: {analysed[0]:,} × {analysed[1]:,}"
    return line + "."


def show_charts(workspace: Workspace, now: Loaded) -> None:
    if (outcome := now.dataset.outcome) is None:
        return
    left, right = st.columns([2, 3] if isinstance(outcome, Classes) else 2)
    with left:
        if isinstance(outcome, Survival):
            curve = "Kaplan–Meier curve" if outcome.competing is None else "Cumulative incidence"
            st.markdown(f"**{curve}**")
            show_chart(kaplan_meier({"All": outcome}, HEIGHT + 20), "survival")
        elif isinstance(outcome, Values):
            st.markdown("**The outcome's values**")
            show_chart(value_histogram(outcome, HEIGHT), "values")
        else:
            st.markdown("**Class sizes**")
            show_chart(class_sizes(now.dataset.categories, now.audit.rows), "classes")
    with right:
        if isinstance(now.overview, str):
            st.error(escape(now.overview), icon=":material/error:")
            return
        state = workspace.state(DataState)
        facts = now.dataset.facts
        choices = [outcome.name if isinstance(outcome, Classes) else "outcome"]
        choices += [h for h, fact in facts.items() if len(fact.levels) > 1 and h not in choices]
        colour = state.colour if state.colour in choices[1:] else None
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("**Map of the samples (PCA)**", help=tips.MAP, width="stretch")
            if len(choices) > 1:
                bound(
                    st.selectbox,
                    "Colour by",
                    choices,
                    key="data.colour",
                    value=colour or choices[0],
                    save=lambda heading: setattr(state, "colour", heading),
                    format_func="By {}".format,
                    label_visibility="collapsed",
                    width=200,
                )
        show_chart(sample_map(now.dataset, now.overview, colour), "pca")
    if now.dataset.tables:
        st.markdown("**Who has which table**")
        show_chart(availability(now.dataset), "availability")
    if now.overview.without_sites:
        _before_and_after(now.dataset, now.overview)


def _before_and_after(dataset: Dataset, seen: Overview) -> None:
    heading = dataset.site_facts[0].heading
    titles = "By site, as measured", "With each site's mean taken out"
    for adjusted, (column, title) in enumerate(zip(st.columns(2), titles, strict=True)):
        with column:
            st.markdown(f"**{title}**")
            show_chart(sample_map(dataset, seen, heading, bool(adjusted)), f"sites-{adjusted}")


def show_preview(dataset: Dataset) -> None:
    values, samples, features = st.tabs(["Values", "About samples", "About features"])
    with values:
        frame = values_frame(dataset, PREVIEW)
        numbers = frame.select_dtypes("float32").columns  # without digits that the file lacks
        frame[numbers] = frame[numbers].astype(str).astype(float)
        st.dataframe(frame, hide_index=True, height=TABLE_HEIGHT, placeholder="missing")
        st.caption(f"As read, up to {PREVIEW[0]} samples and {PREVIEW[1]} features.")
    with samples:
        _annotations(dataset.facts.frame, dataset.samples)
    with features:
        notes = dataset.feature_annotations
        first = sorted(notes.columns, key=lambda heading: heading != "description")
        _annotations(notes[first], dataset.features)


def _annotations(notes: pd.DataFrame, names: list[str]) -> None:
    if notes.columns.empty:
        st.caption("Nothing is known beyond their names.")
        return
    shown = notes.iloc[:LISTED_NAMES, : PREVIEW[1]].set_axis(names[:LISTED_NAMES])
    st.dataframe(shown, height=TABLE_HEIGHT)
    cut = f" The first {LISTED_NAMES:,} are shown." if len(names) > LISTED_NAMES else ""
    st.caption(f"Kept beside the values, and not analysed as features.{cut}")
