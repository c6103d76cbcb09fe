"""The panel's markers at a glance."""

from itertools import compress
from textwrap import wrap

import numpy as np
import plotly.graph_objects as go

from efs.charts.intervals import error_bars
from efs.charts.theme import BLUE, GREY, new_figure, plain, short_names
from efs.study.study import Study
from efs.study.views.effects import MOST_IN_A_FOREST, evidence

TRUSTED = 0.1  # q


def marker_forest(study: Study, longest_name: int = 28) -> go.Figure:
    table = evidence(study).head(MOST_IN_A_FOREST)
    features = study.panel.features[:MOST_IN_A_FOREST]
    title = study.markers.title(study.diagnosis.positive if study.diagnosis else None)
    figures = table[["effect", "low", "high"]]
    is_ratio = study.markers.scale == "hazard ratio"
    if is_ratio:
        figures = 2 ** figures.clip(-30, 30)
        title = f"{study.markers.measure} for one standard deviation"
    labels = [study.source.label_of(i) for i in features]
    short = short_names(labels, longest_name)
    height = 140 + 20 * len(table)
    figure = new_figure(
        "<br>".join(map(plain, wrap(title, longest_name + 6, max_lines=3))),
        height=height,
        showlegend=True,
    )
    is_paired = table["acts_with"] != ""
    is_trusted = table["q"] < TRUSTED
    kinds = [
        (f"q < {TRUSTED}", is_trusted & ~is_paired, BLUE, "square"),
        (f"q < {TRUSTED} as a pair", is_trusted & is_paired, BLUE, "diamond-open"),
        ("May be chance" if table["q"].notna().any() else "No q", ~is_trusted, GREY, "square-open"),
    ]
    for name, which, colour, symbol in (kind for kind in kinds if kind[1].any()):
        effect, low, high = figures[which].to_numpy().T
        figure.add_scatter(
            x=effect,
            y=np.flatnonzero(which),
            name=name,
            mode="markers",
            marker={"color": colour, "size": 9, "symbol": symbol},
            error_x=error_bars(effect, low, high, colour),
            customdata=features[which].tolist(),
            hovertext=[plain(label) for label in compress(labels, which)],
            hovertemplate="%{hovertext}: %{x:.2f}<extra></extra>",
        )
    figure.add_vline(1 if is_ratio else 0, line={"color": GREY, "dash": "dot"})
    figure.update_yaxes(
        tickvals=list(range(len(table))),
        ticktext=[short[label] for label in labels],
        tickfont_size=11,
        range=[len(table) - 0.4, -0.6],
        showgrid=False,
    )
    return figure.update_xaxes(type="log", minorloglabels="complete") if is_ratio else figure
