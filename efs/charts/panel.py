"""The panel's features in the study's own samples."""

from dataclasses import replace
from textwrap import wrap
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from efs.charts.overview import UNITS
from efs.charts.pair import scatter_by_class, with_shared_factor
from efs.charts.theme import (
    DIVERGING,
    GREY,
    INK,
    class_colours,
    class_symbols,
    new_figure,
    plain,
    short_names,
    styled,
    translucent,
)
from efs.data.names import made_unique
from efs.outcomes import Classes
from efs.study.study import Study
from efs.study.views.effects import MAX_NAMED_ROWS, effects_by_site, standardised_values
from efs.study.views.route import has_ratios
from efs.wording import shortened

FILLED = "<br>grey: not detected, and filled in"
LONGEST_NAME = 56  # beside a wide figure
_TITLE_WIDTH = 24
_MAX_POINTS = 300  # with more samples, only outliers are drawn beside the boxes


def features_by_class(study: Study, places: slice, columns: int) -> go.Figure:
    """Box plots of the features at these places in the panel."""
    features = study.panel.features[places]
    source = study.source
    values = np.column_stack([study.panel.values_of(i) for i in features])
    titles = [(source.label_of(i), source.description_of(i)) for i in features]
    groups = study.design.outcome.categories
    preparation = study.panel.model.preparation
    filled = preparation.take(pd.Index(preparation.columns).get_indexer(features)).is_filled(values)
    figure = boxes(values, titles, groups, source.samples, "", columns)
    for axes, feature, is_filled in zip(figure.select_xaxes(), features, filled.T, strict=False):
        axes.title.text = _units(study, feature) + (FILLED if is_filled.any() else "")
    for trace, (j, k) in zip(figure.data, np.ndindex(len(features), groups.n_outputs), strict=True):
        trace.update(marked_as_filled(filled[groups.y == k, j]), meta=[int(features[j])])
    return figure


