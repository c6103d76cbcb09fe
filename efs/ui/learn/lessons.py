"""A lesson's controls, picture and sentence."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from efs.charts.animation import Animation, unanswered
from efs.lessons import LESSONS, paper_tables
from efs.lessons.toy import SEEDS
from efs.ui.learn import help as tips
from efs.ui.learn.paper_tables import show_tables, table_settings
from efs.ui.widgets.chart import describe_charts, show_animation, show_chart
from efs.ui.widgets.controls import bound, from_link, linked

# Title, question and moral.
WORDS = {key: lesson[:3] for key, lesson in LESSONS.items()} | {
    "tables": (paper_tables.TITLE, paper_tables.QUESTION, paper_tables.MORAL)
}
SETTINGS = ["table", "on", *(lesson.slider.name for lesson in LESSONS.values())]  # each one's own
_ANSWERED = "learn.answered"
_LEFT_TO_THE_PAGE = 420  # pixels, for the question and sentence above a picture and the moral below


@st.cache_resource(max_entries=200, show_spinner="Training…")
def _shared(name: str, _experiment: Callable[..., Any], *settings: float) -> Any:
    """Computed once for a whole class: these experiments use nobody's data."""
    return _experiment(*settings)


def settings_of(key: str) -> dict[str, Sequence[Any]]:
    """What a link to this lesson may hold."""
    if key not in LESSONS:
        return {"guess": (0, 1), "seed": SEEDS, **table_settings()}
    slider = LESSONS[key].slider
    return {"guess": (0, 1), "seed": SEEDS, slider.name: slider.choices}


def show_lesson(key: str) -> None:
    _, question, moral = WORDS[key]
    if key not in LESSONS:
        st.subheader(question, anchor=False, help=tips.LESSON)
        show_tables()
        return
    lesson = LESSONS[key]
    first, second, third = st.columns([2.6, 2, 1], gap="medium", vertical_alignment="center")
    with first, st.container(gap=None):
        st.subheader(question, anchor=False, help=tips.LESSON)
        held = _is_held_back(key)
    setting = linked(second.select_slider, format_func="{:,g}".format, **lesson.slider._asdict())
    seed = linked(third.select_slider, "Seed", SEEDS, name="seed", default=0, help=lesson.seed_help)
    with st.container(gap=None):  # keeps the spinner's place, so that the picture stays where it is
        picture, sentence = lesson.show(
            lambda f, *args: _shared(f.__name__, f, *args), setting, seed
        )
    settings = [f"{lesson.slider.name} = {setting:g}", lesson.fixed, f"seed {seed}"]
    describe_charts(f"{lesson.title}, on made-up data · {', '.join(filter(None, settings))}")
    # Above the picture, which on a phone is taller than the screen.
    with st.container(key="lesson-sentence"):
        if held:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.info(lesson.prompt, icon=":material/front_hand:")
                shown = partial(st.session_state.__setitem__, _ANSWERED, key)
                st.button("Show the answer", "learn.answer", on_click=shown, type="primary")
        else:
            st.info(sentence)
    if isinstance(picture, Animation) and not held:
        show_animation(picture, key, f"{setting} {seed}", leave=_LEFT_TO_THE_PAGE)
    else:
        show_chart(unanswered(picture) if held else picture, key, leave=_LEFT_TO_THE_PAGE)
    if not held:
        st.markdown(moral)


def _is_held_back(key: str) -> bool:
    def save(wanted: bool) -> None:
        st.query_params["guess"] = str(int(wanted))
        st.session_state[_ANSWERED] = None

    wanted = bool(from_link("guess", (0, 1)))
    bound(st.toggle, "Let the class guess first", key="learn.guess", value=wanted, save=save)
    return wanted and st.session_state.get(_ANSWERED) != key
