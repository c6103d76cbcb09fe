"""Is the panel better than a published signature?"""

import streamlit as st

from efs.charts.signatures import signatures_chart
from efs.data.signatures import Signature
from efs.report import wording
from efs.study.scoring.signature_words import signature_in_words
from efs.study.scoring.signatures import SignatureScore
from efs.study.study import Study
from efs.typecheck import to_json
from efs.ui.shell.workspace import Workspace
from efs.ui.study.actions import ask_for_data
from efs.ui.study.signatures import ask_for_signature
from efs.ui.study.state import has_data_of, revise_study
from efs.ui.widgets.chart import show_chart
from efs.ui.widgets.text import escape
from efs.wording import quoted

_AS_PANEL = (
    "Pins these markers and no others, so that they can be validated, bridged and put in a "
    "calculator. Their weights are fitted to your samples."
)


def show_signatures(workspace: Workspace, study: Study) -> None:
    def add(new: Signature) -> None:
        _score(workspace, study, [*_without(study, new.name), new])

    st.markdown("**Is it better than a published signature?**")
    for each in study.signatures:
        st.markdown(escape(signature_in_words(each, study.design)))
    if chart := signatures_chart(study):
        with st.container(width=760):
            show_chart(chart, "signatures")
        st.caption(wording.SIGNATURES)
    has_data = has_data_of(workspace, study)
    with st.container(horizontal=True):
        with st.popover("Score a signature"):
            if has_data:
                ask_for_signature(study, workspace.dataset, add)
            else:
                ask_for_data(study, "Scoring a signature")
        for number, each in enumerate(study.signatures if has_data else ()):
            _offer(workspace, study, each, number)


def _offer(workspace: Workspace, study: Study, score: SignatureScore, number: int) -> None:
    def make_panel() -> None:
        excluded = [name for name in study.settings.excluded if name not in score.features]
        pinned = list(score.features)
        revise_study(
            workspace, study, pinned=pinned, size=len(pinned), excluded=excluded, by_eye=False
        )

    name = escape(quoted(score.name))
    if score.features and {*score.features} != {*study.panel_names}:
        st.button(f"Make {name} the panel", f"signature.panel.{number}", _AS_PANEL, make_panel)
    rest = workspace, study, _without(study, score.name)
    st.button(f"Remove {name}", f"signature.remove.{number}", on_click=_score, args=rest)


def _without(study: Study, name: str) -> list[Signature]:
    return [each for each in study.settings.signatures if each.name != name]


def _score(workspace: Workspace, study: Study, signatures: list[Signature]) -> None:
    revise_study(workspace, study, signatures=[*map(to_json, signatures)])
