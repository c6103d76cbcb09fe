"""The objective under SCG and under gradient descent, for equal work."""

import numpy as np
import plotly.graph_objects as go

from efs.charts.theme import BLUE, ORANGE, new_figure
from efs.lessons.descent import SCG_COST, Race


def race_figure(race: Race) -> go.Figure:
    work = f"Work, in steps of gradient descent (a step of SCG counts as {SCG_COST:g})"
    figure = new_figure(work, "Objective (lower is better)", height=390, yaxis_type="log")
    descent = f"Gradient descent, learning rate {race.rate:g}"
    figure.add_scatter(name=descent, y=race.descent, line_color=ORANGE)
    return figure.add_scatter(
        name="Scaled conjugate gradient (SCG)",
        x=SCG_COST * np.arange(len(race.scg)),
        y=race.scg,
        line={"color": BLUE, "width": 3},
    ).update_yaxes(dtick="D2", minorloglabels="complete")
