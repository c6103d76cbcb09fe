"""The score against the number of samples."""

import numpy as np
import plotly.graph_objects as go

from efs.charts.theme import BLUE, GREY, new_figure
from efs.study.study import Study


def learning_chart(study: Study) -> go.Figure:
    assert study.learning
    outcome = study.design.outcome
    unit = 100 if outcome.percent else 1
    samples, scores = np.array(study.learning.points).T
    title = f"{outcome.measure_title}{outcome.axis_unit}"
    figure = new_figure("Samples trained on, in each fold", title, height=320, showlegend=True)
    figure.add_scatter(
        x=samples, y=unit * scores, name="Measured", mode="lines+markers", line_color=BLUE
    )
    if forecast := study.learning.forecast:
        figure.add_scatter(
            x=[samples[-1], 2 * samples[-1]],
            y=[unit * scores[-1], unit * forecast.estimate],
            name=f"Rough forecast for a study of {forecast.samples:,}",
            mode="lines",
            line={"color": GREY, "dash": "dash"},
        )
    best = max(scores.max(), forecast.estimate if forecast else 0)
    ends = [min(scores.min(), study.evaluation.chance) - 0.02, min(best + 0.1, 1.01)]
    return figure.update_xaxes(rangemode="tozero").update_yaxes(range=[unit * end for end in ends])
