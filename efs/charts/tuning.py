"""The grid from which cross-validation chose λ1 and h."""

import plotly.graph_objects as go

from efs.charts.theme import SEQUENTIAL, VERMILION, new_figure
from efs.methods.gated.paper import GridSearch


def grid_figure(grid: GridSearch) -> go.Figure:
    lambda1, h = grid.choice
    column, row = grid.lambda1s.index(lambda1), grid.hidden_units.index(h)
    figure = new_figure("Sparsity λ1", "Hidden units h", height=260)
    figure.add_heatmap(
        x=[f"{value:g}" for value in grid.lambda1s],
        y=[str(value) for value in grid.hidden_units],
        z=grid.scores.mean(axis=0).T.tolist(),
        colorscale=SEQUENTIAL,
        colorbar={"title": "Balanced<br>accuracy", "tickformat": ".0%"},
        texttemplate="%{z:.1%}",
        hovertemplate="λ1 = %{x}, h = %{y}: %{z:.1%}<extra></extra>",
        xgap=3,
        ygap=3,
    )
    corners = {"x0": column - 0.5, "x1": column + 0.5, "y0": row - 0.5, "y1": row + 0.5}
    figure.add_shape(type="rect", line={"color": VERMILION, "width": 4}, **corners)
    return figure.update_xaxes(type="category").update_yaxes(type="category")
