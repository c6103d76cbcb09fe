"""One of the paper's tables as curves, with our rerun over it."""

import pandas as pd
import plotly.graph_objects as go

from efs.charts.theme import new_figure
from efs.methods.table import COLOURS, METHODS


def tables_figure(published: pd.DataFrame, rerun: pd.DataFrame | None) -> go.Figure:
    figure = new_figure("Features kept", "Accuracy (%)", height=390, showlegend=True)
    for source, table, dash in ("published", published, "dot"), ("rerun", rerun, "solid"):
        for key, method in METHODS.items():
            if table is not None and method.name in table:
                figure.add_scatter(
                    name=f"{method.name}, {source}",
                    x=table["Features"].tolist(),
                    y=table[method.name].tolist(),
                    mode="lines" if table is published else "lines+markers",
                    line={"color": COLOURS[key], "dash": dash},
                )
    return figure.update_xaxes(type="log", tickvals=published["Features"].tolist())
