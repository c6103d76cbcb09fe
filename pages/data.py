"""What did I load, and is anything wrong with it?"""

import streamlit as st

from efs.ui.data_decisions import show_decisions, show_restore
from efs.ui.data_loading import JOB, loaded
from efs.ui.data_sources import choose_source, show_setback
from efs.ui.data_summary import show_charts, show_findings, show_preview, show_shape
from efs.ui.page import header, next_step
from efs.ui.progress import show_progress

workspace = header("data", with_warnings=False)
sources, stage = st.columns([1, 2.8], gap="medium")

with sources:
    choose_source(workspace)

with stage:
    with st.container():
        show_progress(JOB)
        show_setback(workspace)
    now = loaded(workspace)
    dataset = now.dataset
    with st.container():
        show_shape(workspace, dataset)
        show_findings(workspace, dataset)
        show_restore(workspace, dataset)
    show_charts(now)

if dataset.decisions:
    decisions, preview = st.columns(2, gap="medium")
    with decisions:
        st.markdown("**How it was read**")
        show_decisions(workspace, now, dataset.decisions)
    with preview:
        show_preview(dataset)
else:
    show_preview(dataset)

next_step("train", "Watch the network choose features")
next_step("panel", "Or go straight to a panel and its accuracy")
