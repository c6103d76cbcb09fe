"""The first screen."""

import streamlit as st

from efs.ui.data import help as tips
from efs.ui.data.loading import JOB
from efs.ui.data.refusals import show_refusal
from efs.ui.data.sources import show_examples, show_uploads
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
        if st.button(
            "Play Fig. 3 on XOR1", "data.figure3", tips.FIGURE_3, icon=":material/play_circle:"
        ):
            play_figure_3(workspace)
            st.switch_page(script_of("train"))
