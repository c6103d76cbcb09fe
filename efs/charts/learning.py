"""The score against the number of samples."""

import numpy as np
import plotly.graph_objects as go

from efs.charts.theme import BLUE, GREY, ORANGE, new_figure
from efs.study.scoring.held_out import WITH_COVARIATES, WITHOUT_PANEL
from efs.study.study import Study


def learning_chart(study: Study) -> go.Figure:
    assert study.learning
    outcome = study.design.outcome
    unit = 100 if outcome.percent else 1
    samples, scores = np.array(study.learning.points).T
    title = f"{outcome.measure_title}{outcome.axis_unit}"
    figure = new_figure("Samples trained on, in each fold", title, height=320, showlegend=True)
    gain = study.evaluation.over_covariates
    name = WITH_COVARIATES if gain else "Measured"
    figure.add_scatter(x=samples, y=unit * scores, name=name, mode="lines+markers", line_color=BLUE)
    if gain:
        figure.add_scatter(
            x=samples[[0, -1]],
            y=[unit * gain.estimate] * 2,
            name=f"{WITHOUT_PANEL}, on all samples",
            mode="lines",
            line={"color": ORANGE, "dash": "dashdot"},
        )
    if forecast := study.learning.forecast:
        figure.add_scatter(
            x=[samples[-1], 2 * samples[-1]],
            y=[unit * scores[-1], unit * forecast.estimate],
            name=f"Rough forecast for a study of {forecast.samples:,}",
            mode="lines",
            line={"color": GREY, "dash": "dash"},
        )
    best = max(scores.max(), forecast.estimate if forecast else 0, gain.estimate if gain else 0)
    ends = [min(scores.min(), study.evaluation.chance) - 0.02, min(best + 0.1, 1.01)]
    return figure.update_xaxes(rangemode="tozero").update_yaxes(range=[unit * end for end in ends])
