"""What did I load, and what will be asked of it?"""

from contextlib import suppress

import streamlit as st

from efs.errors import InputError
from efs.ui.data.controls import Editor
from efs.ui.data.decisions import show_decisions
from efs.ui.data.findings import show_checks
from efs.ui.data.loading import JOB
from efs.ui.data.marking import READING, show_marking
from efs.ui.data.outcome import show_question
from efs.ui.data.preparation import show_preparation
from efs.ui.data.refusals import show_refusal
from efs.ui.data.roles import show_roles
from efs.ui.data.sources import show_examples, show_uploads, warn_of_waiting_files
from efs.ui.data.summary import shape_of, show_charts, show_preview
from efs.ui.explore.state import prepare
from efs.ui.keeping.recent import show_recent
from efs.ui.page import header, next_step, script_of, show_notice
from efs.ui.shell.progress import show_progress
from efs.ui.shell.workspace import current
from efs.ui.study.state import start_study
from efs.ui.welcome import offer_figure_3, show_welcome

workspace = current()
editor = Editor.of(workspace)
now = editor.now
dataset = now.dataset
if not workspace.has_data:
    show_notice(workspace)
    show_welcome(workspace)
    show_marking(workspace, of_loaded=False)
    st.stop()

header("data", with_warnings=False)
show_question(editor)
with st.container():
    show_progress(JOB)
    warn_of_waiting_files(workspace)
    show_refusal(workspace)
    show_marking(workspace, of_loaded=False)

stage, sources = st.columns([2.8, 1], gap="medium")
with stage:
    with st.container(horizontal=True, vertical_alignment="center"):
        is_busy = workspace.running(JOB)
        if st.button("Find the panel", "data.find", type="primary", disabled=is_busy):
            start_study(workspace)
            st.switch_page(script_of("panel"))
        next_step("explore", "Explore the features")
        st.caption(shape_of(now), width="stretch")
    show_checks(editor)
    show_charts(workspace, now)
with sources:
    show_uploads(workspace)
    with st.expander("Examples"):
        show_examples(workspace)
        offer_figure_3(workspace)
    show_recent(workspace)

if dataset.layout:
    if now.origin:
        decisions, columns = st.columns([1, 1.8], gap="medium")
        with decisions:
            st.markdown("**How it was read**")
            show_decisions(editor.at(READING), dataset.layout, now.origin)
        with columns:
            show_roles(editor.at(READING), dataset.layout)
        with st.container():
            show_refusal(workspace, READING)
            show_marking(workspace, of_loaded=True)
    show_preparation(editor.at("preparation"))
show_preview(dataset)
with suppress(InputError):  # Explore says why, if it is opened
    prepare(workspace)
