"""Several training runs in one picture."""

from itertools import cycle
from typing import Any

import numpy as np
import plotly.graph_objects as go

from efs.charts.animation import rounded
from efs.charts.gates import CLOSED, FACTOR_TITLE, drawn_factors, factor_axis
from efs.charts.theme import BLUE, GREY, INK, ORANGE, PALETTE, VERMILION, axis, new_figure, plain
from efs.data.dataset import Dataset
from efs.methods.registry import PAPER
from efs.methods.task import best_first
from efs.outcomes import Outcome
from efs.training.path import SparsityPath
from efs.training.run import TrainingRun

FEATURES_EACH = 7
MOST_LINES = 150
NAMED_LINES = 6


def overlay(runs: dict[str, TrainingRun]) -> go.Figure:
    """Two runs on the same data, by their names: their best features, and their learning curves."""
    tables = [run.selection.table.set_index("feature") for run in runs.values() if run.selection]
    names = list(dict.fromkeys(n for t in tables for n in t.index[t["score"] > 0][:FEATURES_EACH]))
    first = next(iter(runs.values()))
    traces = []
    gates = all(r.request.method == PAPER for r in runs.values())
    columns = first.dataset.features
    for (name, run), table, colour in zip(runs.items(), tables, (BLUE, ORANGE), strict=True):
        scores = table["score"][names]
        own = colour == BLUE
        bars: dict[str, Any] = {
            "type": "bar",
            "orientation": "h",
            "marker": {"color": colour},
            "name": name,
        }
        bars |= {"x": rounded(scores / (1 if gates else scores.max() or 1)), "legendgroup": name}
        traces += [
            bars | {"y": list(range(len(names))), "customdata": [*map(columns.index, names)]},
            {
                "x": [frame.step for frame in run.trace],
                "y": rounded([frame.validation for frame in run.trace]),
                "mode": "lines",
                "line": {"color": colour, "dash": "solid" if own else "dash"},
                "name": name,
                "legendgroup": name,
                "showlegend": False,
                "xaxis": "x2",
                "yaxis": "y2",
            },
        ]
    rows: dict[str, Any] = {
        "tickvals": list(range(len(names))),
        "ticktext": [plain(n, 18) for n in names],
    }
    return new_figure(
        data=traces,
        height=360,
        xaxis=axis(FACTOR_TITLE if gates else "Score, as a share of the best", (0, 0.45)),
        yaxis=axis("", autorange="reversed", showgrid=False, **rows),
        xaxis2=axis("Training step", (0.58, 1), anchor="y2"),
        yaxis2=_score_axis(first.outcome, (0, 1), anchor="x2"),
    )


def path_figure(path: SparsityPath, dataset: Dataset, lambda1: float | None) -> go.Figure:
    """A gate's line is named if it stays open longest. Every dot holds its λ1, for a click."""
    factors = np.array([drawn_factors(f) for f in path.factors])
    stops = list(path.lambda1s)
    lasting = np.sum((factors > CLOSED) * (1 + factors / factors.max(axis=1, keepdims=True)), 0)
    drawn = best_first(lasting)[:MOST_LINES]
    colours = cycle(PALETTE[:NAMED_LINES])
    traces = []
    for place, i in enumerate(drawn):
        named = bool(place < NAMED_LINES and lasting[i])
        line = {"color": next(colours), "width": 2.5} if named else {"color": GREY, "width": 0.5}
        name = plain(dataset.features[path.columns[i]], 20)
        traces.append(
            {"name": name, "x": stops, "y": rounded(factors[:, i]), "customdata": stops}
            | {"mode": "lines", "line": line, "showlegend": named, "legendrank": place}
            | {"hovertemplate": f"{name} at λ1 = %{{x}}<extra></extra>"}
        )
    scores = {
        "x": stops,
        "y": rounded(path.validation),
        "customdata": stops,
        "text": [f"{count:,}" for count in np.sum(factors > CLOSED, axis=1)],
        "yaxis": "y2",
        "line": {"color": VERMILION},
        "showlegend": False,
        "hovertemplate": "λ1 = %{x}: %{y}, with %{text} gates open<extra></extra>",
    }
    ticks: dict[str, Any] = {"tickvals": stops, "ticktext": [f"{stop:g}" for stop in stops]}
    figure = new_figure(
        data=[*traces[::-1], scores],
        height=440,
        hoverdistance=-1,
        xaxis=axis("Sparsity λ1", anchor="y2", type="log", **ticks),
        yaxis=factor_axis(max(2 * factors.max(), 1), (0.38, 1)),
        yaxis2=_score_axis(dataset.design.outcome, (0, 0.32)),
    )
    if lambda1:
        at = {"xref": "x", "yref": "paper", "x0": lambda1, "x1": lambda1, "y0": 0, "y1": 1}
        figure.add_shape(type="line", line={"color": INK, "dash": "dash"}, **at)
    return figure


def _score_axis(outcome: Outcome, domain: tuple[float, float], **more: str) -> dict:
    title = "Validation<br>" + ("accuracy" if outcome.percent else outcome.measure_title)
    return axis(title, domain, tickformat=".0%" if outcome.percent else ".2f", **more)
