"""The way out for any layout: the user marks the table among the file's raw cells."""

import re
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import streamlit as st

from efs.data.options import CELL, LETTERS, Cells, Orientation, ReadOptions
from efs.data.reading.parsing.marked import block_of, column_at, letters
from efs.data.reading.raw import RawCells, read_raw
from efs.ui.data import help as tips
from efs.ui.data.loading import QUICK_SECONDS, DataState, Edit, load, loaded, submit
from efs.ui.data.origin import Origin
from efs.ui.shell.jobs import Job
from efs.ui.shell.progress import show_progress
from efs.ui.shell.workspace import Workspace
from efs.ui.widgets.controls import bound, remembered
from efs.ui.widgets.tray import Upload

READING = "reading"  # the place on the page of the decisions about the loaded data
RAW = "data.raw"
MARKS = {
    "first": "First value",
    "header": "Header row",
    "ids": "Column of ids",
    "last": "Last value",
}
_FORMS = {"first": CELL, "header": r"[1-9]\d{0,6}", "ids": LETTERS, "last": CELL}
_VALUES = "background-color: #56B4E940"
_NAMES = "background-color: #E69F0066"


@dataclass
class Marks:
    first: str = ""
    header: str = ""
    ids: str = ""
    last: str = ""
    clicking: str = "first"  # the mark that a click on a cell sets
    samples_in: Orientation | None = None

    @property
    def cells(self) -> Cells | None:
        said = {name: getattr(self, name).strip().upper() for name in MARKS}
        if not all(re.fullmatch(_FORMS[name], said[name]) for name in MARKS):
            return None
        return Cells(int(said["header"]), said["ids"], f"{said['first']}:{said['last']}")


def offer_marking(workspace: Workspace, origin: Origin, options: ReadOptions, key: str) -> None:
    st.button(
        "Mark the cells",
        key=key,
        help=tips.MARK,
        icon=":material/highlight_alt:",
        on_click=_open,
        args=(workspace, origin, options),
    )


def show_marking(workspace: Workspace, of_loaded: bool) -> None:
    """Where its button was: under the refusal, or under the decisions about the loaded data."""
    state = workspace.state(DataState)
    marks = workspace.state(Marks)
    if not state.marking or (state.marking[0] is loaded(workspace).origin) != of_loaded:
        return
    origin, options = state.marking
    with st.container(border=True):
        st.markdown("**Mark the cells.** Click the first value, then check the other marks.")
        if not show_progress(RAW) and (result := workspace.results.get(RAW)):
            raw: RawCells = result.value
            if len(raw.worksheets) > 1:
                bound(
                    st.selectbox,
                    "Worksheet",
                    raw.worksheets,
                    key="marks.worksheet",
                    value=raw.worksheet,
                    save=lambda name: _open(
                        workspace, origin, replace(options, worksheet=name, cells=None)
                    ),
                )
            _show_cells(raw.cells, marks)
            options = replace(options, worksheet=raw.worksheet or None, id_column=None)
        with st.container(horizontal=True):
            st.button(
                "Read these cells",
                key="marks.read",
                type="primary",
                disabled=not marks.cells,
                on_click=_read,
                args=(workspace, origin, options),
            )
            st.button("Close", key="marks.close", on_click=setattr, args=(state, "marking", None))


def _read(workspace: Workspace, origin: Origin, options: ReadOptions) -> None:
    marks = workspace.state(Marks)
    changes: dict[str, Any] = {"cells": marks.cells, "samples_in": marks.samples_in}
    if origin is loaded(workspace).origin:
        changes |= {"worksheet": options.worksheet, "id_column": None}
        submit(workspace, origin, Edit(lambda now: replace(now, **changes), READING))
    else:
        load(workspace, origin, replace(options, **changes))


def _open(workspace: Workspace, origin: Origin, options: ReadOptions) -> None:
    def work(job: Job) -> RawCells:
        job.report(0, "Reading the cells")
        return read_raw(Upload(*origin.files["data"]), options.worksheet, job.report)

    marks = Marks(samples_in=options.samples_in)
    cells = options.cells
    if cells:
        marks.header = str(cells.header)
        marks.ids = cells.ids
        marks.first, marks.last = cells.values.split(":")
    vars(workspace.state(Marks)).update(vars(marks))
    workspace.state(DataState).marking = origin, options
    workspace.results.pop(RAW, None)
    workspace.start(RAW, work).ended.wait(QUICK_SECONDS)


def _show_cells(cells: pd.DataFrame, marks: Marks) -> None:
    def clicked() -> None:
        for place, column in st.session_state["marks.cells"].selection.cells:
            _mark(marks, cells.index[place], column, f"{cells.columns[-1]}{cells.index[-1]}")

    remembered(
        st.radio,
        "A click sets",
        MARKS,
        state=marks,
        name="clicking",
        format_func=MARKS.get,
        horizontal=True,
    )
    colours = pd.DataFrame("", cells.index, cells.columns)
    if marked := marks.cells:
        rows, columns = block_of(marked)
        down = [number for number in cells.index if number - 1 in rows]
        across = [name for name in cells if column_at(name) in columns]
        colours.loc[down, across] = _VALUES
        colours.loc[cells.index == marked.header, across] = _NAMES
        colours.loc[down, cells.columns == marked.ids] = _NAMES
    st.dataframe(
        cells.style.apply(lambda _: colours, axis=None),
        key="marks.cells",
        height=300,
        row_height=26,
        column_config=dict.fromkeys(cells, st.column_config.TextColumn(width=90)),
        on_select=clicked,
        selection_mode="single-cell",
    )
    *boxes, layout = st.columns([1, 1, 1, 1, 1.8])
    examples = ("C5", "4", "A", "Z120")
    for box, (name, label), example in zip(boxes, MARKS.items(), examples, strict=True):
        remembered(box.text_input, label, state=marks, name=name, placeholder=f"such as {example}")
    remembered(
        layout.selectbox,
        "Layout",
        tips.LAYOUTS,
        state=marks,
        name="samples_in",
        format_func=tips.LAYOUTS.get,
        index=None,
        placeholder="Find out",
    )


def _mark(marks: Marks, row: int, column: str, last: str) -> None:
    parts = {"header": str(row), "ids": column}
    setattr(marks, marks.clicking, parts.get(marks.clicking, f"{column}{row}"))
    if marks.clicking == "first":  # the usual places, until the user says otherwise
        marks.header = marks.header or str(max(row - 1, 1))
        marks.ids = marks.ids or letters(0)
        marks.last = marks.last or last
