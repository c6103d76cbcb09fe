"""The grid from which cross-validation chose λ1 and h."""

import plotly.graph_objects as go

from efs.charts.theme import SEQUENTIAL, VERMILION, new_figure
from efs.methods.gated.paper import GridSearch
from efs.outcomes import Outcome


def grid_figure(grid: GridSearch, outcome: Outcome) -> go.Figure:
    lambda1, h = grid.choice
    column = grid.lambda1s.index(lambda1)
    row = grid.hidden_units.index(h)
    figure = new_figure("Sparsity λ1", "Hidden units h", height=260)
    form = ".1%" if outcome.percent else ".2f"
    figure.add_heatmap(
        x=[f"{value:g}" for value in grid.lambda1s],
        y=[str(value) for value in grid.hidden_units],
        z=grid.scores.mean(axis=0).T.tolist(),
        colorscale=SEQUENTIAL,
        colorbar={"title": outcome.measure_title.replace(" ", "<br>"), "tickformat": form},
        texttemplate=f"%{{z:{form}}}",
        hovertemplate=f"λ1 = %{{x}}, h = %{{y}}: %{{z:{form}}}<extra></extra>",
        xgap=3,
        ygap=3,
    )
    corners = {"x0": column - 0.5, "x1": column + 0.5, "y0": row - 0.5, "y1": row + 0.5}
    figure.add_shape(type="rect", line={"color": VERMILION, "width": 4}, **corners)
    return figure.update_xaxes(type="category").update_yaxes(type="category")
