"""Charts of a survival time, or of a value."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go

from efs.charts.theme import BLUE, GREY, ORANGE, VERMILION, axis, new_figure, plain, translucent
from efs.outcomes import Survival, Values
from efs.outcomes.incidence import Incidence, incidence
from efs.study.scoring.held_out import WITH_COVARIATES, WITHOUT_PANEL, HeldOut
from efs.study.scoring.risk import groupings
from efs.study.study import Study
from efs.wording import capitalised

_ROW = 22  # pixels, in the table of those at risk


def kaplan_meier(groups: dict[str, Survival], height: int = 420, model: str = "") -> go.Figure:
    """Draw each group's curve, with a tick for each censored sample and the numbers at risk.

    With competing events, the curves are Aalen and Johansen's cumulative incidences, which rise.
    The legend names any `model` that made the groups, or else counts their events.
    """
    groups = {name: group for name, group in groups.items() if len(group)}
    longest = max(group.times.max() for group in groups.values())
    marks = _round_times(longest)
    rises = any(group.competing is not None for group in groups.values())
    figure = new_figure(height=height)
    table = (len(groups) + 0.6) * _ROW / height
    for row, ((name, group), colour) in enumerate(
        zip(groups.items(), (BLUE, VERMILION), strict=False)
    ):
        curve = _as_drawn(group)
        censored = np.unique(group.times[~group.ended])
        events = f"{group.events.sum():,} events in {len(group):,}"
        figure.add_traces(_band(curve, colour, name))
        figure.add_scatter(
            x=curve.times,
            y=curve.risk,
            name=f"{name}, {model}" if model else f"{name}: {events}",
            mode="lines",
            line={"color": colour, "shape": "hv", "width": 2.5, "dash": "dash" if row else "solid"},
            hovertemplate="%{y:.0%} at %{x:.4g}<extra></extra>",
        )
        bare = {"showlegend": False, "hoverinfo": "skip"}
        tick = {"symbol": "line-ns-open", "color": colour, "size": 7}
        figure.add_scatter(
            name=f"{name}, censored",
            x=censored,
            y=curve.risk[curve.place(censored)],
            mode="markers",
            marker=tick,
            **bare,
        )
        at_risk = [f"{(group.times >= mark).sum():,}" for mark in marks]
        figure.add_scatter(
            x=marks,
            y=[row] * len(marks),
            text=at_risk,
            mode="text",
            yaxis="y2",
            cliponaxis=False,
            **bare,
        )
    share = "Cumulative incidence" if rises else "Still without the event"
    name = plain(capitalised(next(iter(groups.values())).title), 50)
    return figure.update_layout(
        showlegend=True,
        legend_traceorder="normal",
        xaxis=axis(
            name,
            anchor="y2",
            tickvals=marks,
            range=(-0.04 * longest, 1.03 * longest),
        ),
        yaxis=axis(share, (table + 0.06, 1), range=(0, 1.02), tickformat=".0%"),
        yaxis2=axis(
            "",
            (0, table),
            range=(len(groups) - 0.4, -0.6),
            tickvals=list(range(len(groups))),
            ticktext=[
                f"At risk: {name.lower()}" if len(groups) > 1 else "At risk" for name in groups
            ],
            showgrid=False,
            showline=False,
            ticks="",
            ticklabelstandoff=10,
        ),
    )


def _as_drawn(group: Survival) -> Incidence:
    """Turn the curve into the share without the event, unless another event competes."""
    curve = incidence(group)
    if group.competing is not None:
        return curve
    return curve._replace(risk=1 - curve.risk, low=1 - curve.high, high=1 - curve.low)


def _band(curve: Incidence, colour: str, name: str) -> list[go.Scatter]:
    return [
        go.Scatter(
            x=curve.times,
            y=limit,
            name=f"{name}, {side} limit",
            mode="lines",
            line={"width": 0, "shape": "hv"},
            fill="tonexty" if side == "upper" else "none",
            fillcolor=translucent(colour, 0.14),
            showlegend=False,
            hoverinfo="skip",
        )
        for side, limit in (("lower", curve.low), ("upper", curve.high))
    ]


def risk_groups(held: HeldOut) -> go.Figure:
    """Draw the model's two groups, and those of any covariates alone as thin lines."""
    found = groupings(held)
    (model, own), *others = found.items()
    figure = kaplan_meier(
        own.sides, 450 if others else 420, model.lower() if held.design.covariates else ""
    )
    for model, groups in others:
        for (name, group), colour in zip(groups.sides.items(), (BLUE, VERMILION), strict=False):
            curve = _as_drawn(group)
            figure.add_scatter(
                x=curve.times,
                y=curve.risk,
                name=f"{name}, {model.lower()}",
                mode="lines",
                line={"color": colour, "shape": "hv", "width": 1.2, "dash": "dot"},
                hovertemplate="%{y:.0%} at %{x:.4g}<extra></extra>",
            )
    ratios = [
        "{}{:.2f} ({:.2f} to {:.2f})".format(f"{model}: " * (model != "Panel"), *groups.ratio)
        for model, groups in found.items()
        if groups.ratio
    ]
    if ratios:  # above the curves, since those can pass through any corner
        title = "Hazard ratio" if own.outcome.competing is None else "Cause-specific hazard ratio"
        lines = [f"{title} (95% interval):", *ratios]
        text = "<br>".join(lines) if others else " ".join(lines)
        top = 1 - (text.count("<br>") + 1.2) * _ROW / figure.layout.height
        figure.update_layout(yaxis_domain=(figure.layout.yaxis.domain[0], top))
        place = {"xref": "paper", "yref": "paper", "x": 0, "y": top}
        figure.add_annotation(
            text=text, showarrow=False, align="left", xanchor="left", yanchor="bottom", **place
        )
    return figure


