"""Controls whose values outlast page switches and reloads."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st


def bound(
    widget: Callable[..., Any],
    *args: Any,
    key: str,
    value: Any,
    save: Callable[[Any], None],
    **options: Any,
) -> Any:
    """A widget that shows `value`, and passes what the user makes of it to `save`."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return widget(*args, key=key, on_change=lambda: save(st.session_state[key]), **options)


def remembered(
    widget: Callable[..., Any], *args: Any, state: object, name: str, **options: Any
) -> Any:
    """`widget(*args, **options)`, with its value in the field `name` of `state`."""
    value, save = getattr(state, name), partial(setattr, state, name)
    return bound(widget, *args, key=name, value=value, save=save, **options)


def linked(
    widget: Callable[..., Any],
    label: str,
    choices: Sequence[Any],
    *,
    name: str,
    default: Any,
    **options: Any,
) -> Any:
    """A choice that is held in the page's address as `name`, so that a link can share it."""

    def save(value: Any) -> None:
        st.query_params[name] = str(value)

    key = f"link.{name}.{choices[-1]}"  # one name may serve controls with other choices
    value = {str(choice): choice for choice in choices}.get(st.query_params.get(name, ""), default)
    return bound(widget, label, choices, key=key, value=value, save=save, **options)
