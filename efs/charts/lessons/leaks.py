"""Accuracy on pure noise, measured wrongly and rightly."""

import plotly.graph_objects as go

from efs.charts.theme import BLUE, INK, VERMILION, new_figure
from efs.lessons.leaks import Leaks


def leaks_figure(leaks: Leaks) -> go.Figure:
    wrong = {
        "Features chosen<br>before the folds": leaks.selected_before,
        "Replicates split<br>across folds": leaks.replicates_split,
    }
    right = {
        "Features chosen<br>inside each fold": leaks.selected_inside,
        "Replicates kept<br>together": leaks.replicates_together,
    }
    figure = new_figure(y_title="Cross-validated accuracy", height=390, barmode="overlay")
    for name, colour, ways in ("Fooled", VERMILION, wrong), ("Honest", BLUE, right):
        figure.add_bar(
            name=name,
            x=list(ways),
            y=[scores.mean() for scores in ways.values()],
            marker_color=colour,
            texttemplate="%{y:.0%}",
            insidetextanchor="start",
            textfont={"size": 20, "color": "white"},
        )
    dots = [(way, score) for way, scores in (wrong | right).items() for score in scores]
    x, y = zip(*dots, strict=True)
    figure.add_scatter(name="One table of noise", x=x, y=y, mode="markers", marker_color=INK)
    truth = {"name": "The truth: 50%", "showlegend": True, "line": {"color": INK, "dash": "dash"}}
    figure.add_shape(type="line", xref="paper", x0=0, x1=1, y0=0.5, y1=0.5, **truth)
    figure.update_xaxes(
        categoryarray=[way for two in zip(wrong, right, strict=True) for way in two]
    )
    return figure.update_yaxes(range=(0, 1.03), tickformat=".0%")
