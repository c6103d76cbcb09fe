"""What else could explain the panel, and the user's say in which of those are causes."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from efs.charts.explanations import explanations_chart
from efs.data.options import ReadOptions
from efs.report import wording
from efs.study.scoring.suspects import LEVEL
from efs.study.study import Study
from efs.ui.data.loading import Edit, loaded, submit
from efs.ui.shell.workspace import Workspace
from efs.ui.study import help as tips
from efs.ui.study.state import has_data_of, revise_study, start_study
from efs.ui.widgets.chart import show_chart
from efs.ui.widgets.text import escape
from efs.wording import quoted


def show_explanations(workspace: Workspace, study: Study) -> None:
    st.markdown("**What else could explain it?**")
    with st.container(width=760):
        show_chart(explanations_chart(study), "explanations")
    st.caption(wording.EXPLANATIONS)
    if has_data_of(workspace, study):
        with st.container(horizontal=True):
            _offer_covariates(workspace, study)
            _offer_consequences(workspace, study)


def _offer_covariates(workspace: Workspace, study: Study) -> None:
    def run_with(change: Callable[[ReadOptions], ReadOptions]) -> None:
        then = partial(start_study, workspace, study.settings)
        submit(workspace, origin, Edit(change), then=then)

    def as_covariate(heading: str, had: ReadOptions) -> ReadOptions:
        return had.revised(covariates=[*had.covariates, heading])

    if not (origin := loaded(workspace).origin):
        return
    for heading in dict.fromkeys(fact for each in study.explanations for fact in each.facts):
        label = escape(f"Make {quoted(heading)} a covariate")
        change = partial(as_covariate, heading)
        st.button(label, f"panel.covariate.{heading}", tips.COVARIATE, run_with, (change,))
    can_divide = not study.tables and study.panel.model.preparation.blocks[0].recipe.keeps_level
    if can_divide and any(LEVEL in each.derived for each in study.explanations):
        change = partial(ReadOptions.revised, normalise="median")
        st.button("Divide out the overall level", "panel.level", tips.LEVEL, run_with, (change,))


def _offer_consequences(workspace: Workspace, study: Study) -> None:
    said = study.settings.consequence
    revise = partial(revise_study, workspace, study)
    if other := study.explained_by:
        label = escape(f"The outcome itself causes {other.in_words}")
        change = {"consequence": [*said, *other.names]}
        st.button(label, "panel.consequence", tips.CONSEQUENCE, revise, kwargs=change)
    if said:
        label = escape(f"Take back that the outcome causes {' and '.join(said)}")
        st.button(label, "panel.cause", on_click=revise, kwargs={"consequence": []})
