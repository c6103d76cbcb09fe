"""The methods side by side."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from efs.charts.performance import SHARE_CELLS
from efs.charts.theme import GREY, INK, SYMBOLS, new_figure, translucent
from efs.methods.registry import COLOURS, COVARIATES_ALONE, METHODS, NAMES, PLAIN, RECOMMENDED
from efs.outcomes import Outcome
from efs.study.scoring.comparison import Comparison
from efs.study.study import Study

_TICK_GAP = 0.06  # the least share of the axis between two labelled sizes
_SYMBOLS = dict(zip(METHODS, SYMBOLS, strict=False))


def accuracy_curves(comparison: Comparison, balanced: bool = True) -> go.Figure:
    """With bands of one standard error, and the networks on all features as level lines."""
    outcome = comparison.outcome
    names = comparison.names
    measure = outcome.measure_title if balanced else "Accuracy"
    unit = 100 if outcome.percent else 1
    figure = new_figure("Features kept", f"{measure}, held out{outcome.axis_unit}", height=420)
    curves = comparison.curves(balanced)
    curves["shown"] = curves["accuracy"].map(outcome.shown)
    curves[["accuracy", "error"]] *= unit
    by_method = dict(list(curves.groupby("method")))
    for method in comparison.methods:
        if len(comparison.folds) > 1:
            figure.add_trace(_band(method, by_method[method], unit))
    for method in comparison.references:
        figure.add_trace(_level(method, by_method[method].iloc[0], comparison.sizes))
    for method in reversed(comparison.methods):  # so that the recommended one is drawn on top
        figure.add_trace(_curve(method, names[method], by_method[method]))

    chance = unit * _chance(comparison, balanced)
    lowest = (curves["accuracy"] - curves["error"].fillna(0)).min()
    if lowest < chance + unit / 10:
        label = {"text": "chance", "textposition": "end", "font": {"color": GREY}}
        figure.add_hline(chance, line={"color": GREY, "width": 1}, label=label)
        lowest = min(lowest, chance)
    ticks = _spaced(comparison.sizes)
    return figure.update_layout(
        hovermode="x unified",
        hoverdistance=-1,
        legend_traceorder="normal",
        xaxis={
            "type": "log",
            "tickvals": ticks,
            "ticktext": [*map("{:,}".format, ticks[:-1]), f"all {ticks[-1]:,}"],
            "hoverformat": ",d",
        },
        yaxis_range=_range(outcome, lowest, (curves["accuracy"] + curves["error"].fillna(0)).max()),
    )


def study_curves(study: Study, balanced: bool = True) -> go.Figure:
    """With the verdict and its interval at the panel's size."""
    figure = accuracy_curves(study.comparison, balanced)
    found = study.evaluation
    if not balanced:
        return figure
    outcome = study.design.outcome
    (floor, top) = figure.layout.yaxis.range
    estimate, low, high = (100 if outcome.percent else 1) * np.array(
        [found.estimate, *found.interval]
    )
    below, above = _range(outcome, low, high)
    return figure.add_scatter(
        x=[study.panel.size],
        y=[estimate],
        name="Reported estimate, with its 95% interval",
        mode="markers",
        marker={"symbol": "star", "size": 15, "color": INK},
        error_y={"array": [high - estimate], "arrayminus": [estimate - low], "color": INK},
        hoverinfo="skip",
    ).update_yaxes(range=[min(floor, below), max(top, above)])


def _range(outcome: Outcome, lowest: float, highest: float) -> list[float]:
    if outcome.percent:
        return [max(5 * ((lowest - 1) // 5), 0), 101]
    return [max(lowest - 0.02, -0.5), min(highest + 0.02, 1.01)]  # R² has no lower limit


def _curve(method: str, name: str, points: pd.DataFrame) -> go.Scatter:
    return go.Scatter(
        x=points["size"].tolist(),
        y=points["accuracy"].tolist(),
        name=name,
        legendgroup=method,
        legendrank=list(NAMES).index(method),
        mode="lines+markers",
        line={"color": COLOURS[method], "width": 3.5 if method == RECOMMENDED else 2},
        marker={"symbol": _SYMBOLS.get(method), "size": 8},
        text=points["shown"].tolist(),
        customdata=points["size"].tolist(),
        hovertemplate="%{text}",
    )


def _band(method: str, points: pd.DataFrame, unit: int) -> go.Scatter:
    sizes, mean, error = (points[name].to_numpy() for name in ("size", "accuracy", "error"))
    return go.Scatter(
        x=[*sizes, *sizes[::-1]],
        y=np.clip([*(mean + error), *(mean - error)[::-1]], -unit, unit).tolist(),
        legendgroup=method,
        showlegend=False,
        mode="none",
        fill="toself",
        fillcolor=translucent(COLOURS[method], 0.13),
        hoverinfo="skip",
    )


def _level(method: str, point: pd.Series, sizes: list[int]) -> go.Scatter:
    return go.Scatter(
        x=sizes,
        y=[point["accuracy"]] * len(sizes),
        name=NAMES[method] if method == COVARIATES_ALONE else f"{NAMES[method]}, all features",
        legendrank=list(NAMES).index(method),
        mode="lines",
        line={"color": COLOURS[method], "width": 2, "dash": "dot" if method == PLAIN else "dash"},
        hovertemplate=point["shown"],
    )


def _chance(comparison: Comparison, balanced: bool) -> float:
    """The best that one answer for every sample can score."""
    if comparison.by_site and balanced:
        sites = (comparison.outcome.take(comparison.folds[k].test) for k in comparison.scored)
        return float(np.mean([site.chance for site in sites]))
    tested = comparison.outcome.take(np.concatenate([fold.test for fold in comparison.folds]))
    return tested.chance if balanced else np.bincount(tested.strata).max() / len(tested)


def _spaced(sizes: list[int]) -> list[int]:
    kept = [sizes[-1]]
    for size in reversed(sizes):
        if np.log(kept[0] / size) > _TICK_GAP * np.log(sizes[-1] / sizes[0]):
            kept.insert(0, size)
    return kept


def overlap_map(comparison: Comparison, size: int) -> go.Figure:
    overlap = comparison.overlap(size)
    names = [comparison.names[method].replace(" (", "<br>(") for method in overlap.index]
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
