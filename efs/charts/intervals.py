"""Estimates with their 95% intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from efs.charts.theme import GREY, ORANGE, new_figure
from efs.outcomes import Outcome
from efs.study.scoring.held_out import WITHOUT_PANEL


def error_bars(middle: np.ndarray, low: np.ndarray, high: np.ndarray, colour: str = GREY) -> dict:
    return {"array": high - middle, "arrayminus": middle - low, "width": 0, "color": colour}


def scores_against_chance(
    outcome: Outcome,
    rows: Sequence[tuple[float, ...]],
    labels: list[str],
    chance: float,
    height: int,
    covariates_alone: Sequence[float | None] = (),
    **look: Any,
) -> go.Figure:
    """Draw each row, which is a score with its interval's ends, beside any covariates' score.

    `look` is that of the rows' markers.
    """
    unit = 100 if outcome.percent else 1
    score, low, high = unit * np.array(rows).T
    chance = unit * chance
    places = list(range(len(rows)))
    title = f"{outcome.measure_title}{outcome.axis_unit}, with 95% interval"
    figure = new_figure(title, height=height, showlegend=False, margin_t=24)
    bars = error_bars(score, low, high)
    figure.add_scatter(x=score, y=places, mode="markers", error_x=bars, **look)
    alone = unit * np.array(covariates_alone, float)
    if np.isfinite(alone).any():
        marker = {"color": ORANGE, "symbol": "diamond-open", "size": 11, "line_width": 2}
        figure.add_scatter(x=alone, y=places, name=WITHOUT_PANEL, mode="markers", marker=marker)
        figure.update_traces(showlegend=False, selector=0)
        figure.update_layout(showlegend=True, legend={"x": 1, "xanchor": "right"})
    figure.add_vline(
        chance,
        line={"color": GREY, "dash": "dot"},
        annotation_text="chance",
        annotation_position="top",
    )
    drawn = np.r_[low, high, alone, chance]
    ends = [np.nanmin(drawn) - unit / 30, np.nanmax(drawn) + unit / 30]
    return figure.update_xaxes(range=ends).update_yaxes(
        tickvals=places, ticktext=labels, range=[len(rows) - 0.4, -0.6], showgrid=False
    )
