"""Refusing a workbook whose few cells lie far apart.

The workbook library takes memory for the whole rectangle up to a sheet's farthest filled cell.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from efs.data.reading import limits
from efs.data.reading.parsing.marked import letters
from efs.errors import InputError
from efs.wording import quoted

SPARE_CELLS = 1_000_000
SPARE_FACTOR = 10


class Row(NamedTuple):
    """One that has filled cells. Rows and columns are counted from 1."""

    number: int
    last_column: int
    filled: int
    repeats: int = 1  # alike rows, of which this is the last


@dataclass(frozen=True)
class Extent:
    spanned: int
    # Filled rows × the fullest one. With its header and ids, a table fills this despite any gaps.
    needed: int
    farthest: str

    @classmethod
    def of(cls, rows: Iterable[Row]) -> "Extent":
        lowest = widest = Row(0, 0, 0)
        height = width = 0
        for row in rows:
            height = height + row.repeats
            width = max(width, row.filled)
            lowest = row if row.number > lowest.number else lowest
            widest = row if row.last_column > widest.last_column else widest
        far = lowest if lowest.number * width > widest.last_column * height else widest
        address = f"{letters(far.last_column - 1)}{far.number}"
        return cls(lowest.number * widest.last_column, height * width, address)


def check_extents(sheets: dict[str, Extent]) -> None:
    limits.check_cells(needed := sum(sheet.needed for sheet in sheets.values()))
    allowed = min(SPARE_CELLS + SPARE_FACTOR * needed, limits.MAX_CELLS)
    if sum(sheet.spanned for sheet in sheets.values()) > allowed:
        name = max(sheets, key=lambda name: sheets[name].spanned - sheets[name].needed)
        raise InputError(
            f"The worksheet {quoted(name)} has something in the far-off cell "
            f"{sheets[name].farthest}, which makes it too large to read. Delete that cell, or copy "
            "the table to the top left of a new workbook."
        )
