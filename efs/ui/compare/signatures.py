"""Is the panel better than a published signature?"""

import io

import streamlit as st

from efs.charts.signatures import signatures_chart
from efs.data.reading.files import File
from efs.data.signatures import Signature, read_signature
from efs.errors import InputError
from efs.report import wording
from efs.study.scoring.signature_words import signature_in_words
from efs.study.scoring.signatures import SignatureScore
from efs.study.study import Study
from efs.typecheck import to_json
from efs.ui.shell.workspace import Workspace
from efs.ui.study.actions import ask_for_data
from efs.ui.study.state import has_data_of, revise_study
from efs.ui.widgets.chart import show_chart
from efs.ui.widgets.text import escape
from efs.wording import quoted

_PASTED = "signature.pasted"
_NAME = "signature.name"
_FILE = "signature.file"
_REFUSAL = "signature.refusal"
_HOW = "Give names alone, or one marker on each line with its weight, 'up' or 'down'."
_AS_PANEL = (
    "Pins these markers and no others, so that they can be validated, bridged and put in a "
    "calculator. Their weights are fitted to your samples."
)


def show_signatures(workspace: Workspace, study: Study) -> None:
    st.markdown("**Is it better than a published signature?**")
    for each in study.signatures:
        st.markdown(escape(signature_in_words(each, study.design)))
    if chart := signatures_chart(study.signatures, study.design):
        with st.container(width=760):
            show_chart(chart, "signatures")
        st.caption(wording.SIGNATURES)
    has_data = has_data_of(workspace, study)
    with st.container(horizontal=True):
        with st.popover("Score a signature"):
            if has_data:
                _ask(workspace, study)
            else:
                ask_for_data(study, "Scoring a signature")
        for number, each in enumerate(study.signatures if has_data else ()):
            _offer(workspace, study, each, number)


def _ask(workspace: Workspace, study: Study) -> None:
    def add(file: File) -> None:
        try:
            new = read_signature(file, workspace.dataset)
        except InputError as error:
            st.session_state[_REFUSAL] = error.message
            return
        _score(workspace, study, [*_without(study, new.name), new])

    def pasted() -> None:
        if not (text := st.session_state[_PASTED].strip()):
            st.session_state[_REFUSAL] = "Paste a list of markers first."
            return
        file = io.BytesIO(text.encode())
        name = st.session_state[_NAME].strip().replace("/", "∕") or "Pasted list"
        file.name = f"{name}.txt"
        add(file)

    def uploaded() -> None:
        if file := st.session_state[_FILE]:
            add(file)

    if refusal := st.session_state.pop(_REFUSAL, None):
        st.error(escape(refusal))
    with st.form("signature.form", border=False):
        st.text_area("Paste its markers", key=_PASTED, placeholder="MKI67 up\nESR1 down")
        st.caption(escape(f"{_HOW} {_meaning_of_up(study)}"))
        st.text_input("Its name", key=_NAME, placeholder="Pasted list")
        st.form_submit_button("Score it", on_click=pasted)
    st.file_uploader("Or give a file", key=_FILE, on_change=uploaded)


def _meaning_of_up(study: Study) -> str:
    if study.diagnosis:
        return f"Up means higher in {quoted(study.diagnosis.positive)}."
    if study.classes:
        return "With more than two classes, only the names are used."
    what = "risk" if study.design.outcome.kind == "survival" else "value"
    return f"Up means higher at a higher {what}."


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
