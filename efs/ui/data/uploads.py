"""The user's files: which are in use, which are waiting, and what a new one goes with."""

from functools import partial

import streamlit as st

from efs.data.options import ReadOptions
from efs.data.tidy import template
from efs.ui.data import help as tips
from efs.ui.data.loading import JOB, DataState, Origin, UploadedFile, load, loaded
from efs.ui.shell.workspace import Workspace
from efs.ui.widgets.tables import offer_csv
from efs.ui.widgets.text import escape

ROLES = {
    "data": ("Measurements", tips.DATA_FILE),
    "labels": ("Sample sheet", tips.SHEET),
    "symbols": ("Id-to-symbol table", tips.SYMBOLS),
}
Files = dict[str, UploadedFile]


def show_uploaders(workspace: Workspace) -> None:
    state = workspace.state(DataState)
    for role, (label, tip) in ROLES.items():
        # A new key empties the box: it would forget its file on a reload, while the list does not.
        key = f"data.upload.{role}"
        if state.uploads[role]:
            key += f".{state.uploads[role]}"
        if role != "data":
            label += " (optional)"
        st.file_uploader(label, key=key, help=tip, on_change=_uploaded, args=(workspace, role, key))
    offer_csv("Template CSV", template, "template.csv", tips.TEMPLATE, "tertiary")


def show_files(workspace: Workspace) -> None:
    state = workspace.state(DataState)
    used = _in_use(workspace)
    pending = _pending(workspace)
    waiting = pending[0] if pending and pending[0]["data"] is not used.get("data") else state.spare
    for title, files, remove in (("In use", used, _remove), ("Not loaded yet", waiting, _withdraw)):
        if files:
            with st.container(border=True, gap=None):
                st.markdown(f"**{title}**")
                for role in (role for role in ROLES if role in files):
                    _file_row(title, role, files[role][0], partial(remove, workspace, role))
    going = pending[0] if pending else used
    for role, file in state.earlier.items():
        if "data" in going and role not in going:
            st.button(
                f"Use {escape(file[0])} again",
                key=f"data.again.{role}",
                help=tips.AGAIN,
                type="tertiary",
                icon=":material/add:",
                on_click=add_file,
                args=(workspace, role, file),
            )


def add_file(workspace: Workspace, role: str, file: UploadedFile) -> None:
    state = workspace.state(DataState)
    used = _in_use(workspace)
    if role == "data":
        # Another study's sheet may well have the same ids, so only one never used comes along.
        origin = state.attempt[0] if state.attempt else None
        tried = origin.files if origin and (state.failure or workspace.running(JOB)) else {}
        is_same = "data" in tried and (
            tried["data"] is used.get("data") or tried["data"][0] == file[0]
        )
        fresh = {r: f for r, f in tried.items() if is_same and f is not used.get(r)}
        files = state.spare | fresh | {"data": file}
        state.earlier |= {r: f for r, f in (used | tried).items() if r != "data"}
        state.spare = {}
        state.marking = None
        corrected = "data" in used and used["data"][0] == file[0] and "labels" not in used
        load(workspace, Origin(files=files), workspace.dataset.options if corrected else None)
    elif pending := _pending(workspace):
        load(workspace, Origin(files=pending[0] | {role: file}), pending[1])
    elif used:
        load(workspace, Origin(files=used | {role: file}), workspace.dataset.options)
    else:
        state.spare[role] = file
        state.failure = None


def _uploaded(workspace: Workspace, role: str, key: str) -> None:
    if file := st.session_state[key]:
        workspace.state(DataState).uploads[role] += 1
        add_file(workspace, role, (file.name, file.getvalue()))


def _in_use(workspace: Workspace) -> Files:
    origin = loaded(workspace).origin
    return origin.files if origin else {}


def _pending(workspace: Workspace) -> tuple[Files, ReadOptions] | None:
    """Files that are being read, or new ones that another file or an answer could complete."""
    state = workspace.state(DataState)
    origin, options = state.attempt or (None, ReadOptions())
    if not origin or not origin.files:
        return None
    if workspace.running(JOB):
        return origin.files, options
    is_new = origin.files["data"] is not _in_use(workspace).get("data")
    if state.failure and is_new and (state.failure.error.option or len(origin.files) > 1):
        return origin.files, options
    return None


def _remove(workspace: Workspace, role: str) -> None:
    state = workspace.state(DataState)
    files = _in_use(workspace)
    options = workspace.dataset.options
    if role not in files:
        return
    workspace.cancel(JOB)
    state.failure = state.marking = None
    state.earlier |= {r: f for r, f in files.items() if r != "data" and role in (r, "data")}
    if role != "symbols":  # the classes may go with the sheet
        workspace.unload()
    if role != "data":
        load(workspace, Origin(files={r: f for r, f in files.items() if r != role}), options)


def _withdraw(workspace: Workspace, role: str) -> None:
    state = workspace.state(DataState)
    if not (pending := _pending(workspace)):
        state.spare.pop(role, None)
    elif role == "data":
        dismiss(workspace)
    else:
        load(
            workspace, Origin(files={r: f for r, f in pending[0].items() if r != role}), pending[1]
        )


def dismiss(workspace: Workspace) -> None:
    """Give up the latest attempt."""
    state = workspace.state(DataState)
    workspace.cancel(JOB)
    workspace.jobs.pop(JOB, None)
    state.failure = state.marking = state.attempt = None


def _file_row(title: str, role: str, name: str, remove: partial) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(f":small[:gray[{ROLES[role][0]}]]  \n{escape(name)}", width="stretch")
        st.button("Remove", key=f"data.remove.{title}.{role}", type="tertiary", on_click=remove)
