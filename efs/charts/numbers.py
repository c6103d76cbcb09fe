"""The numbers that a chart draws, as a table."""

import html
import re
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go


def numbers_of(figure: go.Figure) -> pd.DataFrame:
    """Tabulate every point by its `series`, `x` and `y`, with the titles of its axes.

    Where there are any, it also has the `panel`, the `name` of the point's sample or marker, a
    cell's `value` and `count`, and an interval's `low` and `high`.
    """
    table = pd.concat([_of_trace(figure, trace) for trace in figure.data], ignore_index=True)
    if table["panel"].nunique() < 2:
        table = table.drop(columns="panel")
    return table.dropna(axis=1, how="all")


def _of_trace(figure: go.Figure, trace: Any) -> pd.DataFrame:
    columns = {}
    if trace.type == "heatmap":
        cells = np.array(trace.z, float)
        y, x = np.indices(cells.shape).reshape(2, -1)
        columns = {"x": x, "y": y, "value": cells.ravel()}
        for name in (name for name in "xy" if trace[name] is not None):
            columns[name] = np.take([*map(_as_text, trace[name])], columns[name])
        if trace.customdata is not None:
            columns["count"] = np.ravel(trace.customdata)
    else:
        columns = {name: np.array(trace[name]) for name in "xy" if trace[name] is not None}
        names = trace.text if trace.type == "box" else trace.hovertext
        if names is not None and not isinstance(names, str):
            columns["name"] = np.array([*map(_as_text, names)])
        if trace.type == "box" and trace.y is None:
            columns["y"] = np.full(len(columns["x"]), trace.y0)
    for name in "xy":
        bars = getattr(trace, f"error_{name}", None)
        if bars and bars.array is not None:
            columns["low"] = columns[name] - np.array(bars.arrayminus)
            columns["high"] = columns[name] + np.array(bars.array)
    if trace.type == "scatter" and trace.mode == "text":
        columns["value"] = np.array(trace.text)
    table = pd.DataFrame(columns).reindex(
        columns=["x", "y", "value", "low", "high", "count", "name"]
    )
    for name in "xy":
        axis = figure.layout[f"{name}axis{(trace[f'{name}axis'] or name)[1:]}"]
        if axis.ticktext is not None and axis.type not in ("log", "category"):
            labels = dict(zip(axis.tickvals, map(_as_text, axis.ticktext), strict=True))
            table[name] = [labels.get(cell, cell) for cell in table[name]]
        table[f"{name}_title"] = _as_text(axis.title.text or "") or None
    series = _as_text(trace.name or trace.legendgroup or "")
    table.insert(0, "series", series or None)
    table.insert(0, "panel", int((trace.xaxis or "x")[1:] or 1))
    return table


def _as_text(markup: str) -> str:
    return html.unescape(re.sub(r"</?b>", "", markup.replace("<br>", " ")))
