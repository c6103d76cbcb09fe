"""All features at a glance, and one or two of them closely."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from efs.charts.animation import rounded
from efs.charts.gates import CLOSED, drawn_factors, factor_axis, name_tags, short_name
from efs.charts.outcomes import kaplan_meier
from efs.charts.overview import UNITS
from efs.charts.pair import scatter_by_class
from efs.charts.panel import FILLED, box, marked_as_filled
from efs.charts.theme import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    VERMILION,
    axis,
    class_colours,
    new_figure,
    plain,
    short_names,
)
from efs.data.dataset import Dataset
from efs.data.facts.column import Fact
from efs.explore.statistics import Statistics, is_continuous
from efs.methods.task import best_first
from efs.outcomes import Survival, Values
from efs.study.markers.table import DISCOVERY
from efs.training.run import TrainingRun

ALL_DRAWN = 600
GRID = (70, 45)  # beyond so many dots, one is drawn for each cell of a grid
CLOUD = 2000  # and an even share of all, so that where they crowd still shows
HEIGHT = 400
CLOSE_HEIGHT = 240


def volcano(found: Statistics, marked: np.ndarray) -> go.Figure:
    """The `marked` features are ringed."""
    table = found.table.iloc[found.order].dropna(subset="p")
    x = table["effect"].to_numpy()
    y = -np.log10(np.maximum(table["p"].to_numpy(), 1e-300))
    columns = table.index.to_numpy()
    differs = table["q"].to_numpy() < DISCOVERY
    shown = _thinned(x, y)
    shown[:: len(x) // CLOUD + 1] = True
    ringed = np.isin(columns, marked[:ALL_DRAWN])
    thinned = "" if shown.all() else " (thinned)"
    groups = [
        (f"q ≥ {DISCOVERY}{thinned}", shown & ~differs, _dot(GREY, 5)),
        (f"q < {DISCOVERY}", shown & differs, _dot(VERMILION, 7, "diamond")),
        ("Found", ringed, _dot(INK, 11, "circle-open")),
    ]
    traces = [
        _dots(found.dataset, name, columns[at], x[at], y[at], marker)
        for name, at, marker in groups
        if at.any()
    ]
    title = plain(found.effect_title, 90).replace(": ", ":<br>", 1)
    return new_figure(
        title, "−log10 p", traces, height=HEIGHT, showlegend=True, uirevision=id(found)
    )


def pointer(found: Statistics, feature: int) -> list[dict[str, Any]]:
    """The volcano's annotations that name one feature."""
    effect, p = found.table.iloc[feature][["effect", "p"]]
    place = {"x": effect, "y": -np.log10(max(p, 1e-300)), "ax": -45 * np.sign(effect), "ay": -22}
    name = {"text": f"<b>{plain(short_name(found.dataset, feature), 20)}</b>", "arrowcolor": INK}
    return [] if np.isnan(p) else [place | name | {"arrowwidth": 1.5, "arrowhead": 0}]


def gate_map(run: TrainingRun, found: Statistics) -> go.Figure:
    """The paper's Fig. 3 as a map."""
    frame = run.trace[-1]
    columns = run.columns
    x = run.fisher
    y = drawn_factors(frame.factors)
    is_open = frame.is_open
    differs = found.table["q"].to_numpy()[columns] < DISCOVERY
    by_filter = best_first(x)
    shown = is_open.copy() if is_open.sum() <= ALL_DRAWN else np.zeros(len(x), bool)
    shown[by_filter] |= _thinned(x[by_filter], np.log10(y[by_filter]))
    groups = [
        ("Neither", ~is_open & ~differs, _dot(GREY, 5)),
        ("Differs, but dropped", ~is_open & differs, _dot(ORANGE, 7, "square")),
        ("Only the network sees it", is_open & ~differs, _dot(BLUE, 10, "diamond")),
        ("Both see it", is_open & differs, _dot(GREEN, 9)),
    ]
    traces = [
        _dots(run.dataset, name, columns[at & shown], x[at & shown], y[at & shown], marker)
        for name, at, marker in groups
        if at.any()
    ]
    name = run.filter_name.removesuffix(" (FDR)")  # beside q, that would be misread
    top = max(2 * y.max(), 100 * CLOSED)
    widest = best_first(frame.factors)[: frame.open_gates]
    names = [short_name(run.dataset, i) for i in columns[widest]]
    span = np.log10([CLOSED, top])
    tags, reach = name_tags(names, x[widest], np.log10(y[widest]), x.max(), span)
    return new_figure(
        data=traces,
        height=HEIGHT,
        showlegend=True,
        annotations=tags,
        xaxis=axis(f"{name}: each feature alone", range=reach, exponentformat="power"),
        yaxis=factor_axis(top),
        uirevision=run.id,
    )


