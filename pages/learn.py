"""Why does this work, and how do people fool themselves?"""

import streamlit as st

from efs.ui.help import learn as tips
from efs.ui.lessons import LESSONS
from efs.ui.page import header, next_step
from efs.ui.widgets import linked

header("learn")
keys = list(LESSONS)
key = linked(
    st.segmented_control,
    "Lesson",
    keys,
    name="lesson",
    default=keys[0],
    format_func=lambda key: f"{keys.index(key) + 1} · {LESSONS[key].title}",
    required=True,
    label_visibility="collapsed",
    width="stretch",
)
lesson = LESSONS[key]
st.subheader(lesson.question, anchor=False, help=tips.LESSON)
lesson.show()
st.markdown(lesson.moral)

if following := keys[keys.index(key) + 1 :]:
    next_step("learn", LESSONS[following[0]].question, lesson=following[0])
else:
    next_step("data", "Try it on your own data")
