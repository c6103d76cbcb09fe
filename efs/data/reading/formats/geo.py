"""GEO series matrix: "!" lines about the series and its samples, then the table."""

import re

import numpy as np

from efs.data.options import ReadOptions
from efs.data.reading.parsing.block import cut_block, filled_rows
from efs.data.reading.parsing.grid import Grid
from efs.data.reading.parsing.table import Notes, Table
from efs.errors import InputError
from efs.wording import listed

SEARCHED_ROWS = 20_000
KEPT_LINES = re.compile(r"!Sample_(title|source_name|platform_id|instrument_model)(_ch1)?")


def read(grid: Grid, options: ReadOptions) -> Table | None:
    keys = grid.text(np.arange(min(len(grid.kinds), SEARCHED_ROWS)), 0).tolist()
    if not any(key.startswith(("!Series_", "!Sample_", "!series_matrix")) for key in keys):
        return None
    rows = filled_rows(grid, 0)
    if "!series_matrix_table_begin" not in keys or grid.cell(rows[-1], 0) != (
        "!series_matrix_table_end"
    ):
        raise InputError(
            "This GEO series matrix is cut short: its table does not run from "
            "!series_matrix_table_begin to !series_matrix_table_end. Download it again."
        )
    header = keys.index("!series_matrix_table_begin") + 1
    body = filled_rows(grid, header + 1, rows[-1])
    if not len(body):
        raise _without_values(grid, keys)
    headings = grid.row(header)
    table = cut_block(grid, headings, body, options, np.arange(len(headings)) == 0, headings[0])
    for heading, note in _sample_notes(grid, keys[:header], table.columns.positions).items():
        table.columns.add_note(heading, note)
    table.format, table.samples_in, table.only_values = "GEO series matrix", "columns", True
    return table


def _sample_notes(grid: Grid, keys: list[str], columns: np.ndarray) -> Notes:
    notes: Notes = {}
    for row, key in enumerate(keys):
        if kept := KEPT_LINES.fullmatch(key):
            notes.setdefault(kept[1].replace("_", " "), grid.text(row, columns))
        elif key.startswith("!Sample_characteristics"):
            # A sample that lacks one characteristic has its later ones a line higher, so each
            # cell goes by its own tag.
            channel = "" if key.endswith("ch1") else f" ({key.rpartition('_')[2]})"
            for sample, cell in enumerate(grid.text(row, columns)):
                tag, colon, value = cell.partition(":")
                heading = (tag.strip() if colon else f"characteristic {row + 1}") + channel
                if cell:
                    note = notes.setdefault(heading, np.full(len(columns), "", object))
                    note[sample] = note[sample] or (value.strip() if colon else cell)
    return notes


def _without_values(grid: Grid, keys: list[str]) -> InputError:
    rows = [row for row, key in enumerate(keys) if key == "!Series_supplementary_file"]
    files = [grid.cell(row, 1).rpartition("/")[2] for row in rows]
    return InputError(
        "This GEO series matrix holds no values: its table is empty. For RNA-seq and other "
        "sequencing series, GEO provides the counts as supplementary files"
        f"{f' (here {listed(files)})' if files else ''}. Load the counts, with this file as the "
        "sample sheet."
    )


def sample_sheet(grid: Grid) -> Notes | None:
    """The samples' lines alone, to label counts that come in another file."""
    keys = grid.text(np.arange(min(len(grid.kinds), SEARCHED_ROWS)), 0).tolist()
    if "!Sample_geo_accession" not in keys:
        return None
    accessions = grid.row(keys.index("!Sample_geo_accession"))
    columns = np.flatnonzero(accessions != "")[1:]
    notes = {"sample": accessions[columns]} | _sample_notes(grid, keys, columns)
    for row in (row for row, key in enumerate(keys) if key == "!Sample_description"):
        notes[f"description {row + 1}"] = grid.text(row, columns)
    return notes
