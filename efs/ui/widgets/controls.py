"""Controls whose values outlast page switches and reloads."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from inspect import signature
from typing import Any

import pandas as pd
import streamlit as st

from efs.ui.widgets.text import escape

_CONTROLS = "bound.controls"


@dataclass
class _Held:
    """What the browser's widget holds, as far as the server has heard."""

    generation: int
    value: Any


def bound(
    widget: Callable[..., Any],
    *args: Any,
    key: str,
    value: Any,
    save: Callable[[Any], None],
    **options: Any,
) -> Any:
    """Draw a widget that shows `value`, and pass what the user makes of it to `save`."""
    return _control(widget, args, key, value, lambda _, choice: save(choice), options)


def bound_list(
    widget: Callable[..., Any],
    *args: Any,
    key: str,
    value: Sequence[Any],
    edit: Callable[[list[Any], list[Any]], None],
    **options: Any,
) -> Any:
    """Draw a multiselect that tells `edit` what was added and what was removed.

    It never sends its whole list, which may lack a choice that was made elsewhere meanwhile.
    """

    def report(before: list[Any], after: list[Any]) -> None:
        edit([x for x in after if x not in before], [x for x in before if x not in after])

    return _control(widget, args, key, list(value), report, options)


def edited(items: Sequence[Any], added: Sequence[Any], removed: Sequence[Any]) -> list[Any]:
    return [item for item in dict.fromkeys([*items, *added]) if item not in removed]


def _control(
    widget: Callable[..., Any],
    args: tuple,
    key: str,
    value: Any,
    report: Callable[[Any, Any], None],
    options: dict[str, Any],
) -> Any:
    """A value is never written into a widget that the browser has, which could send the old one
    back as the user's choice. The widget is replaced instead, and the old one is no longer heard.
    """

    def changed() -> None:
        if controls[key] is not held or own not in st.session_state:
            return
        choice = st.session_state[own]
        # After a run that a click cut short, Streamlit reports its new widgets as changed.
        if not _same(choice, held.value) and is_offered(choice):
            before, held.value = held.value, choice
            report(before, choice)

    def is_offered(choice: Any) -> bool:
        """A browser that has yet to get new options sends the label of an old one."""
        is_open = options.get("accept_new_options") or "options" not in signature(widget).parameters
        chosen = choice if isinstance(choice, list) else [choice]
        return bool(is_open) or all(each is None or each in args[1] for each in chosen)

    controls = st.session_state.setdefault(_CONTROLS, {})
    held = controls.setdefault(key, _Held(0, value))
    own = f"{key}#{held.generation}"
    if own not in st.session_state or not _same(st.session_state[own], value):
        held = controls[key] = _Held(held.generation + 1, value)
        own = f"{key}#{held.generation}"
        st.session_state[own] = value
    held.value = value
    # Its default has to stay None for it to be cleared.
    clearable = isinstance(widget, partial) and {"value", "index"} & set(widget.keywords)
    options |= {} if clearable else _default(widget, args, value)
    return widget(*args, key=own, on_change=changed, **options)


def _same(shown: Any, value: Any) -> bool:
    if isinstance(shown, list) and isinstance(value, list | tuple):
        return {*shown} == {*value}
    return bool(shown == value)


def _default(widget: Callable[..., Any], args: tuple, value: Any) -> dict[str, Any]:
    parameters = signature(widget).parameters
    if "index" in parameters:
        return {"index": list(args[1]).index(value)} if value in args[1] else {}
    return {"default" if "default" in parameters else "value": value}


def remembered(
    widget: Callable[..., Any], *args: Any, state: object, name: str, **options: Any
) -> Any:
    """`widget(*args, **options)`, with its value in the field `name` of `state`."""
    value = getattr(state, name)
    save = partial(setattr, state, name)
    return bound(widget, *args, key=name, value=value, save=save, **options)


def linked(
    widget: Callable[..., Any],
    label: str,
    choices: Sequence[Any],
    *,
    name: str,
    default: Any,
    drops: Sequence[str] = (),
    **options: Any,
) -> Any:
    """A choice that is held in the page's address as `name`, so that a link can share it.

    Changing it `drops` other names from the address.
    """

    def save(value: Any) -> None:
        kept = {key: text for key, text in st.query_params.items() if key not in drops}
        st.query_params.from_dict(kept | {name: str(value)})

    key = f"link.{name}.{choices[-1]}"  # one name may serve controls with other choices
    value = default if (meant := from_link(name, choices)) is None else meant
    return bound(widget, label, choices, key=key, value=value, save=save, **options)


def from_link(name: str, choices: Sequence[Any]) -> Any:
    """The choice that the address names, however it is spelt; None if it names none."""
    text = st.query_params.get(name, "").strip().casefold()
    numbers = pd.to_numeric([text.replace(",", mark) for mark in (".", "")], errors="coerce")
    if re.fullmatch(r"[1-9]\d*,\d{3}", text):
        numbers = numbers[::-1]
    return next((c for each in (text, *numbers) for c in choices if each in (c, str(c))), None)


def warn_of_link(known: dict[str, Sequence[Any]]) -> None:
    """Say which of the address's settings are not among these."""
    faults = [
        f"{name}={text[:30]} is not one of {', '.join(map(_plainly, known[name]))}"
        if name in known
        else f"there is no setting {name[:30]} here"
        for name, text in st.query_params.items()
        if name not in known or from_link(name, known[name]) is None
    ]
    if faults:
        text = f"Part of the link was not understood, and is ignored: {'; '.join(faults[:5])}."
        st.warning(escape(text), icon=":material/link_off:")


def _plainly(choice: Any) -> str:
    return f"{choice:g}" if isinstance(choice, float) else str(choice)
