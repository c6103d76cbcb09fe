"""Why does this work, and how do people fool themselves?"""

import streamlit as st

from efs.ui.learn.lessons import SETTINGS, WORDS, settings_of, show_lesson
from efs.ui.page import header, next_step
from efs.ui.widgets.controls import from_link, linked, warn_of_link

keys = list(WORDS)
uses_data = from_link("lesson", keys) == "tables" and from_link("on", ["loaded"])
header("learn", with_data=bool(uses_data))
key = linked(
    st.segmented_control,
    "Lesson",
    keys,
    name="lesson",
    default=keys[0],
    drops=SETTINGS,
    format_func=lambda key: f"{keys.index(key) + 1} · {WORDS[key][0]}",
    required=True,
    label_visibility="collapsed",
    width="stretch",
    wrap=True,
)
with st.container():
    warn_of_link({"lesson": keys, **settings_of(key)})
show_lesson(key)

if following := keys[keys.index(key) + 1 :]:
    held = {"guess": "1"} if from_link("guess", [1]) else {}
    next_step("learn", WORDS[following[0]][1], lesson=following[0], **held)
else:
    next_step("data", "Try it on your own data")
