"""Controls that edit the user's choices about the loaded data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from efs.data.dataset import Dataset
from efs.data.options import ReadOptions
from efs.ui.data.loading import TOP, DataState, Edit, Loaded, chosen, is_being_replaced, submit
from efs.ui.shell.workspace import Workspace
from efs.ui.widgets.controls import bound, bound_list, edited

Changes = dict[str, Any]  # of the reading options


@dataclass(frozen=True)
class Editor:
    """One drawing of the page. Its controls show `options`, and edit only the data drawn."""

    workspace: Workspace
    now: Loaded
    options: ReadOptions  # as chosen by now, which may be ahead of the data's own
    is_disabled: bool
    place: str = TOP

    @classmethod
    def of(cls, workspace: Workspace) -> "Editor":
        return cls(workspace, *chosen(workspace), is_being_replaced(workspace))

    @property
    def dataset(self) -> Dataset:
        return self.now.dataset

    @property
    def state(self) -> DataState:
        return self.workspace.state(DataState)

    def at(self, place: str) -> "Editor":
        return replace(self, place=place)

    def edit(self, changes: Callable[[ReadOptions], Changes]) -> None:
        """`changes` are worked out from the options as they are when their turn comes."""
        edit = Edit(lambda options: options.revised(**changes(options)), self.place)
        submit(self.workspace, self.now.origin, edit)

    def set(self, **changes: Any) -> None:
        self.edit(lambda _: changes)

    def control(
        self,
        widget: Callable[..., Any],
        *args: Any,
        name: str,
        value: Any,
        changes: Callable[[ReadOptions, Any], Changes],
        disabled: bool = False,
        **more: Any,
    ) -> None:
        def save(choice: Any) -> None:
            self.edit(lambda options: changes(options, choice))

        more["disabled"] = disabled or self.is_disabled
        bound(widget, *args, key=f"data.{name}", value=value, save=save, **more)

    def select(
        self,
        option: str,
        label: str,
        found: str | None,
        choices: Mapping[str, str] | Sequence[str],
        tip: str,
        **more: Any,
    ) -> None:
        """Show the user's choice of one option, or else what the reader `found`."""
        value = own if (own := getattr(self.options, option)) in choices else found
        if value is None:
            more["index"] = None
        self.control(
            st.selectbox,
            label,
            list(choices),
            name=option,
            value=value,
            changes=lambda _, choice: {option: choice},
            format_func=choices.get if isinstance(choices, Mapping) else str,
            placeholder="Not stated",
            help=tip,
            **more,
        )

    def pick(
        self,
        name: str,
        label: str,
        choices: Sequence[str],
        picked: Callable[[ReadOptions], Sequence[str]],
        changes: Callable[[ReadOptions, list[str]], Changes] | None = None,
        disabled: bool = False,
        **more: Any,
    ) -> None:
        """Show what is `picked` under any options. By default it is the option of this name."""

        def edit(added: list[str], removed: list[str]) -> None:
            def of(options: ReadOptions) -> Changes:
                items = edited(picked(options), added, removed)
                return changes(options, items) if changes else {name: items}

            self.edit(of)

        more.setdefault("placeholder", "None")
        bound_list(
            st.multiselect,
            label,
            choices,
            key=f"data.{name}",
            value=[item for item in picked(self.options) if item in choices],
            edit=edit,
            disabled=disabled or self.is_disabled,
            **more,
        )
