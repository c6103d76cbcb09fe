"""The table where the user has marked it, for layouts that no rule covers."""

import re

import numpy as np

from efs.data.options import CELL, Cells, ReadOptions
from efs.data.reading.parsing.block import cut_block
from efs.data.reading.parsing.cells import EMPTY, NUMBER, TEXT
from efs.data.reading.parsing.grid import Grid
from efs.data.reading.parsing.margins import MAX_NOTES, add_banners, covering_rows
from efs.data.reading.parsing.rows import filled_rows
from efs.data.reading.parsing.table import Table
from efs.errors import InputError


def letters(column: int) -> str:
    """A spreadsheet's name for the column, which is counted from 0."""
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


def column_at(name: str) -> int:
    return sum((ord(letter) - 64) * 26**at for at, letter in enumerate(name[::-1])) - 1


def block_of(cells: Cells) -> tuple[range, range]:
    """Its rows and columns, from 0."""
    names, numbers = zip(*re.findall(CELL, cells.values), strict=True)
    (top, bottom) = sorted(map(int, numbers))
    (left, right) = sorted(map(column_at, names))
    return range(top - 1, bottom), range(left, right + 1)


def cut_marked(grid: Grid, cells: Cells, options: ReadOptions) -> Table:
    """What stands beside the block annotates its rows; what stands above or below, its columns."""
    (height, width) = grid.kinds.shape
    (rows, columns) = block_of(cells)
    header = cells.header - 1
    ids = column_at(cells.ids)
    if max(header, rows.start) >= height or max(ids, columns.start) >= width:
        raise InputError(f"The marks lie outside the cells, A1:{letters(width - 1)}{height}.")
    if header in rows or ids in columns:
        raise InputError("The header row and the column of ids must lie outside the values.")
    inside = (np.arange(width) >= columns.start) & (np.arange(width) < columns.stop)
    body = filled_rows(grid, rows.start, rows.stop)
    body = body[(grid.kinds[body][:, inside] != EMPTY).any(axis=1)]
    if not (grid.kinds[body][:, inside] == NUMBER).any():
        raise InputError(f"There are no numbers in {cells.values}. Mark the block of values.")
    headings = grid.row(header)
    # The margin's own headings may stand right above it, in a row that does not annotate the block.
    if rows.start and not (grid.kinds[rows.start - 1, inside] == TEXT).any():
        above = grid.row(rows.start - 1)
        is_header = (above[~inside] != "").sum() > 1
        headings = np.where(inside | (headings != "") | (not is_header), headings, above)
    if (headings == headings[ids]).sum() > 1 or not headings[ids]:
        headings[ids] = f"column {cells.ids}"
    table = cut_block(grid, headings, body, options, ~inside, headings[ids])
    around = np.r_[
        filled_rows(grid, max(rows.start - MAX_NOTES, 0), rows.start),
        filled_rows(grid, rows.stop, rows.stop + MAX_NOTES),
    ]
    banners = covering_rows(grid, around[around != header], table.columns.positions)
    add_banners(table, banners, columns.start)
    table.format = f"the marked cells, {cells.values}"
    return table
