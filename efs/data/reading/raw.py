"""A file's cells as they are, for the user to mark the table in."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from efs.data.options import ReadOptions
from efs.data.reading import formats
from efs.data.reading.files import File, open_file
from efs.data.reading.parsing.marked import letters
from efs.runtime.cancel import Progress

FIRST = (120, 60)
LAST = (15, 8)  # rows and columns


@dataclass(frozen=True, eq=False)
class RawCells:
    cells: pd.DataFrame  # the first and the last, under their row numbers and column letters
    worksheet: str
    worksheets: tuple[str, ...]


def read_raw(file: File, worksheet: str | None, progress: Progress) -> RawCells:
    options = ReadOptions(decimal="point", worksheet=worksheet)
    with open_file(file, progress) as opened:
        grids = formats.read_grids(opened, options)
    grid = grids[name := formats.chosen_grid(grids, options)[0]]
    rows, columns = (
        np.unique(np.r_[: min(first, n), max(n - last, 0) : n])
        for n, first, last in zip(grid.kinds.shape, FIRST, LAST, strict=True)
    )
    cells = {letters(column): grid.text(rows, column) for column in columns.tolist()}
    return RawCells(pd.DataFrame(cells, rows + 1), name, tuple(grids))
