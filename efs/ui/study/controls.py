"""A study's controls: Compare has those of the curves, and Panel those of the panel."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from efs.data.candidates import match_file
from efs.data.examples import EXAMPLES
from efs.data.reading.files import File
from efs.errors import InputError
from efs.methods.registry import PAPER, RECOMMENDED, available, names_for
from efs.outcomes import Outcome
from efs.study.settings import MAX_REPEATS, MAX_SEED, Settings
from efs.study.study import Study
from efs.study.views.methods_section import paper_values
from efs.ui.shell.workspace import Workspace, current
from efs.ui.study import help as tips
from efs.ui.study.actions import REFUSAL
from efs.ui.study.choices import (
    StudyChoices,
    TableChoices,
    possible_splits,
    table_choices,
    wanted_settings,
)
from efs.ui.study.state import start_study
from efs.ui.widgets.controls import bound, bound_list, edited, remembered
from efs.ui.widgets.text import escape

SPLITS = {
    "folds": "Repeated stratified folds",
    "random": "Repeated random splits",
    "own": "The data's own split",
    "sites": "One site at a time",
}
MODELS = {"network": "Network", "linear": "Weighted sum"}
_UNMATCHED = "study.unmatched"
_SIZES = [2**power for power in range(13)]


def comparison_controls(workspace: Workspace) -> None:
    choices = workspace.state(StudyChoices)
    table = table_choices(workspace)
    control = partial(remembered, state=choices)
    wanted = wanted_settings(workspace)
    _rivals(choices, workspace.dataset.design.outcome)
    splits = possible_splits(workspace)
    _of(
        table,
        "splits",
        wanted,
        st.radio,
        "Splits",
        splits,
        format_func=SPLITS.get,
        help=tips.SPLITS,
    )
    left, right = (column.number_input for column in st.columns(2))
    if wanted.splits == "folds":
        control(left, "Folds", 2, name="folds", help=tips.FOLDS)
        _of(table, "repeats", wanted, right, "Repeats", 1, MAX_REPEATS, help=tips.REPEATS)
    elif wanted.splits == "random":
        control(left, "Repeats", 1, MAX_REPEATS, name="random_splits", help=tips.REPEATS)
        control(right, "Held out", 0.05, 0.9, name="test_share", step=0.05, help=tips.SHARE)
    with st.expander("Advanced"):
        control(st.toggle, "Tune λ1 and h inside every fold", name="tune", help=tips.TUNE)
        sizes = sorted({*_SIZES, *choices.sizes})
        control(st.multiselect, "Numbers of features", sizes, name="sizes", help=tips.SIZES)
        control(st.number_input, "Seed", 0, MAX_SEED, name="seed", help=tips.SEED)
    if PAPER in wanted.methods:
        st.caption(f"From Train, the paper's method will get {paper_values(wanted.network)}.")


def _rivals(choices: StudyChoices, outcome: Outcome) -> None:
    def save(method: str, wanted: bool) -> None:
        choices.methods = [key for key in choices.methods if key != method]
        if wanted:
            choices.methods.append(method)

    with st.container(gap="xxsmall"):
        for method in available(outcome):
            bound(
                st.checkbox,
                names_for(outcome)[method],
                key=f"study.method.{method}",
                value=method in choices.methods,
                save=partial(save, method),
                disabled=method == RECOMMENDED,
                help=tips.METHODS.get(method, tips.RIVAL),
            )


def steering_controls(workspace: Workspace, study: Study | None) -> None:
    """For the data now loaded, and their study if there is one."""
    dataset = workspace.dataset
    order = [*(study.panel.ranking.tolist() if study else ()), *range(len(dataset.features))]
    labels = {
        dataset.features[i]: f"{dataset.features[i]} {dataset.descriptions[i][:50]}".strip()
        for i in order
    }
    table = table_choices(workspace)
    wanted = wanted_settings(workspace)
    size, model, pins, exclusions = st.columns([1, 1, 2, 2])
    remembered(
        model.selectbox,
        "Model",
        list(MODELS),
        state=workspace.state(StudyChoices),
        name="model",
        format_func=MODELS.get,
        help=tips.MODEL,
    )
    most = max(len(dataset.features), table.size or 1)
    may_be_empty = partial(size.number_input, value=None, placeholder="Automatic")
    _of(table, "size", wanted, may_be_empty, "Features to keep (d)", 1, most, help=tips.SIZE)
    pick = {
        "format_func": labels.get,
        "placeholder": "Type a name",
        "filter_mode": "contains",
        "select_all": False,
    }
    for name, column, label, tip in (
        ("pinned", pins, "Pin", tips.PIN),
        ("excluded", exclusions, "Exclude", tips.EXCLUDE),
    ):
        shown = getattr(wanted, name)
        edit = partial(_edit, table, name)
        bound_list(
            column.multiselect, label, labels, key=name, value=shown, edit=edit, help=tip, **pick
        )
    _candidates(workspace, table)
    if wanted.pinned or wanted.excluded:
        st.warning(tips.CHOOSING_AFTER_LOOKING, icon=":material/warning:")
    if study:
        st.button(
            "Refit", key="study.refit", help=tips.REFIT, on_click=lambda: start_study(current())
        )


def _edit(table: TableChoices, name: str, added: list[str], removed: list[str]) -> None:
    setattr(table, name, edited(getattr(table, name), added, removed))


def _candidates(workspace: Workspace, table: TableChoices) -> None:
    def take(file: File) -> None:
        try:
            matches = match_file(file, workspace.dataset)
        except InputError as error:
            st.session_state[REFUSAL] = error.message
            return
        table.candidates = [workspace.dataset.features[column] for column in matches.columns]
        st.session_state[_UNMATCHED] = table.candidates, matches.problems

    def uploaded() -> None:
        if file := st.session_state[key]:
            take(file)

    if table.candidates:
        label = f"Choose among all features again, not only {len(table.candidates):,}"
        st.button(label, "study.all", on_click=partial(setattr, table, "candidates", []))
        candidates, problems = st.session_state.get(_UNMATCHED, (None, ""))
        if problems and candidates is table.candidates:
            st.caption(escape(problems))
        return
    key = "study.candidates"
    label = "Choose only among the features in a list, or in another table"
    st.file_uploader(label, key=key, help=tips.CANDIDATES, on_change=uploaded)
    example = EXAMPLES.get(workspace.dataset.example or "")
    if example and example.partner:
        other = EXAMPLES[example.partner]
        label = f"Only genes that '{other.title}' also measures"
        st.button(label, "study.shared", on_click=take, args=(other.files["symbols"],))


def _of(
    table: TableChoices,
    name: str,
    wanted: Settings,
    widget: Callable[..., Any],
    *args: Any,
    **options: Any,
) -> None:
    """A control of the table's choice, which shows as much of it as a study would get."""
    value = wanted.to_json()[name]
    save = partial(setattr, table, name)
    bound(widget, *args, key=name, value=value, save=save, **options)
