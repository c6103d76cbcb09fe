"""Which rows of a grid belong to its table, and whether they are whole."""

import numpy as np

from efs.data.reading.parsing.cells import EMPTY, NUMBER, TEXT
from efs.data.reading.parsing.grid import Grid
from efs.errors import Finding, InputError
from efs.wording import counted, quoted

USUAL_GAPS = 3  # in a column, from which it is unlikely that the last has none by chance


def filled_rows(grid: Grid, start: int, stop: int | None = None) -> np.ndarray:
    return start + np.flatnonzero((grid.kinds[start:stop] != EMPTY).any(axis=1))


def second_table(grid: Grid, header: int, body: np.ndarray) -> int | None:
    """The row where one starts: after values and a gap, other headings with values below."""
    for at in np.flatnonzero(np.diff(body) > 1)[:100] + 1:
        if (grid.kinds[body[:at]] == NUMBER).any(axis=1).sum() < 2:
            continue
        ahead = grid.kinds[body[at : at + 4]]
        first = int(((ahead != EMPTY).sum(axis=1) > 1).argmax())  # a title may come before
        names = [text for text in grid.row(body[at + first]) if text]
        is_header = len(set(names)) == len(names) == (ahead[first] == TEXT).sum() > 1
        has_values = len(ahead) > first + 1 and (ahead[first + 1] == NUMBER).any()
        if is_header and has_values and names != [text for text in grid.row(header) if text]:
            return int(body[at])
    return None


def whole_rows(
    grid: Grid, body: np.ndarray, headed: np.ndarray
) -> tuple[np.ndarray, list[Finding]]:
    """Drop remarks, and catch rows whose values may have slipped under other headings."""
    if grid.flipped or not len(body):
        return body, []
    lengths = grid.lengths[body]
    kinds = grid.kinds[body]
    width = int(np.flatnonzero(headed)[-1]) + 1 if headed.any() else 0
    remark = (lengths < width) & ~(kinds == NUMBER).any(axis=1)
    remark |= (lengths == 1) & (width > 2)
    # Footnotes: lone cells that close the table, after an empty row.
    if len(gaps := np.flatnonzero(np.diff(body) > 1)) and width > 2:
        remark[gaps[-1] + 1 :] |= ((kinds[gaps[-1] + 1 :] != EMPTY).sum(axis=1) == 1).all()
    body = body[~remark]
    lengths = lengths[~remark]
    kinds = kinds[~remark]
    if not len(body):
        return body, []
    usual = max(width, int(np.median(lengths)))
    long = body[
        (kinds[:, usual:] == NUMBER).any(axis=1) | (lengths > usual) & _number_among_text(kinds)
    ]
    if len(long):
        raise InputError(
            f"Row {long[0] + 1:,} has more cells than there are headings, so its values cannot be "
            "placed. If a name in it contains the separator, put the name in quotation marks."
        )
    return body, _check_short_rows(grid, body, width)


def _check_short_rows(grid: Grid, body: np.ndarray, width: int) -> list[Finding]:
    """Refuse a row that lacks a cell, unless it is plain that no value has moved."""
    lengths = grid.lengths[body]
    is_short = lengths < width
    if not is_short.any():
        return []
    if is_short.all() and len(set(lengths)) == 1:
        raise InputError(
            f"There are {width:,} headings, but every row has {lengths[0]:,} cells, so the values "
            "cannot be placed. If a heading contains the separator, put it in quotation marks."
        )
    kinds = grid.kinds[body, :width]
    is_cut = is_short[-1] and is_short.sum() == 1
    gaps = (kinds == EMPTY) & (np.arange(width) < lengths[:, None])
    last_gaps = gaps[np.arange(len(body)), np.minimum(lengths, width) - 1]
    # A row that reaches the last column of numbers lacks only remarks, unless it writes out an
    # empty last cell, and so was not trimmed.
    numeric = np.flatnonzero((kinds == NUMBER).sum(axis=0) > (kinds == TEXT).sum(axis=0))
    if len(numeric) and not is_cut:
        is_short &= (lengths <= numeric[-1]) | (kinds[:, numeric[-1]] == TEXT) | last_gaps
    if not len(short := body[is_short]):
        return []
    # Some programs write no empty cells at the end of a row. Then many rows have gaps inside, and
    # yet none ends in one.
    if np.median(gaps.sum(axis=0)) >= USUAL_GAPS and not last_gaps.any():
        text = f"The last cells of {counted(len(short), 'row')} are not there, and count as empty."
        return [Finding("short-rows", text)]
    row = short[0]
    found = f"Row {row + 1:,}{_id_of(grid, row, body)} has {grid.lengths[row]:,} of {width:,} cells"
    if is_cut:
        raise InputError(
            f"{found} and is the last, so the file seems cut short. Save or download it again, or "
            "remove that row."
        )
    others = f" Cells are lacking in {len(short):,} rows in all." if len(short) > 1 else ""
    raise InputError(
        f"{found}, so its values cannot be placed.{others} Put in what is lacking, with NA for an "
        "unknown value, or remove the row. If only empty cells at the end were left out, open "
        "the file in a spreadsheet and save it as a workbook."
    )


def _id_of(grid: Grid, row: int, body: np.ndarray) -> str:
    """Give the row's name in brackets, if one of the first columns holds names."""
    for column in range(min(grid.lengths[row], 3)):
        if len(set(grid.text(body, column))) > len(body) / 2:
            return f" ({quoted(grid.cell(row, column))})"
    return ""


def _number_among_text(kinds: np.ndarray) -> np.ndarray:
    """Rows with a number in the last column of text, where a surplus cell would push one."""
    text_columns = np.flatnonzero((kinds[:100] == TEXT).mean(axis=0) > 0.5)
    return (kinds[:, text_columns[-1:]] == NUMBER).any(axis=1)
