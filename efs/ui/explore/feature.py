"""One feature, closely: on Explore itself, and in a drawer wherever else one is clicked."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from efs.biology.genes import record_url
from efs.charts.explore import by_fact, by_outcome, survival_by_half, two_features
from efs.data.dataset import Dataset
from efs.explore.statistics import Statistics
from efs.outcomes import Survival
from efs.study.markers.table import DISCOVERY
from efs.study.source import Source
from efs.study.study import Study
from efs.ui.explore import help as tips
from efs.ui.explore.state import STATISTICS, ExploreState, finder, ranks, statistics
from efs.ui.shell.progress import show_progress
from efs.ui.shell.workspace import Workspace, current
from efs.ui.study.choices import table_choices
from efs.ui.widgets.chart import show_chart
from efs.ui.widgets.controls import bound
from efs.ui.widgets.text import escape
from efs.wording import points

_OPEN = "feature.drawer"


def opener(data: Dataset | Source) -> Callable[[Any], None]:
    """What a click on one of its features does, given its position or its name."""

    def open_drawer(which: Any) -> None:
        name = which if isinstance(which, str) else data.features[int(which)]
        current().state(ExploreState).look_at(name)
        st.session_state[_OPEN] = st.session_state.get("page"), data.name, data.label_name

    return open_drawer


def opener_of(study: Study) -> Callable[[Any], None]:
    return opener(study.source)


def show_drawer() -> None:
    """At the end of a page whose features can be clicked."""
    page, *of = st.session_state.get(_OPEN, (None,))
    if page and page == st.session_state.get("page"):
        _drawer(*of)


@st.dialog("Feature", width=560, position="right", on_dismiss=lambda: st.session_state.pop(_OPEN))
def _drawer(data_name: str, outcome: str) -> None:
    workspace = current()
    name = workspace.state(ExploreState).seen[0]
    if workspace.dataset.name != data_name or name not in workspace.dataset.features:
        st.info(f"To see {escape(name)} closely, load **{escape(data_name)}** on the Data page.")
    elif found := wait_for_statistics(workspace):
        if (now := workspace.dataset.label_name) != outcome:
            st.info(escape(f"This is for the outcome now loaded, {now}, and not for {outcome}."))
        show_feature(workspace, found, workspace.dataset.features.index(name))


def wait_for_statistics(workspace: Workspace) -> Statistics | None:
    def again() -> None:
        workspace.state(ExploreState).asked = ()

    if not (found := statistics(workspace)) and not show_progress(STATISTICS):
        st.button("Test the features", on_click=again)
    return found


def show_feature(workspace: Workspace, found: Statistics, feature: int) -> None:
    state = workspace.state(ExploreState)
    dataset = found.dataset
    name = dataset.features[feature]
    title = dataset.label_of(feature)
    values = found.values_of(feature)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        text = f"**{escape(name[:80])}** {escape(dataset.descriptions[feature][:120])}"
        st.markdown(text, width="stretch")
        names = dataset.bare_features[feature], dataset.symbols[feature]
        if url := record_url(*names, dataset.species_of(feature)):
            st.link_button(
                "Record", url, help=tips.RECORD, type="tertiary", icon=":material/open_in_new:"
            )
        steer(workspace, [name], "feature")
    if values is None:
        st.caption(
            "It is not analysed, being constant, seldom seen or set aside. These are as read."
        )
        as_read = dataset.values[found.prepared.cohort.rows, feature]
        figure = by_outcome(found, feature, as_read, np.zeros(len(as_read), bool)).update_xaxes(
            title_text="value as read"
        )
        show_chart(figure, "feature", about=title)
        return
    st.caption(escape(_figures(found, ranks(workspace), feature, values)))
    place = st.container()
    partner = _choose_partner(workspace, found, feature)
    with place:
        if partner is not None and (other := found.values_of(partner)) is not None:
            show_chart(
                two_features(found, {feature: values, partner: other}),
                "feature-pair",
                about=f"{title} and {dataset.label_of(partner)}",
            )
            label = f"Go to {escape(dataset.label_of(partner)[:40])}"
            st.button(
                label, "feature.go", on_click=state.look_at, args=(dataset.features[partner],)
            )
            return
        if by := _choose_fact(state, found):
            figure = by_fact(found, feature, values, found.facts[by])
            title += f" by {by}"
        else:
            figure = by_outcome(found, feature, values, found.is_filled(feature))
        show_chart(figure.update_layout(uirevision=title), "feature", about=title)
    if isinstance(found.prepared.cohort.design.outcome, Survival):
        about = f"{dataset.label_of(feature)} at its median"
        show_chart(survival_by_half(found, feature, values), "feature-survival", about=about)


def _choose_fact(state: ExploreState, found: Statistics) -> str:
    """Give the heading of the fact to draw the feature by, or an empty text for the outcome."""
    if not found.facts:
        return ""
    return bound(
        st.selectbox,
        "Show it by",
        ["", *found.facts],
        key="feature.by",
        value=state.by if state.by in found.facts else "",
        save=partial(setattr, state, "by"),
        format_func=lambda heading: f"By {heading or found.dataset.label_name}",
        label_visibility="collapsed",
        width=220,
    )


def steer(workspace: Workspace, names: list[str], key: str) -> None:
    """Pinning a feature ends its exclusion, and the other way round."""

    def change(verb: str, wanted: bool) -> None:
        table = table_choices(workspace)
        for each in ("pinned", "excluded") if wanted else (verb,):
            setattr(table, each, [n for n in getattr(table, each) if n not in names])
        if wanted:
            getattr(table, verb).extend(names)

    table = table_choices(workspace)
    every = f" all {len(names):,}" if len(names) > 1 else ""
    for verb, label, tip in ("pinned", "Pin", tips.PIN), ("excluded", "Exclude", tips.EXCLUDE):
        done = {*names} <= {*getattr(table, verb)}
        st.button(
            verb.title() if done else label + every,
            f"{key}.{verb}",
            "Press to undo. Find the panel again for it to take effect." if done else tip,
            partial(change, verb, not done),
            type="primary" if done else "secondary",
        )


def _figures(
    found: Statistics, ranked: pd.DataFrame | None, feature: int, values: np.ndarray
) -> str:
    row = found.table.iloc[feature]
    outcome = found.prepared.cohort.design.outcome
    seen = pd.Series(values).groupby(outcome.categories.labels).count()
    text = f"It could not be tested. Values: {', '.join(f'{n} in {k}' for k, n in seen.items())}."
    if not np.isnan(row["p"]):
        text = f"{found.effect_title}, {row['effect']:.2f}; p = {row['p']:.2g}, q = {row['q']:.2g}."
        text += (
            f" Higher in {row['higher_in']}." if "higher_in" in row and row["q"] < DISCOVERY else ""
        )
        if isinstance(outcome, Survival) and row["q"] < DISCOVERY:
            text += (
                f" With more of it, the event comes {'sooner' if row['effect'] > 0 else 'later'}."
            )
    if ranked is not None and ranked["pinned"][feature]:
        text += " It was pinned in the study."
    elif ranked is not None and pd.notna(rank := ranked.iloc[feature, 0]):
        chosen = points(ranked["chosen_by_folds"][feature])
        text += f" Rank {rank:,} in the study; chosen by {chosen}% of its folds."
    return text


def _choose_partner(workspace: Workspace, found: Statistics, feature: int) -> int | None:
    state = workspace.state(ExploreState)
    names = found.dataset.features
    labels = {
        names[i]: f"{escape(found.dataset.label_of(i)[:28])} (r = {r:.2f})"
        for i, r in found.correlates(feature).items()
    }
    for name in (*state.seen, state.partner):
        if name != names[feature] and name in names:
            labels.setdefault(name, escape(found.dataset.label_of(names.index(name))[:28]))

    def search(text: str) -> None:
        columns = finder(workspace, found.dataset).search(text, found.order)[0]
        others = [
            names[i]
            for i in columns[:2]
            if text and i != feature and found.values_of(i) is not None
        ]
        state.partner = others[0] if others else None
        if text and not others:
            st.toast(f"No other feature that is analysed matches {escape(text[:40])}.")

    partner = bound(
        st.pills,
        "Plot it against",
        list(labels),
        key=f"feature.partner.{feature}",
        value=state.partner if state.partner in labels else None,
        save=partial(setattr, state, "partner"),
        format_func=labels.get,
        help=tips.PAIR,
    )
    bound(
        st.text_input,
        "Or against",
        key="feature.other",
        value="",
        save=search,
        placeholder="Or against any feature: type its name",
        label_visibility="collapsed",
    )
    return None if partner is None else names.index(partner)
