"""Values between two marker lines, as Metabolomics Workbench has them; the rest describes them."""

import re
from itertools import chain

import numpy as np

from efs.data.options import ReadOptions
from efs.data.reading.parsing.block import find_block
from efs.data.reading.parsing.cells import EMPTY
from efs.data.reading.parsing.grid import Grid, texts_of
from efs.data.reading.parsing.table import Table
from efs.data.vocabulary import BLANKS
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
    table = find_block(grid.only(slice(rows[start[0]] + 1, rows[end])), options)
    _add_sample_lines(table, grid, rows[start[0]])
    return table


def _add_sample_lines(table: Table, grid: Grid, stop: int) -> None:
    """A line above the values gives a sample's subject, its name, its factors and more facts."""
    lines = np.flatnonzero(grid.text(np.arange(stop), 0) == "SUBJECT_SAMPLE_FACTORS")
    known = {}
    for row in lines:
        subject, sample, _, more = grid.text(row, np.arange(1, 5))
        pairs = (part.partition("=") for part in more.split(";") if "=" in part)
        known[sample] = {name.strip(): value.strip() for name, _, value in pairs}
        if subject not in BLANKS:
            known[sample]["subject"] = subject
    for heading in dict.fromkeys(chain(*known.values())):
        note = (known.get(sample, {}).get(heading, "") for sample in table.columns.names)
        table.columns.add_note(heading, texts_of(note))
