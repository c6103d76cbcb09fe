"""Find the block of numbers in a grid, and the annotations around it."""

from collections import Counter

import numpy as np
from numpy.typing import ArrayLike

from efs.data.options import NeedsChoice, ReadOptions
from efs.data.reading.parsing.cells import EMPTY, NUMBER, TEXT, is_number
from efs.data.reading.parsing.grid import Grid, texts_of
from efs.data.reading.parsing.header import find_header, is_id_heading, is_values, lacks_corner
from efs.data.reading.parsing.margins import (
    MAX_NOTES,
    add_banners,
    add_spans,
    find_banners,
    find_margin_header,
    indented_rows,
    name_by_banner,
    spanning_rows,
)
from efs.data.reading.parsing.rows import filled_rows, second_table, whole_rows
from efs.data.reading.parsing.table import Side, Table
from efs.data.vocabulary import (
    BLANKS,
    CLASS_LIKE,
    DESCRIPTION,
    FEATURE_ID,
    SAMPLE_ID,
    SUBJECT,
    look_like_ids,
)
from efs.errors import InputError
from efs.wording import counted, listed, quoted

ROW_NAMES = "row names"


def find_block(grid: Grid, options: ReadOptions) -> Table:
    """For a table of which nothing is known beforehand."""
    numbers = (grid.kinds == NUMBER).sum(axis=1)
    if not numbers.any():
        raise InputError(
            "No table of numbers was found. The file needs a row of headings with the measurements "
            "below it, each in its own cell and without units."
        )
    if found := find_margin_header(grid):
        return _under_banners(grid, *found, options)
    value_rows = np.flatnonzero(numbers >= np.median(numbers[numbers > 0]) / 2)
    kinds = grid.kinds[value_rows[-2000:]]
    numeric = (kinds == NUMBER).any(axis=0) & _mostly_numbers(kinds, axis=0)
    if not numeric.any():
        raise InputError("No column holds mostly numbers. Check that this is the file of values.")
    header = find_header(grid, numeric, int(value_rows[0]))
    body = filled_rows(grid, header + 1)
    if (second := second_table(grid, header, body)) is not None:
        table = find_block(grid.only(slice(second)), options)
        table.warn(
            "second-table",
            f"Another table starts in row {second + 1:,}, and was not read. To read that one, "
            "mark its cells.",
        )
        return table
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
    banners, left = find_banners(grid, header, numeric)
    indented, margin = indented_rows(grid, body)
    spans = {} if banners else spanning_rows(grid, header, numeric)
    left = max([left, *(int((heads < 0).sum()) for heads in spans.values())])
    annotations = np.arange(len(headings)) < max(left, margin)
    table = cut_block(grid, headings, body, options, annotations, note_rows=indented)
    add_spans(table, spans, left)
    add_banners(table, banners, left)
    return table


def _under_banners(
    grid: Grid, header: int, left: int, banners: list[int], options: ReadOptions
) -> Table:
    headings = grid.row(header)
    body = filled_rows(grid, header + 1)
    table = cut_block(grid, headings, body, options, np.arange(len(headings)) < left)
    add_banners(table, banners, left)
    name_by_banner(table)
    return table


def cut_block(
    grid: Grid,
    headings: np.ndarray,
    body: np.ndarray,
    options: ReadOptions,
    annotations: np.ndarray | None = None,
    id_column: str | None = None,
    skipped: np.ndarray | None = None,
    note_rows: ArrayLike = (),
) -> Table:
    """The `body` rows under known headings. `annotations` and `skipped` are masks of columns."""
    headed = headings != ""
    body, warnings = whole_rows(grid, body, headed)
    kinds = grid.kinds[body]
    used = headed | (kinds != EMPTY).any(axis=0)
    used = used if skipped is None else used & ~skipped
    numeric = used if annotations is None else used & ~annotations
    rich = (kinds == NUMBER).any(axis=1) & _mostly_numbers(kinds[:, numeric], axis=1)
    numeric = numeric & _mostly_numbers(kinds[rich] if rich.any() else kinds, axis=0)
    text_rows = ~_mostly_numbers(kinds[:, numeric], axis=1) | np.isin(body, note_rows)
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


def _mostly_numbers(kinds: np.ndarray, axis: int) -> np.ndarray:
    return (kinds == NUMBER).sum(axis=axis) >= (kinds == TEXT).sum(axis=axis)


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
    kept &= (np.cumsum(kept) <= MAX_NOTES) | table.columns.among(
        [*options.headings(), *options.ignore]
    )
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
            heading in SAMPLE_ID and (distinct > 0.5 or look_like_ids(ids)),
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
        for note in reversed(notes.values()):
            lacking = text_rows & (names == "")
            names[lacking] = note[lacking]
        table.rows.names = np.where(names == "", table.rows.names, names)
        table.rows.named = True
