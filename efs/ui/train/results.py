"""What Train shows of a run."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from efs.charts.gates import FACTOR_TITLE
from efs.charts.pair import pair_figure
from efs.charts.training import training_animation
from efs.charts.tuning import grid_figure
from efs.methods.gated.paper import GridSearch
from efs.methods.registry import GATED, PAPER, names_in_the_paper
from efs.training.run import Selection, TrainingRun, TrainingSettings
from efs.ui.explore.feature import opener
from efs.ui.explore.state import finder
from efs.ui.shell.progress import mark_if_outdated, show_progress
from efs.ui.shell.workspace import Workspace, current
from efs.ui.train import help as tips
from efs.ui.train.state import TRAIN, TrainState
from efs.ui.widgets.chart import describe_charts, show_animation, show_chart
from efs.ui.widgets.tables import MOST_ROWS, offer_csv, show_table
from efs.ui.widgets.text import escape

_MAX_NAMES = 8
_ACCURACY_TIPS = {GATED: tips.GATED, "fisher": tips.FISHER}


def show_run(workspace: Workspace, request: TrainingSettings) -> None:
    with st.container():
        running = show_progress(TRAIN, _show_training)
        result = None if running else workspace.results.get(TRAIN)
        if result:
            mark_if_outdated(result, request)
            if missed := result.value.selection.missed:
                st.warning(missed, icon=":material/search_off:")
    if result:
        _show_training(result.value)
        _show_accuracy(result.value, result.value.selection)
        _show_details(result.value, result.value.selection)
    elif not running:
        st.info(tips.WELCOME, icon=":material/play_circle:")
        if workspace.dataset.example == "xor1":
            st.markdown(tips.XOR1)


def _show_training(run: TrainingRun) -> None:
    about = f"{run.dataset.name}, outcome {run.dataset.label_name} · {run.title}"
    if run.request.method == PAPER and "λ2" not in run.title:
        about += f", λ2 = {run.request.network.lambda2:g}"
    describe_charts(about)
    on_pick = opener(run.dataset)
    reveal = current().state(TrainState).pressed == run.request
    show_animation(training_animation(run), "training", run.id, on_pick, leave=330, reveal=reveal)


def _show_accuracy(run: TrainingRun, selection: Selection) -> None:
    places = st.columns([1, 1, 2.6 if selection.collapsed else 1])
    if selection.collapsed:
        places[2].warning(escape(selection.explanation), icon=":material/lock:")
    for place, (method, accuracy) in zip(places, selection.accuracy.items(), strict=False):
        size = min(run.request.size, len(run.columns))
        features = "all features" if method == GATED else f"d = {size:,}"
        tip = _ACCURACY_TIPS.get(method, tips.RETRAINED)
        place.metric(
            f"{names_in_the_paper(run.outcome)[method]}, {features}",
            score_of(run, accuracy),
            help=tip,
        )
    with_covariates = ", with the covariates," if run.dataset.design.covariates else ""
    held_out = "the data's own test set" if run.own_split else "held out at random"
    st.caption(
        f"{run.outcome.measure_title}{with_covariates} on {len(run.rows[1]):,} validation samples "
        f"({held_out}), after training on {len(run.rows[0]):,}. {tips.BY_EYE}"
    )


def _show_details(run: TrainingRun, selection: Selection) -> None:
    if not selection.collapsed:
        names = escape(first_names(run.kept_names))
        st.markdown(f"**Kept: {names}.** {escape(selection.explanation)}")
    tabs: dict[str, Callable[[], None]] = {"Ranking": partial(_ranking, run, selection)}
    if selection.pairs:
        tabs["Features that act together"] = partial(_pairs, run, selection)
    if run.grid:
        tabs["Cross-validation grid"] = partial(_grid, run, run.grid)
    for tab, show in zip(st.tabs(list(tabs)), tabs.values(), strict=True):
        with tab:
            show()


def score_of(run: TrainingRun, score: float) -> str:
    return f"{score:.1%}" if run.outcome.percent else run.outcome.shown(score)


def first_names(names: list[str]) -> str:
    more = f" and {len(names) - _MAX_NAMES:,} more" if len(names) > _MAX_NAMES else ""
    return ", ".join(names[:_MAX_NAMES]) + more


def _ranking(run: TrainingRun, selection: Selection) -> None:
    table = found = selection.table
    with st.container(horizontal=True, vertical_alignment="bottom"):
        text = st.text_input("Find a feature", key="train.search", help=tips.SEARCH).strip()
        offer_csv("Download the ranking", table.copy, "ranking.csv", tips.DOWNLOAD)
    if text:
        order = pd.Index(run.dataset.features).get_indexer(table["feature"])
        columns, matches = finder(current(), run.dataset).search(text, order)
        found = table.iloc[pd.Index(order).get_indexer(columns)]
        if matches.problems:
            st.caption(escape(matches.problems))
    score = FACTOR_TITLE if run.request.method == PAPER else "Score"
    config = {
        "rank": "Rank",
        "kept": "Kept",
        "feature": "Feature",
        "description": "Description",
        "score": st.column_config.NumberColumn(score, format="%.3g"),
        "fisher_ratio": st.column_config.NumberColumn(run.filter_name, format="%.3g"),
        "fisher_rank": "Rank by the filter",
        "note": None,
    }
    show_table(found.head(MOST_ROWS), config, 8, opener(run.dataset))
    first = (
        f" These are the first {MOST_ROWS:,} of {len(found):,}; search or download for the rest."
    )
    st.caption(
        "Click a feature, here or in the picture, to see it." + first * (len(found) > MOST_ROWS)
    )


def _pairs(run: TrainingRun, selection: Selection) -> None:
    pair = st.selectbox(
        "Pair",
        selection.pairs,
        format_func=lambda pair: " and ".join(map(run.dataset.label_of, pair)),
        help=tips.PAIR,
    )
    show_chart(pair_figure(run.dataset, pair, run.rows[0]), "pair")
    st.caption("The training samples, with their values as read.")


def _grid(run: TrainingRun, grid: GridSearch) -> None:
    lambda1, h = grid.choice
    show_chart(grid_figure(grid, run.outcome), "cross-validation")
    st.caption(
        f"Means over {len(grid.scores)} folds of the training samples. λ1 = {lambda1:g} and "
        f"h = {h} (framed) were chosen: the largest λ1 within one standard error of the best."
        + " A setting under which the network learned nothing is passed over."
        * bool(grid.collapsed.any() and not grid.collapsed.all())
    )
