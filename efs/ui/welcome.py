"""The first screen."""

import streamlit as st

from efs.ui.data import help as tips
from efs.ui.data.loading import JOB
from efs.ui.data.refusals import show_refusal
from efs.ui.data.sources import close, show_examples, show_uploads
from efs.ui.keeping.recent import show_recent
from efs.ui.page import script_of
from efs.ui.shell.progress import show_progress
from efs.ui.shell.workspace import Workspace
from efs.ui.train.state import play_figure_3


def show_welcome(workspace: Workspace) -> None:
    st.title("MLP-EFS", anchor=False)
    st.markdown(f"#### {tips.PITCH}")
    show_progress(JOB)
    show_refusal(workspace)
    own, examples = st.columns([1.2, 1], gap="large")
    with own:
        show_uploads(workspace)
        show_recent(workspace)
    with examples:
        st.markdown("**Or try an example**")
        show_examples(workspace)
        st.markdown("**Or see the method at work**")
        offer_figure_3(workspace)


def offer_figure_3(workspace: Workspace) -> None:
    label, tip = "Play Fig. 3 on XOR1", tips.FIGURE_3
    if workspace.has_data:
        label, tip = "Close these data, and play Fig. 3", f"{tip} {tips.CLOSE}"
    if st.button(label, "data.figure3", tip, icon=":material/play_circle:", wrap=True):
        close(workspace)
        play_figure_3(workspace)
        st.session_state["train.view"] = "This run"
        st.switch_page(script_of("train"))
