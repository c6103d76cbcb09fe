"""How far down each method's ranking XOR's two features lie, as noise is added."""

import numpy as np
import plotly.graph_objects as go

from efs.charts.theme import GREY, SYMBOLS, new_figure
from efs.lessons.haystack import NOISE_COUNTS, SEARCHERS, Search
from efs.methods.table import COLOURS, NAMES

_PLACES = (10, 30, 100, 300, 1000, 3000)


def haystack_figure(searches: list[Search]) -> go.Figure:
    figure = new_figure("Noise features", "Features to keep, to have both x1 and x2", height=390)
    counts = np.array(NOISE_COUNTS)
    guess = 2 * (counts + 3) / 3  # the mean of the later of two places drawn at random
    line = {"color": GREY, "dash": "dot"}
    figure.add_scatter(name="A random ranking", x=counts, y=guess, mode="lines", line=line)
    for k, method in reversed(list(enumerate(SEARCHERS))):
        figure.add_scatter(
            name=NAMES[method],
            x=[search.noise for search in searches],
            y=[search.needed[method] for search in searches],
            mode="lines+markers",
            line_color=COLOURS[method],
            marker={"symbol": SYMBOLS[k], "size": 14 if k else 9},
            legendrank=k + 1,
        )
    figure.update_xaxes(type="log", tickvals=NOISE_COUNTS)
    return figure.update_yaxes(
        type="log", tickvals=[2, *_PLACES], ticktext=["2: found", *map(str, _PLACES)]
    )
