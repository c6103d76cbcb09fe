"""The file formats, told by content. A new one is a module here and its name in one list below.

Each `read` returns None for a file that is not its own.
"""

from dataclasses import replace
from importlib import import_module

from efs.data.options import NeedsChoice, ReadOptions, choose_worksheet
from efs.data.reading.files import OpenFile
from efs.data.reading.formats import (
    counts,
    excel,
    families,
    gct,
    geo,
    glued,
    long,
    orange,
    parquet,
    sections,
)
from efs.data.reading.parsing import delimited
from efs.data.reading.parsing.block import find_block
from efs.data.reading.parsing.cells import NUMBER
from efs.data.reading.parsing.grid import Grid
from efs.data.reading.parsing.marked import cut_marked
from efs.data.reading.parsing.table import Table
from efs.data.vocabulary import words
from efs.errors import InputError
from efs.wording import listed, quoted

# By how a file starts. Their libraries are slow to import, so they are loaded when needed.
MATRICES = {b"MATLAB ": "matlab", b"\x89HDF": "anndata", b"": "arff"}
CONTAINERS = (excel, parquet)  # bytes to named grids of cells; anything else is taken for text
# A grid to a table; otherwise, `find_block`.
LAYOUTS = (geo, gct, sections, orange, glued, counts, long, families)
WITHIN = ": "  # parts a worksheet's name, which cannot hold a colon, from a kind of column in it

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


def read_matrix(opened: OpenFile, options: ReadOptions) -> Table | None:
    """Of the formats that go from bytes straight to a table."""
    for start, module in MATRICES.items():
        if opened.head.startswith(start):
            return import_module(f"{__name__}.{module}").read(opened, options)
    return None


def read_table(opened: OpenFile, options: ReadOptions) -> Table:
    if table := read_matrix(opened, options):
        return table
    grids = read_grids(opened, options)
    if len(grids) == 1:
        ((name, grid),) = grids.items()
        named = options.worksheet and words(options.worksheet) == words(name)
        return _read_layout(grid, replace(options, worksheet=None) if named else options)
    sizes = _sizes(grids)
    (name, within) = chosen_grid(grids, options)
    try:
        table = _read_layout(grids[name], replace(options, worksheet=within))
    except NeedsChoice as error:
        if error.option != "worksheet":
            raise
        choices = [name + WITHIN + choice for choice in error.choices]
        raise NeedsChoice(error.question, "worksheet", choices) from error
    rivals = [other for other in grids if other != name and sizes[other] > sizes[name] / 2]
    if rivals and options.worksheet is None:
        table.warn(
            "worksheets",
            f"The worksheet {quoted(name)} was read. The workbook also has {listed(rivals)}.",
        )
    others = [grid for other, grid in grids.items() if other != name]
    own = [name + WITHIN + each for each in table.worksheets] or [name]
    chosen = name + WITHIN + table.worksheet if table.worksheet else name
    offered = [each for sheet in grids for each in (own if sheet == name else [sheet])]
    return replace(table, worksheet=chosen, worksheets=tuple(offered), other_grids=others)


def chosen_grid(grids: dict[str, Grid], options: ReadOptions) -> tuple[str, str | None]:
    """The worksheet, and the kind of column within it if the user named one."""
    wanted, _, within = (options.worksheet or "").partition(WITHIN)
    return choose_worksheet(_sizes(grids), (len(grids) > 1 and wanted) or None), within or None


def _sizes(grids: dict[str, Grid]) -> dict[str, int]:
    return {name: int((grid.kinds == NUMBER).sum()) for name, grid in grids.items()}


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
    if options.cells:
        return cut_marked(grid, options.cells, options)
    for layout in LAYOUTS:
        if table := layout.read(grid, options):
            return table
    return find_block(grid, options)