def against_truth(held: HeldOut, samples: Sequence[str]) -> go.Figure:
    """Draw each sample's mean prediction. `samples` are the names of the design's samples."""
    scored = np.flatnonzero(held.weights)
    truth = held.scored.outcome
    assert isinstance(truth, Values)
    models = {WITHOUT_PANEL: held.of_covariates, WITH_COVARIATES: held}
    predicted = {
        name: own.by_sample(own.outputs[own.best, :, 0])[scored]
        for name, own in models.items()
        if own
    }
    if held.design.sites is not None and held.blocks and not held.blocks.are_new:
        blocks = held.tested_blocks.take(scored)
        truth = replace(truth, y=blocks.centred(truth.y), name=f"{truth.name}, within site")
        predicted = {name: blocks.centred(each) for name, each in predicted.items()}
    title = plain(truth.title, 40)
    ends = [truth.y.min(), truth.y.max()]
    figure = new_figure(
        f"Measured {title}", f"Predicted {title}", height=420, showlegend=len(predicted) > 1
    )
    line = {"color": GREY, "dash": "dot"}
    figure.add_scatter(x=ends, y=ends, mode="lines", line=line, hoverinfo="skip", showlegend=False)
    for name, values in predicted.items():
        look = {"color": ORANGE, "symbol": "diamond-open"} if name == WITHOUT_PANEL else {}
        figure.add_scatter(
            x=truth.y,
            y=values,
            name=name if held.design.covariates else None,
            mode="markers",
            marker={"color": BLUE, "size": 8 if len(truth) < 500 else 4, "opacity": 0.75} | look,
            hovertext=[plain(samples[row]) for row in np.unique(held.rows)[scored]],
            hovertemplate="%{hovertext}<br>measured %{x:.4g}, predicted %{y:.4g}<extra></extra>",
        )
    return figure


def held_out_chart(study: Study) -> go.Figure:
    held = study.held_out
    if held.design.outcome.kind == "survival":
        return risk_groups(held)
    return against_truth(held, study.source.samples)


def value_histogram(values: Values, height: int) -> go.Figure:
    bars = go.Histogram(x=values.y, marker_color=BLUE, hovertemplate="%{y} samples<extra></extra>")
    return new_figure(plain(values.title, 40), "Samples", [bars], height=height, bargap=0.05)


def _round_times(longest: float) -> np.ndarray:
    unit = 10 ** np.floor(np.log10(longest / 5))
    step = next(unit * k for k in (1, 2, 5, 10) if longest / (unit * k) <= 6)
    return np.arange(0, longest * 1.0001, step)
