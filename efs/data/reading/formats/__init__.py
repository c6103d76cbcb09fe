"""The file formats, told by content. A new one is a module here and its name in one list below.

Each `read` returns None for a file that is not its own.
"""

from dataclasses import replace

from efs.data.options import ReadOptions, choose_worksheet
from efs.data.reading.files import OpenFile
from efs.data.reading.formats import (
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
from efs.data.reading.parsing import delimited
from efs.data.reading.parsing.block import find_block
from efs.data.reading.parsing.cells import NUMBER
from efs.data.reading.parsing.grid import Grid
from efs.data.reading.parsing.table import Table
from efs.errors import InputError
from efs.wording import listed, quoted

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


def read_table(opened: OpenFile, options: ReadOptions) -> Table:
    for matrix in MATRICES:
        if table := matrix.read(opened, options):
            return table
    grids = read_grids(opened, options)
    sizes = {name: int((grid.kinds == NUMBER).sum()) for name, grid in grids.items()}
    name = choose_worksheet(sizes, options.worksheet if len(grids) > 1 else None)
    table = _read_layout(grids[name], options)
    if len(grids) == 1:
        return table
    rivals = [other for other in grids if other != name and sizes[other] > sizes[name] / 2]
    if rivals and options.worksheet is None:
        table.warn(
            "worksheets",
            f"The worksheet {quoted(name)} was read, as it has the most numbers. The workbook "
            f"also has {listed(rivals)}.",
        )
    others = [grid for other, grid in grids.items() if other != name]
    return replace(table, worksheet=name, worksheets=tuple(grids), other_grids=others)


def read_grids(opened: OpenFile, options: ReadOptions) -> dict[str, Grid]:
    for starts, advice in REFUSED.items():
        if opened.head.startswith(starts):
            raise InputError(advice)
    for container in CONTAINERS:
        if grids := container.read(opened, options):
            return grids
    return {"": delimited.read_grid(opened, options.decimal)}


def _read_layout(grid: Grid, options: ReadOptions) -> Table:
    if not grid.kinds.any():
        raise InputError("The table is empty. Check that it was saved or downloaded in full.")
    for layout in LAYOUTS:
        if table := layout.read(grid, options):
            return table
    return find_block(grid, options)
