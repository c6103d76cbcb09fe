"""The Data page's charts: class sizes and a map of the samples."""

from collections import Counter

import numpy as np
import plotly.graph_objects as go

from efs.charts.theme import class_colours, class_symbols, new_figure, plain
from efs.data.dataset import Dataset
from efs.data.overview import Projection

HEIGHT = 300
MOST_BARS = 12


def class_sizes(labels: np.ndarray) -> go.Figure:
    colours, counts = class_colours(labels.tolist()), Counter(labels.tolist())
    names, sizes = zip(*counts.most_common(MOST_BARS), strict=True)
    bars = go.Bar(
        x=sizes,
        y=list(range(len(names))),
        orientation="h",
        marker_color=[colours[name] for name in names],
        text=[f"{size:,}" for size in sizes],
        textposition="outside",
        cliponaxis=False,
        hovertext=[plain(name) for name in names],
        hoverinfo="text+x",
    )
    title = "Samples" if len(counts) == len(names) else f"Samples ({MOST_BARS} largest classes)"
    # The bars keep their thickness when there are only two.
    spare = max(5 - len(names), 0) / 2 + 0.5
    ticks = {"tickvals": bars.y, "ticktext": [plain(name, 24) for name in names]}
    figure = new_figure(title, data=[bars], height=HEIGHT, showlegend=False)
    figure.update_yaxes(range=[len(names) - 1 + spare, -spare], showgrid=False, **ticks)
    return figure.update_xaxes(range=[0, 1.2 * sizes[0]])


def sample_map(dataset: Dataset, labels: np.ndarray, projection: Projection) -> go.Figure:
    colours, symbols = class_colours(labels.tolist()), class_symbols(labels.tolist())
    shown, crowded = labels[projection.rows], len(projection.rows) > 500
    points = [
        go.Scatter(
            x=projection.scores[shown == name, 0],
            y=projection.scores[shown == name, 1],
            name=plain(name, 24),
            mode="markers",
            marker={"color": colours[name], "symbol": symbols[name], "size": 4 if crowded else 8},
            opacity=0.85,
            hovertext=[plain(dataset.samples[row]) for row in projection.rows[shown == name]],
            hoverinfo="text+name",
        )
        for name in sorted(set(shown.tolist()))
    ]
    x_title, y_title = (
        f"Component {number} ({share:.0%} of variance)"
        for number, share in enumerate(projection.shares, 1)
    )
    figure = new_figure(x_title, y_title, points, height=HEIGHT, showlegend=len(points) <= 6)
    return figure.update_layout(uirevision=f"{dataset.name} {projection.shares}")
