"""What the reader decided, each as a control that changes it."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from efs.data.dataset import Dataset, Decisions
from efs.data.options import NO_GROUP
from efs.ui.data import help as tips
from efs.ui.data.loading import JOB, Loaded, decide
from efs.ui.data.sources import ANSWERS
from efs.ui.shell.workspace import Workspace
from efs.ui.widgets.controls import bound

PREPARATIONS = {"counts": "Counts per million, then log", "log": "Log", "none": "No log"}
OFFERED_FEATURES = 30  # from either end of the table, where annotations stand


def show_decisions(workspace: Workspace, now: Loaded, decided: Decisions) -> None:
    dataset = now.dataset
    left, right = st.columns(2)
    if now.origin:
        with left:
            _layout(workspace, dataset, decided)
        _classes(workspace, dataset, decided)
        _not_features(workspace, dataset, decided)
    with right:
        _subjects(workspace, dataset)
        _select(
            workspace, "prepare", "Preparation", dataset.preparation, PREPARATIONS, reread=False
        )
        st.caption(f"Proposed: {PREPARATIONS[decided.proposal].lower()}. {decided.reason}")


def show_restore(workspace: Workspace, dataset: Dataset) -> None:
    suspects, restored = workspace.audit.restorable, dataset.options.restore
    if suspects:
        others = [name for name in restored if name not in suspects]
        _pick(
            workspace,
            "restore",
            "Restore features that were set aside",
            [name for name in restored if name in suspects],
            suspects,
            lambda names: decide(workspace, reread=False, restore=(*others, *names)),
        )


def _layout(workspace: Workspace, dataset: Dataset, decided: Decisions) -> None:
    _select(workspace, "label", "Label", dataset.label_name, _as_is(decided.label_choices))
    _select(workspace, "samples_in", "Layout", decided.samples_in, ANSWERS["samples_in"])
    if decided.id_choices:
        label = "Sample ids" if decided.samples_in == "rows" else "Feature ids"
        _select(workspace, "id_column", label, decided.id_column, _as_is(decided.id_choices))
    if len(decided.worksheets) > 1:
        _select(
            workspace, "worksheet", "Values from", decided.worksheet, _as_is(decided.worksheets)
        )


def _subjects(workspace: Workspace, dataset: Dataset) -> None:
    found, headings = workspace.audit.subject_column, dataset.sample_annotations.columns.tolist()
    choices: dict[Any, str] = ANSWERS["group"] | _as_is(headings)
    # Duplicates are grouped by the audit, under no column's name.
    automatic = "\0"
    if dataset.options.group == NO_GROUP or (found and found not in headings):
        choices[automatic] = "As the checks find" if found is None else "Duplicates stay together"
    bound(
        st.selectbox,
        "Subject",
        choices,
        key="data.group",
        value=found if found in headings else automatic if found else NO_GROUP,
        save=lambda name: decide(workspace, False, group=None if name == automatic else name),
        format_func=choices.get,
        help=tips.GROUP,
        disabled=workspace.running(JOB),
    )


def _classes(workspace: Workspace, dataset: Dataset, decided: Decisions) -> None:
    renamed = dataset.options.classes
    used = [name for name in sorted(decided.classes) if renamed.get(name, name)]

    def pick(names: list[str]) -> None:
        kept = {old: new for old, new in renamed.items() if new and old in names}
        decide(workspace, classes=kept | {old: None for old in decided.classes if old not in names})

    def merge() -> None:
        names = st.session_state["data.merge"]
        new = st.session_state["data.merged_name"].strip() or " + ".join(names)
        decide(workspace, classes=renamed | dict.fromkeys(names, new))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        _pick(
            workspace,
            "classes",
            "Classes to compare",
            used,
            sorted(decided.classes),
            pick,
            wrap=True,
        )
        with st.popover("Merge", help=tips.MERGE):
            with st.form("data.merging", clear_on_submit=True, border=False):
                st.multiselect("Classes to merge", used, key="data.merge", help=tips.MERGE)
                st.text_input("New name", key="data.merged_name", help=tips.MERGED_NAME)
                st.form_submit_button("Merge", key="data.do_merge", on_click=merge, help=tips.MERGE)
            if any(renamed.values()):
                dropped = {old: None for old, new in renamed.items() if new is None}
                st.button(
                    "Undo all merges",
                    key="data.unmerge",
                    on_click=lambda: decide(workspace, classes=dropped),
                    help=tips.UNMERGE,
                )


def _not_features(workspace: Workspace, dataset: Dataset, decided: Decisions) -> None:
    aside = list(dict.fromkeys([*decided.not_features, *dataset.options.ignore]))
    ends = [*dataset.features[:OFFERED_FEATURES], *dataset.features[-OFFERED_FEATURES:]]

    def save(names: list[str]) -> None:
        restore = [name for name in (*dataset.options.restore, *aside) if name not in names]
        ignore = [name for name in names if name not in decided.not_features]
        decide(workspace, ignore=ignore, restore=restore)

    choices = list(dict.fromkeys(aside + ends))
    label = "Numbers that are not features"
    _pick(workspace, "not_features", label, aside, choices, save, accept_new_options=True)


def _select(
    workspace: Workspace,
    option: str,
    label: str,
    value: str | None,
    choices: dict[str, str],
    reread: bool = True,
) -> None:
    bound(
        st.selectbox,
        label,
        choices,
        key=f"data.{option}",
        value=value,
        save=lambda choice: decide(workspace, reread, **{option: choice}),
        format_func=choices.get,
        placeholder="None: numbered",
        help=getattr(tips, option.upper()),
        disabled=workspace.running(JOB),
    )


def _pick(
    workspace: Workspace,
    name: str,
    label: str,
    value: list[str],
    choices: Sequence[str],
    save: Callable[[list[str]], None],
    **options: Any,
) -> None:
    options |= {"help": getattr(tips, name.upper()), "disabled": workspace.running(JOB)}
    options |= {"key": f"data.{name}", "placeholder": "None"}
    bound(st.multiselect, label, choices, value=value, save=save, **options)


def _as_is(names: Sequence[str]) -> dict[str, str]:
    return {name: name for name in names}
