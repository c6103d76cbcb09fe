"""The Data page's charts: class sizes, a map of the samples and their distributions."""

from collections import Counter

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from efs.charts.theme import (
    FAINT,
    GREY,
    SEQUENTIAL,
    class_colours,
    class_symbols,
    new_figure,
    plain,
    short_names,
    styled,
)
from efs.data.dataset import Dataset
from efs.data.overview import Overview
from efs.data.preparation.recipe import Recipe

HEIGHT = 300
MOST_BARS = 12
MOST_COLOURS = 8
MOST_DISTRIBUTIONS = 300
UNITS = {
    "counts": "log2 counts per million",
    "log": "log2 value",
    "proportions": "log2 proportion",
    "none": "measured value",
}


def class_sizes(labels: np.ndarray, analysed: np.ndarray) -> go.Figure:
    colours = class_colours(labels[analysed].tolist())
    counts = Counter(labels.tolist())
    names, sizes = zip(*counts.most_common(MOST_BARS), strict=True)
    bars = go.Bar(
        x=sizes,
        y=list(range(len(names))),
        orientation="h",
        marker_color=[colours.get(name, FAINT) for name in names],
        text=[f"{counts[name]:,}" + ("" if name in colours else ", left out") for name in names],
        textposition="outside",
        cliponaxis=False,
        hovertext=[plain(name) for name in names],
        hoverinfo="text+x",
    )
    title = "Samples" if len(counts) == len(names) else f"Samples ({MOST_BARS} largest classes)"
    # The bars keep their thickness when there are only two.
    spare = max(5 - len(names), 0) / 2 + 0.5
    ticks = {"tickvals": bars.y, "ticktext": list(short_names(names).values())}
    figure = new_figure(title, data=[bars], height=HEIGHT, showlegend=False)
    figure.update_yaxes(range=[len(names) - 1 + spare, -spare], showgrid=False, **ticks)
    return figure.update_xaxes(range=[0, 1.2 * sizes[0]])


def sample_map(
    dataset: Dataset, seen: Overview, heading: str | None = None, adjusted: bool = False
) -> go.Figure:
    """Coloured by the annotation with this heading, or else by class."""
    scores, shares = (adjusted and seen.without_sites) or seen.components
    labels = dataset.categories
    texts = pd.Series(labels if heading is None else dataset.facts[heading].texts)
    shown = texts.fillna("").astype(str).iloc[seen.rows].replace("", "not given").to_numpy()
    numbers = pd.to_numeric(shown, errors="coerce")
    size = 4 if len(shown) > 500 else 8

    def points(which: np.ndarray, name: str, **marker: object) -> go.Scatter:
        hover = zip(seen.rows[which], shown[which], strict=True)
        return go.Scatter(
            x=scores[which, 0],
            y=scores[which, 1],
            name=name,
            mode="markers",
            marker={"size": size, **marker},
            opacity=0.85,
            hovertext=[f"{plain(dataset.samples[row])}: {plain(text)}" for row, text in hover],
            hoverinfo="text",
        )

    known = np.isfinite(numbers)
    if heading is not None and len(set(numbers[known])) > MOST_COLOURS and known.mean() > 0.5:
        scale = {"colorscale": SEQUENTIAL, "colorbar": {"thickness": 12}}
        traces = [points(known, "", color=numbers[known], **scale), points(~known, "", color=GREY)]
    else:
        colours = class_colours(shown)
        symbols = class_symbols(shown)
        names = short_names(shown)
        traces = [
            points(shown == name, names[name], color=colours[name], symbol=symbols[name])
            for name in sorted(set(shown))
        ]
    x_title, y_title = (
        f"Component {number} ({share:.0%} of variance)" for number, share in enumerate(shares, 1)
    )
    legend = len(traces) <= MOST_COLOURS and bool(traces[0].name)
    figure = new_figure(x_title, y_title, traces, height=HEIGHT, showlegend=legend)
    return figure.update_layout(uirevision=f"{dataset.name} {shares}")


def distributions(dataset: Dataset, seen: Overview, recipe: Recipe) -> go.Figure:
    """Each sample's median and interquartile range, as read and as prepared."""
    labels = dataset.categories[seen.rows]
    samples = np.array(dataset.samples)[seen.rows]
    order = np.lexsort((samples, labels))[:: len(labels) // MOST_DISTRIBUTIONS + 1]
    colours = class_colours(labels)
    symbols = class_symbols(labels)
    names = short_names(labels)
    figure = make_subplots(1, 2, subplot_titles=["As read", "Prepared"], horizontal_spacing=0.12)
    for column, quartiles in enumerate(seen.spreads[recipe.span], 1):
        for name in sorted(set(labels[order])):
            places = np.flatnonzero(labels[order] == name)
            low, middle, high = quartiles[order[places]].T
            bars = {"array": high - middle, "arrayminus": middle - low, "thickness": 1, "width": 0}
            figure.add_scatter(
                x=places,
                y=middle,
                error_y=bars,
                name=names[name],
                legendgroup=name,
                showlegend=column == 1 and len(names) <= MOST_COLOURS,
                mode="markers",
                marker={"color": colours[name], "symbol": symbols[name], "size": 6},
                hovertext=[plain(sample) for sample in samples[order[places]]],
                hovertemplate="%{hovertext}: median %{y:.3g}<extra></extra>",
                row=1,
                col=column,
            )
    logged = recipe.kind != "none"
    figure.update_xaxes(
        title_text="Samples, by outcome" if dataset.labels is None else "Samples, by class",
        showticklabels=False,
        showgrid=False,
        ticks="",
    )
    figure.update_yaxes(title_text="Value (log scale)" if logged else "Value", col=1)
    figure.update_yaxes(type="log" if logged else "linear", minorloglabels="none", col=1)
    figure.update_yaxes(title_text=UNITS[recipe.kind] if logged else "Value", col=2)
    legend = {"y": -0.2, "yanchor": "top"}
    return styled(
        figure,
        height=HEIGHT + 30,
        legend=legend,
        uirevision=f"{dataset.name} {seen.components.shares}",
    )
