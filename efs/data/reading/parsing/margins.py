"""Rows that annotate the block's columns: above the header, under it or below the values."""

import numpy as np

from efs.data.reading.parsing.cells import EMPTY, NUMBER, TEXT
from efs.data.reading.parsing.grid import Grid
from efs.data.reading.parsing.header import is_id_heading
from efs.data.reading.parsing.rows import filled_rows
from efs.data.reading.parsing.table import Table
from efs.data.vocabulary import CLASS_LIKE, FEATURE_ID, SAMPLE_ID, SUBJECT
from efs.wording import listed, quoted

MAX_NOTES = 200


def find_banners(grid: Grid, header: int, numeric: np.ndarray) -> tuple[list[int], int]:
    """Rows above the header that annotate the columns, and the first column they annotate."""
    last = np.flatnonzero(numeric)[-1]
    starts = {}
    for row in filled_rows(grid, max(header - MAX_NOTES, 0), header):
        filled = np.flatnonzero(grid.kinds[row, : last + 1] != EMPTY)
        covered = filled[numeric[filled]]
        if len(covered) > 2 and len(covered) >= 0.8 * numeric[covered[0] :].sum():
            starts[int(row)] = int(filled[0]), int(covered[0])
    if not starts:
        return [], 0
    left = min(covered for _, covered in starts.values())
    # A heading stands left of its row's values, possibly above a column of numbers.
    firsts = grid.text(list(starts), left)
    headed_here = all(filled == left for filled, _ in starts.values()) and any(
        text in CLASS_LIKE or text in SUBJECT or is_id_heading(text) for text in firsts
    )
    return list(starts), left + headed_here


def spanning_rows(grid: Grid, header: int, numeric: np.ndarray) -> dict[int, np.ndarray]:
    """Rows just above the header whose cells each head several columns, as merged cells did.

    For each, the column of the cell that heads each column, or -1.
    """
    spans = {}
    columns = np.arange(len(numeric))
    for row in range(header - 1, max(header - 4, -1), -1):
        cells = np.flatnonzero((grid.kinds[row] == TEXT) & numeric)
        if (
            len(cells) < 2
            or np.diff([*cells, len(numeric)]).min() < 2
            or (grid.kinds[row] == NUMBER).any()
        ):
            break
        spans[row] = np.maximum.accumulate(np.where(np.isin(columns, cells), columns, -1))
    return spans


def add_spans(table: Table, spans: dict[int, np.ndarray], left: int) -> None:
    """Where the samples' names come again under another heading, only the first block is read."""
    for row, heads in sorted(spans.items()):
        side = table.columns
        texts = table.grid.text(row, heads[table.columns.positions])
        first = texts == texts[0]
        if not first.all() and {*side.names[first]} <= {*side.names[~first]} and len(spans) > 1:
            others = listed(dict.fromkeys(texts[~first]))
            text = f"The columns under {quoted(texts[0])} were read. For {others}, mark the cells."
            table.warn("blocks", text)
            side.keep(first)
        else:
            side.add_note(_heading(table.grid, row, left), texts)


def _heading(grid: Grid, row: int, left: int) -> str:
    return next((text for text in grid.text(row, np.arange(left))[::-1] if text), f"row {row + 1}")


def covering_rows(grid: Grid, rows: np.ndarray, columns: np.ndarray) -> list[int]:
    return rows[(grid.kinds[np.ix_(rows, columns)] != EMPTY).mean(axis=1) > 0.5].tolist()


def add_banners(table: Table, rows: list[int], left: int) -> None:
    """Each is headed by its last cell before the column `left`."""
    grid = table.grid
    for row in rows:
        table.columns.add_note(_heading(grid, row, left), grid.text(row, table.columns.positions))


def find_margin_header(grid: Grid) -> tuple[int, int, list[int]] | None:
    """A header of the left margin alone, the block's first column, and the rows that name it."""
    rows = filled_rows(grid, 0, 2 * MAX_NOTES)
    kinds = grid.kinds[rows]
    numbers = (kinds == NUMBER).sum(axis=1)
    is_text = kinds == TEXT
    starts = np.flatnonzero(is_text[:-1, :2].all(axis=1) & (numbers[1:] > numbers.max() / 2))
    if not len(starts):
        return None
    at = starts[0]
    margin = np.flatnonzero(is_text[at])[-1] + 1
    block = margin + np.flatnonzero((kinds[at + 1 :, margin:] == NUMBER).any(axis=0))
    if len(block) < 2 or not any(map(is_id_heading, grid.text(rows[at], np.arange(margin)))):
        return None
    above = covering_rows(grid, rows[:at], block)
    in_margin = grid.kinds[above, : block[0]] != EMPTY
    if not above or (in_margin.sum(axis=1) > 1).any():
        return None
    # Numbers in the header name the columns themselves, unless a row above says that it does.
    headings = grid.text(above, in_margin.argmax(axis=1))
    if kinds[at, block].any() and not any(h in SAMPLE_ID or h in FEATURE_ID for h in headings):
        return None
    return int(rows[at]), int(block[0]), above


def name_by_banner(table: Table) -> None:
    columns = table.columns

    def merit(heading: str) -> tuple[bool, bool]:
        distinct = len(set(columns.notes[heading]) - {""}) / len(columns)
        return distinct > 0.5 and (heading in SAMPLE_ID or heading in FEATURE_ID), distinct == 1

    best = max(columns.notes, key=merit)
    columns.names = np.where(columns.notes[best] == "", columns.names, columns.notes[best])
    if merit(best)[0]:
        table.samples_in = "columns" if best in SAMPLE_ID else "rows"


def indented_rows(grid: Grid, body: np.ndarray) -> tuple[np.ndarray, int]:
    """Those at either end with a heading just left of the values, and the column after that."""
    ends = np.r_[: min(MAX_NOTES, len(body)), max(len(body) - MAX_NOTES, 0) : len(body)]
    kinds = grid.kinds[body[ends], :100]
    start = (kinds != EMPTY).argmax(axis=1)
    is_far = start >= start.min() + 2
    inner = np.flatnonzero(~is_far & (grid.kinds[body[ends]] == NUMBER).any(axis=1))
    if not len(inner) or not is_far.any():
        return body[:0], 0
    outer = is_far & ((ends < ends[inner].min()) | (ends > ends[inner].max()))
    column = start[outer].min(initial=kinds.shape[1] - 1)
    is_last_text = (kinds[inner, column] != NUMBER).all() and (
        kinds[inner, column + 1 : column + 2] != TEXT
    ).all()
    if not is_last_text or not (kinds[outer, column] == TEXT).any():
        return body[:0], 0
    return body[ends[outer]], int(column) + 1
