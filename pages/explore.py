"""Which features differ, and what does this one look like?"""

import streamlit as st

from efs.ui.explore.feature import show_feature, wait_for_statistics
from efs.ui.explore.results import search, show_features, show_maps
from efs.ui.explore.state import ExploreState
from efs.ui.page import header, next_step

workspace = header("explore")

if found := wait_for_statistics(workspace):
    with st.container():
        columns = search(workspace, found)
    state = workspace.state(ExploreState)
    names = found.dataset.features
    if not state.seen or state.seen[0] not in names:
        state.look_at(names[found.order[0]])
    maps, close = st.columns([1.25, 1], gap="medium")
    with maps:
        show_maps(workspace, found, columns)
    with close, st.container(border=True):
        show_feature(workspace, found, names.index(state.seen[0]))
    show_features(workspace, found, columns)

next_step("panel", "Find the few that predict together")
