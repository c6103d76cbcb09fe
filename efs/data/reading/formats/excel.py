"""Excel workbooks, old and new, and their OpenDocument counterpart."""

import datetime
import re
from collections.abc import Iterator
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum

from efs.data.options import ReadOptions
from efs.data.reading.files import BLOCK, OpenFile, damage_reported
from efs.data.reading.formats.isolation import isolated
from efs.data.reading.limits import check_bytes, check_cells
from efs.data.reading.parsing.grid import Chunk, Grid, chunk_of, make_grid
from efs.errors import InputError

ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>')
CELLS_AT_ONCE = 500_000


def read(opened: OpenFile, options: ReadOptions) -> dict[str, Grid] | None:
    if not opened.head.startswith((ZIP, OLD_EXCEL)):
        return None
    with damage_reported("Excel"):
        checked = opened.head.startswith(ZIP) and _check_archive(ZipFile(opened.rewound()))
    return _read(opened, options) if checked else isolated(_read, opened, options, "Excel")


def _read(opened: OpenFile, options: ReadOptions) -> dict[str, Grid]:
    with damage_reported("Excel"):
        try:
            workbook = CalamineWorkbook.from_filelike(opened.rewound())
        except PasswordError as error:
            raise InputError("This workbook has a password. Save a copy without one.") from error
        names = [s.name for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    grids, cells = {}, 0
    for name in names:
        grids[name] = make_grid(_chunks(workbook, name, opened), options.decimal)
        check_cells(cells := cells + grids[name].kinds.size)
    return grids


def _chunks(workbook: CalamineWorkbook, name: str, opened: OpenFile) -> Iterator[Chunk]:
    with damage_reported("Excel"):
        sheet = workbook.get_sheet_by_name(name)
        check_cells((sheet.total_height + 1) * (sheet.total_width + 1))
        rows = sheet.to_python(skip_empty_area=False)
    step = max(CELLS_AT_ONCE // (sheet.total_width + 1), 1)
    for top in range(0, len(rows), step):
        opened.progress(top / len(rows))
        yield chunk_of([[_text(cell) for cell in row] for row in rows[top : top + step]])


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, bool):
        return str(cell).upper()
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, datetime.date) else str(cell)


def _check_archive(archive: ZipFile) -> bool:
    """Whether it is an .xlsx file, the one kind whose size can be told beforehand."""
    members = archive.infolist()
    if not any(m.filename.startswith("xl/") or m.filename == "content.xml" for m in members):
        raise InputError("This is a ZIP archive, not a table. Unpack it, and load the table in it.")
    check_bytes(sum(member.file_size for member in members))
    # The library sets memory aside for the whole rectangle up to the farthest filled cell.
    sheets = [m for m in members if re.fullmatch(r"xl/worksheets/[^/]+\.xml", m.filename)]
    for member in sheets:
        with archive.open(member) as xml:
            corners: list[tuple[bytes, bytes]] = []
            while block := xml.read(BLOCK):
                cells = corners + FILLED_CELL.findall(block)
                corners = [max(cells, key=lambda c: (len(c[0]), c[0])), cells[-1]] if cells else []
                check_cells(_area(corners))
    return bool(sheets)


def _area(cells: list[tuple[bytes, bytes]]) -> int:
    """Of the rectangle from A1 that holds the cells, each given as (letters, digits)."""
    columns = [sum((c - 64) * 26**at for at, c in enumerate(name[::-1])) for name, _ in cells]
    return max(columns, default=0) * max((int(row) for _, row in cells), default=0)
