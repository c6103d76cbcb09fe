"""Excel workbooks, old and new, and their OpenDocument counterpart."""

import datetime
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

import pyarrow as pa
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from efs.data.options import ReadOptions
from efs.data.reading.files import OpenFile, damage_reported
from efs.data.reading.formats.extent import check_extents
from efs.data.reading.formats.isolation import isolated
from efs.data.reading.formats.xls import xls_extents
from efs.data.reading.formats.zipped import Errors, inspect_archive, is_opendocument
from efs.data.reading.limits import check_cells
from efs.data.reading.parsing.cells import MARKS
from efs.data.reading.parsing.grid import Chunk, Grid, chunk_of, decimal_of, make_grid
from efs.errors import InputError

ZIP = b"PK\x03\x04"
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
SAMPLED_ROWS = 2000
CELLS_AT_ONCE = 500_000


def read(opened: OpenFile, options: ReadOptions) -> dict[str, Grid] | None:
    if not opened.head.startswith((ZIP, OLD_EXCEL)):
        return None
    errors = None
    if opened.head.startswith(ZIP):
        with damage_reported("Excel"):
            errors = inspect_archive(ZipFile(opened.rewound()), _wanted(options))
    if errors is None:  # not an .xlsx
        return isolated(_read, opened, options, "Excel")
    return _read(opened, options, errors)


def _wanted(options: ReadOptions) -> str:
    return (options.worksheet or "").partition(":")[0]


def _read(
    opened: OpenFile, options: ReadOptions, errors: dict[str, Errors] | None = None
) -> dict[str, Grid]:
    with damage_reported("Excel"):
        if opened.head.startswith(OLD_EXCEL):
            check_extents(xls_extents(opened.rewound()))
        # Calamine cannot tell which cells of an OpenDocument file are merged.
        merges = not (opened.head.startswith(ZIP) and is_opendocument(ZipFile(opened.rewound())))
        try:
            workbook = CalamineWorkbook.from_filelike(opened.rewound())
        except PasswordError as error:
            raise InputError("This workbook has a password. Save a copy without one.") from error
        sheets = [s for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    wanted = _wanted(options)
    names = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible or s.name == wanted]
    grids = {}
    cells = 0
    for name in names:
        with damage_reported("Excel"):
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=merges)
            rows = _rows(sheet, (errors or {}).get(name, {}), merges)
        some = rows[:: len(rows) // SAMPLED_ROWS + 1]
        texts = pa.array([c for row in some for c in row if isinstance(c, str)], pa.string())
        decimal = decimal_of(texts, options.decimal)
        grids[name] = make_grid(_chunks(rows, MARKS[decimal][0], opened), decimal)
        check_cells(cells := cells + grids[name].kinds.size)
    return grids


def _rows(sheet: CalamineSheet, errors: Errors, merges: bool) -> list[list[Any]]:
    check_cells((sheet.total_height + 1) * (sheet.total_width + 1))
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (row, column), error in errors.items():
        if row < len(rows) and column < len(rows[row]):
            rows[row][column] = error
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if merges else ():
        if top >= len(rows) or left >= len(rows[top]):
            continue
        # A merged cell stands for all that it covers, unless it is a title.
        if top < bottom or sum(cell != "" for cell in rows[top]) > 1:
            for cells in rows[top : bottom + 1]:
                cells[left : right + 1] = [rows[top][left]] * len(cells[left : right + 1])
    return rows


def _chunks(rows: list[list[Any]], mark: str, opened: OpenFile) -> Iterator[Chunk]:
    step = max(CELLS_AT_ONCE // max(map(len, rows), default=1), 1)
    for top in range(0, len(rows), step):
        opened.progress(top / len(rows))
        yield chunk_of([[_text(cell, mark) for cell in row] for row in rows[top : top + step]])


def _text(cell: object, mark: str) -> str:
    """A true number gets the decimal mark of those that are stored as text."""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", mark)
    if isinstance(cell, bool):
        return str(cell).upper()
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, datetime.date) else str(cell)
