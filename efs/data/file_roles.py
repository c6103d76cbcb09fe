"""What a file is for, by its content."""

import io
from collections.abc import Collection
from typing import Literal, NamedTuple

import numpy as np

from efs.data.facts.arranging import AS_TEXT, Expected, arrange
from efs.data.options import NeedsChoice, ReadOptions
from efs.data.reading.files import File, OpenFile, open_file
from efs.data.reading.formats import cls, read_grids, read_table
from efs.data.reading.parsing.cells import NUMBER
from efs.data.vocabulary import DESCRIPTION, FEATURE_ID, SAMPLE_ID, SUBJECT, SYMBOL
from efs.errors import InputError

FileRole = Literal["data", "labels", "symbols"]
READ_WHOLE = 1_000_000  # bytes; of a larger file, only the first lines are looked at
FEW_MEASUREMENTS = 20


class Guess(NamedTuple):
    role: FileRole
    is_small: bool = False  # so few measurements that, beside another table, they are facts


def guess_role(file: File, features: Collection[str] = ()) -> Guess:
    """`features` are those that a study looks for. What cannot be read passes for a table."""
    try:
        with open_file(file) as opened:
            if opened.size <= READ_WHOLE:
                return _of_a_small_file(opened, features)
            if b"\0" in opened.head or opened.head.startswith(b"!"):
                return Guess("data")
            first_lines = io.BytesIO(opened.head.rpartition(b"\n")[0])
        with open_file(first_lines) as opened:
            is_table = _share_of_numbers(opened) > 0.3 or _size(opened, features)[0] > 2
            return Guess("data" if is_table else _side_table(opened))
    except InputError:
        return Guess("data")


def _of_a_small_file(opened: OpenFile, features: Collection[str]) -> Guess:
    if cls.read(opened):
        return Guess("labels")
    measurements, facts = _size(opened, features)
    if measurements >= min(max(facts, 2), FEW_MEASUREMENTS * 5):
        return Guess("data", measurements < FEW_MEASUREMENTS)
    # An odd layout is still a table, whose cells the user can mark.
    return Guess("data" if _share_of_numbers(opened) > 0.7 and not facts else _side_table(opened))


def _size(opened: OpenFile, features: Collection[str]) -> tuple[int, int]:
    """How many columns of measurements the reader finds, and how many of facts."""
    try:
        table = read_table(opened, ReadOptions())
    except NeedsChoice:
        return FEW_MEASUREMENTS, 0
    except InputError:
        return 0, 0
    if {*table.rows.names, *table.columns.names} & {*features}:
        return FEW_MEASUREMENTS * 5, 0
    is_wide = min(len(table.rows), len(table.columns)) >= FEW_MEASUREMENTS * 2
    try:
        arrange(table, ReadOptions(), None, Expected())
    except NeedsChoice:
        return len(table.columns), len(table.rows.notes)
    except InputError:
        return 0, len(table.rows.notes)
    if len(table.rows) <= 2 and table.samples_in == "columns" and table.columns.notes:
        return 0, len(table.columns.notes)
    facts = [note for note in table.rows.notes.values() if (note != table.rows.names).any()]
    return len(table.columns), 0 if is_wide and table.samples_in == "columns" else len(facts)


def _share_of_numbers(opened: OpenFile) -> float:
    kinds = [grid.kinds[1:] for grid in read_grids(opened, AS_TEXT).values()]
    numbers = sum((each == NUMBER).sum() for each in kinds)
    return numbers / max(sum(map(np.count_nonzero, kinds)), 1)


def _side_table(opened: OpenFile) -> FileRole:
    grid = next(iter(read_grids(opened, AS_TEXT).values()))
    height, width = grid.kinds.shape
    if min(height, width) < 2:
        return "data"
    headings = [grid.column(at)[0] for at in range(min(width, 50))]
    if any(heading in SAMPLE_ID or heading in SUBJECT for heading in headings):
        return "labels"
    of_features = any(h in SYMBOL or h in FEATURE_ID for h in headings)
    is_described = width == 2 and headings[1] in DESCRIPTION
    # "Probe" is German for a sample, but no symbol comes as often as a class does.
    has_names = height < 10 or any(
        len({*grid.column(at)}) > height / 4
        for at in range(1, min(width, 50))
        if not (grid.kinds[1:, at] == NUMBER).all()
    )
    return "symbols" if has_names and (of_features or is_described or height > 5000) else "labels"
