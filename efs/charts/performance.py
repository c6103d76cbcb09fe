"""How well samples were classified."""

from textwrap import wrap

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from efs.charts.theme import GREY, INK, SKY, new_figure, plain, short_names
from efs.study.scoring.held_out import WITH_COVARIATES, WITHOUT_PANEL
from efs.study.study import Study
from efs.study.views.class_tables import Confusion
from efs.wording import points, shortened

_MAX_NUMBERED_CLASSES = 16
_MAX_CLASSES_WITH_SHARES = 6
# A heat map of shares from 0 to 1, pale enough for black numbers on a light or a dark page.
SHARE_CELLS = {
    "colorscale": [[0, "#F2F2F2"], [1, SKY]],
    "textfont_color": "black",
    "zmin": 0,
    "zmax": 1,
    "showscale": False,
    "xgap": 2,
    "ygap": 2,
}


def confusion_matrix(confusion: Confusion) -> go.Figure:
    """Draw true × predicted classes, with each count and its share of the true class.

    The counts of any covariates alone are written under those, in square brackets.
    """
    counts, alone = confusion
    shares = _shares(counts)
    places = list(range(len(shares)))
    names = list(short_names(shares.index, 20).values())
    numbers = counts.map(_as_count)
    if len(shares) <= _MAX_CLASSES_WITH_SHARES:
        between = "<br>" if alone is None else " "
        numbers += shares.map(lambda share: f"{between}({points(share)}%)")
    if alone is not None:
        numbers += alone.map(lambda count: f"<br>[{_as_count(count)}]")
    cells = go.Heatmap(
        z=shares.to_numpy().tolist(),
        name=None if alone is None else WITH_COVARIATES,
        text=numbers.replace("0", "").to_numpy(),
        texttemplate="%{text}" if len(shares) <= _MAX_NUMBERED_CLASSES else "",
        textfont_size=15 if len(shares) <= (4 if alone is None else 2) else 11,
        customdata=counts.round(3).to_numpy().tolist(),
        hovertext=[[f"{true} called {called}" for called in names] for true in names],
        hovertemplate="%{hovertext}: %{customdata:,.3~f} (%{z:.0%})<extra></extra>",
        **SHARE_CELLS,
    )
    height = min(max(380, 160 + 26 * len(shares)), 900)
    figure = new_figure("Predicted class", "True class", height=height, margin_t=10)
    ticks = ["<br>".join(map(plain, wrap(name, 14))) for name in shortened(shares, 32).values()]
    axis = {
        "tickvals": places,
        "ticktext": ticks if len(shares) <= 4 else names,
        "showgrid": False,
        "showline": False,
    }
    figure.add_trace(cells).update_xaxes(**axis, autotickangles=[0, 90], ticklabeloverflow="allow")
    if alone is not None:  # for the figure's table of numbers
        hidden = {"z": _shares(alone).values.tolist(), "customdata": alone.values.tolist()}
        figure.add_heatmap(name=WITHOUT_PANEL, visible=False, **hidden)
    return figure.update_yaxes(**axis, autorange="reversed")


def _shares(counts: pd.DataFrame) -> pd.DataFrame:
    return counts.div(counts.sum(axis=1), axis=0).fillna(0)


def _as_count(count: float) -> str:
    return f"{count:,.1f}".removesuffix(".0")


def permutation_histogram(study: Study) -> go.Figure:
    assert study.permuted is not None
    outcome = study.design.outcome
    real = study.evaluation.statistic
    title = (
        f"Gain in {outcome.measure_in_words}" if study.design.covariates else outcome.measure_title
    )
    unit = 100 if outcome.percent else 1
    figure = new_figure(title + outcome.axis_unit, "Shuffles", height=300, bargap=0.05)
    figure.add_histogram(
        x=(unit * study.permuted).tolist(),
        xbins={"size": unit / 50},
        name="Shuffled outcomes",
        marker_color=GREY,
        hovertemplate="%{y} shuffles<extra></extra>",
    )
    line = {"color": INK, "width": 3}
    figure.add_vline(unit * real, line=line, name=f"Real: {outcome.shown(real)}", showlegend=True)
    ends = unit * np.quantile([*study.permuted, real], [0, 1]) + [-unit / 20, unit / 20]
    return figure.update_layout(showlegend=True, xaxis_range=ends.tolist())
