"""How does accuracy change with the number of features, for each method?"""

from functools import partial

import streamlit as st

from efs.report.wording import method_names
from efs.ui.compare.results import (
    choose_measure,
    show_accuracies,
    show_curves,
    show_shared,
    show_so_far,
    show_stopped_curves,
)
from efs.ui.compare.samples import show_more_samples
from efs.ui.compare.signatures import show_signatures
from efs.ui.explore.feature import show_drawer
from efs.ui.page import header, next_step
from efs.ui.study.actions import (
    open_button,
    run_button,
    show_choices,
    show_refusal,
    show_study_progress,
    warn_if_outdated,
)
from efs.ui.study.controls import comparison_controls
from efs.ui.study.state import current_study, other_source

workspace = header("compare", with_warnings=False, other=other_source())
stage, controls = st.columns([3.2, 1], gap="medium")

with controls:
    run_button(workspace, "Compare", "stretch")
    show_choices(workspace)
    comparison_controls(workspace)
    balanced = choose_measure(workspace)
    open_button("stretch")

with stage:
    with st.container():
        show_refusal()
        running = show_study_progress(workspace, partial(show_so_far, balanced=balanced))
        study = None if running else current_study(workspace)
        if study:
            warn_if_outdated(workspace, study)
    if study:
        show_curves(workspace, study, balanced)
    elif not running:
        st.info(
            "**Press Compare to draw each method's score against the number of features.** All "
            "methods get the same splits of the samples. In each split they choose features and "
            "learn from one part, and are tested on the other.",
            icon=":material/play_circle:",
        )
        st.caption(method_names(workspace.dataset.design.outcome))

if not running:
    with stage:
        show_stopped_curves(workspace, study, balanced)
if study:
    show_signatures(workspace, study)
    show_more_samples(workspace, study)
    with st.expander("The curves as a table"):
        show_accuracies(study, balanced)
    with st.expander("Which features do the methods share?"):
        show_shared(study)

next_step("panel", "See which features to take to the bench")
show_drawer()
