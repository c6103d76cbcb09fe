"""GEO series matrix: "!" lines about the series and its samples, then the table."""

import re

import numpy as np

from efs.data.options import ReadOptions
from efs.data.reading.parsing.block import cut_block
from efs.data.reading.parsing.grid import Grid
from efs.data.reading.parsing.rows import filled_rows
from efs.data.reading.parsing.table import Notes, Table
from efs.errors import InputError
from efs.wording import listed

SEARCHED_ROWS = 20_000
KEPT_LINES = re.compile(r"!Sample_(title|source_name|platform_id|instrument_model)(_ch\d)?")
NEXT_TAG = re.compile(r";\s*(?=[^:;]{1,40}:)")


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
    notes, twice = _sample_notes(grid, keys[:header], table.columns.positions)
    for heading, note in notes.items():
        table.columns.add_note(heading, note)
    has_groups = any(1 < len(set(note)) <= len(note) / 2 for note in notes.values())
    for note in _descriptions(grid, keys[:header], table.columns.positions):
        # Some series give their groups nowhere else.
        table.columns.add_note("description" if has_groups else "described as", note)
    if twice:
        table.warn(
            "tag-twice",
            f"Some samples have more than one value of {listed(twice)}. These were joined by a "
            "semicolon, and so make a class of their own.",
        )
    table.format = "GEO series matrix"
    table.samples_in = "columns"
    table.only_values = True
    return table


def _sample_notes(grid: Grid, keys: list[str], columns: np.ndarray) -> tuple[Notes, list[str]]:
    """And the characteristics that a sample has more than once."""
    notes: Notes = {}
    twice = []
    for row, key in enumerate(keys):
        channel = f" ({key[-3:]})" if re.search("_ch[2-9]$", key) else ""
        if kept := KEPT_LINES.fullmatch(key):
            notes.setdefault(kept[1].replace("_", " ") + channel, grid.text(row, columns))
        elif key.startswith("!Sample_characteristics"):
            # A sample that lacks one characteristic has its later ones a line higher, so each
            # goes by its own tag. Older series have several in one cell.
            cells = enumerate(grid.text(row, columns))
            for sample, part in ((i, p) for i, cell in cells for p in NEXT_TAG.split(cell) if p):
                tag, colon, value = map(str.strip, part.partition(":"))
                heading, value = (tag, value) if colon else (f"characteristic {row + 1}", tag)
                note = notes.setdefault(heading + channel, np.full(len(columns), "", object))
                values = sorted({note[sample], value} - {""})
                note[sample] = "; ".join(values)
                if len(values) > 1:
                    twice.append(heading + channel)
    return notes, list(dict.fromkeys(twice))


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
    notes = {"sample": accessions[columns]} | _sample_notes(grid, keys, columns)[0]
    for number, note in enumerate(_descriptions(grid, keys, columns), 1):
        notes[f"description {number}"] = note
    return notes


def _descriptions(grid: Grid, keys: list[str], columns: np.ndarray) -> list[np.ndarray]:
    rows = [row for row, key in enumerate(keys) if key == "!Sample_description"]
    return [grid.text(row, columns) for row in rows]
