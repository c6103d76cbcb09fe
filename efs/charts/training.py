"""A training run as it unfolds: the paper's Fig. 3, beside the learning curves."""

from typing import Any

import numpy as np

from efs.charts.animation import Animation, Still, rounded
from efs.charts.gates import FACTOR_TITLE, ROLES, roles_of
from efs.charts.theme import BLUE, GREY, INK, VERMILION, axis, new_figure, plain
from efs.methods.registry import PAPER
from efs.methods.task import best_first
from efs.outcomes import Outcome
from efs.training.run import TrainingRun
from efs.training.trace import Trace

MAX_BARS = 120  # more features than this are drawn as dots
NAMED_BARS = 2
DOTS_OF_A_KIND = 150  # the widest gates, the highest Fisher ratios, and a sample of the rest
_CLOSED = 1e-4  # where the logarithmic axis ends
_LEAST_RANGE = 0.3  # of α², so that closed gates look closed
_LEFT, _RIGHT = (0, 0.6), (0.74, 1)

Group = tuple[str, str, np.ndarray]  # name, colour, positions among the run's columns


def training_animation(run: TrainingRun) -> Animation:
    as_bars = len(run.dataset.features) <= MAX_BARS
    groups = _groups(run)
    traces, layout = _bars(run, groups) if as_bars else _dots(run, groups)
    curves = _curves(run)
    steps = [frame.step for frame in run.trace]
    stills = []
    for count, frame in enumerate(run.trace, 1):
        factors = frame.factors if as_bars else np.maximum(frame.factors, _CLOSED)
        changes = [{"x": steps[:count], "y": curve["y"][:count]} for curve in curves]
        changes += [{"y": rounded(factors[members])} for _, _, members in groups]
        left = f"{curves[1]['y'][count - 1]:,} of {len(factors):,} {curves[1]['name'].lower()}"
        axes = {"yaxis": _factor_axis(run.trace[count - 1 :])} if as_bars else {}
        stills.append(Still(f"Step {frame.step:,} · {left}", dict(enumerate(changes)), axes))
    if as_bars and run.selection:
        stills[-1].layout["annotations"] = _bar_labels(run)
    layout |= _curve_axes(run.trace, curves[1]["name"], run.outcome)
    return Animation(new_figure(data=[*curves, *traces], height=490, **layout), stills)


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
    n, many = len(run.columns), DOTS_OF_A_KIND
    widest = best_first(np.sum([frame.factors**2 for frame in run.trace], axis=0))
    by_fisher = best_first(run.fisher)
    kept = np.flatnonzero(np.isin(run.columns, run.selection.kept[:many] if run.selection else []))
    parts = widest[:many], by_fisher[:many], by_fisher[:: max(1, n // many)], kept
    return np.unique(np.concatenate(parts))


def _names(run: TrainingRun, members: np.ndarray) -> list[str]:
    features, descriptions = run.dataset.features, run.dataset.descriptions
    return [
        f"{plain(features[i], 60)}<br>{plain(descriptions[i], 60)}".removesuffix("<br>")
        for i in run.columns[members]
    ]


def _bars(run: TrainingRun, groups: list[Group]) -> tuple[list[dict], dict[str, Any]]:
    def bars(group: Group, heights: np.ndarray, symbol: str, **more: Any) -> dict[str, Any]:
        name, colour, members = group
        return {
            "type": "bar",
            "name": name,
            "legendgroup": name,
            "x": (run.columns[members] + 1).tolist(),
            "y": rounded(heights[members]),
            "width": 0.8,
            "marker": {"color": colour},
            "hovertext": _names(run, members),
            "hovertemplate": f"%{{hovertext}}<br>{symbol} %{{y:.3g}}<extra></extra>",
            **more,
        }

    traces = [bars(group, run.trace[-1].factors, "α²") for group in groups]
    traces += [bars(group, run.fisher, "Filter", yaxis="y2", showlegend=False) for group in groups]
    return traces, {
        "barmode": "overlay",
        "xaxis": axis(
            "Feature number", _LEFT, anchor="y2", range=(0.4, len(run.dataset.features) + 0.6)
        ),
        "yaxis": _factor_axis(run.trace),
        "yaxis2": axis(run.filter_name, (0, 0.42), exponentformat="power", rangemode="tozero"),
    }


def _factor_axis(frames: Trace) -> dict[str, Any]:
    return axis(FACTOR_TITLE, (0.48, 1), range=(0, 1.2 * max(_widest_gate(frames), _LEAST_RANGE)))


def _bar_labels(run: TrainingRun) -> list[dict[str, Any]]:
    """The widest gates by name, each lifted clear of the next."""
    factors = run.trace[-1].factors
    widest = best_first(factors)[: min(run.request.size, run.trace[-1].open_gates, NAMED_BARS)]
    return [
        {
            "text": plain(run.dataset.features[run.columns[i]], 20),
            "x": int(run.columns[i]) + 1,
            "y": float(factors[i]),
            "showarrow": False,
            "xanchor": "left" if run.columns[i] < 0.8 * len(run.dataset.features) else "right",
            "yanchor": "bottom",
            "yshift": 12 * lift,
        }
        for lift, i in enumerate(widest[::-1])
    ]


def _dots(run: TrainingRun, groups: list[Group]) -> tuple[list[dict], dict[str, Any]]:
    traces = [
        {
            "name": name,
            "mode": "markers",
            "x": rounded(run.fisher[members]),
            "y": rounded(np.maximum(run.trace[-1].factors[members], _CLOSED)),
            "marker": {"color": colour, "size": 5 if colour == GREY else 9, "opacity": 0.8},
            "hovertext": _names(run, members),
            "hovertemplate": "%{hovertext}<br>α² %{y:.3g}, filter %{x:.3g}<extra></extra>",
        }
        for name, colour, members in groups
    ]
    ticks = 10.0 ** np.arange(np.log10(_CLOSED), 5)
    return traces, {
        "xaxis": axis(
            f"{run.filter_name}: each feature judged alone", _LEFT, exponentformat="power"
        ),
        "yaxis": axis(
            f"{FACTOR_TITLE}: how far the gate is open",
            (0, 1),
            type="log",
            range=np.log10([_CLOSED / 1.5, 2 * _widest_gate(run.trace)]).tolist(),
            tickvals=ticks.tolist(),
            ticktext=["closed", *(f"{tick:g}" for tick in ticks[1:])],
        ),
    }


def _widest_gate(trace: Trace) -> float:
    return float(max(frame.factors.max() for frame in trace))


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
            "legend": "legend2",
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
        "legend2": {"x": 1, "xanchor": "right", "y": 0, "yanchor": "bottom", "font": {"size": 11}},
    }
