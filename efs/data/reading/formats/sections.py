"""Values between two marker lines, as Metabolomics Workbench has them; the rest describes them."""

import re

import numpy as np

from efs.data.options import ReadOptions
from efs.data.reading.parsing.block import find_block
from efs.data.reading.parsing.cells import EMPTY
from efs.data.reading.parsing.grid import Grid
from efs.data.reading.parsing.table import Table
from efs.errors import InputError

START = re.compile(r"(\w*DATA)_(START|BEGIN)")
MOST_LINES = 5000


def read(grid: Grid, options: ReadOptions) -> Table | None:
    lone = np.flatnonzero((grid.kinds != EMPTY).sum(axis=1) == 1)[:MOST_LINES]
    rows = dict(zip(grid.text(lone, 0), lone.tolist(), strict=True))
    if not (start := next(filter(None, map(START.fullmatch, rows)), None)):
        return None
    if (end := f"{start[1]}_END") not in rows:
        raise InputError(f"This file is cut short: it has no line {end}. Download it again.")
    return find_block(grid.only(slice(rows[start[0]] + 1, rows[end])), options)
