"""The one way that charts are shown: they update without blinking, and save as SVG or PNG."""

import re
from collections.abc import Callable
from importlib.resources import files
from secrets import token_hex
from textwrap import wrap
from typing import Any

import plotly
import plotly.graph_objects as go
import streamlit as st
from plotly.io.json import to_json_plotly

from efs.charts.animation import Animation
from efs.charts.theme import plain
from efs.report.figures import SAVING

PLOTLY_PATH = f"efs/plotly-{plotly.__version__}.js"
_HERE = files("efs.ui.widgets")
_SCRIPT = "".join((_HERE / name).read_text(encoding="utf-8") for name in ("stack.js", "chart.js"))
_SCRIPT += SAVING
_STYLE = (_HERE / "chart.css").read_text(encoding="utf-8")
_ABOUT = "chart.about"
_CAPTION_WIDTH = 130
OnPick = Callable[[Any], None]


def describe_charts(about: str) -> None:
    """The data and settings behind the page's charts, for the caption and name of a saved one."""
    st.session_state[_ABOUT] = about


def show_chart(
    figure: go.Figure, name: str, on_pick: OnPick | None = None, about: str = "", leave: int = 0
) -> None:
    """`name` is unique on the page. `about` adds to the page's description.

    `on_pick` gets the `customdata` of a point that is clicked, or else its row's entry in its
    trace's `meta`. The chart shrinks to `leave` so many pixels of the window to the page. The
    user's zoom outlasts updates, until the figure's `uirevision` changes.
    """
    _mount(name, on_pick, about, figure=figure.to_json(validate=False), leave=leave)


def show_animation(
    animation: Animation,
    name: str,
    run: str,
    on_pick: OnPick | None = None,
    leave: int = 0,
    reveal: bool = False,
) -> None:
    """With play, pause, step and a slider, all of which work in the browser.

    It plays from the start whenever `run` changes, unless the user's system asks for less motion.
    Until then, stills may be added while it plays. `reveal` scrolls a phone to a new run.
    """
    stills = to_json_plotly([vars(still) for still in animation.stills])
    figure = animation.figure.to_json(validate=False)
    _mount(name, on_pick, figure=figure, stills=stills, run=run, leave=leave, reveal=reveal)


def preload_plotly() -> None:
    """Have the browser fetch plotly.js now, so that the first chart comes at once."""
    with st.container(height=1, border=False):
        _mount("preload")


def save_figures(figures: list[dict[str, Any]]) -> None:
    """Have the browser download them, once."""
    with st.container(height=1, border=False):
        _mount("saving", figures=figures, request=token_hex(8))


def _mount(name: str, on_pick: OnPick | None = None, about: str = "", **data: Any) -> None:
    def picked() -> None:
        if on_pick and (pick := st.session_state[key].get("pick")) is not None:
            on_pick(pick)

    key = f"chart-{name}"
    caption = " · ".join(filter(None, [st.session_state.get(_ABOUT), about]))
    file = re.sub(r"[^\w.=+]+", "-", f"{name} {caption.replace(' = ', '=')}")[:120].strip("-.")
    data |= {"name": name, "plotly": PLOTLY_PATH, "picks": bool(on_pick), "file": file}
    data["caption"] = "<br>".join(map(plain, wrap(caption, _CAPTION_WIDTH, max_lines=2)))
    # Registered on each use, which costs nothing: the registry belongs to the running server.
    component = st.components.v2.component("chart", js=_SCRIPT, css=_STYLE, isolate_styles=False)
    component(key=key, data=data, on_pick_change=picked)
