"""The panel at a size that was clicked on the curves."""

from functools import partial
from typing import Any

import streamlit as st

from efs.methods.registry import RECOMMENDED
from efs.study.settings import Settings
from efs.study.study import Study
from efs.study.views.findings import BY_EYE
from efs.study.views.tables import panel_at
from efs.ui.explore.feature import opener_of
from efs.ui.page import script_of
from efs.ui.shell.workspace import Workspace
from efs.ui.study.actions import ask_for_data
from efs.ui.study.choices import wanted_settings
from efs.ui.study.state import has_data_of, start_resizing
from efs.ui.widgets.tables import MOST_ROWS, share_column, show_table
from efs.wording import counted

_PICKED = "compare.size"


def pick_size(size: int | None) -> None:
    st.session_state[_PICKED] = size


def _steering(settings: Settings) -> tuple[set[str], set[str]]:
    return {*settings.pinned}, {*settings.excluded}


def show_picked(workspace: Workspace, study: Study, balanced: bool) -> None:
    if (size := st.session_state.get(_PICKED)) not in study.comparison.sizes:
        return
    curve = study.comparison.curves(balanced).set_index(["method", "size"])["accuracy"]
    if (RECOMMENDED, size) not in curve:
        st.caption(f"The panel's assays gave only {study.panel.n_ranked:,} features.")
        return
    score = study.design.outcome.in_words(curve[RECOMMENDED, size])
    if not balanced:
        score = score.replace("balanced ", "")
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            text = f"**At {counted(size, 'feature')}, the curve shows {score}.** {BY_EYE}"
            st.markdown(text, width="stretch")
            st.button("Close", "compare.close", on_click=partial(pick_size, None), type="tertiary")
        if not study.evaluation.signal:
            st.caption("No feature is named, as the study found no signal.")
            return
        table = panel_at(study, size)
        columns: dict[str, Any] = {
            "rank": st.column_config.NumberColumn("Rank", width=50, pinned=True),
            "feature": "Feature",
            "description": "Description",
        }
        columns |= {"pinned": "Pinned"} if study.settings.pinned else {}
        columns["chosen_by_folds"] = share_column("Chosen by folds")
        show_table(table.head(MOST_ROWS), columns, 6, opener_of(study))
        if (
            size == study.panel.size
            or "chosen_by_folds" not in table
            or not study.evaluation.candidates
        ):
            return
        if not has_data_of(workspace, study):
            ask_for_data(study, "Making this the panel")
        elif _steering(wanted_settings(workspace)) != _steering(study.settings):
            st.caption("Your pins or exclusions have changed: press Compare to apply them first.")
        elif size < len(study.settings.pinned):
            st.caption("More features than that are pinned, so this cannot be the panel.")
        elif st.button("Make this the panel", "compare.resize", "The folds are not run again."):
            start_resizing(workspace, study, size)
            pick_size(None)
            st.switch_page(script_of("panel"))
