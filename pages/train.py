"""With this λ1, λ2, h and d, which features does the network keep, against the Fisher ratio?"""

import streamlit as st

from efs.methods.registry import PAPER
from efs.ui.explore.feature import show_drawer
from efs.ui.page import header, next_step
from efs.ui.train import help as tips
from efs.ui.train.controls import train_controls
from efs.ui.train.history import show_path, show_runs
from efs.ui.train.results import show_run
from efs.ui.train.state import keep_up, press
from efs.ui.welcome import offer_figure_3

workspace = header("train")
cohort = workspace.cohort
controls, stage = st.columns([1, 3.4], gap="medium")

with controls:
    pressed = st.button(
        "Train",
        key="train",
        type="primary",
        width="stretch",
        help=tips.TRAIN,
        on_click=lambda: st.session_state.update({"train.view": "This run"}),
    )
    request = train_controls(workspace)
    offer_figure_3(workspace)

if pressed:
    press(workspace, request)
else:
    keep_up(workspace, cohort, request)

views = {"This run": lambda w: show_run(w, request), "Runs side by side": show_runs}
views |= {"λ1 path": show_path} if request.method == PAPER else {}
tabs = stage.tabs(list(views), key="train.view", on_change="rerun")
for tab, show in zip(tabs, views.values(), strict=True):
    if tab.open:
        with tab:
            show(workspace)

next_step("compare", "Compare the methods on samples they have not seen")
show_drawer()
