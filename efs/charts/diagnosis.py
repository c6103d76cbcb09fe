"""A test's ROC curve and calibration, and its score at each site."""

from itertools import product

import numpy as np
import plotly.graph_objects as go

from efs.charts.intervals import error_bars, scores_against_chance
from efs.charts.theme import BLUE, GREY, INK, ORANGE, class_colours, new_figure, plain, short_names
from efs.study.scoring.diagnosis import Diagnosis
from efs.study.scoring.forecasts import Forecasts
from efs.study.scoring.held_out import WITH_COVARIATES, WITHOUT_PANEL, HeldOut
from efs.study.study import Study
from efs.study.views.class_tables import roc_curve
from efs.wording import points

_DIAGONAL = {
    "type": "line",
    "x0": 0,
    "y0": 0,
    "x1": 1,
    "y1": 1,
    "line": {"color": GREY, "dash": "dot"},
}
_ALONE = {"color": ORANGE, "width": 2, "dash": "dashdot"}
_SHARES = {"range": [-0.02, 1.02], "tickformat": ".0%"}


def roc_chart(held: HeldOut, positives: list[int], test: Diagnosis | None) -> go.Figure:
    """A curve for each of these classes, against all other samples."""
    classes = held.design.outcome.categories.names
    figure = new_figure("False positive rate (1 − specificity)", "True positive rate (sensitivity)")
    models = [(held, WITH_COVARIATES if held.design.covariates else "", test.auc if test else None)]
    if held.of_covariates:
        models.append((held.of_covariates, WITHOUT_PANEL, test.covariates_auc if test else None))
    for k, (own, model, auc) in product(positives, models):
        false_rate, true_rate, area = roc_curve(own, k)
        area = auc.value if auc else area
        result = "never tested" if np.isnan(area) else f"AUC {points(area) / 100:.2f}"
        name = short_names(classes)[classes[k]]
        if model:
            name = model if test else f"{name}, {model.lower()}"
        look = {"width": 2.5} if own is held else {"width": 1.5, "dash": "dash"}
        figure.add_scatter(
            x=false_rate.tolist() or [None],
            y=true_rate.tolist() or [None],
            name=f"{name}: {result}",
            mode="lines",
            line={"color": class_colours(classes)[classes[k]], **look},
            hovertemplate="Sensitivity %{y:.0%}<br>False positives %{x:.0%}<extra></extra>",
        )
    if test:
        figure.add_scatter(
            x=[1 - test.specificity.value],
            y=[test.sensitivity.value],
            name="At the threshold",
            mode="markers",
            marker={"symbol": "star", "size": 14, "color": INK},
            hoverinfo="skip",
        )
    legend = {"orientation": "v", "x": 0.99, "xanchor": "right", "y": 0.03}
    layout = {"showlegend": True, "legend": legend, "xaxis": _SHARES, "yaxis": _SHARES}
    return figure.add_shape(**_DIAGONAL).update_layout(layout, margin_t=10)


def calibration_chart(forecasts: Forecasts) -> go.Figure:
    table = forecasts.groups()
    figure = new_figure(
        f"Probability of {plain(forecasts.event, 32)}", "Observed share", margin_t=10
    )
    if forecasts.covariates_alone:
        alone = forecasts.covariates_alone.groups()
        figure.add_scatter(
            x=alone["predicted"],
            y=alone["seen"],
            name=WITHOUT_PANEL,
            mode="lines+markers",
            line=_ALONE,
            marker={"symbol": "diamond-open", "size": 7},
            hovertemplate="Predicted %{x:.0%}, seen %{y:.0%}<extra></extra>",
        )
    figure.add_scatter(
        x=table["predicted"],
        y=table["seen"],
        name=WITH_COVARIATES if forecasts.covariates_alone else None,
        mode="lines+markers",
        line={"color": BLUE},
        marker={"size": 9},
        error_y=error_bars(table["seen"], table["low"], table["high"]),
        hovertemplate="Predicted %{x:.0%}, seen %{y:.0%}<extra></extra>",
    )
    return figure.add_shape(**_DIAGONAL).update_layout(xaxis=_SHARES, yaxis=_SHARES)


def decision_curve(forecasts: Forecasts) -> go.Figure:
    share = forecasts.share
    thresholds = np.linspace(0.01, 0.9, 90) * min(1, max(10 * share, 0.1))
    panel, everyone = forecasts.net_benefits(thresholds)
    figure = new_figure("Threshold probability", "Net benefit", showlegend=True)
    alone = forecasts.covariates_alone
    lines: dict[str, tuple[np.ndarray, dict]] = {
        WITH_COVARIATES if alone else "Panel": (panel, {"color": BLUE, "width": 2.5}),
        **({WITHOUT_PANEL: (alone.net_benefits(thresholds)[0], _ALONE)} if alone else {}),
        "Treat all": (everyone, {"color": GREY, "dash": "dash"}),
        "Treat none": (0 * panel, {"color": GREY, "dash": "dot"}),
    }
    for name, (benefit, line) in lines.items():
        figure.add_scatter(x=thresholds, y=benefit, name=name, mode="lines", line=line)
    figure.update_layout(legend={"x": -0.15, "font_size": 12})  # two entries then fit in a row
    return figure.update_layout(xaxis_tickformat=".0%", yaxis_range=[-0.15 * share, 1.05 * share])


def subgroups_chart(study: Study) -> go.Figure:
    outcome = study.design.outcome
    found = study.evaluation
    scored = [(f"{by.column}: {each.level}", each) for by in study.subgroups for each in by.scored]
    names = short_names(name for name, _ in scored)
    rows = [(each.estimate, *each.interval) for _, each in scored]
    rows.append((found.estimate, *found.interval))
    return scores_against_chance(
        outcome,
        rows,
        [*(f"{names[name]} (n = {each.samples:,})" for name, each in scored), "<b>All</b>"],
        found.chance,
        height=130 + 30 * len(rows),
        covariates_alone=[*(each.covariates_alone for _, each in scored), found.covariates_alone],
        marker={"color": [BLUE] * len(scored) + [INK], "size": 11},
        text=[outcome.shown(row[0]) for row in rows],
        hovertemplate="%{text}<extra></extra>",
    )


def forest_plot(study: Study) -> go.Figure:
    outcome = study.design.outcome
    found = study.evaluation
    sites = sorted(study.sites, key=lambda site: (not site.counts, site.name))
    names = short_names(site.name for site in sites)
    labels = [
        f"{names[site.name]} (n = {site.samples:,}{'' if site.counts else ', one class'})"
        for site in sites
    ]
    rows = [(site.score, *site.interval) for site in sites] + [(found.estimate, *found.interval)]
    return scores_against_chance(
        outcome,
        rows,
        [*labels, "<b>All sites</b>"],
        found.chance,
        height=130 + 30 * len(rows),
        covariates_alone=[*(site.covariates_alone for site in sites), found.covariates_alone],
        marker={
            "color": [BLUE if site.counts else GREY for site in sites] + [INK],
            "symbol": ["square" if site.counts else "square-open" for site in sites] + ["diamond"],
            "size": [10] * len(sites) + [15],
        },
        text=[outcome.shown(row[0]) for row in rows],
        hovertemplate="%{text}<extra></extra>",
    )
