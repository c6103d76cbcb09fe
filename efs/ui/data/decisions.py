"""What the reader decided, each as a control that changes it."""

from typing import Any

import streamlit as st

from efs.data.dataset import Dataset
from efs.data.facts.visits import visits_in_order
from efs.data.samples import Layout
from efs.ui.data import help as tips
from efs.ui.data.controls import pick, select
from efs.ui.data.loading import DataState, Decision, Origin, decide, take_decision
from efs.ui.data.marking import offer_marking
from efs.ui.shell.workspace import Workspace
from efs.wording import shortened

WITHOUT_CELLS = ("AnnData", "ARFF", "MATLAB")


def show_decisions(workspace: Workspace, dataset: Dataset, decided: Layout, origin: Origin) -> None:
    if dataset.labels is not None:
        _classes(workspace, dataset)
    _restore(workspace, dataset)
    if visit := dataset.facts.first("visit"):
        visits = {"": "Each sample as it is"}
        visits |= {level: f"The change from {level}" for level in visits_in_order(visit)}
        now = dataset.options.baseline or ""
        select(workspace, "baseline", "Analyse", now, visits, tips.BASELINE, reread=False)
    select(workspace, "samples_in", "Layout", decided.samples_in, tips.LAYOUTS, tips.SAMPLES_IN)
    if decided.samples_in == "columns" and len(ids := decided.id_choices) > 1:
        select(workspace, "id_column", "Feature ids", decided.id_column, ids, tips.ID_COLUMN)
    if len(sheets := decided.worksheets) > 1:
        select(workspace, "worksheet", "Values from", decided.worksheet, sheets, tips.WORKSHEET)
    if origin.files and decided.format not in WITHOUT_CELLS:
        with st.container(horizontal=True):
            offer_marking(workspace, origin, dataset.options, "data.mark")
            if dataset.options.cells:
                st.button(
                    "Forget the marks",
                    key="data.unmark",
                    on_click=lambda: decide(workspace, cells=None),
                )


def _classes(workspace: Workspace, dataset: Dataset) -> None:
    renamed = dataset.options.classes
    state = workspace.state(DataState)
    # A merged class that is left out has no name in the options, but must stay on offer.
    state.merges = {
        old: name for old, new in renamed.items() if (name := new or state.merges.get(old))
    }
    names = {old: state.merges.get(old, old) for old in dataset.classes_as_read}
    left_out = {*workspace.audit.controls} - {*dataset.options.restore}
    used = sorted({names[old] for old in names if renamed.get(old, old)} - left_out)

    def keep(now: Dataset, kept: list[str]) -> dict[str, Any]:
        classes = {old: new if new in {*kept, *left_out} else None for old, new in names.items()}
        restore = (*now.options.restore, *sorted(left_out & {*kept}))
        return {"classes": {o: n for o, n in classes.items() if o != n}, "restore": restore}

    def merge() -> None:
        merged = st.session_state["data.merge"]
        new = st.session_state["data.merged_name"].strip() or " + ".join(merged)
        more = {old: new for old in names if names[old] in merged}
        take_decision(
            workspace, Decision("", None, lambda now: {"classes": now.options.classes | more})
        )

    def unmerge() -> None:
        state.merges.clear()
        decide(workspace, classes={old: None for old, new in renamed.items() if new is None})

    with st.container(horizontal=True, vertical_alignment="bottom"):
        every = sorted(set(names.values()))
        pick(
            workspace,
            "classes",
            "Classes to compare",
            used,
            every,
            keep,
            help=tips.CLASSES,
            format_func=lambda name: shortened(every, 16).get(name, name),
            wrap=True,
        )
        with st.popover("Merge", help=tips.MERGE):
            with st.form("data.merging", clear_on_submit=True, border=False):
                st.multiselect("Classes to merge", used, key="data.merge", help=tips.MERGE)
                st.text_input("New name", key="data.merged_name", help=tips.MERGED_NAME)
                st.form_submit_button("Merge", key="data.do_merge", on_click=merge, help=tips.MERGE)
            if any(renamed.values()):
                st.button(
                    "Undo all merges", key="data.unmerge", on_click=unmerge, help=tips.UNMERGE
                )


def _restore(workspace: Workspace, dataset: Dataset) -> None:
    def changes(now: Dataset, names: list[str]) -> dict[str, Any]:
        return {"restore": (*(n for n in now.options.restore if n not in suspects), *names)}

    suspects = (*workspace.audit.controls, *workspace.audit.restorable)
    if suspects:
        restored = [name for name in dataset.options.restore if name in suspects]
        label = "Restore what was left out or set aside"
        pick(
            workspace,
            "restore",
            label,
            restored,
            suspects,
            changes,
            reread=False,
            help=tips.RESTORE,
        )