def by_outcome(
    found: Statistics, feature: int, values: np.ndarray, filled: np.ndarray
) -> go.Figure:
    """One feature's values in the analysed samples."""
    outcome = found.prepared.cohort.design.outcome
    samples = _samples(found)
    units = _units(found, feature) + (FILLED if filled.any() else "")
    look: dict[str, Any] = {"height": CLOSE_HEIGHT, "margin": {"t": 6}, "showlegend": False}
    if isinstance(outcome, Values):
        dots = {"x": values, "y": outcome.y, "mode": "markers", "marker": _dot(BLUE, 6)}
        dots |= marked_as_filled(filled)
        dots["hovertext"] = [plain(sample, 60) for sample in samples]
        return new_figure(units, plain(outcome.title, 30), [dots], **look)
    groups = outcome.categories
    colours = class_colours(groups.names)
    samples = np.array([plain(s, 60) for s in samples])
    boxes = [
        box(values[groups.y == k], samples[groups.y == k], k, colours[name], True).update(
            marked_as_filled(filled[groups.y == k])
        )
        for k, name in enumerate(groups.names)
    ]
    look["height"] = max(CLOSE_HEIGHT - 40, 60 + 28 * len(boxes))
    names = {"tickvals": list(range(len(boxes))), "ticktext": [*short_names(groups.names).values()]}
    return new_figure(units, "", boxes, yaxis=names | {"range": [len(boxes) - 0.5, -0.5]}, **look)


def by_fact(found: Statistics, feature: int, values: np.ndarray, fact: Fact) -> go.Figure:
    """Draw one feature against a fact about the analysed samples, with the outcome in colour."""
    labels = found.prepared.cohort.design.outcome.categories.labels
    units = _units(found, feature)
    if is_continuous(fact):
        is_date = fact.kind == "date"
        numbers = fact.days - np.nanmin(fact.days) if is_date else fact.numbers
        titles = [plain(fact.heading, 40) + ", days from the first" * is_date, units]
        points = np.column_stack([numbers, values])
        return scatter_by_class(points, titles, labels, _samples(found)).update_layout(height=340)
    levels = fact.levels
    if fact.is_numeric:
        levels = sorted(levels, key=lambda level: fact.numbers[fact.codes == level][0])
    places = pd.Index([*levels, ""]).get_indexer(fact.codes)
    names = [*short_names(levels).values()] + ["not known"] * (not fact.given.all())
    samples = np.array([plain(sample, 60) for sample in _samples(found)])
    colours = class_colours(labels)
    shown = short_names(list(colours))
    width = 0.8 / len(colours)
    boxes = []
    for k, (name, colour) in enumerate(colours.items()):
        own = labels == name
        boxes.append(
            box(values[own], samples[own], 0, colour, True).update(
                y=places[own] - 0.4 + (k + 0.5) * width,
                y0=None,
                width=0.85 * width,
                name=shown[name],
            )
        )
    ticks = {"tickvals": list(range(len(names))), "ticktext": names, "zeroline": False}
    return new_figure(
        units,
        "",
        boxes,
        yaxis=axis(plain(fact.heading, 30), range=[len(names) - 0.5, -0.5]) | ticks,
        height=min(max(CLOSE_HEIGHT, 110 + 20 * len(names) * len(colours)), 3 * HEIGHT),
        showlegend=True,
    )


def survival_by_half(found: Statistics, feature: int, values: np.ndarray) -> go.Figure:
    """The "High" half has more of the feature, which in qPCR is the lower Ct."""
    outcome = found.prepared.cohort.design.outcome
    assert isinstance(outcome, Survival)
    recipe = found.dataset.recipe_of(feature)
    amounts = values * recipe.direction
    middle = np.nanmedian(amounts)
    names = ("Low (high Ct)", "High (low Ct)") if recipe.ct else ("Low", "High")
    halves = zip(names, (amounts <= middle, amounts > middle), strict=True)
    return kaplan_meier({name: outcome.take(np.flatnonzero(at)) for name, at in halves}, 340)


def two_features(found: Statistics, values: dict[int, np.ndarray]) -> go.Figure:
    titles = [f"{plain(found.dataset.label_of(i), 28)} ({_units(found, i)})" for i in values]
    labels = found.prepared.cohort.design.outcome.categories.labels
    figure = scatter_by_class(np.column_stack([*values.values()]), titles, labels, _samples(found))
    return figure.update_layout(height=340)


def _samples(found: Statistics) -> np.ndarray:
    return np.array(found.dataset.samples)[found.prepared.cohort.rows]


def _units(found: Statistics, feature: int) -> str:
    recipe = found.dataset.recipe_of(feature)
    return "Ct" if recipe.ct else UNITS[recipe.kind]


def _dot(colour: str, size: int, symbol: str = "circle") -> dict[str, Any]:
    return {"color": colour, "size": size, "symbol": symbol, "opacity": 0.8}


def _dots(
    dataset: Dataset, name: str, columns: Sequence[int] | np.ndarray, x: Any, y: Any, marker: dict
) -> dict[str, Any]:
    return {
        "name": name,
        "mode": "markers",
        "x": rounded(x),
        "y": rounded(y),
        "marker": marker,
        "customdata": list(map(int, columns)),
        "hovertext": [
            plain(f"{dataset.features[i]} {dataset.descriptions[i]}", 60) for i in columns
        ],
        "hovertemplate": "%{hovertext}<extra></extra>",
    }


def _thinned(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Which to draw, of dots that come best first: all that stand apart."""
    if len(x) <= ALL_DRAWN:
        return np.ones(len(x), bool)
    cells = {k: (v - v.min()) / (np.ptp(v) or 1) * GRID[k] // 1 for k, v in enumerate((x, y))}
    return ~pd.DataFrame(cells).duplicated().to_numpy() | (np.arange(len(x)) < ALL_DRAWN / 4)
