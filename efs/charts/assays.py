"""Several tables: who has which, and what each is worth."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from efs.charts.intervals import scores_against_chance
from efs.charts.theme import BLUE, GREY, INK, new_figure, plain
from efs.data.dataset import Dataset
from efs.study.fitting.procedure import TOGETHER
from efs.study.study import Study


def availability(dataset: Dataset) -> go.Figure:
    """A row a table, and a column a sample, with like samples together."""
    has = pd.DataFrame(dataset.has_table).assign(outcome=dataset.categories)
    has = has.sort_values(["outcome", *range(len(dataset.tables))], ascending=False)
    outcomes = has.pop("outcome").to_numpy()
    cells = go.Heatmap(
        z=has.to_numpy(int).T.tolist(),
        text=[[plain(dataset.samples[row]) for row in has.index]] * has.shape[1],
        colorscale=[[0, "#E6E6E6"], [1, BLUE]],
        zmin=0,
        zmax=1,
        ygap=4,
        showscale=False,
        hovertemplate="%{text}<extra></extra>",
    )
    height = 80 + 30 * has.shape[1]
    figure = new_figure(
        "Samples, by outcome (grey: not measured)", "", [cells], height=height, margin_t=6
    )
    names, starts, counts = np.unique(outcomes, return_index=True, return_counts=True)
    for start in starts[starts > 0]:
        figure.add_vline(start - 0.5, line={"color": INK, "width": 2})
    figure.update_xaxes(
        tickvals=starts + counts / 2,
        ticktext=[plain(n, 22) for n in names],
        ticks="",
        showgrid=False,
    )
    titles = [
        f"{plain(name, 24)}: {n:,} of {len(has):,}"
        for name, n in zip(dataset.tables, has.sum(), strict=True)
    ]
    return figure.update_yaxes(
        tickvals=list(range(len(titles))), ticktext=titles, autorange="reversed", showgrid=False
    )


def table_scores_chart(study: Study) -> go.Figure:
    outcome = study.design.outcome
    found = study.tables
    labels = [
        f"{f'{plain(name, 26)} alone' if name else 'All together'}: {outcome.shown(each.estimate)}"
        for name, each in found.items()
    ]
    return scores_against_chance(
        outcome,
        [(each.estimate, *each.interval) for each in found.values()],
        labels,
        found[TOGETHER].chance,
        height=100 + 30 * len(found),
        covariates_alone=[each.covariates_alone for each in found.values()],
        marker={
            "color": [BLUE if name == study.evaluation.table else GREY for name in found],
            "size": 11,
            "symbol": "square",
        },
        hoverinfo="skip",
    )
