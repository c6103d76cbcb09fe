"""Find the block of numbers in a grid, and the annotations around it."""

from collections import Counter

import numpy as np

from efs.data.options import NeedsChoice, ReadOptions
from efs.data.reading.parsing.cells import EMPTY, NUMBER, TEXT, is_number
from efs.data.reading.parsing.grid import Grid, texts_of
from efs.data.reading.parsing.header import find_header, is_id_heading, is_values, lacks_corner
from efs.data.reading.parsing.table import Side, Table
from efs.data.vocabulary import BLANKS, CLASS_LIKE, DESCRIPTION, FEATURE_ID, SAMPLE_ID, SUBJECT
from efs.errors import Finding, InputError
from efs.wording import counted, listed, quoted

MAX_NOTES = 200
ROW_NAMES = "row names"


def find_block(grid: Grid, options: ReadOptions) -> Table:
    """For a table of which nothing is known beforehand."""
    numbers = (grid.kinds == NUMBER).sum(axis=1)
    if not numbers.any():
        raise InputError(
            "No table of numbers was found. The file needs a row of headings with the measurements "
            "below it, each in its own cell and without units."
        )
    value_rows = np.flatnonzero(numbers >= np.median(numbers[numbers > 0]) / 2)
    kinds = grid.kinds[value_rows[-2000:]]
    numeric = (kinds == NUMBER).any(axis=0) & _mostly_numbers(kinds, axis=0)
    if not numeric.any():
        raise InputError("No column holds mostly numbers. Check that this is the file of values.")
    header = find_header(grid, numeric, int(value_rows[0]))
    body = filled_rows(grid, header + 1)
    if not len(body):
        raise InputError("The table has one row only. It needs headings, with values below them.")

    if is_values(grid, header, body, numeric):
        headings = Side.numbered(np.arange(len(numeric)), "column").names
        table = cut_block(grid, headings, filled_rows(grid, header), options)
        table.columns.named = False
        table.warn("no-headings", "The table has no row of headings, so its columns were numbered.")
        return table
    headings = grid.row(header)
    if lacks_corner(grid, header, body):
        headings = np.roll(headings, 1)
    banners, left = _find_banners(grid, header, numeric)
    table = cut_block(grid, headings, body, options, np.arange(len(headings)) < left)
    for row in banners:
        heading = next((text for text in grid.text(row, np.arange(left))[::-1] if text), "")
        table.columns.add_note(heading or f"row {row + 1}", grid.text(row, table.columns.positions))
    return table


def cut_block(
    grid: Grid,
    headings: np.ndarray,
    body: np.ndarray,
    options: ReadOptions,
    annotations: np.ndarray | None = None,
    id_column: str | None = None,
    skipped: np.ndarray | None = None,
) -> Table:
    """The `body` rows under known headings. `annotations` and `skipped` are masks of columns."""
    headed = headings != ""
    body, warnings = _whole_rows(grid, body, headed)
    kinds = grid.kinds[body]
    used = headed | (kinds != EMPTY).any(axis=0)
    used = used if skipped is None else used & ~skipped
    numeric = used if annotations is None else used & ~annotations
    rich = (kinds == NUMBER).any(axis=1) & _mostly_numbers(kinds[:, numeric], axis=1)
    numeric = numeric & _mostly_numbers(kinds[rich] if rich.any() else kinds, axis=0)
    text_rows = ~_mostly_numbers(kinds[:, numeric], axis=1)
    if not (kinds[~text_rows][:, numeric] == NUMBER).any():
        raise InputError("No numbers stand below the headings. Check that the file is complete.")

    headings = texts_of(name or f"column {at + 1}" for at, name in enumerate(headings))
    first = int(used.argmax())
    if not headed[first]:
        headings[first] = ROW_NAMES
    columns = Side(np.flatnonzero(used), headings[used])
    table = Table(grid, Side.numbered(body, "row"), columns, warnings=warnings)
    is_note = ~numeric[used] | columns.among([ROW_NAMES, options.id_column or id_column or ""])
    for at in np.flatnonzero(~is_note)[:3]:
        is_note[at] = _holds_ids(table, at)
    _take_notes(table, is_note, options)
    _name_rows(table, options, id_column, text_rows)
    if text_rows.sum() > MAX_NOTES:
        raise InputError(
            f"{counted(text_rows.sum(), 'row')} hold text where the others hold numbers, starting "
            f"with row {body[text_rows][0] + 1:,}. Keep one table in the file, without units."
        )
    table.rows_to_notes(text_rows)
    return table


