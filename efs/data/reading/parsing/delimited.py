"""Text with any common separator, encoding and line end, as a grid."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from charset_normalizer import from_bytes

from efs.data.options import DecimalMark
from efs.data.reading.files import BLOCK, OpenFile
from efs.data.reading.limits import check_cells, check_shape
from efs.data.reading.parsing.cells import is_number
from efs.data.reading.parsing.grid import Chunk, Grid, chunk_of, make_grid
from efs.errors import InputError
from efs.runtime.shared import shared

SEPARATORS = "\t;,| "  # of two that fit equally well, the first wins
LONGEST_LINE = 8 * BLOCK
SNIFFED_LINES = 200
# A table has too few words to choose among more: µ would be read as Japanese, and é as Russian.
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
NOT_A_TABLE = (
    "This is not a table in a format that can be read, or it is damaged. "
    "Save it as CSV UTF-8 or Excel, and load that."
)


@shared
@contextmanager
def _long_cells() -> Iterator[None]:
    """One cell of a MaxQuant file can list more ids than the default of 131,072 characters."""
    before = csv.field_size_limit(LONGEST_LINE)
    yield
    csv.field_size_limit(before)


def read_grid(opened: OpenFile, decimal: DecimalMark | None) -> Grid:
    lines = text_lines(opened)
    start = _take(lines, SNIFFED_LINES)
    if declared := re.match(r'"?sep=(.)"?\W*$', start[0] if start else ""):
        separator = declared[1]
        start[0] = "\n"
    else:
        separator = _find_separator(start)
    return grid_of_lines(chain(start, lines), opened, decimal, separator)


def grid_of_lines(
    lines: Iterator[str],
    opened: OpenFile,
    decimal: DecimalMark | None,
    separator: str,
    quote: str = '"',
) -> Grid:
    if separator == " ":
        lines = (line.strip() + "\n" for line in lines)

    def chunks() -> Iterator[Chunk]:
        rows = 0
        while batch := _take(lines):
            if separator == " " or any(quote in line for line in batch):
                chunk = _split_quoted(batch, lines, separator, quote, rows)
            else:
                split = pc.split_pattern(pa.array(batch, pa.string()), separator)
                chunk = split.flatten(), split.value_lengths().to_numpy()
            rows += len(chunk[1])
            yield chunk

    return make_grid(chunks(), decimal, separator, lambda share: opened.progress((1 + share) / 2))


def read_text(opened: OpenFile) -> str:
    matches = from_bytes(opened.rewound().read(), cp_isolation=ENCODINGS, threshold=100)
    # The library ranks by likeness to prose, and so prefers "âˆ’0.3" to the "−0.3" of valid UTF-8.
    match = max(matches, key=lambda m: m.encoding == "utf_8" and m.multi_byte_usage, default=None)
    if match is None or len(re.findall(r"[\x01-\x08\x0e-\x19]", str(match)[:4096])) > 8:
        raise InputError(NOT_A_TABLE)
    return str(match)


def text_lines(opened: OpenFile) -> Iterator[str]:
    _check_size(opened)
    content = read_text(opened).encode()  # StringIO would take four bytes a character
    for line in io.TextIOWrapper(stream := io.BytesIO(content), "utf-8"):
        opened.progress(stream.tell() / len(content) / 2)
        yield line


def _check_size(opened: OpenFile) -> None:
    """Refuse a table that is too large by counting its separators, before anything is parsed."""
    counts = dict.fromkeys(b"\n\r\t;,", 0)
    stream = opened.rewound()
    while block := stream.read(LONGEST_LINE):
        opened.progress(0)
        if len(block) == LONGEST_LINE and b"\n" not in block and b"\r" not in block:
            raise InputError(f"A line is over the limit of {LONGEST_LINE >> 20} MB. {NOT_A_TABLE}")
        for byte in counts:
            if byte in block:
                counts[byte] += int(np.count_nonzero(np.frombuffer(block, np.uint8) == byte))
        check_shape(max(counts[ord("\n")], counts[ord("\r")]), 1)
        check_cells(max(counts.values()))


def _take(lines: Iterable[str], most: int | None = None) -> list[str]:
    """The next lines, about one block of them."""
    batch = []
    size = 0
    for line in islice(lines, most):
        batch.append(line)
        size += len(line)
        if size > BLOCK and len(batch) > 3:
            break
    return batch


@_long_cells()
def _find_separator(lines: list[str]) -> str:
    """The one that cuts most lines into equally many cells, and of those the most numbers."""
    lines = [line.strip(" \n") + "\n" for line in lines if line.strip()]
    lines = [line for line in lines if line[0] not in "#!"] or lines

    def fit(separator: str) -> tuple[float, ...]:
        if not any(separator in line for line in lines):
            return 0, 0
        rows: list[list[str]] = []
        with suppress(csv.Error):
            rows.extend(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            return 0, 0
        cells = [cell.strip() for row in rows[-20:] for cell in row[:200]]
        numbers = sum(is_number(cell.replace(",", ".")) for cell in cells)
        mostly_numbers = numbers > len(cells) * (0.5 if separator == " " else 0.25)
        if separator == " " and not mostly_numbers:
            return 1 / (len(rows) + 1), 0  # spaces between words: the last resort
        alike = max(widths.values()) / len(rows)
        is_exact = alike == 1 and separator in "\t;"  # a comma may also be a decimal mark
        return min(alike, 0.4), is_exact, numbers * mostly_numbers, round(alike, 3)

    return max(SEPARATORS, key=fit)


@_long_cells()
def _split_quoted(
    batch: list[str], later: Iterator[str], separator: str, quote: str, rows_before: int
) -> Chunk:
    """Reads on into the `later` lines if the batch ends inside quotes."""
    reader = csv.reader(
        chain(batch, later), delimiter=separator, quotechar=quote, skipinitialspace=True
    )
    rows: list[list[str]] = []
    try:
        while (line := reader.line_num) < len(batch):
            row = next(reader)
            if reader.line_num > line + 1:
                swallowed = max(cell.count(separator) * ("\n" in cell) for cell in row)
                if swallowed >= max(len(rows[-1]) - 1 if rows else len(row), 2):
                    raise csv.Error
            rows.append(row)
    except csv.Error as error:
        raise InputError(
            f"Row {rows_before + len(rows) + 1:,} opens a quotation mark that it does not close. "
            "Remove the mark or close it."
        ) from error
    return chunk_of(rows)
