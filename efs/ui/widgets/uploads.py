"""A place to drop files in any order, for Data and Predict alike."""

import io
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, NamedTuple

import streamlit as st

from efs.data.facts.assays import TABLE, short_stem, stem
from efs.data.file_roles import guess_role
from efs.data.names import made_unique
from efs.ui.widgets.controls import bound
from efs.ui.widgets.text import escape
from efs.wording import listed

ROLES = {
    "data": "Measurements",
    TABLE: "Another table",
    "labels": "Sample sheet",
    "symbols": "Ids with symbols",
}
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
    replaced: Files = field(default_factory=dict)  # all of those before the latest table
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
    has_sheet = any(guess.role == "labels" for guess, _ in guesses)
    for guess, file in sorted(guesses, key=lambda each: (each[0].is_small, -len(each[1][1]))):
        role: str = guess.role
        if role == "data" and "data" in new:
            is_sheet = guess.is_small and not has_sheet and "labels" not in new
            role = "labels" if is_sheet else _table_role(file, new)
        if role in new:
            target.tray.passed_over.append(file[0])
        else:
            new[role] = file
    _take(target, new)


def _table_role(file: UploadedFile, others: Files) -> str:
    name = short_stem(file[0], others["data"][0]) if "data" in others else stem(file[0])
    taken = [role.removeprefix(TABLE) for role in others if role.startswith(TABLE)]
    taken += [stem(others["data"][0])] if "data" in others else []
    return TABLE + made_unique([*dict.fromkeys(taken), name])[-1]


def _take(target: Target, new: Files) -> None:
    """Another study's sheet may well have the same ids, so it never labels a table unasked."""
    tray = target.tray
    waiting = _waiting(target)
    if "data" in new and (replaced := waiting if "data" in waiting else target.in_use):
        tray.replaced = replaced
        waiting = {role: file for role, file in waiting.items() if not role.startswith(TABLE)}
    tray.waiting = waiting = waiting | new
    if "data" in waiting:
        tray.earlier |= {r: file for r, file in target.in_use.items() if r in ("labels", "symbols")}
        target.use(waiting)
    elif target.in_use and (target.takes_sheet or "labels" not in waiting):
        target.use(target.in_use | waiting)


def _join(target: Target, going: Files) -> None:
    """The latest tables were meant to go beside those before them."""
    files = dict(target.tray.replaced)
    for role, file in going.items():
        is_table = role == "data" or role.startswith(TABLE)
        files[_table_role(file, files) if is_table else role] = file
    target.tray.replaced = {}
    target.tray.waiting = files
    target.use(files)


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
    offer_joining(target, f"{target.name}.join", "tertiary")
    going = _going(target)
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


def _going(target: Target) -> Files:
    waiting = _waiting(target)
    return waiting if "data" in waiting else target.in_use


def offer_joining(target: Target, key: str, kind: Literal["primary", "tertiary"]) -> None:
    going = _going(target)
    before = target.tray.replaced.get("data")
    if before and "data" in going and before not in going.values():
        tip = f"If it has the same samples as {escape(before[0])}, the two are studied together."
        join = partial(_join, target, going)
        st.button("Add it as another table", key, tip, join, type=kind, icon=":material/add:")


def _row(target: Target, files: Files, role: str, title: str) -> None:
    st.markdown(escape(files[role][0]))
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        bound(
            st.selectbox,
            escape(f"What {files[role][0]} is"),
            [each for each in ROLES if each != TABLE or role != "data"],
            key=f"{target.name}.part.{title}.{role}",
            value=TABLE if role.startswith(TABLE) else role,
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
    taker = _table_role(files[new], files) if old.startswith(TABLE) and new in files else old
    swap = {old: _table_role(files[old], files) if new == TABLE else new, new: taker}
    _replace(target, files, {swap.get(role, role): file for role, file in files.items()})


def _remove(target: Target, files: Files, role: str) -> None:
    rest = {other: file for other, file in files.items() if other != role}
    tables = [other for other in rest if other.startswith(TABLE)]
    if role == "data" and tables:
        rest["data"] = rest.pop(tables[0])
    elif role == "data":
        target.tray.earlier |= rest
        rest = {}
    _replace(target, files, rest)


def _replace(target: Target, files: Files, new: Files) -> None:
    target.tray.waiting = new
    if "data" in new:
        target.use(new)
    else:
        target.use({} if files is target.in_use else target.in_use)
