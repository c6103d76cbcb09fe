"""Why does this work, and how do people fool themselves?"""

import streamlit as st

from efs.ui.learn import help as tips
from efs.ui.learn.lessons import WORDS, show_lesson
from efs.ui.shell.page import header, next_step
from efs.ui.widgets.controls import linked

header("learn")
keys = list(WORDS)
key = linked(
    st.segmented_control,
    "Lesson",
    keys,
    name="lesson",
    default=keys[0],
    format_func=lambda key: f"{keys.index(key) + 1} · {WORDS[key][0]}",
    required=True,
    label_visibility="collapsed",
    width="stretch",
)
_, question, moral = WORDS[key]
st.subheader(question, anchor=False, help=tips.LESSON)
show_lesson(key)
st.markdown(moral)

if following := keys[keys.index(key) + 1 :]:
    next_step("learn", WORDS[following[0]][1], lesson=following[0])
else:
    next_step("data", "Try it on your own data")
