"""Finding kept work again: by itself when a browser comes back, or from the list."""

import time
from functools import partial

import streamlit as st

from efs.data.options import ReadOptions
from efs.errors import InputError
from efs.study.external.alignment import Choices
from efs.ui.access import has_key
from efs.ui.data.loading import load
from efs.ui.data.origin import Origin
from efs.ui.explore.state import ExploreState
from efs.ui.keeping.keeper import Keeper, owner_of
from efs.ui.keeping.pieces import Work, pieces_of_work
from efs.ui.keeping.store import Desk, Record, Store, Table
from efs.ui.predict.state import SAMPLES, PredictState
from efs.ui.shell import environment
from efs.ui.shell.workspace import RESTARTED, Workspace
from efs.ui.study.choices import TableChoices, table_choices
from efs.ui.study.state import open_study
from efs.ui.widgets.text import escape
from efs.ui.widgets.tray import Upload
from efs.wording import counted

STORE: Store | None = None  # set as the server starts


def open_store() -> None:
    global STORE
    limit = environment.keep_bytes()
    STORE = Store(environment.DATA_DIR, limit) if limit else None


def attend(workspace: Workspace) -> None:
    """Bring back what this browser had."""
    if STORE and not workspace.keep:
        _come_back(workspace, STORE)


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
        workspace.notice = None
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
                given.choices = Choices(record.rescale, record.drop_absent, record.same_sites)
            elif record and not is_study and record.table:
                load(workspace, *read(record.table), partial(_choose_as_in, workspace, record))
                if record.gene_sets:
                    name, kept = record.gene_sets
                    workspace.state(ExploreState).gene_sets = name, store.content(kept)
        except (InputError, OSError):
            assert record
            what = f"The {'study' if is_study else 'file'} kept for {record.title}"
            workspace.notice = f"{what} is missing or damaged. Upload it again, to mend the copy."


def _choose_as_in(workspace: Workspace, record: Record) -> None:
    if record.choices is not None:
        choices = TableChoices(workspace.dataset.features, **record.choices)
        vars(table_choices(workspace)).update(vars(choices))


def _visible(workspace: Workspace, store: Store) -> list[Record]:
    """A browser's own, and any older work that it has open; with the key, all."""
    records = store.records()
    if has_key():
        return records
    desk = store.desk(workspace.key) or Desk()
    owner = owner_of(workspace)
    return [r for r in records if r.owner == owner or r.key in (desk.table, desk.study)]


def _forget(workspace: Workspace, store: Store, work: Work) -> None:
    try:
        store.forget(work.records)
    except OSError as error:
        workspace.notice = f"{work.title} could not be deleted from the folder: {error.strerror}."


def show_recent(workspace: Workspace) -> None:
    if not (store := STORE):
        st.caption("Nothing is kept on this server's disk. Download your study before you leave.")
        return
    if works := pieces_of_work(_visible(workspace, store)):
        box = st.expander("Recent work", not workspace.has_data, icon=":material/history:")
        with box.container(height=300 if len(works) > 3 else "content", border=False):
            for work in works:
                _row(workspace, store, work)
    where = "on this server"
    tip = f"Beyond {store.limit / 1e6:,.0f} MB, the oldest go."
    if environment.is_private():
        where = "on this computer"
        tip += (
            f" The folder is {escape(store.folder)}. To see other browsers' work too, open the "
            "link with a key that was printed where you started the dashboard."
        )
    st.caption(f"Your uploads and studies are kept {where}, for this browser.", help=tip)


def _row(workspace: Workspace, store: Store, work: Work) -> None:
    def reopen(table: Record | None, study: Record | None) -> None:
        workspace.notice = None
        _reopen(workspace, store, table, study)

    latest, *earlier = work.studies or work.records[:1]
    key = latest.key
    with st.container(gap=None):
        st.markdown(f"{escape(work.title)}  \n:small[:gray[{_described(latest)}]]")
        with st.container(horizontal=True):
            as_left = work.table, latest
            st.button("Reopen", f"recent.open.{key}", None, reopen, as_left, type="tertiary")
            if latest.study and latest.table and latest.checksum != (work.table or latest).checksum:
                label, own = "Reopen as it was studied", (latest, latest)
                st.button(label, f"recent.own.{key}", None, reopen, own, type="tertiary")
            if earlier:
                with st.popover(f"Earlier studies ({len(earlier)})", type="tertiary"):
                    for study in earlier:
                        label = _described(study)
                        st.button(label, f"recent.open.{study.key}", None, reopen, (study, study))
            with st.popover("Forget", type="tertiary", key=f"recent.ask.{key}"):
                studies = f" and {counted(len(work.studies), 'study', 'studies')}"
                st.markdown(
                    f"Delete the kept copy of {escape(work.title)}{studies * bool(work.studies)}? "
                    "This cannot be undone. Your own files are not touched."
                )
                st.button("Delete", f"recent.forget.{key}", None, _forget, (workspace, store, work))


def _described(record: Record) -> str:
    when = time.strftime("%d %b %Y, %H:%M", time.localtime(record.saved))
    return f"{escape(record.summary)} · {when}"
