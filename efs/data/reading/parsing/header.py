"""Which row of a grid names its columns."""

import numpy as np

from efs.data.reading.parsing.cells import EMPTY, NUMBER, TEXT
from efs.data.reading.parsing.grid import Grid
from efs.data.vocabulary import ANY_ID, FEATURE_ID, SAMPLE_ID, SUBJECT

SEARCHED_ROWS = 200


def find_header(grid: Grid, numeric: np.ndarray, first_values: int) -> int:
    """The row that best names the `numeric` columns; titles and rows of classes do it worse."""
    top = max(first_values - SEARCHED_ROWS, 0)
    kinds = grid.kinds[top : first_values + SEARCHED_ROWS]
    filled = kinds != EMPTY
    used = filled[first_values - top :].any(axis=0)
    named = filled[:, numeric].sum(axis=1)
    texts = (kinds[:, numeric] == TEXT).sum(axis=1)
    wide = np.flatnonzero(named >= min(0.5 * numeric.sum(), named[first_values - top]))
    indented = filled[:, used].argmax(axis=1) > 1

    above_values = wide[wide <= first_values - top]
    candidates = {above_values[0], *wide[texts[wide] > named[wide] / 2]}
    # The headings may be numbers themselves, under rows that start further right.
    candidates |= {row for row in wide[~indented[wide]][:1] if texts[row]}
    if _heads_columns(grid, first_values, numeric):
        candidates.add(first_values - top)

    def merit(row: int) -> tuple[bool, ...]:
        names = grid.text(top + row, np.flatnonzero(numeric)[:1000])
        corner = grid.cell(top + row, int(used.argmax()))
        numbers_above = (kinds[:row, numeric] == NUMBER).any(axis=1) & ~indented[:row]
        return (
            (numbers_above & (named[:row] >= named[row])).sum() < 3,
            len(set(names) - {""}) > len(names) / 2,
            not indented[row],
            filled[row, used].sum() >= 0.9 * used.sum() - 1,
            # A title with commas in it can fill a row too.
            is_id_heading(corner) or corner in SUBJECT or " " not in corner,
        )

    return top + int(max(sorted(candidates), key=merit))


def is_values(grid: Grid, row: int, body: np.ndarray, numeric: np.ndarray) -> bool:
    """Whether the supposed header is just the first row of a table that has none."""
    if (grid.kinds[row, numeric] != NUMBER).mean() > 0.5 or _heads_columns(grid, row, numeric):
        return False
    for column in np.flatnonzero(~numeric & (grid.kinds[row] == TEXT))[:20]:
        below = grid.text(body, column)
        if len(set(below)) <= len(below) / 2:
            return grid.cell(row, column) in below
    numbers = grid.numbers[row, numeric]
    if (grid.kinds[row, numeric] == TEXT).any() or (np.diff(numbers) > 0).all():
        return False
    # Numbers that name columns are whole, and do not repeat.
    return len(set(numbers)) < len(numbers) or bool((numbers % 1 != 0).any() or numeric.all())


def lacks_corner(grid: Grid, row: int, body: np.ndarray) -> bool:
    """R leaves out the heading above the row names, so the others stand one place too far left."""
    filled = (grid.kinds[body[:1000]] != EMPTY).mean(axis=0)
    last = int(np.flatnonzero(filled)[-1])
    if grid.kinds[row, last] != EMPTY or filled[last] < 0.9 or grid.kinds[row, 0] == EMPTY:
        return False
    if last == 0 or grid.kinds[row, last - 1] == EMPTY:
        return False
    # A spreadsheet pads the short row, and then only the first heading can tell.
    has_row_names = grid.kinds[body[0], 0] == TEXT and not is_id_heading(grid.cell(row, 0))
    return grid.lengths[row] == last or has_row_names


def is_id_heading(heading: str) -> bool:
    return heading in ANY_ID or heading in SAMPLE_ID or heading in FEATURE_ID


def _heads_columns(grid: Grid, row: int, numeric: np.ndarray) -> bool:
    """A row of numbers is a header if it starts with a blank corner, or a word such as "gene"."""
    names = grid.text(row, np.flatnonzero(numeric)[:1000])
    corner = grid.cell(row, 0)
    is_blank = not corner and (grid.kinds[row + 1 :, 0] != EMPTY).any()
    return bool(is_blank or is_id_heading(corner)) and len(set(names)) > len(names) / 2