def filled_rows(grid: Grid, start: int, stop: int | None = None) -> np.ndarray:
    return start + np.flatnonzero((grid.kinds[start:stop] != EMPTY).any(axis=1))


def _mostly_numbers(kinds: np.ndarray, axis: int) -> np.ndarray:
    return (kinds == NUMBER).sum(axis=axis) >= (kinds == TEXT).sum(axis=axis)


def _find_banners(grid: Grid, header: int, numeric: np.ndarray) -> tuple[list[int], int]:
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


def _whole_rows(
    grid: Grid, body: np.ndarray, headed: np.ndarray
) -> tuple[np.ndarray, list[Finding]]:
    """Drop remarks, and catch rows whose values may have slipped under other headings."""
    if grid.flipped or not len(body):
        return body, []
    lengths, kinds = grid.lengths[body], grid.kinds[body]
    width = int(np.flatnonzero(headed)[-1]) + 1 if headed.any() else 0
    remark = (lengths < width) & ~(kinds == NUMBER).any(axis=1)
    remark |= (lengths == 1) & (width > 2)
    # Footnotes: lone cells that close the table, after an empty row.
    if len(gaps := np.flatnonzero(np.diff(body) > 1)) and width > 2:
        remark[gaps[-1] + 1 :] |= ((kinds[gaps[-1] + 1 :] != EMPTY).sum(axis=1) == 1).all()
    body, lengths, kinds = body[~remark], lengths[~remark], kinds[~remark]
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
    text = (
        f"Too few cells in {counted(len(short), 'row')}, starting with row {short[0] + 1:,}. The "
        "last values were taken as missing; if others were left out, they are in the wrong columns."
    )
    return body, [Finding("short-rows", text)]


def _number_among_text(kinds: np.ndarray) -> np.ndarray:
    """Rows with a number in the last column of text, where a surplus cell would push one."""
    text_columns = np.flatnonzero((kinds[:100] == TEXT).mean(axis=0) > 0.5)
    return (kinds[:, text_columns[-1:]] == NUMBER).any(axis=1)


def _holds_ids(table: Table, column: int) -> bool:
    heading = table.columns.names[column]
    if column == 0 and (heading in FEATURE_ID or heading in SAMPLE_ID):
        return True
    # Only whole numbers: "NO" may be nitric oxide.
    is_id = is_id_heading(heading) or (column == 0 and heading in SUBJECT)
    return is_id and not (table.column_numbers(column) % 1).any()


def _take_notes(table: Table, is_note: np.ndarray, options: ReadOptions) -> None:
    names = table.columns.names
    # A heading that comes with every sample, such as a detection call, annotates single values.
    times = Counter(names[is_note])
    kept = is_note & np.array([times[name] < 3 for name in names])
    kept &= (np.cumsum(kept) <= MAX_NOTES) | table.columns.among(options.headings())
    if skipped := [name for name in names[is_note & ~kept] if times[name] < 3]:
        table.warn(
            "text-columns",
            f"{counted(len(skipped), 'column')} of text, not numbers, left out: {listed(skipped)}.",
        )
    table.columns.keep(kept | ~is_note)
    table.columns_to_notes(kept[kept | ~is_note])


def _name_rows(
    table: Table, options: ReadOptions, declared: str | None, text_rows: np.ndarray
) -> None:
    notes = table.rows.notes
    if options.id_column is not None and options.id_column not in notes:
        question = f"There is no column {quoted(options.id_column)}. Choose the column of ids"
        raise NeedsChoice(question, "id_column", [*notes, *table.columns.names[:3]])

    def merit(heading: str) -> tuple[bool, ...]:
        ids = [text for text in notes[heading][~text_rows] if text.lower() not in BLANKS]
        distinct = len(set(ids)) / (~text_rows).sum()
        is_label = heading == options.label or heading in CLASS_LIKE
        return (
            (distinct > 0.5 and (not is_label or (distinct == 1 and len(ids) > 4)))
            or (heading in SAMPLE_ID and bool(ids)),
            heading in SAMPLE_ID,
            heading not in DESCRIPTION and not is_label,
            distinct > 0.9,
            not all(map(is_number, ids[:100])),
        )

    best = max(notes, key=merit, default=None)
    table.id_column = options.id_column or declared or (best if best and merit(best)[0] else None)
    table.id_choices = tuple(notes)
    if table.id_column in notes:
        names = notes[table.id_column].copy()
        # A row of classes may have its heading in another column than the ids.
        for note in notes.values():
            lacking = text_rows & (names == "")
            names[lacking] = note[lacking]
        table.rows.names = np.where(names == "", table.rows.names, names)
        table.rows.named = True
