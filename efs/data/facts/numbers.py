"""A column of numbers as people write them: with marks, units, bounds and codes for unknown."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from efs.data.facts.units import DAYS, unit_of_cell
from efs.data.options import DecimalMark, NeedsChoice
from efs.data.reading.parsing.cells import (
    MARKS,
    TOO_HIGH,
    TOO_LOW,
    kind_in_words,
    number_in,
    plainly,
)
from efs.errors import InputError
from efs.wording import listed, quoted

_CELL = re.compile(
    r"(?P<sign>[<>≤≥]=?|over|under|above|below)? ?(?P<number>[+-]?[.,]?\d([\d.,'’ "
    r"]*\d)?(e[+-]?\d+)?)"
    r" ?(?P<unit>[^\W\d_][^\s+]*( old)?|%|°c?)??"
    r" ?(?P<more>\+|(or|and) (older|over|more|above))? ?(?P<late_unit>years?)?"
)
_NINES = re.compile(r"-?9+|99+\.9+|9+[78]|88+|77+")  # and their usual neighbours
MOSTLY = 0.8  # share of a column's entries that make it one of numbers


class Cell(NamedTuple):
    as_point: float  # the number, if the decimal mark is a point; NaN if it cannot be
    as_comma: float
    unit: str
    is_bound: bool


@dataclass(frozen=True, eq=False)
class Numbers:
    values: np.ndarray  # NaN where there is none
    unit: str = ""
    bounds: tuple[str, ...] = ()  # as written; each was taken at its bound
    unknown_codes: tuple[str, ...] = ()
    doubt: InputError | None = None  # raised if the column is used


def cell_of(text: str) -> Cell | None:
    found = _CELL.fullmatch(plainly(text)) if len(text) < 60 else None
    if not found or re.fullmatch(r"[a-z]{3}\d{2,4}", found["unit"] or ""):  # as in 12Jan2015
        return None
    as_point, as_comma = (number_in(found["number"], mark) for mark in ("point", "comma"))
    if not np.isfinite([as_point, as_comma]).any():
        return None
    unit = unit_of_cell(found["unit"] or found["late_unit"] or "")
    return Cell(as_point, as_comma, unit, bool(found["sign"] or found["more"]))


def decimal_mark_of(cells: Iterable[Cell | None]) -> DecimalMark | None:
    """By those that can be read in only one way."""
    read = [cell for cell in cells if cell]
    points = sum(np.isnan(cell.as_comma) for cell in read)
    commas = sum(np.isnan(cell.as_point) for cell in read)
    if not points and not commas:
        return None
    return "comma" if commas > points else "point"


def read_numbers(
    heading: str, texts: np.ndarray, said: DecimalMark | None, beside: DecimalMark | None
) -> Numbers | None:
    """None unless most are numbers. `said` is the user's mark, and `beside` other columns'."""
    counts = Counter(text for text in texts if text)
    cells = {text: cell for text in counts if (cell := cell_of(text))}
    beyond = {text: kind_in_words(plainly(text)) for text in counts if text not in cells}
    beyond = {text: kind for text, kind in beyond.items() if kind in (TOO_LOW, TOO_HIGH)}
    understood = sum(counts[text] for text in (*cells, *beyond))
    if not cells or understood < MOSTLY * counts.total() or _are_grades(cells, counts):
        return None

    mark, doubt = _mark(heading, cells, said, beside)
    numbers = {text: _number(cell, mark) for text, cell in cells.items()}
    units = Counter(cell.unit for text in texts if (cell := cells.get(text)) and cell.unit)
    unit = max(sorted(units), key=units.__getitem__, default="")
    if {*units} <= {*DAYS}:
        for text, cell in cells.items():
            numbers[text] *= DAYS[cell.unit] / DAYS[unit] if cell.unit else 1
    elif len(units) > 1:
        doubt = InputError(f"{quoted(heading)} mixes the units {listed(units)}. Use one of them.")

    codes = _unknown_codes(numbers, counts)
    numbers = {text: number for text, number in numbers.items() if text not in codes}
    ends = {TOO_LOW: min(numbers.values()), TOO_HIGH: max(numbers.values())}
    numbers |= {text: ends[kind] for text, kind in beyond.items()}
    bounds = [text for text, cell in cells.items() if cell.is_bound] + list(beyond)
    values = np.array([numbers.get(text, np.nan) for text in texts], float)
    return Numbers(values, unit, tuple(sorted(bounds)), codes, doubt)


def _number(cell: Cell, mark: DecimalMark) -> float:
    """With the other mark, if only that gives one."""
    both = (cell.as_point, cell.as_comma) if mark == "point" else (cell.as_comma, cell.as_point)
    return both[1] if np.isnan(both[0]) else both[0]


def _are_grades(cells: dict[str, Cell], counts: Counter[str]) -> bool:
    """Such as the stages 2, 3a and 3b, or the scores 1+ and 2+."""
    if sum(text.endswith("+") for text in cells) > 1:
        return True
    units = {cell.unit for cell in cells.values()} - {""}
    if units <= {*DAYS, "%"}:
        return False
    with_unit = sum(counts[text] for text, cell in cells.items() if cell.unit)
    are_measured = len(cells) > 10 and min(map(len, units)) > 1
    return not are_measured and (len(units) > 1 or with_unit < counts.total() / 2)


def _mark(
    heading: str, cells: dict[str, Cell], said: DecimalMark | None, beside: DecimalMark | None
) -> tuple[DecimalMark, InputError | None]:
    """The column's decimal mark, and the question if 1,234 could be read both ways."""
    unclear = [text for text, cell in cells.items() if abs(cell.as_point - cell.as_comma) > 0]
    if (own := decimal_mark_of(cells.values())) or not unclear:
        return own or "point", None
    as_decimal: DecimalMark = "comma" if "," in unclear[0] else "point"
    as_thousands: DecimalMark = "point" if as_decimal == "comma" else "comma"
    # Measured to three decimals, hardly any value would be whole.
    whole = [abs(cell.as_point) for text, cell in cells.items() if text not in unclear]
    runs_on = len(whole) > 1 and 100 <= max(whole) < 1000
    if runs_on and beside != as_decimal:
        return said or as_thousands, None
    if not runs_on and (beside or as_decimal == "point"):
        return said or beside or "point", None
    question = (
        f"In {quoted(heading)}, the mark in {unclear[0]} may part decimals or thousands. Say which "
        "is the decimal mark"
    )
    return said or "point", None if said else NeedsChoice(question, "decimal", list(MARKS))


def _unknown_codes(numbers: dict[str, float], counts: Counter[str]) -> tuple[str, ...]:
    """Runs of nines that are repeated and lie far outside the other values."""
    nines = {text for text, number in numbers.items() if _NINES.fullmatch(f"{number:.12g}")}
    others = {number for text, number in numbers.items() if text not in nines}
    if len(others) < 2:
        return ()
    low = min(others)
    high = max(others)
    reach = 1.5 * (high - low)

    def is_far(number: float) -> bool:
        if number > 0:
            return number >= 2 * high and number > high + reach
        return low >= 0 or (number <= 2 * low and number < low - reach)

    return tuple(sorted(text for text in nines if counts[text] > 1 and is_far(numbers[text])))
