"""What the reader decided, each as a control that changes it."""

from functools import partial

import streamlit as st

from efs.data.facts.visits import visits_in_order
from efs.data.options import ReadOptions
from efs.data.samples import Layout
from efs.ui.data import help as tips
from efs.ui.data.controls import Changes, Editor
from efs.ui.data.marking import offer_marking
from efs.ui.data.origin import Origin
from efs.wording import shortened

WITHOUT_CELLS = ("AnnData", "ARFF", "MATLAB")


def show_decisions(editor: Editor, layout: Layout, origin: Origin) -> None:
    dataset = editor.dataset
    if dataset.labels is not None:
        _classes(editor)
    _restore(editor)
    if visit := dataset.facts.first("visit"):
        visits = {"": "Each sample as it is"}
        visits |= {level: f"The change from {level}" for level in visits_in_order(visit)}
        editor.select("baseline", "Analyse", "", visits, tips.BASELINE)
    editor.select("samples_in", "Layout", layout.samples_in, tips.LAYOUTS, tips.SAMPLES_IN)
    if layout.samples_in == "columns" and len(ids := layout.id_choices) > 1:
        editor.select("id_column", "Feature ids", layout.id_column, ids, tips.ID_COLUMN)
    if len(sheets := layout.worksheets) > 1:
        editor.select("worksheet", "Values from", layout.worksheet, sheets, tips.WORKSHEET)
    if origin.files and layout.format not in WITHOUT_CELLS:
        with st.container(horizontal=True):
            offer_marking(editor.workspace, origin, editor.options, "data.mark")
            if editor.options.cells:
                st.button(
                    "Forget the marks", "data.unmark", on_click=partial(editor.set, cells=None)
                )


def _classes(editor: Editor) -> None:
    dataset = editor.dataset
    state = editor.state
    renamed = editor.options.classes
    is_stale = editor.options.outcome_headings != dataset.options.outcome_headings
    # A merged class that is left out has no name in the options, but must stay on offer.
    state.merges = {
        old: name for old, new in renamed.items() if (name := new or state.merges.get(old))
    }
    names = {old: state.merges.get(old, old) for old in dataset.classes_as_read}
    controls = {*editor.now.audit.controls}

    def used(options: ReadOptions) -> list[str]:
        kept = {names[old] for old in names if options.classes.get(old, old)}
        return sorted(kept - (controls - {*options.restore}))

    def keep(options: ReadOptions, kept: list[str]) -> Changes:
        left_out = controls - {*options.restore}
        classes = {old: new if new in {*kept, *left_out} else None for old, new in names.items()}
        restore = (*options.restore, *sorted(left_out & {*kept}))
        return {"classes": {o: n for o, n in classes.items() if o != n}, "restore": restore}

    def merge() -> None:
        merged = st.session_state["data.merge"]
        new = st.session_state["data.merged_name"].strip() or " + ".join(merged)
        more = {old: new for old in names if names[old] in merged}
        editor.edit(lambda options: {"classes": options.classes | more})

    def unmerge() -> None:
        state.merges.clear()
        editor.edit(lambda now: {"classes": {o: n for o, n in now.classes.items() if n is None}})

    with st.container(horizontal=True, vertical_alignment="bottom"):
        every = sorted(set(names.values()))
        editor.pick(
            "classes",
            "Classes to compare",
            every,
            used,
            keep,
            disabled=is_stale,
            help=tips.CLASSES,
            format_func=lambda name: shortened(every, 16).get(name, name),
            wrap=True,
        )
        with st.popover("Merge", help=tips.MERGE, disabled=is_stale):
            with st.form("data.merging", clear_on_submit=True, border=False):
                choices = used(editor.options)
                st.multiselect("Classes to merge", choices, key="data.merge", help=tips.MERGE)
                st.text_input("New name", key="data.merged_name", help=tips.MERGED_NAME)
                st.form_submit_button("Merge", key="data.do_merge", on_click=merge, help=tips.MERGE)
            if any(renamed.values()):
                st.button("Undo all merges", "data.unmerge", tips.UNMERGE, unmerge)


def _restore(editor: Editor) -> None:
    audited = editor.now.audit
    if suspects := [*audited.controls, *audited.restorable]:
        label = "Restore what was left out or set aside"
        editor.pick("restore", label, suspects, lambda now: now.restore, help=tips.RESTORE)
