"""What the reader decided, each as a control that changes it."""

import streamlit as st

from efs.data.dataset import Dataset, Decisions
from efs.data.facts.sites import repeats
from efs.data.facts.visits import visits_in_order
from efs.data.options import NO_SITE
from efs.data.vocabulary import BATCH
from efs.ui.data import help as tips
from efs.ui.data.controls import pick, select
from efs.ui.data.loading import DataState, Origin, decide
from efs.ui.data.marking import offer_marking
from efs.ui.data.outcome import choose_covariates, choose_outcome
from efs.ui.shell.workspace import Workspace
from efs.wording import shortened

WITHOUT_CELLS = ("AnnData", "ARFF", "MATLAB")


def show_decisions(
    workspace: Workspace, dataset: Dataset, decided: Decisions, origin: Origin
) -> None:
    choose_outcome(workspace, dataset, decided)
    if dataset.labels is not None:
        _classes(workspace, dataset, decided)
    choose_covariates(workspace, dataset)
    _sites(workspace, dataset)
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


def _sites(workspace: Workspace, dataset: Dataset) -> None:
    headings = [h for h, fact in dataset.facts.items() if h in BATCH and repeats(fact)]
    if choices := [*dict.fromkeys(filter(None, [dataset.site_column, *headings]))]:
        named = {heading: heading for heading in choices} | {NO_SITE: "None"}
        select(
            workspace, "site", "Sites or batches", dataset.site_column or NO_SITE, named, tips.SITE
        )


def show_restore(workspace: Workspace, dataset: Dataset) -> None:
    suspects = (*workspace.audit.controls, *workspace.audit.restorable)
    restored = dataset.options.restore
    if suspects:
        others = [name for name in restored if name not in suspects]
        pick(
            workspace,
            "restore",
            "Restore what was left out or set aside",
            [name for name in restored if name in suspects],
            suspects,
            lambda names: decide(workspace, reread=False, restore=(*others, *names)),
            help=tips.RESTORE,
        )


def _classes(workspace: Workspace, dataset: Dataset, decided: Decisions) -> None:
    renamed = dataset.options.classes
    state = workspace.state(DataState)
    # A merged class that is left out has no name in the options, but must stay on offer.
    state.merges = {
        old: name for old, new in renamed.items() if (name := new or state.merges.get(old))
    }
    names = {old: state.merges.get(old, old) for old in decided.classes}
    left_out = {*workspace.audit.controls} - {*dataset.options.restore}
    used = sorted({names[old] for old in names if renamed.get(old, old)} - left_out)

    def keep(kept: list[str]) -> None:
        classes = {old: new if new in {*kept, *left_out} else None for old, new in names.items()}
        restore = (*dataset.options.restore, *sorted(left_out & {*kept}))
        decide(workspace, classes={o: n for o, n in classes.items() if o != n}, restore=restore)

    def merge() -> None:
        merged = st.session_state["data.merge"]
        new = st.session_state["data.merged_name"].strip() or " + ".join(merged)
        decide(workspace, classes=renamed | {old: new for old in names if names[old] in merged})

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
