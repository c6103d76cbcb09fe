"""Weka's ARFF, dense or sparse: declarations of the columns, then comma-separated rows."""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np

from efs.data.options import ReadOptions
from efs.data.reading.files import OpenFile, damaged
from efs.data.reading.parsing.block import cut_block
from efs.data.reading.parsing.delimited import grid_of_lines, text_lines
from efs.data.reading.parsing.grid import Grid, texts_of
from efs.data.reading.parsing.rows import filled_rows
from efs.data.reading.parsing.table import Table
from efs.data.vocabulary import CLASS, CLASS_LIKE

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*" """.strip()
ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
FIRST_VALUE = re.compile(rf"\{{\s*({QUOTED}|[^,}}]*)")
SPARSE_CELL = re.compile(rf"(\d{{1,9}})\s+({QUOTED}|[^,}}]+)")
ANY_QUOTED = re.compile(QUOTED)
COMMENT = re.compile(rf"{QUOTED}|%.*")
VALUE = re.compile(rf"{QUOTED}|[^\s,]+")
NUMERIC = ("numeric", "real", "integer")


def read(opened: OpenFile, options: ReadOptions) -> Table | None:
    if not re.search(rb"(?im)(^|\r|\xbf)[ \t]*@relation\s", opened.head):
        return None
    lines = filter(None, map(_uncommented, text_lines(opened)))
    names, types = _declarations(lines)
    # A sparse row leaves out zeros, and the first value of a nominal attribute.
    zeros = [first[1] if (first := FIRST_VALUE.match(kind)) else "0" for kind in types]
    rows = (_as_csv(_dense(line, zeros) if line[0] == "{" else line, len(names)) for line in lines)
    # The headings keep their place, so that the rows are measured against them.
    grid = grid_of_lines(chain(["," * (len(names) - 1)], rows), opened, "point", ",")

    label = _label(names, types, grid)
    headings = texts_of(names + [""] * (grid.kinds.shape[1] - len(names)))
    text_types = [not kind.lower().startswith((*NUMERIC, "{")) for kind in types]
    annotations = headings == label
    annotations[: len(types)] |= np.array(text_types)
    table = cut_block(grid, headings, filled_rows(grid, 1), options, annotations)
    table.format = "ARFF"
    table.declares_roles = True
    table.samples_in = "rows"
    table.label = label
    return table


def _uncommented(line: str) -> str:
    if "%" in line:
        line = COMMENT.sub(lambda found: "" if found[0][0] == "%" else found[0], line)
    return line.strip()


def _label(names: list[str], types: list[str], grid: Grid) -> str | None:
    """Weka takes the last attribute, even if its classes are numbers."""
    nominal = [name for name, kind in zip(names, types, strict=True) if kind.startswith("{")]
    last = grid.numbers[1:, len(names) - 1]
    codes = set(last[~np.isnan(last)].tolist())
    are_codes = 1 < len(codes) <= min(10, len(last) / 4) and not any(code % 1 for code in codes)
    if names[-1] in CLASS_LIKE or (are_codes and not any(name in CLASS_LIKE for name in nominal)):
        nominal.append(names[-1])
    return next((name for name in names if name in CLASS), nominal[-1] if nominal else None)


def _declarations(lines: Iterator[str]) -> tuple[list[str], list[str]]:
    names = []
    types = []
    for line in lines:
        if attribute := ATTRIBUTE.match(line):
            names.append(_unquoted(attribute[1]))
            types.append(attribute[2])
        elif line.lower().startswith("@data") and names:
            return names, types
    raise damaged("ARFF")


def _dense(line: str, zeros: list[str]) -> str:
    cells = zeros.copy()
    for column, value in SPARSE_CELL.findall(line):
        if int(column) >= len(cells):
            raise damaged("ARFF")
        cells[int(column)] = value
    if "}" not in line:
        raise damaged("ARFF")
    return ",".join(cells)


def _as_csv(line: str, width: int) -> str:
    if line.endswith("}"):  # the row's weight
        line = line.rpartition(",")[0]
    # Any white space parts values too; but files do have spaces in names without quotes.
    if "'" not in line and '"' not in line and line.count(",") == width - 1:
        return line
    return ",".join('"' + _unquoted(v).replace('"', '""') + '"' for v in VALUE.findall(line))


def _unquoted(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if ANY_QUOTED.fullmatch(text) else text
