"""Two features against each other, by class."""

import numpy as np
import plotly.graph_objects as go

from efs.charts.theme import class_colours, class_symbols, new_figure, plain
from efs.data.dataset import Dataset

MAX_POINTS = 2000


def pair_figure(dataset: Dataset, pair: tuple[int, int], rows: np.ndarray) -> go.Figure:
    """The values as read, of these samples."""
    assert dataset.labels is not None
    rows = rows[:: -(-len(rows) // MAX_POINTS)]
    titles = [plain(dataset.features[i], 50) for i in pair]
    figure = new_figure(titles[0], titles[1], uirevision=str(pair), height=420)
    colours, symbols = class_colours(dataset.labels), class_symbols(dataset.labels)
    for name, colour in colours.items():
        members = rows[dataset.labels[rows] == name]
        figure.add_scatter(
            name=plain(name, 40),
            mode="markers",
            x=dataset.values[members, pair[0]],
            y=dataset.values[members, pair[1]],
            marker={"color": colour, "symbol": symbols[name], "opacity": 0.75},
            hovertext=[plain(dataset.samples[i], 60) for i in members],
        )
    return figure
