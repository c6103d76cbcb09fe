"""Two features against each other, by class."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from efs.charts.theme import GREY, class_colours, class_symbols, new_figure, plain, short_names
from efs.data.dataset import Dataset

MAX_POINTS = 2000
_CROWDED = 300


def scatter_by_class(
    values: np.ndarray, titles: Sequence[str], labels: np.ndarray, samples: np.ndarray
) -> go.Figure:
    """`values` is samples × 2, and `titles` are already escaped."""
    figure = new_figure(titles[0], titles[1], uirevision=str(titles), height=420)
    symbols = class_symbols(labels)
    size = 7 if len(labels) <= _CROWDED else 5
    for name, colour in class_colours(labels).items():
        members = np.flatnonzero(labels == name)[:: -(-len(labels) // MAX_POINTS)]
        figure.add_scatter(
            name=short_names(np.unique(labels), 40)[name],
            mode="markers",
            x=values[members, 0],
            y=values[members, 1],
            marker={"color": colour, "symbol": symbols[name], "size": size, "opacity": 0.75},
            hovertext=[plain(sample, 60) for sample in samples[members]],
        )
    return figure.update_layout(legend_itemsizing="constant")


def with_shared_factor(figure: go.Figure, values: np.ndarray) -> go.Figure:
    """Add the line along which two correlated features vary together, at their typical ratio."""
    x, y = values[~np.isnan(values).any(axis=1)].T
    ends = np.array([x.min(), x.max()])
    heights = y.mean() + np.sign(np.cov(x, y)[0, 1]) * y.std() / x.std() * (ends - x.mean())
    line = {"color": GREY, "dash": "dash", "width": 1.5}
    return figure.add_shape(
        type="line", x0=ends[0], x1=ends[1], y0=heights[0], y1=heights[1], line=line, layer="below"
    )


def pair_figure(dataset: Dataset, pair: tuple[int, int], rows: np.ndarray) -> go.Figure:
    """The values as read, of these samples."""
    titles = [plain(dataset.label_of(i), 50) for i in pair]
    values = dataset.values[np.ix_(rows, np.array(pair))]
    return scatter_by_class(
        values, titles, dataset.categories[rows], np.array(dataset.samples)[rows]
    )
