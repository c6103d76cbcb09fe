"""The file formats, told by content. A new one is a module here and its name in one list below.

Each `read` returns None for a file that is not its own.
"""

from dataclasses import replace

from efs.data.formats import (
    anndata,
    arff,
    counts,
    excel,
    gct,
    geo,
    matlab,
    maxquant,
    orange,
    parquet,
)
from efs.data.options import ReadOptions, choose_worksheet
from efs.data.parsing import delimited
from efs.data.parsing.block import find_block
from efs.data.parsing.cells import NUMBER
from efs.data.parsing.grid import Grid
from efs.data.parsing.source import Source
from efs.data.parsing.table import Table
from efs.data.wording import listed, quoted
from efs.errors import InputError

MATRICES = (matlab, anndata, arff)  # bytes to a table
CONTAINERS = (excel, parquet)  # bytes to named grids of cells; anything else is taken for text
LAYOUTS = (geo, gct, maxquant, orange, counts)  # a grid to a table; otherwise, `find_block`

R_ADVICE = "This is an R data file. In R, save the table with write.csv(), and load that."
REFUSED = {
    (b"RDX2", b"RDX3", b"X\n\0"): R_ADVICE,
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): (
        "This is a Python pickle, which is not safe to open. Save the table as CSV or Parquet."
    ),
    (b"%PDF",): "This is a PDF document. Load the table as CSV or Excel.",
    (b"<!DOCTYPE", b"<!doctype", b"<html", b"<?xml"): (
        "This is a web page or XML, not a table. Download the file again, or save it as CSV."
    ),
    (b"^DATABASE", b"^SERIES"): "This is a GEO SOFT file. Load the series matrix file instead.",
}


def read_table(source: Source, options: ReadOptions) -> Table:
    for matrix in MATRICES:
        if table := matrix.read(source, options):
            return table
    grids = read_grids(source, options)
    sizes = {name: int((grid.kinds == NUMBER).sum()) for name, grid in grids.items()}
    name = choose_worksheet(sizes, options.worksheet if len(grids) > 1 else None)
    table = _read_layout(grids[name], options)
    if len(grids) == 1:
        return table
    rivals = [other for other in grids if other != name and sizes[other] > sizes[name] / 2]
    if rivals and options.worksheet is None:
        table.warnings.append(
            f"The worksheet {quoted(name)} was read, as it has the most numbers. The workbook "
            f"also has {listed(rivals)}."
        )
    others = [grid for other, grid in grids.items() if other != name]
    return replace(table, worksheet=name, worksheets=tuple(grids), other_grids=others)


def read_grids(source: Source, options: ReadOptions) -> dict[str, Grid]:
    for starts, advice in REFUSED.items():
        if source.head.startswith(starts):
            raise InputError(advice)
    for container in CONTAINERS:
        if grids := container.read(source, options):
            return grids
    return {"": delimited.read_grid(source, options.decimal)}


def _read_layout(grid: Grid, options: ReadOptions) -> Table:
    if not grid.kinds.any():
        raise InputError("The table is empty. Check that it was saved or downloaded in full.")
    for layout in LAYOUTS:
        if table := layout.read(grid, options):
            return table
    return find_block(grid, options)
