"""How far the worksheets of an old Excel file reach, from its records."""

from collections import defaultdict
from collections.abc import Iterator
from struct import Struct, unpack_from
from typing import IO

from olefile import OleFileIO

from efs.data.reading.formats.extent import Extent, Row

END = 0x0A
PASSWORD = 0x2F
SHEET = 0x85
SEVERAL_NUMBERS = 0xBD
FILLED_CELLS = {0x06, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E, SEVERAL_NUMBERS}
TWO_NUMBERS = Struct("<HH").unpack_from


def xls_extents(stream: IO[bytes]) -> dict[str, Extent]:
    """Of the hidden worksheets too, since the library reads them all at once."""
    file = OleFileIO(stream)
    if not (part := next(filter(file.exists, ("Workbook", "Book")), None)):
        return {}  # such as an .xlsx with a password
    data = file.openstream(part).read()
    starts = {}
    for kind, at, size in _records(data, 0):
        if kind == PASSWORD:
            return {}
        if kind == SHEET:
            name = data[at + 7 : at + size]  # after a byte, since Excel 97, that says if it is wide
            text = name[1:].decode("utf-16-le") if name[0] == 1 else name.decode("latin-1")
            starts[unpack_from("<I", data, at)[0]] = text.lstrip("\0")
    return {name: Extent.of(_rows(data, start)) for start, name in starts.items()}


def _records(data: bytes, at: int) -> Iterator[tuple[int, int, int]]:
    kind = None
    while kind != END and at + 4 <= len(data):
        kind, size = TWO_NUMBERS(data, at)
        yield kind, at + 4, size
        at += 4 + size


def _rows(data: bytes, start: int) -> Iterator[Row]:
    last: dict[int, int] = defaultdict(int)
    filled: dict[int, int] = defaultdict(int)
    for kind, at, size in _records(data, start):
        if kind in FILLED_CELLS:
            row, column = TWO_NUMBERS(data, at)
            count = size // 6 - 1 if kind == SEVERAL_NUMBERS else 1
            filled[row] += count
            if column + count > last[row]:
                last[row] = column + count
    return (Row(row + 1, last[row], count) for row, count in filled.items())
