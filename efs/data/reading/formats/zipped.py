"""What the parts of an .xlsx, .xlsb or .ods file tell that the workbook library does not."""

import html
import re
from collections.abc import Iterator
from functools import cache
from struct import Struct
from typing import IO
from xml.etree import ElementTree
from zipfile import ZipFile

from efs.data.reading.files import BLOCK
from efs.data.reading.formats.extent import Extent, Row, check_extents
from efs.data.reading.limits import check_bytes
from efs.data.reading.parsing.marked import column_at
from efs.errors import InputError

Errors = dict[tuple[int, int], str]  # (row, column) → such as #DIV/0!

WORKBOOK = re.compile(r"xl/workbook\w*\.(xml|bin)", re.IGNORECASE)
ROW = re.compile(rb"<(?:\w+:)?row\b")
ROW_NUMBER = re.compile(rb"""[^>]*?\sr=["'](\d+)""")
CELL = re.compile(rb"<(?:\w+:)?c\b[^>]*(?:(?<!/)>(\s*<)[^/])?")
FILLED_CELL = re.compile(rb"""c\s(?:[^>]*?\s)??r=["']([A-Z]{1,7})[^>]*+(?<!/)>\s*<[^/]""")
ERROR_CELL = re.compile(
    rb'c r="([A-Z]{1,3})(\d{1,9})"[^>/]* t="e"[^>/]*>.{0,2000}?v>(#[A-Z/0]+[!?]?)<'
)
ODS_TABLE = re.compile(rb'<table:table\s[^>]*?table:name="([^"]*)')
ODS_ROW = re.compile(rb"<table:table-row\b")
ODS_ROWS = re.compile(rb'[^>]*?rows-repeated="(\d+)')
ODS_COLUMNS = re.compile(rb'columns-repeated="(\d+)')
ODS_FILLED = b"office:value-type"
XLSB_ROW = 0
XLSB_FILLED_CELLS = {*range(2, 12)}
XLSB_SHEET = 156
WHOLE_NUMBER = Struct("<I").unpack_from


def is_opendocument(archive: ZipFile) -> bool:
    return not any(map(WORKBOOK.fullmatch, archive.namelist()))


def inspect_archive(archive: ZipFile, wanted: str) -> dict[str, Errors] | None:
    """Checks the size of the worksheets that will be read. Of an .xlsx, gives their error cells."""
    names = archive.namelist()
    if not any(name.startswith("xl/") or name == "content.xml" for name in names):
        raise InputError("This is a ZIP archive, not a table. Unpack it, and load the table in it.")
    check_bytes(sum(member.file_size for member in archive.infolist()))
    book = next(filter(WORKBOOK.fullmatch, names), "")
    if not book:
        check_extents(_ods_extents(archive.open("content.xml")))
    elif book.endswith(".bin"):
        sheets = _xlsb_sheets(archive, book, wanted)
        check_extents({name: Extent.of(_xlsb_rows(data)) for name, data in sheets})
    else:
        errors: dict[str, Errors] = {}
        extents = {}
        for name, xml in _xlsx_sheets(archive, book, wanted):
            extents[name] = Extent.of(_xlsx_rows(xml, errors.setdefault(name, {})))
        check_extents(extents)
        return errors
    return None


def _parts(archive: ZipFile, book: str) -> dict[str | None, str]:
    """The archive's members, by the ids under which the workbook links to them."""
    members = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
    links = archive.read(members[f"xl/_rels/{book[3:].lower()}.rels"])
    return {
        link.get("Id"): members[path]
        for link in ElementTree.fromstring(links)
        if (path := "xl/" + re.sub("^/?xl/", "", link.get("Target", "").lower())) in members
    }


def _pieces(xml: IO[bytes], start: re.Pattern[bytes]) -> Iterator[bytes]:
    """What stands before the first `start`, and after each; of a long piece, its two ends."""
    rest = b""
    while block := xml.read(BLOCK):
        *whole, rest = start.split(rest[:BLOCK] + rest[BLOCK:][-BLOCK:] + block)
        yield from whole
    yield rest


