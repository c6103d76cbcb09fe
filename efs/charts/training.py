"""A training run as it unfolds: the paper's Fig. 3, beside the learning curves."""

from typing import Any

import numpy as np
import pandas as pd

from efs.charts.animation import Animation, Still, rounded
from efs.charts.gates import (
    FACTOR_TITLE,
    MOST_NAMED,
    ROLES,
    drawn_factors,
    factor_axis,
    name_tags,
    roles_of,
    short_name,
)
from efs.charts.theme import BLUE, GREY, INK, VERMILION, axis, new_figure, plain
from efs.methods.registry import PAPER
from efs.methods.task import best_first
from efs.outcomes import Outcome
from efs.training.run import TrainingRun
from efs.training.trace import Trace, rounds_survived

MAX_BARS = 120  # more features than this are drawn as dots
LEVEL_NAMES = 2
DOTS_OF_A_KIND = 150  # the widest gates, the highest Fisher ratios, and a sample of the rest
_ROUNDS = "Rounds survived"
_UPRIGHT = {"textangle": -90, "font": {"size": 11}}
_LEAST_RANGE = 0.3  # of α², so that closed gates look closed
_LEFT = (0, 0.6)
_RIGHT = (0.74, 1)

Group = tuple[str, str, np.ndarray]  # name, colour, positions among the run's columns
Picture = tuple[list[dict], dict[str, Any], list[dict]]  # traces, layout, the kept ones' names


def training_animation(run: TrainingRun) -> Animation:
    as_bars = len(run.dataset.features) <= MAX_BARS
    groups = _groups(run)
    heights = _heights(run, as_bars)
    curves = _curves(run)
    traces, layout, names = (_bars if as_bars else _dots)(run, groups, heights)
    steps = [frame.step for frame in run.trace]
    stills = []
    for count, (frame, drawn) in enumerate(zip(run.trace, heights, strict=True), 1):
        changes = [{"x": steps[:count], "y": curve["y"][:count]} for curve in curves]
        changes += [{"y": rounded(drawn[members])} for _, _, members in groups]
        left = f"{curves[1]['y'][count - 1]:,} of {len(drawn):,} {curves[1]['name'].lower()}"
        axes = {"yaxis": _bar_axis(run, heights[count - 1 :])} if as_bars else {}
        stills.append(Still(f"Step {frame.step:,} · {left}", dict(enumerate(changes)), axes))
    stills[-1].layout["annotations"] = names
    layout |= _curve_axes(run.trace, curves[1]["name"], run.outcome)
    return Animation(new_figure(data=[*curves, *traces], height=490, **layout), stills)


def _heights(run: TrainingRun, as_bars: bool) -> np.ndarray:
    """Frames × features: what ranks them. The recommended strategy's is how long they last."""
    factors = [frame.factors for frame in run.trace]
    if run.request.method == PAPER:
        return np.array(factors if as_bars else [*map(drawn_factors, factors)])
    return rounds_survived(run.trace)


def _kept(run: TrainingRun) -> np.ndarray:
    """Their positions among the run's columns, best first."""
    return pd.Index(run.columns).get_indexer(run.selection.kept if run.selection else [])


def _groups(run: TrainingRun) -> list[Group]:
    """By each feature's role if the data are synthetic, and otherwise by whether it is kept."""
    shown = _shown(run)
    if (roles := roles_of(run.dataset)) is not None:
        role = roles[run.columns[shown]]
        return [(name, colour, shown[role == key]) for key, (name, colour) in ROLES.items()]
    kept = np.isin(run.columns[shown], run.selection.kept if run.selection else [])
    others = "Others" if len(shown) == len(run.columns) else "Others (thinned)"
    return [(others, GREY, shown[~kept]), (f"Kept: top {run.request.size}", BLUE, shown[kept])]


