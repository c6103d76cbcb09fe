"""Controls that change a decision about the loaded data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from efs.data.dataset import Dataset
from efs.ui.data.loading import JOB, Decision, Loaded, is_deciding, loaded, pending, take_decision
from efs.ui.shell.workspace import Workspace
from efs.ui.widgets.controls import bound

Changes = Callable[[Dataset, Any], dict[str, Any]]  # of the reading options, from a choice


def control(
    workspace: Workspace,
    widget: Callable[..., Any],
    *args: Any,
    name: str,
    value: Any,
    changes: Changes,
    reread: bool = True,
    disabled: bool = False,
    **options: Any,
) -> None:
    """It shows the user's choice for as long as that is being carried out."""

    def save(choice: Any) -> None:
        take_decision(
            workspace, Decision(name, choice, lambda dataset: changes(dataset, choice), reread)
        )

    for decision in workspace.state(Shown).decisions:
        if decision.control == name:
            value = decision.shown
    is_replaced = workspace.running(JOB) and not is_deciding(workspace)
    options["disabled"] = disabled or is_replaced
    bound(widget, *args, key=f"data.{name}", value=value, save=save, **options)


@dataclass
class Shown:
    """The decisions that the data now being drawn do not hold yet."""

    decisions: list[Decision] = field(default_factory=list)


def to_draw(workspace: Workspace) -> Loaded:
    """In this order, a decision that is carried out meanwhile is in one or both."""
    workspace.state(Shown).decisions = pending(workspace)
    return loaded(workspace)


def select(
    workspace: Workspace,
    option: str,
    label: str,
    value: str | None,
    choices: Mapping[str, str] | Sequence[str],
    tip: str,
    **options: Any,
) -> None:
    if value is None:
        options["index"] = None
    control(
        workspace,
        st.selectbox,
        label,
        choices,
        name=option,
        value=value,
        changes=lambda _, choice: {option: choice},
        format_func=choices.get if isinstance(choices, Mapping) else str,
        placeholder="Not stated",
        help=tip,
        **options,
    )


def pick(
    workspace: Workspace,
    name: str,
    label: str,
    value: list[str],
    choices: Sequence[str],
    changes: Changes,
    **options: Any,
) -> None:
    options.setdefault("placeholder", "None")
    control(
        workspace,
        st.multiselect,
        label,
        choices,
        name=name,
        value=value,
        changes=changes,
        **options,
    )


def tick(
    workspace: Workspace,
    name: str,
    label: str,
    value: bool,
    changes: Changes,
    tip: str,
    reread: bool = True,
) -> None:
    options: dict[str, Any] = {"name": name, "value": value, "changes": changes, "reread": reread}
    control(workspace, st.checkbox, label, help=tip, **options)
