"""Warnings and notes, a line each."""

import re
from collections.abc import Callable, Iterable, Mapping
from textwrap import shorten

import streamlit as st

from efs.data.names import with_labels
from efs.errors import Finding
from efs.ui.widgets.text import escape

LINE = 130  # characters
NOTES_IN_VIEW = 2


def show_findings(
    texts: Iterable[str],
    labels: Mapping[str, str] | None = None,
    settle: Callable[[Finding, int], None] | None = None,
) -> None:
    """`labels` stand in for features' ids. `settle` draws a finding's button, if it has one."""

    def show(some: list[tuple[int, Finding]], icon: str) -> None:
        for number, finding in some:
            with st.container(horizontal=True, vertical_alignment="top", gap="xsmall"):
                _line(with_labels(finding, labels or {}), icon)
                if settle:
                    settle(finding, number)

    findings = list(enumerate(map(Finding.of, dict.fromkeys(texts))))
    notes = [each for each in findings if each[1].is_note]
    with st.container(gap="xsmall"):
        show([each for each in findings if not each[1].is_note], ":orange[:material/warning:]")
        if len(notes) <= NOTES_IN_VIEW:
            show(notes, ":gray[:material/info:]")
            return
        with st.expander(f":gray[:material/info:] {len(notes)} notes", type="compact"):
            show(notes, ":gray[:material/info:]")


def _line(text: str, icon: str) -> None:
    first = shorten(re.split(r"(?<=\.) (?=[A-Z])", text)[0], LINE, placeholder=" …")
    if first == text:
        st.markdown(f"{icon} {escape(text)}", width="stretch")
        return
    with st.expander(f"{icon} {escape(first)}", type="compact"):
        st.markdown(escape(text.removeprefix(first).strip()))