def boxes(
    values: np.ndarray,
    titles: list[tuple[str, str]],
    groups: Classes,
    sample_names: list[str],
    units: str,
    columns: int,
) -> go.Figure:
    """A plot for each column of `values`, under its name and description."""
    classes = groups.names
    y = groups.y
    samples = np.array([*map(plain, sample_names)])
    columns, rows = min(len(titles), columns), -(-len(titles) // columns)
    row_height = max(120, 26 * len(classes))
    short = shortened((name for name, _ in titles), 2 * _TITLE_WIDTH - 6)
    gap = 95
    height = rows * row_height + (rows - 1) * gap
    figure = make_subplots(
        rows,
        columns,
        shared_yaxes=True,
        subplot_titles=[_title(short[name], description) for name, description in titles],
        horizontal_spacing=0.03,
        vertical_spacing=gap / height,
        figure=new_figure(),
    )
    colours = class_colours(classes)
    for place, column in enumerate(values.T):
        cell = divmod(place, columns)
        for k, name in enumerate(classes):
            one = box(column[y == k], samples[y == k], k, colours[name], len(y) <= _MAX_POINTS)
            figure.add_trace(one.update(name=plain(titles[place][0])), cell[0] + 1, cell[1] + 1)
    figure.update_annotations(font_size=12)
    figure.update_xaxes(title={"text": units, "font_size": 11}, tickfont_size=11, nticks=5)
    figure.update_yaxes(
        tickvals=list(range(len(classes))),
        ticktext=list(short_names(classes).values()),
        range=[len(classes) - 0.5, -0.5],
        showgrid=False,
    )
    return styled(figure, height=height + 100, showlegend=False, margin={"t": 48, "b": 52})


def marked_as_filled(filled: np.ndarray) -> dict[str, Any]:
    if not filled.any():
        return {}
    return {
        "selectedpoints": np.flatnonzero(filled).tolist(),
        "selected": {"marker": {"color": GREY, "size": 7}},
        "unselected": {"marker": {"opacity": 1}},
    }


def box(values: np.ndarray, samples: np.ndarray, at: int, colour: str, points: bool) -> go.Box:
    return go.Box(
        x=values,
        y0=at,
        orientation="h",
        width=0.65,
        text=samples.tolist(),
        boxpoints="all" if points else "outliers",
        pointpos=0,
        jitter=0.7,
        marker={"color": colour, "size": 4},
        line={"color": colour, "width": 1.2},
        fillcolor=translucent(colour, 0.15),
        hoveron="points",
        hovertemplate="%{text}: %{x:.4g}<extra></extra>",
    )


def heat_map(study: Study, most: int | None = None) -> go.Figure:
    """Draw the best `most` features, grouped by the class in which they are highest."""
    features, scores = standardised_values(study)
    is_shown = np.isin(features, study.panel.features[:most])
    features, scores = features[is_shown], scores[:, is_shown]
    classes = study.design.outcome.categories.names
    y = study.design.outcome.categories.y
    order = np.argsort(y, kind="stable")
    ends = np.cumsum(np.bincount(y))
    samples = [f"{plain(study.source.samples[row])} ({plain(classes[y[row]])})" for row in order]
    names = made_unique(map(study.source.label_of, features))
    cells = go.Heatmap(
        z=scores[order].T,
        x=samples,
        y=[plain(name) for name in names],
        meta=features.tolist(),
        colorscale=DIVERGING,
        zmin=-2.5,
        zmax=2.5,
        colorbar={"title": {"text": "z-score", "side": "right"}, "thickness": 12},
        hoverongaps=False,
        hovertemplate="%{y}<br>%{x}<br>%{z:.1f} SDs from the mean<extra></extra>",
    )
    named = len(names) <= MAX_NAMED_ROWS
    figure = new_figure(
        "Samples, by class" if study.classes else "Samples, by outcome",
        "" if named else f"The panel's {len(names):,} features",
        height=max(240, 100 + 13 * min(len(names), MAX_NAMED_ROWS)),
        margin_t=10,
    )
    figure.update_xaxes(
        type="category",
        tickvals=[samples[middle] for middle in ends - 1 - np.bincount(y) // 2],
        ticktext=list(short_names(classes).values()),
        showgrid=False,
    )
    figure.update_yaxes(
        type="category",
        autorange="reversed",
        tickvals=list(cells.y) if named else [],
        ticktext=[*short_names(names, LONGEST_NAME).values()] if named else [],
        tickfont_size=11,
        showgrid=False,
    )
    for end in ends[:-1]:
        edge = {"x0": end - 0.5, "x1": end - 0.5, "y0": 0, "y1": 1, "yref": "paper"}
        figure.add_shape(type="line", line={"color": INK, "width": 1.5}, **edge)
    return figure.add_trace(cells)


def pair_plot(study: Study, pair: tuple[int, int]) -> go.Figure:
    source = study.source
    values = np.column_stack([study.panel.values_of(i) for i in pair])
    titles = [f"{plain(source.label_of(i), 40)} ({_units(study, i)})" for i in pair]
    labels = study.design.outcome.categories.labels
    figure = scatter_by_class(values, titles, labels, np.array(source.samples))
    return with_shared_factor(figure, values) if has_ratios(study) else figure


def _units(study: Study, feature: int) -> str:
    recipe = study.panel.model.preparation.recipe_of(feature)
    if recipe.ct:
        return f"{'ΔCt' if recipe.reference else 'Ct'}: higher is less"
    if recipe.kind == "proportions" and recipe.normalise == "total":
        return "log2 parts per million"
    if recipe.kind == "proportions" and recipe.whole == 100:
        return "log2 percentage"
    if recipe.kind == "none" and recipe.normalise != "none":
        return "normalised value"
    return UNITS[recipe.kind]


def _title(name: str, description: str) -> str:
    """A long name takes the description's line."""
    lines = wrap(name, _TITLE_WIDTH, break_on_hyphens=False)
    name = f"<b>{'<br>'.join(map(plain, lines))}</b>"
    description = plain(description, _TITLE_WIDTH + 1) if len(lines) < 2 else ""
    return f'{name}<br><span style="font-size:11px">{description}</span>' if description else name


def effects_by_site_chart(study: Study) -> go.Figure:
    """A marker that holds elsewhere has its dots on one side of the line."""
    table = effects_by_site(study).head(MAX_NAMED_ROWS)
    positive = study.diagnosis.positive if study.diagnosis else None
    markers = replace(study.markers, design=replace(study.design, sites=None, covariates=None))
    markers = replace(markers, scale="standardised") if study.classes else markers
    labels = made_unique(map(study.source.label_of, table.index))
    figure = new_figure(plain(markers.title(positive)), height=150 + 24 * len(table))
    colours = class_colours(table.columns)
    symbols = class_symbols(table.columns)
    for site, name in short_names(table.columns).items():
        figure.add_scatter(
            x=table[site],
            y=list(range(len(table))),
            name=name,
            mode="markers",
            marker={"color": colours[site], "symbol": symbols[site], "size": 9},
            customdata=table.index.tolist(),
            hovertemplate="%{x:.2f}",
        )
    figure.add_vline(0, line={"color": GREY, "dash": "dot"})
    return figure.update_layout(showlegend=True).update_yaxes(
        tickvals=list(range(len(table))),
        ticktext=[*short_names(labels, 40).values()],
        range=[len(table) - 0.4, -0.6],
    )
