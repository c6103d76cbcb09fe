"""Which rows of a grid belong to its table, and whether they are whole."""

import numpy as np

from efs.data.reading.parsing.cells import EMPTY, NUMBER, TEXT
from efs.data.reading.parsing.grid import Grid
from efs.errors import Finding, InputError
from efs.wording import counted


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
    short = body[lengths < width]
    if len(short) == 1 and short[0] == body[-1]:
        raise InputError(
            f"The last row ({short[0] + 1:,}) has {lengths[-1]:,} of {width:,} cells, so the file "
            "seems cut short. Save or download it again, or remove that row."
        )
    if not len(short):
        return body, []
    if len(short) == len(body) and len(set(lengths)) == 1:
        raise InputError(
            f"There are {width:,} headings, but every row has {lengths[0]:,} cells, so the values "
            "cannot be placed. If a heading contains the separator, put it in quotation marks."
        )
    text = (
        f"Too few cells in {counted(len(short), 'row')}, starting with row {short[0] + 1:,}. The "
        "last values were taken as missing; if others were left out, they are in the wrong columns."
    )
    return body, [Finding("short-rows", text)]


def _number_among_text(kinds: np.ndarray) -> np.ndarray:
    """Rows with a number in the last column of text, where a surplus cell would push one."""
    text_columns = np.flatnonzero((kinds[:100] == TEXT).mean(axis=0) > 0.5)
    return (kinds[:, text_columns[-1:]] == NUMBER).any(axis=1)
