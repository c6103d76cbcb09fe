"""Weka's ARFF, dense or sparse: declarations of the columns, then comma-separated rows."""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np

from efs.data.options import ReadOptions
from efs.data.reading.files import OpenFile, damaged
from efs.data.reading.parsing.block import cut_block, filled_rows
from efs.data.reading.parsing.delimited import grid_of_lines, text_lines
from efs.data.reading.parsing.grid import texts_of
from efs.data.reading.parsing.table import Table
from efs.data.vocabulary import CLASS

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*" """.strip()
ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
FIRST_VALUE = re.compile(rf"\{{\s*({QUOTED}|[^,}}]*)")
SPARSE_CELL = re.compile(rf"(\d{{1,9}})\s+({QUOTED}|[^,}}]+)")
ANY_QUOTED = re.compile(QUOTED)
NUMERIC = ("numeric", "real", "integer")


def read(opened: OpenFile, options: ReadOptions) -> Table | None:
    if not re.search(rb"(?im)(^|\r|\xbf)[ \t]*@relation\s", opened.head):
        return None
    lines = (
        line for line in map(str.strip, text_lines(opened)) if line and not line.startswith("%")
    )
    names, types = _declarations(lines)
    # A sparse row leaves out zeros, and the first value of a nominal attribute.
    zeros = [first[1] if (first := FIRST_VALUE.match(kind)) else "0" for kind in types]
    rows = (_as_csv(_dense(line, zeros) if line[0] == "{" else line) for line in lines)
    # The headings keep their place, so that the rows are measured against them.
    grid = grid_of_lines(chain(["," * (len(names) - 1)], rows), opened, "point", ",")

    nominal = [name for name, kind in zip(names, types, strict=True) if kind.startswith("{")]
    label = next((name for name in names if name in CLASS), nominal[-1] if nominal else None)
    headings = texts_of(names + [""] * (grid.kinds.shape[1] - len(names)))
    text_types = [not kind.lower().startswith((*NUMERIC, "{")) for kind in types]
    annotations = headings == label
    annotations[: len(types)] |= np.array(text_types)
    table = cut_block(grid, headings, filled_rows(grid, 1), options, annotations)
    table.format, table.samples_in, table.label = "ARFF", "rows", label
    return table


def _declarations(lines: Iterator[str]) -> tuple[list[str], list[str]]:
    names, types = [], []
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


def _as_csv(line: str) -> str:
    if line.endswith("}"):  # the row's weight
        line = line.rpartition(",")[0]
    if "'" not in line and '"' not in line:
        return line.replace("\t", ",") if "," not in line else line
    return ANY_QUOTED.sub(lambda text: '"' + _unquoted(text[0]).replace('"', '""') + '"', line)


def _unquoted(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if ANY_QUOTED.fullmatch(text) else text
