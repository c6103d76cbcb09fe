"""Controls that change a decision about the loaded data."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from efs.ui.data.loading import JOB, decide
from efs.ui.shell.workspace import Workspace
from efs.ui.widgets.controls import bound


def select(
    workspace: Workspace,
    option: str,
    label: str,
    value: str | None,
    choices: Mapping[str, str] | Sequence[str],
    tip: str,
    reread: bool = True,
) -> None:
    bound(
        st.selectbox,
        label,
        choices,
        key=f"data.{option}",
        value=value,
        save=lambda choice: decide(workspace, reread, **{option: choice}),
        format_func=choices.get if isinstance(choices, Mapping) else str,
        placeholder="Not stated",
        **({"index": None} if value is None else {}),
        help=tip,
        disabled=workspace.running(JOB),
    )


def pick(
    workspace: Workspace,
    name: str,
    label: str,
    value: list[str],
    choices: Sequence[str],
    save: Callable[[list[str]], None],
    **options: Any,
) -> None:
    options |= {"key": f"data.{name}", "placeholder": "None", "disabled": workspace.running(JOB)}
    bound(st.multiselect, label, choices, value=value, save=save, **options)


def tick(
    workspace: Workspace, name: str, label: str, value: bool, save: Callable[[bool], None], tip: str
) -> None:
    running = workspace.running(JOB)
    bound(
        st.checkbox, label, key=f"data.{name}", value=value, save=save, help=tip, disabled=running
    )
