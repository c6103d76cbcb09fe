"""With this λ1, λ2, h and d, which features does the network keep, against the Fisher ratio?"""

import streamlit as st

from efs.methods.registry import PAPER, RECOMMENDED
from efs.training.run import run_training
from efs.ui.shell.page import header, next_step
from efs.ui.shell.progress import mark_if_outdated, show_progress
from efs.ui.train import help as tips
from efs.ui.train.controls import train_controls
from efs.ui.train.results import show_accuracy, show_details, show_training
from efs.ui.widgets.text import escape

FIRST_FRAMES_SECONDS = 0.06  # worth waiting, to draw them with this rerun and not the next

workspace = header("train")
dataset, cohort = workspace.dataset, workspace.cohort
controls, stage = st.columns([1, 3.4], gap="medium")

with controls:
    pressed = st.button("Train", key="train", type="primary", width="stretch", help=tips.TRAIN)
    request = train_controls(workspace)

name = f"train.{request.method}"
if pressed:
    workspace.start(
        name,
        lambda job: run_training(dataset, cohort, request, job.report),
        request,
        long=request.takes_long(dataset),
    ).ended.wait(FIRST_FRAMES_SECONDS)

with stage:
    with st.container():
        running = show_progress(name, show_training)
        result = None if running else workspace.results.get(name)
        if result and not mark_if_outdated(result, request) and result.value.selection.collapsed:
            st.warning(escape(result.value.selection.explanation), icon=":material/lock:")
    if result:
        run = result.value
        other = workspace.results.get(f"train.{RECOMMENDED if request.method == PAPER else PAPER}")
        show_training(run)
        show_accuracy(run, run.selection)
        show_details(
            run, run.selection, other.value if other and other.dataset is run.dataset else None
        )
    elif not running:
        st.info(
            "**Press Train to watch the network choose.** Each feature enters through a gate, its "
            "scaling factor α². All gates start open, and training closes those that the network "
            "can do without. You see them beside a filter, which judges each feature "
            "alone.",
            icon=":material/play_circle:",
        )
        if dataset.example == "xor1":
            st.markdown(
                "In XOR1, the class says whether x1 and x2 have the same sign, so neither tells "
                "anything alone. The other features are copies of those two, or noise."
            )

next_step("compare", "Compare the methods on samples they have not seen")
