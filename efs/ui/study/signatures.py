"""Taking a published signature from the user, on Compare and on Predict."""

import io
from collections.abc import Callable

import streamlit as st

from efs.data.dataset import Dataset
from efs.data.reading.files import File
from efs.data.signatures import Signature, read_signature
from efs.errors import InputError
from efs.study.study import Study
from efs.ui.widgets.text import escape
from efs.wording import quoted

_PASTED = "signature.pasted"
_NAME = "signature.name"
_FILE = "signature.file"
_REFUSAL = "signature.refusal"
_HOW = "Give names alone, or one marker on each line with its weight, 'up' or 'down'."


def ask_for_signature(study: Study, dataset: Dataset, score: Callable[[Signature], None]) -> None:
    def add(file: File) -> None:
        try:
            new = read_signature(file, dataset)
        except InputError as error:
            st.session_state[_REFUSAL] = error.message
            return
        score(new)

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
