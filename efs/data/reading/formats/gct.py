"""GCT 1.2 and 1.3: the second line counts the values and the annotations."""

import numpy as np

from efs.data.options import ReadOptions
from efs.data.reading.parsing.block import cut_block
from efs.data.reading.parsing.grid import Grid
from efs.data.reading.parsing.rows import filled_rows
from efs.data.reading.parsing.table import Table
from efs.errors import InputError

NO_ANNOTATION = ["-666", "-666.0"]  # as cmapPy and cmapR write it


def read(grid: Grid, options: ReadOptions) -> Table | None:
    version = grid.cell(0, 0)
    if version not in ("#1.2", "#1.3"):
        return None
    rows = filled_rows(grid, 1)
    counts = " ".join(grid.row(rows[0])).split() if len(rows) > 2 else []
    counts = [*counts[:2], "1", "0"] if version == "#1.2" else counts
    if len(counts) != 4 or not all(count.isdecimal() and len(count) < 10 for count in counts):
        raise InputError("This GCT file is damaged: its second line must give the table's size.")
    features, samples, feature_notes, sample_notes = map(int, counts)
    headings = grid.row(rows[1])
    notes = rows[2 : 2 + sample_notes]
    body = rows[2 + sample_notes :]
    found = int((headings[1 + feature_notes :] != "").sum())
    if (len(body), found) != (features, samples):
        raise InputError(
            f"This GCT file announces {features:,} features and {samples:,} samples, but holds "
            f"{len(body):,} and {found:,}. Download it again if it is cut short, or correct its "
            "second line if it was edited."
        )
    annotations = np.arange(len(headings)) <= feature_notes
    table = cut_block(grid, headings, body, options, annotations, headings[0])
    for row in notes:
        table.columns.add_note(grid.cell(row, 0), grid.text(row, table.columns.positions))
    for note in (*table.rows.notes.values(), *table.columns.notes.values()):
        note[np.isin(note, NO_ANNOTATION)] = ""
    table.format = f"GCT {version[1:]}"
    table.samples_in = "columns"
    table.only_values = True
    return table