def _xlsx_sheets(archive: ZipFile, book: str, wanted: str) -> Iterator[tuple[str, IO[bytes]]]:
    parts = _parts(archive, book)
    for sheet in ElementTree.fromstring(archive.read(book)).iterfind(".//{*}sheet"):
        name = sheet.get("name", "")
        link = next(v for k, v in sheet.items() if k.endswith("}id"))
        if link in parts and (sheet.get("state", "visible") == "visible" or name == wanted):
            yield name, archive.open(parts[link])


def _xlsx_rows(xml: IO[bytes], errors: Errors) -> Iterator[Row]:
    column_of = cache(lambda name: column_at(name.decode()) + 1)
    number = -1
    for row in _pieces(xml, ROW):
        number = int(stated[1]) if (stated := ROW_NUMBER.match(row)) else number + 1
        # Cells may go without an address, and then follow one another.
        if columns := [*map(column_of, FILLED_CELL.findall(row))] or [
            column for column, filled in enumerate(CELL.findall(row), 1) if filled
        ]:
            yield Row(number, max(columns), len(columns))
        for column, line, error in ERROR_CELL.findall(row) if b't="e"' in row else ():
            errors[int(line) - 1, column_of(column) - 1] = error.decode()


def _ods_extents(xml: IO[bytes]) -> dict[str, Extent]:
    """Of the hidden worksheets too, since the library reads them all at once."""
    sheets: dict[str, list[Row]] = {}
    rows: list[Row] = []
    number = 0
    for row in _pieces(xml, ODS_ROW):
        number += (repeats := int(stated[1]) if (stated := ODS_ROWS.match(row)) else 1)
        if filled := row.count(ODS_FILLED):
            used = row[: row.find(b">", row.rfind(ODS_FILLED))]
            cells = used.count(b"<table:table-cell") + used.count(b"<table:covered-table-cell")
            more = sum(int(count) - 1 for count in ODS_COLUMNS.findall(used))
            rows.append(Row(number, cells + more, filled, repeats))
        if following := ODS_TABLE.findall(row):
            number = 0
            rows = sheets.setdefault(html.unescape(following[-1].decode()), [])
    return {name: Extent.of(rows) for name, rows in sheets.items()}


def _xlsb_records(data: bytes) -> Iterator[tuple[int, int, int]]:
    """Each one's kind, start and end. Its kind and its size stand in front of it."""
    at = 0
    end = len(data)
    while at < end:
        kind = data[at]
        size = data[at + 1]
        start = at + 2
        if kind > 127 or size > 127:
            kind, start = _seven_bits_a_byte(data, at)
            size, start = _seven_bits_a_byte(data, start)
        yield kind, start, (at := start + size)


def _seven_bits_a_byte(data: bytes, at: int) -> tuple[int, int]:
    if data[at] < 128:
        return data[at], at + 1
    higher, end = _seven_bits_a_byte(data, at + 1)
    return data[at] - 128 + 128 * higher, end


def _xlsb_sheets(archive: ZipFile, book: str, wanted: str) -> Iterator[tuple[str, bytes]]:
    parts = _parts(archive, book)
    data = archive.read(book)
    for kind, start, end in _xlsb_records(data):
        if kind == XLSB_SHEET:
            hidden = data[start]
            middle = start + 12 + 2 * WHOLE_NUMBER(data, start + 8)[0]
            link = data[start + 12 : middle].decode("utf-16-le")
            name = data[middle + 4 : end].decode("utf-16-le")
            if link in parts and (not hidden or name == wanted):
                yield name, archive.read(parts[link])


def _xlsb_rows(data: bytes) -> Iterator[Row]:
    rows: dict[int, list[int]] = {}
    columns: list[int] = []
    for kind, start, _ in _xlsb_records(data):
        if kind in XLSB_FILLED_CELLS:
            columns += WHOLE_NUMBER(data, start)
        elif kind == XLSB_ROW:
            columns = rows.setdefault(WHOLE_NUMBER(data, start)[0], [])
    return (Row(row + 1, max(found) + 1, len(found)) for row, found in rows.items() if found)
