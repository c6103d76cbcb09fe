"""Read counts as featureCounts, HTSeq and STAR write them."""

import re

import numpy as np

from efs.data.options import ReadOptions
from efs.data.reading.parsing.block import find_block
from efs.data.reading.parsing.grid import Grid
from efs.data.reading.parsing.table import Table
from efs.wording import listed

FEATURECOUNTS = ["Geneid", "Chr", "Start", "End", "Strand", "Length"]
COUNTER = re.compile(
    r"(X?__|N_)?(no_?feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    r"|N_(unmapped|multimapping)",
    re.IGNORECASE,
)


def read(grid: Grid, options: ReadOptions) -> Table | None:
    height, width = grid.kinds.shape
    ends = np.r_[: min(10, height), max(height - 10, 0) : height]
    starts = [grid.text(row, np.arange(min(6, width))).tolist() for row in ends]
    by_featurecounts = FEATURECOUNTS in starts
    if not by_featurecounts and sum(bool(COUNTER.fullmatch(row[0])) for row in starts) < 3:
        return None
    table = find_block(grid, options)
    table.columns_to_notes(table.columns.among(FEATURECOUNTS if by_featurecounts else []))
    counters = np.array([COUNTER.fullmatch(name) is not None for name in table.rows.names])
    if counters.any():
        table.warn(
            "counters",
            f"Left out {listed(table.rows.names[counters])}: reads that belong to no gene.",
        )
    table.rows.keep(~counters)
    table.format = "featureCounts" if by_featurecounts else "HTSeq or STAR counts"
    table.samples_in = "columns"
    table.preparation = "counts"
    return table
