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
from efs.methods.registry import GATED, NAMES, PAPER, names_for
from efs.training.run import Selection, TrainingRun
from efs.ui.train import help as tips
from efs.ui.widgets.chart import show_animation, show_chart
from efs.ui.widgets.tables import offer_csv
from efs.ui.widgets.text import escape

_MAX_ROWS = 500
_MAX_NAMES = 8
_ACCURACY_TIPS = {GATED: tips.GATED, "fisher": tips.FISHER}


def show_training(run: TrainingRun) -> None:
    show_animation(training_animation(run), "training", run.id)


def show_accuracy(run: TrainingRun, selection: Selection) -> None:
    for place, (method, accuracy) in zip(st.columns(3), selection.accuracy.items(), strict=False):
        features = "all features" if method == GATED else f"d = {len(selection.kept):,}"
        tip = _ACCURACY_TIPS.get(method, tips.RETRAINED)
        place.metric(
            f"{names_for(run.outcome)[method]}, {features}", _score(run, accuracy), help=tip
        )
    with_covariates = ", with the covariates," * bool(run.dataset.design.covariates)
    held_out = "the data's own test set" if run.own_split else "held out at random"
    st.caption(
        f"{run.outcome.measure_title}{with_covariates} on {len(run.rows[1]):,} validation samples "
        f"({held_out}), after "
        f"training on {len(run.rows[0]):,}. Tuning the settings by eye flatters it: for a figure "
        "to publish, use Compare and Panel."
    )


def show_details(run: TrainingRun, selection: Selection, other: TrainingRun | None) -> None:
    """`other` is the other strategy's run on the same data, if there is one."""
    names = escape(_first(selection.table["feature"][: len(selection.kept)].tolist()))
    if not selection.collapsed:
        st.markdown(f"**Kept: {names}.** {escape(selection.explanation)}")
    tabs: dict[str, Callable[[], None]] = {"Ranking": partial(_ranking, run, selection)}
    if selection.pairs:
        tabs["Features that act together"] = partial(_pairs, run, selection)
    if run.grid:
        tabs["Cross-validation grid"] = partial(_grid, run, run.grid)
    tabs["Both strategies"] = partial(_both, run, other)
    for tab, show in zip(st.tabs(list(tabs)), tabs.values(), strict=True):
        with tab:
            show()


def _score(run: TrainingRun, score: float) -> str:
    return f"{score:.1%}" if run.outcome.percent else run.outcome.shown(score)


def _first(names: list[str]) -> str:
    more = f" and {len(names) - _MAX_NAMES:,} more" if len(names) > _MAX_NAMES else ""
    return ", ".join(names[:_MAX_NAMES]) + more


def _ranking(run: TrainingRun, selection: Selection) -> None:
    table = found = selection.table
    with st.container(horizontal=True, vertical_alignment="bottom"):
        text = st.text_input("Find a feature", key="train.search", help=tips.SEARCH).strip()
        offer_csv("Download the ranking", table.copy, "ranking.csv", tips.DOWNLOAD)
    if text:
        words = table.filter(["feature", "description"])
        matches = words.apply(lambda column: column.str.contains(text, case=False, regex=False))
        found = table[matches.any(axis=1)]
    score = FACTOR_TITLE if run.request.method == PAPER else "Score"
    st.dataframe(
        found.head(_MAX_ROWS),
        hide_index=True,
        height=min(35 * len(found) + 38, 318),
        column_config={
            "rank": "Rank",
            "kept": "Kept",
            "feature": "Feature",
            "description": "Description",
            "score": st.column_config.NumberColumn(score, format="%.3g"),
            "fisher_ratio": st.column_config.NumberColumn(run.filter_name, format="%.3g"),
            "fisher_rank": "Rank by the filter",
        },
    )
    if len(found) > _MAX_ROWS:
        st.caption(f"The first {_MAX_ROWS} of {len(found):,}. Search or download to see the rest.")


def _pairs(run: TrainingRun, selection: Selection) -> None:
    names = run.dataset.features
    pair = st.selectbox(
        "Pair",
        selection.pairs,
        format_func=lambda pair: f"{names[pair[0]]} and {names[pair[1]]}",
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
    )


def _both(run: TrainingRun, other: TrainingRun | None) -> None:
    if other is None:
        st.info("Choose the other strategy and press Train, to see the two side by side.")
        return
    rows, kept = [], []
    for each in run, other:
        assert each.selection is not None
        method, names = each.request.method, [run.dataset.features[i] for i in each.selection.kept]
        accuracy = _score(each, each.selection.accuracy[method])
        rows.append((NAMES[method], each.request.seed, len(names), accuracy, _first(names)))
        kept.append(set(names))
    columns = ["Method", "Seed", "d", f"Validation {run.outcome.measure_in_words}", "Features kept"]
    st.dataframe(pd.DataFrame(rows, columns=columns), hide_index=True)
    st.markdown(f"Kept by both: {escape(_first(sorted(kept[0] & kept[1]))) or 'none'}.")