def _shown(run: TrainingRun) -> np.ndarray:
    n = len(run.columns)
    many = DOTS_OF_A_KIND
    widest = best_first(np.sum([frame.factors**2 for frame in run.trace], axis=0))
    by_fisher = best_first(run.fisher)
    kept = np.flatnonzero(np.isin(run.columns, run.selection.kept[:many] if run.selection else []))
    parts = widest[:many], by_fisher[:many], by_fisher[:: max(1, n // many)], kept
    return np.unique(np.concatenate(parts))


def _names(run: TrainingRun, members: np.ndarray) -> list[str]:
    features = run.dataset.features
    descriptions = run.dataset.descriptions
    return [
        f"{plain(features[i], 60)}<br>{plain(descriptions[i], 60)}".removesuffix("<br>")
        for i in run.columns[members]
    ]


def _marks(run: TrainingRun, group: Group, heights: np.ndarray, **more: Any) -> dict[str, Any]:
    name, _, members = group
    return {
        "name": name,
        "legendgroup": name,
        "y": rounded(heights[members]),
        "customdata": run.columns[members].tolist(),
        "hovertext": _names(run, members),
        "hovertemplate": "%{hovertext}<br>%{y:.3g}<extra></extra>",
        **more,
    }


def _bars(run: TrainingRun, groups: list[Group], heights: np.ndarray) -> Picture:
    def bars(group: Group, heights: np.ndarray, **more: Any) -> dict[str, Any]:
        x = (run.columns[group[2]] + 1).tolist()
        marker = {"color": group[1]}
        return _marks(run, group, heights, type="bar", x=x, width=0.8, marker=marker, **more)

    traces = [bars(group, heights[-1]) for group in groups]
    traces += [bars(group, run.fisher, yaxis="y2", showlegend=False) for group in groups]
    n = len(run.dataset.features)
    layout = {
        "barmode": "overlay",
        "xaxis": axis("Feature number", _LEFT, anchor="y2", range=(0.4, n + 0.6)),
        "yaxis": _bar_axis(run, heights),
        "yaxis2": axis(run.filter_name, (0, 0.42), exponentformat="power", rangemode="tozero"),
    }
    return traces, layout, _bar_labels(run, heights[-1])


def _bar_axis(run: TrainingRun, heights: np.ndarray) -> dict[str, Any]:
    room = 1.4 if run.request.size <= LEVEL_NAMES else 1.7
    title = FACTOR_TITLE if run.request.method == PAPER else _ROUNDS
    return axis(title, (0.48, 1), range=(0, room * max(float(heights.max()), _LEAST_RANGE)))


def _bar_labels(run: TrainingRun, heights: np.ndarray) -> list[dict[str, Any]]:
    """A few names lie level, each lifted clear of the next. More stand upright."""
    kept = _kept(run)[:MOST_NAMED]
    labels = []
    for lift, i in enumerate(kept[::-1]):
        column = int(run.columns[i])
        level = len(kept) <= LEVEL_NAMES
        side = "left" if column < 0.8 * len(run.dataset.features) else "right"
        look = {"xanchor": side, "yshift": 14 * lift} if level else _UPRIGHT
        text = plain(short_name(run.dataset, column), 20 if level else 10)
        near = level & (abs(run.columns[kept] - column) < len(run.dataset.features) / 4)
        top = float(heights[kept[near]].max(initial=heights[i]))
        place = {"x": column + 1, "y": top, "yanchor": "bottom", "showarrow": False}
        labels.append({"text": text, **place, **look})
    return labels


def _dots(run: TrainingRun, groups: list[Group], heights: np.ndarray) -> Picture:
    traces = [
        _marks(
            run,
            (name, colour, members),
            heights[-1],
            mode="markers",
            x=rounded(run.fisher[members]),
            marker={"color": colour, "size": 5 if colour == GREY else 9, "opacity": 0.8},
        )
        for name, colour, members in groups
    ]
    kept = _kept(run)
    top = float(heights.max())
    if run.request.method == PAPER:
        y = np.log10(heights[-1, kept])
        y_axis = factor_axis(2 * top)
    else:
        y = heights[-1, kept]
        y_axis = axis(_ROUNDS, range=(-0.04 * top, 1.08 * top))
    right = float(run.fisher.max())
    span = np.array(y_axis["range"])
    named = [short_name(run.dataset, i) for i in run.columns[kept[:MOST_NAMED]]]
    names, reach = name_tags(named, run.fisher[kept], y, right, span)
    title = f"{run.filter_name}: each feature alone"
    x_axis = axis(title, _LEFT, exponentformat="power", range=reach)
    return traces, {"xaxis": x_axis, "yaxis": y_axis}, names


def _curves(run: TrainingRun) -> list[dict[str, Any]]:
    trace = run.trace

    def curve(name: str, values: list, panel: str, **line: str) -> dict[str, Any]:
        return {
            "name": name,
            "mode": "lines",
            "x": [frame.step for frame in trace],
            "y": values,
            "xaxis": "x3",
            "yaxis": panel,
            "line": {"color": INK, "width": 2, **line},
            "showlegend": panel == "y5",
            "legendrank": 2000,
        }

    if run.request.method == PAPER:
        left = curve("Gates open", [frame.open_gates for frame in trace], "y4")
    else:
        left = curve("Features left", [frame.inputs for frame in trace], "y4", shape="hv")
    return [
        curve("Objective", rounded([frame.objective for frame in trace]), "y3"),
        left,
        curve("Training", rounded([frame.training for frame in trace]), "y5", dash="dot"),
        curve("Validation", rounded([frame.validation for frame in trace]), "y5", color=VERMILION),
    ]


def _curve_axes(trace: Trace, left_title: str, outcome: Outcome) -> dict[str, Any]:
    """Fixed ranges, so that the curves grow and the axes stand still."""
    highest = max(frame.objective for frame in trace)
    lowest = min(min(frame.training, frame.validation) for frame in trace)
    counts = np.log10([0.8, 1.5 * len(trace[0].factors)]).tolist()
    return {
        "xaxis3": axis("Training step", _RIGHT, anchor="y5", range=(0, max(trace[-1].step, 1))),
        "yaxis3": axis("Objective", (0.72, 1), anchor="x3", range=(0, 1.05 * highest)),
        "yaxis4": axis(left_title, (0.4, 0.67), anchor="x3", type="log", range=counts, dtick=1),
        "yaxis5": axis(
            "Accuracy" if outcome.percent else outcome.measure_title,
            (0, 0.35),
            anchor="x3",
            range=(max(min(lowest, 0.5), -0.5) - 0.03, 1.03),
            tickformat=".0%" if outcome.percent else ".1f",
        ),
    }
