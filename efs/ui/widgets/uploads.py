"""A place to drop files in any order, for Data and Predict alike."""

import io
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import streamlit as st

from efs.data.file_roles import guess_role
from efs.ui.widgets.controls import bound
from efs.ui.widgets.text import escape
from efs.wording import listed

ROLES = {"data": "Measurements", "labels": "Sample sheet", "symbols": "Ids with symbols"}
UploadedFile = tuple[str, bytes]  # name and content
Files = dict[str, UploadedFile]  # by role


class Upload(io.BytesIO):
    def __init__(self, name: str, content: bytes) -> None:
        super().__init__(content)
        self.name = name


@dataclass
class Tray:
    waiting: Files = field(default_factory=dict)  # dropped, and not in use yet
    earlier: Files = field(default_factory=dict)  # went with other measurements
    drops: int = 0
    passed_over: list[str] = field(default_factory=list)  # in the latest drop


class Target(NamedTuple):
    """What the files are for."""

    name: str
    tray: Tray
    in_use: Files
    use: Callable[[Files], None]  # reads these in their place
    takes_sheet: bool  # a sheet that comes by itself is surely for the table in use
    features: Collection[str] = ()  # that a table of measurements would have


def drop_zone(target: Target, label: str, tip: str) -> None:
    # A new key empties the box: it would forget its files on a reload, while the list does not.
    key = f"{target.name}.upload#{target.tray.drops}"

    def dropped() -> None:
        if files := st.session_state[key]:
            target.tray.drops += 1
            drop(target, [(file.name, file.getvalue()) for file in files])

    st.file_uploader(label, key=key, help=tip, accept_multiple_files=True, on_change=dropped)


def drop(target: Target, files: list[UploadedFile]) -> None:
    new: Files = {}
    target.tray.passed_over = []
    guesses = [(guess_role(Upload(*file), target.features), file) for file in files]
    for guess, file in sorted(guesses, key=lambda each: (each[0].is_small, -len(each[1][1]))):
        role = "labels" if guess.role == "data" and "data" in new else guess.role
        if role in new:
            target.tray.passed_over.append(file[0])
        else:
            new[role] = file
    _take(target, new)


def _take(target: Target, new: Files) -> None:
    """Another study's sheet may well have the same ids, so it never labels a table unasked."""
    tray = target.tray
    waiting = _waiting(target) | new
    tray.waiting = waiting
    if "data" in waiting:
        tray.earlier |= {role: file for role, file in target.in_use.items() if role != "data"}
        target.use(waiting)
    elif target.in_use and (target.takes_sheet or "labels" not in waiting):
        target.use(target.in_use | waiting)


def _waiting(target: Target) -> Files:
    tray = target.tray
    tray.waiting = {r: f for r, f in tray.waiting.items() if f is not target.in_use.get(r)}
    return tray.waiting


def show_files(target: Target) -> None:
    waiting = _waiting(target)
    for title, files in ("In use", target.in_use), ("Not in use yet", waiting):
        if files:
            with st.container(border=True, gap="xxsmall"):
                st.markdown(f"**{title}**")
                for role in sorted(files):
                    _row(target, files, role, title)
    if target.tray.passed_over:
        names = escape(listed(target.tray.passed_over))
        st.caption(f"Not used, as another file has the same part: {names}. Join such files first.")
    if waiting and "data" not in waiting:
        st.caption("Waiting for its table of measurements.")
    if waiting and "data" not in waiting and target.in_use:
        label = f"Use it for {escape(target.in_use['data'][0])}"
        use = partial(target.use, target.in_use | waiting)
        st.button(label, f"{target.name}.apply", on_click=use, icon=":material/add:")
    going = waiting if "data" in waiting else target.in_use
    for role, file in target.tray.earlier.items():
        if going and role not in going:
            st.button(
                f"Use {escape(file[0])} again",
                f"{target.name}.again.{role}",
                "It was given with other measurements. Use it only if it describes these too.",
                partial(_take, target._replace(takes_sheet=True), {role: file}),
                type="tertiary",
                icon=":material/add:",
            )


def _row(target: Target, files: Files, role: str, title: str) -> None:
    st.markdown(escape(files[role][0]))
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        bound(
            st.selectbox,
            escape(f"What {files[role][0]} is"),
            list(ROLES),
            key=f"{target.name}.part.{title}.{role}",
            value=role,
            save=partial(_give_role, target, files, role),
            format_func=ROLES.get,
            label_visibility="collapsed",
        )
        remove = partial(_remove, target, files, role)
        st.button(
            "Remove", f"{target.name}.remove.{title}.{role}", type="tertiary", on_click=remove
        )


def _give_role(target: Target, files: Files, old: str, new: str) -> None:
    """It trades places with any file that has that role."""
    swap = {old: new, new: old}
    _replace(target, files, {swap.get(role, role): file for role, file in files.items()})


def _remove(target: Target, files: Files, role: str) -> None:
    rest = {other: file for other, file in files.items() if other != role}
    if role == "data":
        target.tray.earlier |= rest
        rest = {}
    _replace(target, files, rest)


def _replace(target: Target, files: Files, new: Files) -> None:
    target.tray.waiting = new
    if "data" in new:
        target.use(new)
    else:
        target.use({} if files is target.in_use else target.in_use)
