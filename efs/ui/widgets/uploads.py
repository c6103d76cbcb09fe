"""A place to drop files in any order, and their list, for Data and Predict alike."""

from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

import streamlit as st

from efs.data.file_roles import FileRole, Guess
from efs.ui.widgets.controls import bound
from efs.ui.widgets.text import escape
from efs.ui.widgets.tray import Files, Listed, Tray
from efs.wording import listed

ROLES = {
    "data": "Measurements",
    "labels": "Sample sheet",
    "symbols": "Ids with symbols",
    "": "Not used",
}


class Target(NamedTuple):
    """What the files are for."""

    name: str
    tray: Tray
    use: Callable[[Files], None]  # reads the files that have a role
    has_work: Callable[[], bool]  # that a dropped file must not replace or relabel unasked
    features: Collection[str] = ()  # that a table of measurements would have


def drop_zone(target: Target, label: str, tip: str) -> None:
    # A new key empties the box: it would forget its files on a reload, while the list does not.
    drops = st.session_state.setdefault(f"{target.name}.drops", 0)
    key = f"{target.name}.upload#{drops}"

    def dropped() -> None:
        if files := st.session_state.get(key):
            st.session_state[f"{target.name}.drops"] += 1
            target.tray.drop([(file.name, file.getvalue()) for file in files], target.features)
            _take_what_is_safe(target)

    st.file_uploader(label, key=key, help=tip, accept_multiple_files=True, on_change=dropped)


def _take_what_is_safe(target: Target) -> None:
    tray = target.tray
    if not tray.waiting:
        return
    tables = tray.having("data")
    new = tray.as_new_work()
    new_tables = [each for each, role in new.items() if role == "data"]
    if target.has_work():
        # Symbols by themselves change no result.
        is_safe = [*new.values()] == ["symbols"] and not tray.having("symbols")
        joining = new if is_safe else {}
    elif not tables or (new_tables and not _go_together(tables, new_tables, target)):
        if new_tables:
            _replace(target, new)
        return
    else:
        has_sheet = "labels" in new.values() or tray.having("labels")
        joining = {
            each: "labels" if each.guess.may_be_sheet and not has_sheet else role
            for each, role in new.items()
        }
    if joining:
        _give(target, joining)


def _go_together(tables: list[Listed], others: list[Listed], target: Target) -> bool:
    pairs = ((one.guess, other.guess) for one in tables for other in others if one is not other)
    return all(one.complements(other, target.features) for one, other in pairs)


def _may_join(table: Guess, other: Guess) -> bool:
    return not (table.axes and other.axes) or bool(table.shared_axes(other))


def _replace(target: Target, roles: dict[Listed, FileRole]) -> None:
    target.tray.replace(roles)
    target.use(target.tray.used)


def _give(target: Target, roles: dict[Listed, FileRole] | dict[Listed, None]) -> None:
    for each, role in roles.items():
        target.tray.give(each, role)
    target.use(target.tray.used)


def _remove(target: Target, each: Listed) -> None:
    target.tray.remove(each)
    if each.role == "data" and not target.has_work():
        target.tray.bring_back()
    if each.role:
        target.use(target.tray.used)


def show_files(target: Target) -> None:
    tray = target.tray
    if not tray.files:
        return
    with st.container(border=True, gap="xxsmall"):
        _offers(target)
        for each in tray.files:
            _row(target, each)


def _offers(target: Target) -> None:
    """Draw a button for each thing that the waiting files may be meant for."""
    tray = target.tray
    tables = tray.having("data")
    new = tray.as_new_work()
    new_tables = [each for each, role in new.items() if role == "data" and not each.role]

    def offer(
        label: str, key: str, act: Callable[..., None], roles: dict[Listed, FileRole]
    ) -> None:
        key = f"{target.name}.{key}#{'+'.join(str(each.number) for each in roles)}"
        st.button(escape(label), key, on_click=act, args=(target, roles), width="stretch")

    if not new_tables and not tables:
        st.caption("Add the table of measurements. If it is here, set its role to Measurements.")
    if not tables:
        return
    names = listed(each.name for each in new_tables)
    if new_tables:
        offer(f"Use {names} instead", "replace", _replace, new)
    if new_tables and all(_may_join(tables[0].guess, each.guess) for each in new_tables):
        offer(f"Add {names} as another table", "join", _give, dict.fromkeys(new_tables, "data"))
    if (
        new_tables
        and len(tables) == 1
        and tables[0].guess.may_be_sheet
        and "labels" not in new.values()
    ):
        label = f"Use {names}, with '{tables[0].name}' as the sample sheet"
        offer(label, "demote", _replace, new | {tables[0]: "labels"})
    for each in tray.waiting:
        role = "labels" if each.guess.may_be_sheet else each.guess.role
        if role in ("labels", "symbols") and (new_tables in ([], [each])):
            what = "sample sheet" if role == "labels" else "symbols"
            label = f"Use '{each.name}' as the {what} of '{tables[0].name}'"
            offer(label, role, _give, {each: role})


def _row(target: Target, each: Listed) -> None:
    st.markdown(escape(target.tray.title_of(each)))
    if each.guess.note and not each.role:
        st.caption(escape(each.guess.note))
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        bound(
            st.selectbox,
            escape(f"What {each.name} is"),
            list(ROLES),
            key=f"{target.name}.part.{each.number}",
            value=each.role or "",
            save=lambda role: _give(target, {each: role or None}),
            format_func=ROLES.get,
            label_visibility="collapsed",
        )
        key = f"{target.name}.remove.{each.number}"
        st.button("Remove", key, type="tertiary", on_click=partial(_remove, target, each))
