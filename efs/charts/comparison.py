"""The methods side by side."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from efs.charts.performance import SHARE_CELLS
from efs.charts.theme import GREY, INK, SYMBOLS, new_figure, translucent
from efs.methods.registry import COLOURS, GATED, METHODS, NAMES, RECOMMENDED
from efs.study.comparison import Comparison
from efs.study.study import Study

_TICK_GAP = 0.06  # the least share of the axis between two labelled sizes
_SYMBOLS = dict(zip(METHODS, SYMBOLS, strict=False))


def accuracy_curves(comparison: Comparison, balanced: bool = True) -> go.Figure:
    """With bands of one standard error, and the networks on all features as level lines."""
    measure = "Balanced accuracy" if balanced else "Accuracy"
    figure = new_figure("Features kept", f"{measure} on held-out samples (%)", height=420)
    curves = comparison.curves(balanced)
    curves[["accuracy", "error"]] *= 100
    by_method = dict(list(curves.groupby("method")))
    for method in comparison.methods:
        if len(comparison.folds) > 1:
            figure.add_trace(_band(method, by_method[method]))
    for method in comparison.references:
        figure.add_trace(_level(method, by_method[method]["accuracy"].iloc[0], comparison.sizes))
    for method in reversed(comparison.methods):  # so that the recommended one is drawn on top
        figure.add_trace(_curve(method, by_method[method]))

    chance = _chance(comparison, balanced)
    lowest = (curves["accuracy"] - curves["error"].fillna(0)).min()
    if lowest < chance + 10:
        label = {"text": "chance", "textposition": "end", "font": {"color": GREY}}
        figure.add_hline(chance, line={"color": GREY, "width": 1}, label=label)
        lowest = min(lowest, chance)
    ticks = _spaced(comparison.sizes)
    return figure.update_layout(
        hovermode="x unified",
        legend_traceorder="normal",
        xaxis={
            "type": "log",
            "tickvals": ticks,
            "ticktext": [*map("{:,}".format, ticks[:-1]), f"all {ticks[-1]:,}"],
            "hoverformat": ",d",
        },
        yaxis_range=[max(5 * ((lowest - 1) // 5), 0), 101],
    )


def study_curves(study: Study, balanced: bool = True) -> go.Figure:
    """With the verdict and its interval at the panel's size."""
    figure, found = accuracy_curves(study.comparison, balanced), study.evaluation
    if not balanced:
        return figure
    estimate, (low, high) = 100 * found.estimate, 100 * np.array(found.interval)
    floor = min(figure.layout.yaxis.range[0], max(5 * ((low - 1) // 5), 0))
    return figure.add_scatter(
        x=[study.panel.size],
        y=[estimate],
        name="The verdict, with its 95% interval",
        mode="markers",
        marker={"symbol": "star", "size": 15, "color": INK},
        error_y={"array": [high - estimate], "arrayminus": [estimate - low], "color": INK},
        hovertemplate=f"{round(estimate)}%",
    ).update_yaxes(range=[floor, 101])


def _curve(method: str, points: pd.DataFrame) -> go.Scatter:
    return go.Scatter(
        x=points["size"].tolist(),
        y=points["accuracy"].tolist(),
        name=NAMES[method],
        legendgroup=method,
        legendrank=list(NAMES).index(method),
        mode="lines+markers",
        line={"color": COLOURS[method], "width": 3.5 if method == RECOMMENDED else 2},
        marker={"symbol": _SYMBOLS.get(method), "size": 8},
        text=points["accuracy"].round().tolist(),
        hovertemplate="%{text}%",
    )


def _band(method: str, points: pd.DataFrame) -> go.Scatter:
    sizes, mean, error = (points[name].to_numpy() for name in ("size", "accuracy", "error"))
    return go.Scatter(
        x=[*sizes, *sizes[::-1]],
        y=np.clip([*(mean + error), *(mean - error)[::-1]], 0, 100).tolist(),
        legendgroup=method,
        showlegend=False,
        mode="none",
        fill="toself",
        fillcolor=translucent(COLOURS[method], 0.13),
        hoverinfo="skip",
    )


def _level(method: str, accuracy: float, sizes: list[int]) -> go.Scatter:
    return go.Scatter(
        x=sizes,
        y=[accuracy] * len(sizes),
        name=f"{NAMES[method]}, all features",
        legendrank=list(NAMES).index(method),
        mode="lines",
        line={"color": COLOURS[method], "width": 2, "dash": "dash" if method == GATED else "dot"},
        hovertemplate=f"{round(accuracy)}%",
    )


def _chance(comparison: Comparison, balanced: bool) -> float:
    """The best that one answer for every sample can score, in percent."""
    tested = np.concatenate([comparison.outcome.y[fold.test] for fold in comparison.folds])
    counts = np.unique(tested, return_counts=True)[1]
    return float(100 / len(counts) if balanced else 100 * counts.max() / counts.sum())


def _spaced(sizes: list[int]) -> list[int]:
    kept = [sizes[-1]]
    for size in reversed(sizes):
        if np.log(kept[0] / size) > _TICK_GAP * np.log(sizes[-1] / sizes[0]):
            kept.insert(0, size)
    return kept


def overlap_map(comparison: Comparison, size: int) -> go.Figure:
    overlap = comparison.overlap(size)
    names = [NAMES[method].replace(" (", "<br>(") for method in overlap.index]
    cells = go.Heatmap(
        z=overlap.to_numpy().tolist(),
        x=names,
        y=names,
        text=overlap.map(lambda share: "" if np.isnan(share) else f"{share:.0%}").to_numpy(),
        texttemplate="%{text}",
        textfont_size=13,
        hoverinfo="skip",
        **SHARE_CELLS,
    )
    figure = new_figure(height=150 + 45 * len(names), margin_t=10, yaxis_autorange="reversed")
    bare = {"showgrid": False, "showline": False, "ticks": "", "tickfont_size": 12}
    return figure.add_trace(cells).update_xaxes(**bare).update_yaxes(**bare)
