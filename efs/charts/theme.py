"""The look of every chart.

Start from `new_figure(...)`, or pass a figure from `make_subplots` to `styled`. One figure serves
light, dark and print: its background is clear, its greys are translucent, and the dashboard redraws
whatever is in `INK` in the page's text colour. Users' text goes through `plain`. Methods have their
names and colours in `efs.methods.registry`.
"""

import html
from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import Any

import plotly.graph_objects as go

from efs.wording import shortened

HEIGHT = 380
INK = "#262730"
GREY = "#8C8C8C"
FAINT = "rgba(140,140,140,0.22)"
CLEAR = "rgba(0,0,0,0)"

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
PINK = "#CC79A7"
SKY = "#56B4E9"
VERMILION = "#D55E00"
YELLOW = "#C9BC1F"
PALETTE = (BLUE, ORANGE, GREEN, PINK, SKY, VERMILION, YELLOW, GREY)
SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "triangle-down", "star")
SEQUENTIAL = "Cividis"
DIVERGING = ((0, BLUE), (0.5, "#F2F2F2"), (1, VERMILION))

# An SVG file may hold no control character, so each is shown by its own symbol.
_PRINTABLE = {code: 0x2400 + code for code in range(32)} | dict.fromkeys(b"\t\n\r", ord(" "))
_PRINTABLE |= dict.fromkeys((0xFFFE, 0xFFFF), 0xFFFD)

_AXIS = {
    "automargin": True,
    "gridcolor": FAINT,
    "linecolor": GREY,
    "showline": True,
    "tickcolor": GREY,
    "ticks": "outside",
    "title": {"standoff": 8, "font": {"size": 14}},
    "zeroline": False,
}
TEMPLATE = {
    "layout": {
        "colorway": PALETTE,
        "font": {"family": "Helvetica, Arial, sans-serif", "size": 13, "color": INK},
        "hoverlabel": {"namelength": -1},
        "hovermode": "closest",
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "margin": {"l": 10, "r": 16, "t": 36, "b": 10},
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}


def styled(figure: go.Figure, **layout: Any) -> go.Figure:
    figure.layout.template = TEMPLATE
    return figure.update_layout({"height": HEIGHT}, **layout)


def new_figure(
    x_title: str = "", y_title: str = "", data: Sequence[Any] = (), **layout: Any
) -> go.Figure:
    titles = {"xaxis_title_text": x_title, "yaxis_title_text": y_title}
    layout = {"height": HEIGHT, "template": TEMPLATE, **layout}
    return go.Figure(list(data), layout | {key: text for key, text in titles.items() if text})


def axis(title: str, domain: tuple[float, float] = (0, 1), **more: Any) -> dict[str, Any]:
    """One of several in a figure; `domain` is its share of the width or height."""
    return {"title": {"text": title}, "domain": domain, **more}


def plain(text: object, limit: int | None = None) -> str:
    """Text that Plotly shows as it is, shortened to `limit` characters."""
    shown = str(text).translate(_PRINTABLE)
    if limit is not None and len(shown) > limit:
        shown = shown[: limit - 1] + "…"
    return html.escape(shown, quote=False).replace("%{", "%&#123;")


def short_names(names: Iterable[str], limit: int = 24) -> dict[str, str]:
    return {name: plain(short) for name, short in shortened(names, limit).items()}


def class_colours(classes: Iterable[str]) -> dict[str, str]:
    """By sorted name, so that a class has the same colour on every page."""
    return dict(zip(sorted(set(classes)), cycle(PALETTE)))


def class_symbols(classes: Iterable[str]) -> dict[str, str]:
    return dict(zip(sorted(set(classes)), cycle(SYMBOLS)))


def translucent(colour: str, opacity: float) -> str:
    """For bands and fills; `colour` is #rrggbb."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"
