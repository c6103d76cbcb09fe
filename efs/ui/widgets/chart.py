"""The one way that charts are shown: they update without blinking, and save as SVG or PNG."""

from importlib.resources import files
from typing import Any

import plotly
import plotly.graph_objects as go
import streamlit as st
from plotly.io.json import to_json_plotly

from efs.charts.animation import Animation

PLOTLY_PATH = f"efs/plotly-{plotly.__version__}.js"
_SCRIPT = (files("efs.ui.widgets") / "chart.js").read_text(encoding="utf-8")
_STYLE = (files("efs.ui.widgets") / "chart.css").read_text(encoding="utf-8")


def show_chart(figure: go.Figure, name: str) -> None:
    """`name` is unique on the page, and names the saved file.

    The user's zoom outlasts updates, until the figure's `uirevision` changes.
    """
    _mount(name, figure=figure.to_json(validate=False))


def show_animation(animation: Animation, name: str, run: str) -> None:
    """With play, pause, step and a slider, all of which work in the browser.

    It plays from the start whenever `run` changes, unless the user's system asks for less motion.
    Until then, stills may be added while it plays.
    """
    stills = to_json_plotly([vars(still) for still in animation.stills])
    figure = animation.figure.to_json(validate=False)
    _mount(name, figure=figure, stills=stills, run=run)


def preload_plotly() -> None:
    """Have the browser fetch plotly.js now, so that the first chart comes at once."""
    with st.container(height=1, border=False):
        _mount("preload")


def _mount(name: str, **data: Any) -> None:
    # Registered on each use, which costs nothing: the registry belongs to the running server.
    component = st.components.v2.component("chart", js=_SCRIPT, css=_STYLE, isolate_styles=False)
    component(key=f"chart-{name}", data={"name": name, "plotly": PLOTLY_PATH, **data})
