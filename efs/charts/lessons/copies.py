"""Which of several identical features each method keeps."""

import numpy as np
import plotly.graph_objects as go

from efs.charts.gates import FACTOR_TITLE, FISHER_TITLE
from efs.charts.theme import BLUE, GREY, ORANGE, axis, new_figure
from efs.lessons.copies import NOISE, CopiesRun
from efs.lessons.toy import SEEDS


def copies_figure(run: CopiesRun, seed: int) -> go.Figure:
    names = np.array(run.names)
    colours = np.array([BLUE] * run.copies + [ORANGE] + [GREY] * NOISE)
    features = {"type": "category", "categoryarray": run.names, "range": (-0.6, len(names) - 0.4)}
    figure = new_figure(
        height=390,
        showlegend=False,
        margin={"t": 16},
        xaxis=axis("Copies of gene A, gene B, and noise", (0, 0.5), anchor="y2", **features),
        yaxis=axis(FACTOR_TITLE, (0.55, 1)),
        yaxis2=axis(FISHER_TITLE, (0, 0.45), exponentformat="power"),
        xaxis3=axis("Gates left open by each seed", (0.6, 1), anchor="y3", **features),
        yaxis3=axis("Seed", anchor="x3", dtick=1, range=(len(SEEDS) - 0.5, -0.5)),
    )
    figure.add_bar(name="α²", x=names, y=run.factors[seed], marker_color=colours)
    figure.add_bar(name="FDR", x=names, y=run.fisher, marker_color=colours, yaxis="y2")
    seeds, columns = np.nonzero(run.factors)
    marker = {"color": colours[columns], "symbol": "square", "size": 13, "opacity": 1}
    figure.add_scatter(
        name="open",
        x=names[columns],
        y=seeds,
        mode="markers",
        marker=marker,
        xaxis="x3",
        yaxis="y3",
    )
    row = {"xref": "x3 domain", "yref": "y3", "x0": 0, "x1": 1, "y0": seed - 0.5, "y1": seed + 0.5}
    return figure.add_shape(type="rect", fillcolor=GREY, opacity=0.2, line_width=0, **row)
