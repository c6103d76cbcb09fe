"""A lesson's controls, picture and sentence."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from efs.charts.animation import Animation
from efs.lessons import LESSONS, paper_tables
from efs.lessons.toy import SEEDS
from efs.ui.learn.tables import show_tables
from efs.ui.widgets.chart import show_animation, show_chart
from efs.ui.widgets.controls import linked

# Title, question and moral.
WORDS = {key: lesson[:3] for key, lesson in LESSONS.items()} | {
    "tables": (paper_tables.TITLE, paper_tables.QUESTION, paper_tables.MORAL)
}


@st.cache_resource(max_entries=200, show_spinner="Training…")
def _shared(name: str, _experiment: Callable[..., Any], *settings: float) -> Any:
    """Computed once for a whole class: these experiments use nobody's data."""
    return _experiment(*settings)


def show_lesson(key: str) -> None:
    if key not in LESSONS:
        show_tables()
        return
    lesson, (left, right) = LESSONS[key], st.columns([2, 1], gap="large")
    setting = linked(left.select_slider, format_func="{:,g}".format, **lesson.slider._asdict())
    seed = linked(right.select_slider, "Seed", SEEDS, name="seed", default=0, help=lesson.seed_help)
    with st.container(gap=None):  # keeps the spinner's place, so that the picture stays where it is
        picture, sentence = lesson.show(
            lambda f, *args: _shared(f.__name__, f, *args), setting, seed
        )
    if isinstance(picture, Animation):
        show_animation(picture, key, run=f"{setting} {seed}")
    else:
        show_chart(picture, key)
    st.info(sentence)
