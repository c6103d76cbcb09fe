"""Rows of annotations whose name is glued to the first sample's cell, as Perseus writes them.

Such a table starts with a sample, so it has no margin in which "#!{C:Group}" could stand alone.
"""

import re

import numpy as np

from efs.data.options import ReadOptions
from efs.data.reading.parsing.block import cut_block
from efs.data.reading.parsing.cells import NUMBER, TEXT
from efs.data.reading.parsing.grid import Grid
from efs.data.reading.parsing.margins import MAX_NOTES
from efs.data.reading.parsing.rows import filled_rows
from efs.data.reading.parsing.table import Notes, Table

GLUED = re.compile(r"[#!]*[{\[(]?(?:[CN]:)?(?P<name>[^\W\d][^{}\[\]():=]*)[}\]):=]\s*(?P<cell>.*)")
TYPES = "Type"  # Perseus's row that marks the samples' columns with E


def read(grid: Grid, options: ReadOptions) -> Table | None:
    rows = filled_rows(grid, 0, MAX_NOTES)
    notes: Notes = {}
    last = 0
    for row in rows[1:]:
        if not (found := GLUED.fullmatch(grid.cell(row, 0))):
            break
        cells = grid.row(row)
        is_heading = not found["cell"] and not cells[0].startswith("#!")
        if is_heading or any(
            cell.startswith(cells[0][: found.start("cell")]) for cell in cells[1:]
        ):
            return None
        cells[0] = found["cell"]
        notes[found["name"].strip()] = cells
        last = row
    if not notes:
        return None
    body = filled_rows(grid, last + 1)
    first = grid.kinds[body, 0]
    if (first == NUMBER).sum() <= (first == TEXT).sum():
        return None
    if "E" in notes.get(TYPES, ()):
        annotations = notes.pop(TYPES) != "E"
    else:
        annotations = np.all([cells == "" for cells in notes.values()], axis=0)
    table = cut_block(grid, grid.row(rows[0]), body, options, annotations)
    for name, cells in notes.items():
        if (own := cells[table.columns.positions]).any():
            table.columns.add_note(name, own)
    table.samples_in = "columns"
    return table
