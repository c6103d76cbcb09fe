"""Which features should I take to the bench, and how far can I trust them?"""

import streamlit as st

from efs.ui.explore.feature import show_drawer
from efs.ui.page import header, next_step
from efs.ui.panel.explanations import show_explanations
from efs.ui.panel.results import (
    show_assays,
    show_evidence,
    show_multivariable,
    show_panel,
    show_sites,
)
from efs.ui.study.actions import (
    ask_for_data,
    offer_figures,
    offer_model,
    offer_pairing,
    open_button,
    run_button,
    save_button,
    show_choices,
    show_refusal,
    show_study_progress,
    show_validations,
    show_verdict,
    show_warnings,
    warn_if_outdated,
)
from efs.ui.study.controls import steering_controls
from efs.ui.study.so_far import show_panel_so_far
from efs.ui.study.state import current_study, has_data_of, other_source

workspace = header("panel", with_warnings=False, other=other_source())

with st.container():
    show_refusal()
    show_choices(workspace)
    running = show_study_progress(workspace, show_panel_so_far)
    study = None if running else current_study(workspace)
    if study:
        warn_if_outdated(workspace, study)

    if study:
        show_verdict(study)
        show_validations(study)
        show_warnings(study)

with st.container(horizontal=True):
    if study:
        save_button(study)
        offer_figures(study)
        offer_model(study)
        offer_pairing(workspace, study)
    run_button(workspace, "Find the panel", "content")
    open_button()

with st.container():
    if study:
        if study.explained_by:
            show_explanations(workspace, study)
        if study.sites:
            show_sites(study)
        if study.evaluation.signal:
            show_panel(study)
        show_multivariable(study)
        if study.explanations and not study.explained_by:
            show_explanations(workspace, study)
        if study.tables:
            show_assays(study)
    elif not running:
        st.info(
            "**Press Find the panel; there is nothing to set.** You get a short list of features, "
            "its score on samples that played no part in choosing it, and a report.",
            icon=":material/play_circle:",
        )

if not running:
    # Filled only while it is open: its lists hold every feature.
    label = "Set the size or the model, or limit the features"
    steering = st.expander(label, key="panel.steering", on_change="rerun", icon=":material/tune:")
    if steering.open:
        with steering:
            if study and not has_data_of(workspace, study):
                ask_for_data(study, "Refitting this study")
            else:
                steering_controls(workspace, study)

if study:
    show_evidence(workspace, study)
if study and study.evaluation.signal:
    next_step("predict", "Predict new samples with this study")
show_drawer()
