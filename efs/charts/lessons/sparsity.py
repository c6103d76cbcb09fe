"""The prior of the paper's Fig. 2, and where each gate ends up as λ1 rises."""

import numpy as np
import plotly.graph_objects as go

from efs.charts.gates import FACTOR_TITLE, ROLES
from efs.charts.theme import BLUE, INK, VERMILION, axis, new_figure, translucent
from efs.lessons.sparsity import LAMBDA1S, NAMES, Path, prior

_PRIOR_AXIS = np.concatenate([[-40, -1e-9], np.linspace(0, 200, 200)])
_CLOSED = 1e-4


def sparsity_figure(path: Path, lambda1: float) -> go.Figure:
    factors = np.maximum([path.ends[each].factors for each in LAMBDA1S], _CLOSED)
    figure = new_figure(
        height=390,
        xaxis=axis(FACTOR_TITLE, (0, 0.27)),
        yaxis=axis("Prior belief, as a share of its peak", range=(0, 1.05)),
        xaxis2=axis("Sparsity λ1", (0.39, 1), anchor="y3", type="log", tickvals=LAMBDA1S),
        yaxis2=axis(
            FACTOR_TITLE,
            (0.38, 1),
            anchor="x2",
            type="log",
            tickvals=[_CLOSED, 0.01, 1, 100],
            ticktext=["closed", "0.01", "1", "100"],
        ),
        yaxis3=axis("Accuracy", (0, 0.3), anchor="x2", range=(0.42, 1.04), tickformat=".0%"),
    )
    figure.update_layout(xaxis2_ticktext=[f"{each:g}" for each in LAMBDA1S])
    figure.add_scatter(
        name="Laplace prior",
        x=_PRIOR_AXIS,
        y=prior(lambda1, _PRIOR_AXIS),
        line_color=INK,
        fill="tozeroy",
        fillcolor=translucent(BLUE, 0.15),
    )
    for column, name in enumerate(NAMES):
        role, colour = ROLES["relevant" if column < 2 else "noise"]
        figure.add_scatter(
            name=role,
            x=LAMBDA1S,
            y=factors[:, column],
            xaxis="x2",
            yaxis="y2",
            mode="lines",
            line={"color": colour, "width": 3 if column < 2 else 1},
            legendgroup=role,
            showlegend=column in (0, 2),
            hovertemplate=f"{name}: α² %{{y:.3g}}<extra></extra>",
        )
    accuracy = [path.ends[each].validation for each in LAMBDA1S]
    figure.add_scatter(
        name="New samples", x=LAMBDA1S, y=accuracy, xaxis="x2", yaxis="y3", line_color=VERMILION
    )
    line = {"color": INK, "dash": "dash"}
    return figure.add_shape(
        type="line", xref="x2", yref="paper", x0=lambda1, x1=lambda1, y0=0, y1=1, line=line
    )
