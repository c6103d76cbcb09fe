"""Text with any common separator, encoding and line end, as a grid."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from efs.data.limits import check_cells, check_shape
from efs.data.options import DecimalMark
from efs.data.parsing.cells import is_number
from efs.data.parsing.grid import Chunk, Grid, chunk_of, make_grid
from efs.data.parsing.source import BLOCK, Source
from efs.errors import InputError

SEPARATORS = "\t;,| "  # of two that fit equally well, the first wins
LONGEST_LINE = 8 * BLOCK
SNIFFED_LINES = 200
MARKED_ENCODINGS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
LEGACY_ENCODINGS = ["cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949", "big5", "mac_roman"]
NOT_A_TABLE = (
    "This is not a table in a format that can be read, or it is damaged. "
    "Save it as CSV or Excel, and load that."
)

# One cell of a MaxQuant file can list more ids than the default of 131,072 characters holds.
csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))


def read_grid(source: Source, decimal: DecimalMark | None) -> Grid:
    with text_lines(source) as lines:
        start = _take(lines, SNIFFED_LINES)
        if declared := re.match(r'"?sep=(.)"?\W*$', start[0] if start else ""):
            separator, start[0] = declared[1], "\n"
        else:
            separator = _find_separator(start)
        return grid_of_lines(chain(start, lines), source, decimal, separator)


def grid_of_lines(
    lines: Iterator[str],
    source: Source,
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
            source.progress(source.stream.tell() / source.size / 2)
            yield chunk

    return make_grid(chunks(), decimal, separator, lambda share: source.progress((1 + share) / 2))


@contextmanager
def text_lines(source: Source) -> Iterator[Iterator[str]]:
    _check_size(source)
    encoding = _find_encoding(source)
    text = io.TextIOWrapper(source.rewound(), encoding, errors="replace")
    try:
        yield text
    finally:
        text.detach()  # or the wrapper would close the caller's file


def _blocks(source: Source, size: int) -> Iterator[bytes]:
    stream = source.rewound()
    while block := stream.read(size):
        source.progress(0)
        yield block


def _check_size(source: Source) -> None:
    """Refuse a table that is too large by counting its separators, before anything is parsed."""
    counts = dict.fromkeys(b"\n\r\t;,", 0)
    for block in _blocks(source, LONGEST_LINE):
        if len(block) == LONGEST_LINE and b"\n" not in block and b"\r" not in block:
            raise InputError(f"A line is over the limit of {LONGEST_LINE >> 20} MB. {NOT_A_TABLE}")
        for byte in counts:
            if byte in block:
                counts[byte] += int(np.count_nonzero(np.frombuffer(block, np.uint8) == byte))
        check_shape(max(counts[ord("\n")], counts[ord("\r")]), 1)
        check_cells(max(counts.values()))


def _find_encoding(source: Source) -> str:
    for mark, encoding in MARKED_ENCODINGS.items():
        if source.head.startswith(mark):
            return encoding
    if source.head.count(0) > len(source.head) / 4:
        match = charset_normalizer.from_bytes(source.head, cp_isolation=["utf_16_le", "utf_16_be"])
        if best := match.best():
            return best.encoding
    if len(re.findall(rb"[\x00-\x08\x0e-\x19]", source.head)) > max(len(source.head) / 100, 1):
        raise InputError(NOT_A_TABLE)
    decoder = codecs.getincrementaldecoder("utf-8")()
    for block in _blocks(source, BLOCK):
        try:
            decoder.decode(block)
        except UnicodeDecodeError:
            return _legacy_encoding(block)
    return "utf-8"


def _legacy_encoding(block: bytes) -> str:
    # Thousands of numbers would drown the few words that tell one encoding from another.
    words = b" ".join(word for word in re.split(rb"[\t\r\n,;]", block) if not word.isascii())
    # Lone accents and signs such as µ are too little to go by, and Western Windows is likeliest.
    if not re.search(rb"[\x80-\xff]{3}|[\x81\x8d\x8f\x90\x9d]", words):
        return "cp1252"
    best = charset_normalizer.from_bytes(words, cp_isolation=LEGACY_ENCODINGS).best()
    return best.encoding if best else "cp1252"


def _take(lines: Iterable[str], most: int | None = None) -> list[str]:
    """The next lines, about one block of them."""
    batch, size = [], 0
    for line in islice(lines, most):
        batch.append(line)
        size += len(line)
        if size > BLOCK and len(batch) > 3:
            break
    return batch


def _find_separator(lines: list[str]) -> str:
    """The one that cuts most lines into equally many cells, and of those the most numbers."""
    lines = [line.strip(" \n") + "\n" for line in lines if line.strip()]
    lines = [line for line in lines if line[0] not in "#!"] or lines

    def fit(separator: str) -> tuple[float, int]:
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
        return min(max(widths.values()) / len(rows), 0.4), numbers * mostly_numbers

    return max(SEPARATORS, key=fit)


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
