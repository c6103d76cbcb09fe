"""Estimates with their 95% intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from efs.charts.theme import GREY, new_figure
from efs.outcomes import Outcome


def error_bars(middle: np.ndarray, low: np.ndarray, high: np.ndarray, colour: str = GREY) -> dict:
    return {"array": high - middle, "arrayminus": middle - low, "width": 0, "color": colour}


def scores_against_chance(
    outcome: Outcome,
    rows: Sequence[tuple[float, ...]],
    labels: list[str],
    chance: float,
    height: int,
    **look: Any,
) -> go.Figure:
    """Each row is a score with its interval's ends. `look` is that of their markers' trace."""
    unit = 100 if outcome.percent else 1
    score, low, high = unit * np.array(rows).T
    chance = unit * chance
    places = list(range(len(rows)))
    title = f"{outcome.measure_title}{outcome.axis_unit}, with 95% interval"
    figure = new_figure(title, height=height, showlegend=False, margin_t=24)
    bars = error_bars(score, low, high)
    figure.add_scatter(x=score, y=places, mode="markers", error_x=bars, **look)
    figure.add_vline(
        chance,
        line={"color": GREY, "dash": "dot"},
        annotation_text="chance",
        annotation_position="top",
    )
    ends = [min(low.min(), chance) - unit / 30, max(high.max(), chance) + unit / 30]
    return figure.update_xaxes(range=ends).update_yaxes(
        tickvals=places, ticktext=labels, range=[len(rows) - 0.4, -0.6], showgrid=False
    )
