"""What did I load, and is anything wrong with it?"""

from contextlib import suppress

import streamlit as st

from efs.errors import InputError
from efs.ui.data.decisions import show_decisions, show_restore
from efs.ui.data.loading import is_deciding, loaded
from efs.ui.data.marking import show_marking
from efs.ui.data.preparation import show_preparation
from efs.ui.data.roles import show_roles
from efs.ui.data.sources import choose_source, show_attempt
from efs.ui.data.summary import show_charts, show_findings, show_preview, show_shape
from efs.ui.explore.state import prepare
from efs.ui.keeping.recent import show_recent
from efs.ui.page import header, next_step

workspace = header("data", with_warnings=False)
sources, stage = st.columns([1, 2.8], gap="medium")

with sources:
    choose_source(workspace)
    show_recent(workspace)
    next_step("explore", "Explore the features")

with stage:
    with st.container():
        if not is_deciding(workspace):
            show_attempt(workspace)
        show_marking(workspace, of_loaded=False)
    now = loaded(workspace)
    dataset = now.dataset
    with st.container():
        show_shape(workspace, dataset)
        show_findings(workspace, dataset)
        show_restore(workspace, dataset)
    show_charts(workspace, now)

with st.container():  # an answer belongs beside the controls that asked for it
    if is_deciding(workspace):
        show_attempt(workspace)
if dataset.decisions:
    if now.origin:
        decisions, columns = st.columns([1, 1.8], gap="medium")
        with decisions:
            st.markdown("**How it was read**")
            show_decisions(workspace, dataset, dataset.decisions, now.origin)
        with columns:
            show_roles(workspace, dataset, dataset.decisions)
        with st.container():
            show_marking(workspace, of_loaded=True)
    show_preparation(workspace, now)
show_preview(dataset)

with suppress(InputError):  # Explore says why, if it is opened
    prepare(workspace)

next_step("panel", "Get a panel and its score")
