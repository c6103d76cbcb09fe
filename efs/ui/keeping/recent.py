"""Finding kept work again: by itself when a browser comes back, or from the list."""

import time
from dataclasses import dataclass

import streamlit as st

from efs.data.options import ReadOptions
from efs.errors import InputError
from efs.ui.data.loading import JOB, DataState, Origin, Upload, load
from efs.ui.keeping.keeper import Keeper, owner_of
from efs.ui.keeping.store import Desk, Record, Store, Table
from efs.ui.predict.state import SAMPLES, PredictState
from efs.ui.shell import environment
from efs.ui.shell.progress import show_progress
from efs.ui.shell.workspace import RESTARTED, Workspace
from efs.ui.study.state import open_study
from efs.ui.widgets.text import escape

STORE: Store | None = None  # set as the server starts


@dataclass
class Reopening:
    title: str | None = None  # of the table that is being read again


def open_store() -> None:
    global STORE
    limit = environment.keep_bytes()
    STORE = Store(environment.DATA_DIR, limit) if limit else None


def attend(workspace: Workspace) -> bool:
    """Bring back what this browser had. Says whether the page can be drawn yet."""
    if STORE and not workspace.keep:
        _come_back(workspace, STORE)
    state = workspace.state(Reopening)
    if state.title and workspace.running(JOB):
        st.subheader(f"Reopening {escape(state.title)}", anchor=False)
        show_progress(JOB)
        return False
    if state.title and not ((now := workspace.state(DataState).loaded) and now.origin):
        workspace.notice = f"{state.title} was not reopened. See the Data page."
    state.title = None
    return True


def _come_back(workspace: Workspace, store: Store) -> None:
    desk = store.desk(workspace.key)
    had_work = workspace.notice not in (None, RESTARTED)
    if desk:
        table = store.record(desk.table)
        study = store.record(desk.study)
        gone = [*desk.unkept]
        if (desk.table and not table) or (desk.study and not study):
            gone += ["Some of what you had open is no longer kept."]
        workspace.notice = " ".join(["Your work was reopened.", *gone]) if gone else None
        _reopen(workspace, store, table, study)
    elif not had_work:
        elsewhere = "Your earlier work is under Recent work, on the Data page."
        workspace.notice = elsewhere if _listed(workspace, store) else None
    workspace.keep = Keeper(workspace, store, desk or Desk())


def _reopen(workspace: Workspace, store: Store, data: Record | None, study: Record | None) -> None:
    def read(table: Table) -> tuple[Origin, ReadOptions]:
        files = {role: (name, store.content(kept)) for role, (name, kept) in table.files.items()}
        return Origin(table.example, files), ReadOptions.from_json(table.options)

    for record, is_study in (study, True), (data, False):
        try:
            if record and is_study and record.study:
                open_study(workspace, Upload(record.title, store.content(record.study)))
                given = workspace.state(PredictState)
                workspace.results.pop(SAMPLES, None)
                given.take(*read(record.samples) if record.samples else (None, None))
                given.rescale = record.rescale
                given.drop_absent = record.drop_absent
            elif record and not is_study and record.table:
                load(workspace, *read(record.table))
                workspace.state(Reopening).title = record.title
        except (InputError, OSError):
            assert record
            what = f"The {'study' if is_study else 'file'} kept for {record.title}"
            workspace.notice = f"{what} is missing or damaged, so it could not be reopened."


def _listed(workspace: Workspace, store: Store) -> list[Record]:
    """A table that has a study is listed with it."""
    own = [record for record in store.records() if record.owner == owner_of(workspace)]
    studied = {record.checksum for record in own if record.study and record.table}
    return [r for r in own if r.study or (r.table and r.table.files and r.checksum not in studied)]


def _forget(store: Store, record: Record) -> None:
    """A table's last study takes the table along."""
    own = [r for r in store.records() if (r.owner, r.checksum) == (record.owner, record.checksum)]
    is_last = all(other.key == record.key for other in own if other.study)
    store.forget(own if is_last else [record])


def show_recent(workspace: Workspace) -> None:
    if not (store := STORE):
        st.caption("Nothing is kept on this server's disk. Download your study before you leave.")
        return
    if records := _listed(workspace, store):
        box = st.expander("Recent work", icon=":material/history:")
        with box.container(height=380 if len(records) > 3 else "content", border=False):
            for record in records:
                _row(workspace, store, record)
    private = f"on this computer, in {escape(store.folder)}"
    st.caption(
        f"Uploads and studies are kept {private if environment.is_private() else 'on this server'}"
        f". Beyond {store.limit / 1e6:,.0f} MB, the oldest go."
    )


def _row(workspace: Workspace, store: Store, record: Record) -> None:
    def reopen() -> None:
        workspace.notice = None
        _reopen(workspace, store, record, record)

    when = time.strftime("%d %b %Y, %H:%M", time.localtime(record.saved))
    with st.container(gap=None):
        st.markdown(f"{escape(record.title)}  \n:small[:gray[{escape(record.summary)} · {when}]]")
        with st.container(horizontal=True):
            st.button("Reopen", f"recent.open.{record.key}", on_click=reopen, type="tertiary")
            st.button(
                "Forget",
                f"recent.forget.{record.key}",
                "Delete this copy from the folder. Your own files are not touched.",
                on_click=_forget,
                args=(store, record),
                type="tertiary",
            )
