"""One new sample: where it lies among the study's, and what moved it there."""

import numpy as np
import plotly.graph_objects as go
from scipy.special import logit

from efs.charts.theme import BLUE, GREY, INK, VERMILION, class_colours, new_figure, plain
from efs.outcomes import Survival, Values
from efs.study.external.contributions import Contributions
from efs.study.results import Results

MOST_BARS = 15


def score_title(found: Contributions, row: int) -> str:
    predictor = found.predictor
    if predictor.classes:
        return f"log odds of {plain(predictor.classes[found.targets[row]], 30)}"
    if isinstance(predictor.outcome, Values):
        return f"predicted {plain(predictor.outcome.title, 40)}"
    return "risk score"


def position_chart(found: Contributions, study: Results, row: int) -> go.Figure:
    outcome = study.held_out.tested.outcome
    scores = found.among_the_study(study, row)
    groups = np.full(len(scores), "The study")
    if study.classes:
        groups = np.array(study.classes)[outcome.categories.y]
    elif isinstance(outcome, Survival):
        groups = np.where(outcome.events, "With the event", "Without it")
    colours = class_colours(groups)
    title = score_title(found, row)
    height = min(130 + 45 * len(colours), 330)
    figure = new_figure(title[0].upper() + title[1:], height=height, showlegend=False)
    for name, colour in colours.items():
        figure.add_box(
            x=scores[groups == name].tolist(),
            name=plain(name, 24),
            boxpoints="all",
            pointpos=0,
            jitter=0.7,
            marker={"color": colour, "size": 4},
            line_width=1,
            hoverinfo="skip",
        )
    if test := found.predictor.diagnosis:
        figure.add_vline(
            logit(test.threshold_at(found.predictor.prevalence)),
            line={"color": GREY, "dash": "dot"},
            annotation={"text": "threshold", "font_color": GREY},
            annotation_position="bottom right",
        )
    line = {"color": INK, "width": 3}
    figure.add_vline(
        found.scores[row], line=line, annotation_text="this sample", annotation_position="top"
    )
    return figure.update_yaxes(type="category")


def parts_chart(found: Contributions, row: int) -> go.Figure:
    parts = found.parts.iloc[row].sort_values(key=abs, ascending=False)
    shown = parts.head(MOST_BARS)
    labels = [
        plain(name, 36) + (f" ({found.levels[name][row]:+.1f} SD)" if name in found.levels else "")
        for name in shown.index
    ]
    sizes = shown.tolist()
    if len(parts) > MOST_BARS:
        labels.append(f"{len(parts) - MOST_BARS:,} others")
        sizes.append(parts[MOST_BARS:].sum())
    places = list(range(len(sizes)))
    colours = [VERMILION if size > 0 else BLUE for size in sizes]
    bars = go.Bar(x=sizes, y=places, orientation="h", marker_color=colours, hoverinfo="x")
    title = f"Change in the {score_title(found, row)}"
    figure = new_figure(title, "", [bars], height=90 + 22 * len(sizes), margin_t=8)
    figure.add_vline(0, line={"color": GREY, "width": 1})
    return figure.update_yaxes(tickvals=places, ticktext=labels, autorange="reversed")
