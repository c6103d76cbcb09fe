"""The calculator's worksheets: where constants and intermediate results go."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_range, xl_range_abs, xl_rowcol_to_cell

FIRST_ROW = 7  # of the samples, from 0; the instructions and headings come before
MOST_COLUMNS = 16_384  # of a worksheet in Excel


class Span:
    """Cells side by side."""

    def __init__(self, sheet: str, row: int, first: int, count: int, fixed: bool = False) -> None:
        columns = range(first, first + count)
        self.cells = [f"{sheet}!{xl_rowcol_to_cell(row, c, fixed, fixed)}" for c in columns]
        area = (xl_range_abs if fixed else xl_range)(row, first, row, first + max(count, 1) - 1)
        self._area = f"{sheet}!{area}"
        self._sheet = sheet
        self._first = first

    def down(self, place: int, rows: int) -> str:
        """Give the range that holds the same cell of every sample."""
        column = self._first + place
        return f"{self._sheet}!{xl_range_abs(FIRST_ROW, column, FIRST_ROW + rows - 1, column)}"

    def __getitem__(self, place: int) -> str:
        return self.cells[place]

    def __str__(self) -> str:
        return self._area


class Sheets:
    def __init__(self, book: Workbook) -> None:
        self.book = book
        self.front = book.add_worksheet("Calculator")
        self._model = book.add_worksheet("Model")
        self._working = [book.add_worksheet("Working")]
        self._model.set_column(0, 0, 28)
        self._constants: dict[str, Span] = {}
        self.row = 0  # of the sample in hand
        self._page = 0  # this and the next are the place of its next cell of working
        self._column = 0

    def begin(self, row: int) -> None:
        self.row = row
        self._page = self._column = 0

    def constant(self, name: str, values: Iterable[Any]) -> Span:
        """Write a row of the sheet Model, unless it is there already."""
        if name not in self._constants:
            row = len(self._constants)
            cells = np.array([*values]).tolist()
            self._model.write_string(row, 0, name)
            for column, value in enumerate(cells, 1):
                if isinstance(value, str):
                    self._model.write_string(row, column, value)
                else:
                    self._model.write_number(row, column, value)
            self._constants[name] = Span("Model", row, 1, len(cells), fixed=True)
        return self._constants[name]

    def step(self, title: str, formulas: Iterable[str], on_arrays: bool = False) -> Span:
        """Write the formulas in the sample's row of Working, or of a sheet that continues it."""
        formulas = list(formulas)
        if self._column + len(formulas) > MOST_COLUMNS:
            self._page += 1
            self._column = 0
        if self._page == len(self._working):
            self._working.append(self.book.add_worksheet(f"Working{self._page + 1}"))
        sheet = self._working[self._page]
        first = self._column
        sheet.write_string(FIRST_ROW - 1, first, title)
        for formula in formulas:
            text = f"{{={formula}}}" if on_arrays or "MEDIAN(" in formula else f"={formula}"
            sheet.write_formula(self.row, self._column, text, None, "")
            self._column += 1
        return Span(sheet.name, self.row, first, len(formulas))
