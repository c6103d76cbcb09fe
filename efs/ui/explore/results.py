"""What Explore shows of all features."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from efs.charts.explore import gate_map, pointer, volcano
from efs.data.finder import Matches
from efs.explore.statistics import Statistics
from efs.methods.registry import PAPER
from efs.study.markers.table import DISCOVERY
from efs.training.run import TrainingRun, TrainingSettings, run_training
from efs.ui.explore import help as tips
from efs.ui.explore.feature import steer
from efs.ui.explore.pathways import show_pathways
from efs.ui.explore.state import QUICK_SECONDS, ExploreState, finder, ranks
from efs.ui.shell.progress import show_progress
from efs.ui.shell.workspace import Workspace
from efs.ui.study.choices import untuned_network
from efs.ui.study.state import current_study
from efs.ui.widgets.chart import show_chart
from efs.ui.widgets.controls import bound
from efs.ui.widgets.tables import MOST_ROWS, offer_csv, share_column, show_table
from efs.ui.widgets.text import escape
from efs.wording import counted, listed, sentences

GATES = "explore.gates"
_MOST_STEERED = 200
_MOST_OFFERED = 12


def search(workspace: Workspace, found: Statistics) -> np.ndarray | None:
    """The features that the user has asked for, if any."""
    state = workspace.state(ExploreState)

    def find() -> tuple[np.ndarray, Matches]:
        return finder(workspace, found.dataset).search(state.query, found.order)

    def ask(text: str) -> None:
        state.query = text.strip()
        if state.query and len(columns := find()[0]):
            state.look_at(found.dataset.features[columns[0]])

    control = partial(bound, save=ask)
    is_list = "\n" in state.query
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{escape(found.sentence)}**", width="stretch")
        control(
            st.text_input,
            "Find a feature",
            key="explore.search",
            value=", ".join(state.query.splitlines()),
            placeholder="Find a feature",
            icon=":material/search:",
            label_visibility="collapsed",
            width=230,
        )
        with st.popover("Paste a list"):
            text = state.query if is_list else ""
            control(
                st.text_area, "Names", key="explore.list", value=text, help=tips.LIST, width=280
            )
    if not state.query:
        return None
    columns, matches = state.memo.get("search", (found, state.query), find)
    with st.container(horizontal=True, vertical_alignment="center"):
        text = sentences(
            f"Found {counted(len(columns), 'feature')}.", matches.renamings, matches.problems
        )
        if state.gene_set and state.gene_set[1] == state.query:
            text = f"{state.gene_set[0]}: {counted(len(columns), 'feature')}, listed below."
        if (
            (study := current_study(workspace))
            and ranks(workspace) is not None
            and len(columns) > 1
        ):
            chosen = [study.source.label_of(i) for i in study.panel.features if i in columns]
            text += f" In the panel: {listed(chosen) or 'none'}." if study.evaluation.signal else ""
        st.markdown(escape(text))
        if 1 < len(columns) <= _MOST_STEERED and len(matches.found) > 1:
            steer(workspace, [found.dataset.features[i] for i in columns], "explore")
        st.button("Show all", "explore.clear", on_click=ask, args=("",), type="tertiary")
    _offer_meanings(finder(workspace, found.dataset).split(state.query), matches, ask)
    return columns


def _offer_meanings(names: list[str], matches: Matches, ask: Callable[[str], None]) -> None:
    """A button puts the gene in place of the name that may mean it."""
    offers = [(name, gene) for name, genes in matches.ambiguous.items() for gene in genes]
    if not offers:
        return
    with st.container(horizontal=True):
        for name, gene in offers[:_MOST_OFFERED]:
            text = "\n".join(gene if each == name else each for each in names)
            label = escape(f"{name} is {gene}")
            st.button(label, f"explore.means.{name}.{gene}", on_click=ask, args=(text,))


def show_maps(workspace: Workspace, found: Statistics, columns: np.ndarray | None) -> None:
    state = workspace.state(ExploreState)
    names = ["Volcano plot", "Pathways", "Gates against the filter"]
    first, sets, second = st.tabs(names, key="explore.map", on_change="rerun")
    if sets.open:
        with sets:
            show_pathways(workspace, found)
        return
    if second.open:
        with second:
            _gates(workspace, found)
        return
    with first:
        marked = np.zeros(0, int) if columns is None else columns
        figure = state.memo.get("volcano", (found, state.query), partial(volcano, found, marked))
        figure.layout.annotations = pointer(found, found.dataset.features.index(state.seen[0]))
        show_chart(figure, "volcano", partial(_look_at, state, found))
        st.caption("Click a dot to see it.", help=escape(found.account))


def _look_at(state: ExploreState, found: Statistics, column: int) -> None:
    state.look_at(found.dataset.features[int(column)])


def _gates(workspace: Workspace, found: Statistics) -> None:
    state = workspace.state(ExploreState)
    dataset = found.dataset
    cohort = workspace.cohort
    request = TrainingSettings(PAPER, untuned_network(workspace), 1, workspace.seed)

    def start() -> None:
        workspace.results.pop(GATES, None)
        workspace.start(
            GATES,
            lambda job: run_training(dataset, cohort, request, lambda *a: job.report(*a[:2])),
            request,
            long=request.takes_long(dataset),
        ).ended.wait(QUICK_SECONDS)

    if request.is_quick(dataset):
        state.memo.get("gates", (dataset, request), start)
    if show_progress(GATES):
        return
    result = workspace.results.get(GATES)
    if not (result and result.dataset is dataset and result.settings == request):
        st.button("Train a network, to see its gates", GATES, tips.GATES, start)
        return
    run: TrainingRun = result.value
    figure = state.memo.get("map", (run, found), partial(gate_map, run, found))
    show_chart(
        figure, "gate-map", partial(_look_at, state, found), settings := run.settings_in_words
    )
    failure = run.selection.explanation if run.selection and run.selection.collapsed else ""
    st.caption(
        f"One network on {len(run.rows[0]):,} training samples, with Train's {settings}. "
        f"A feature differs if q < {DISCOVERY}. One that is dropped may only repeat another; "
        f"one that it alone sees may act with others, or be luck. {failure}"
    )


def show_features(workspace: Workspace, found: Statistics, columns: np.ndarray | None) -> None:
    order = found.order if columns is None else columns
    ranked = ranks(workspace)
    number = st.column_config.NumberColumn
    config = {
        "feature": "Feature",
        "description": "Description",
        "effect": number("Effect", format="%.2f", help=escape(found.effect_title)),
        "higher_in": "Higher in",
        "p": number(format="%.2g", width=85),
        "q": number(format="%.2g", width=85, help=tips.Q),
        "chosen_by_folds": share_column("Chosen by folds"),
    }
    for name in () if found.detected is None else found.detected:
        config[name] = share_column(name)
    for place, name in enumerate(() if ranked is None else ranked.columns[:-2]):
        config[name] = number(f"Rank: {name}", help=tips.FOLD_RANK if place else tips.RANK)
    if ranked is not None and ranked["pinned"].any():
        config["pinned"] = "Pinned"
    table = partial(_table, found, ranked)
    show_table(table(order[:MOST_ROWS]), config, on_pick=workspace.state(ExploreState).look_at)
    with st.container(horizontal=True, vertical_alignment="center"):
        offer_csv("Download the table", partial(table, order), "features.csv", tips.DOWNLOAD)
        first = f"The first {MOST_ROWS:,} of {len(order):,} by p; search or download for the rest."
        st.caption(sentences(len(order) > MOST_ROWS and first, "Click a name to see it above."))


def _table(found: Statistics, ranked: pd.DataFrame | None, order: np.ndarray) -> pd.DataFrame:
    names = {"feature": found.dataset.features, "description": found.dataset.descriptions}
    first = pd.DataFrame({key: [texts[i] for i in order] for key, texts in names.items()}, order)
    figures = found.table.drop(columns=["low", "high", "size"])
    parts = [
        first,
        *(each.iloc[order] for each in (figures, found.detected, ranked) if each is not None),
    ]
    return pd.concat(parts, axis=1).reset_index(drop=True)
