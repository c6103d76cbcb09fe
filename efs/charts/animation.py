"""A figure that changes step by step, for the dashboard to play."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Still:
    """How one moment differs from the figure, in plain values: Plotly's classes are slow."""

    caption: str
    traces: dict[int, dict[str, Any]]  # by position in the figure; each attribute is replaced whole
    layout: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Animation:
    figure: go.Figure
    stills: list[Still]


def rounded(values: ArrayLike) -> list[float]:
    """To four significant digits, which keeps a long animation quick to send."""
    return [float(f"{value:.4g}") for value in np.asarray(values).tolist()]


def unanswered(picture: go.Figure | Animation) -> go.Figure:
    """An animation's first moment, or a figure's bare axes."""
    if isinstance(picture, go.Figure):
        figure = go.Figure(picture).update_traces(opacity=0, hoverinfo="skip", hovertemplate=None)
        return figure.update_layout(showlegend=False)
    figure = go.Figure(picture.figure)
    for position, changes in picture.stills[0].traces.items():
        figure.data[position].update(changes)
    return figure
