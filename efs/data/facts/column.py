"""One column of facts about the samples, typed once."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from efs.data.facts.dates import Dates, dates_in_numbers, dates_in_text
from efs.data.facts.numbers import Numbers, read_numbers
from efs.data.facts.units import time_unit_of_heading
from efs.data.options import DateOrder, DecimalMark
from efs.data.vocabulary import UNKNOWN, UNSTATED
from efs.errors import Finding, InputError
from efs.wording import counted, listed, quoted

FactKind = Literal["number", "date", "category", "id"]
STRAY = 1 / 3  # share of a class's samples, up to which another spelling of it is a slip
ALLELES = re.compile(r"(?:([a-z])\1\W?)+", re.IGNORECASE)


@dataclass(frozen=True)
class Conventions:
    """How the columns around this one are written, and what the user said of that."""

    said_decimal: DecimalMark | None = None
    decimal: DecimalMark | None = None
    dates: DateOrder | None = None


@dataclass(frozen=True, eq=False)
class Fact:
    heading: str
    written: np.ndarray  # each sample's cell
    conventions: Conventions = Conventions()
    clashes: tuple[str, ...] = ()  # samples to which the sheet gives several values

    def take(self, rows: np.ndarray) -> "Fact":
        """The type stays that of the whole column."""
        part = replace(self, written=self.written[rows])
        numbers = self._numbers and replace(self._numbers, values=self._numbers.values[rows])
        dates = self._dates and replace(self._dates, days=self._dates.days[rows])
        vars(part).update(_numbers=numbers, _dates=dates)
        return part

    @cached_property
    def texts(self) -> np.ndarray:
        """With "" for a blank however it is written, and 1 for 1.0."""
        spelling = {text: _spelled(text) for text in set(self.written)}
        return np.array([spelling[text] for text in self.written], object)

    @cached_property
    def _stated(self) -> np.ndarray:
        blank = {text for text in set(self.texts) if text and text in UNKNOWN}
        if "+" not in self.texts:
            blank.add("-")
        return np.where(np.isin(self.texts, list(blank)), "", self.texts)

    @cached_property
    def _numbers(self) -> Numbers | None:
        known = self.conventions
        stated = np.where(self._stated == "", "", self.written)
        return read_numbers(self.heading, stated, known.said_decimal, known.decimal)

    @cached_property
    def _dates(self) -> Dates | None:
        if self._numbers and self._numbers.unit:
            return None
        dates = dates_in_numbers(self._numbers.values) if self._numbers else None
        if self._numbers and not (
            dates and np.isnan(self._numbers.values[self._stated != ""]).any()
        ):
            return dates
        return dates_in_text(self.heading, self._stated, self.conventions.dates) or dates

    @property
    def kind(self) -> FactKind:
        if self._dates:
            return "date"
        if self._numbers:
            return "number"
        return "id" if len(self.levels) > self.given.sum() / 2 else "category"

    @property
    def is_numeric(self) -> bool:
        """Dates that are written as numbers are."""
        return self._numbers is not None

    @property
    def is_measured(self) -> bool:
        """Whether its numbers are amounts, which repeat without naming a group.

        Amounts have fractions or bounds, or repeat mostly at one value, such as an assay's limit.
        """
        if not self._numbers or self._dates or not self.given.any():
            return False
        sizes = np.unique(self.codes[self.given], return_counts=True)[1]
        repeats = sizes - 1
        is_heaped = np.median(sizes) == 1 and repeats.max() > repeats.sum() / 2
        return bool(self._numbers.bounds or np.nansum(self.numbers % 1) or is_heaped)

    @property
    def numbers(self) -> np.ndarray:
        return self._numbers.values if self._numbers else np.full(len(self.written), np.nan)

    @property
    def days(self) -> np.ndarray:
        return self._dates.days if self._dates else np.full(len(self.written), np.nan)

    @property
    def is_written_as_dates(self) -> bool:
        return self.kind == "date" and not self.is_numeric

    @property
    def unit(self) -> str:
        """By its cells, or else by a heading that names a unit of time."""
        return (self._numbers and self._numbers.unit) or time_unit_of_heading(self.heading)

    @cached_property
    def codes(self) -> np.ndarray:
        """Each sample's category: "" if it is unknown, and one spelling whatever the case."""
        unknown = self._numbers.unknown_codes if self._numbers else ()
        stated = np.where(np.isin(self.written, unknown), "", self._stated)
        return _respelled(stated, stray=1)

    @cached_property
    def levels(self) -> list[str]:
        return sorted(set(self.codes) - {""})

    @property
    def given(self) -> np.ndarray:
        return self.codes != ""

    @cached_property
    def labels(self) -> np.ndarray:
        """Each sample's class. NA is one only if it is needed as the second."""
        unknown = self._numbers.unknown_codes if self._numbers else ()
        labels = _respelled(np.where(np.isin(self.written, unknown), "", self.texts), STRAY)
        if len(set(labels) - {""}) == 1:
            labels[self.written == "NA"] = "NA"
        return labels

    def require_one_value(self) -> None:
        if self.clashes:
            raise InputError(
                f"The sample sheet lists {listed(self.clashes)} more than once, with different "
                f"values of {quoted(self.heading)}. Keep one row for each sample."
            )

    def require_clear(self) -> None:
        """Before its numbers or dates are used."""
        self.require_one_value()
        for reading in (self._numbers, self._dates):
            if reading and reading.doubt:
                raise copy(reading.doubt)

    def findings(self) -> Iterator[Finding]:
        """What was made of its cells, for a column that is used."""
        heading = quoted(self.heading)
        if self._numbers and self._numbers.bounds:
            text = f"In {heading}, {listed(self._numbers.bounds)} counts as the bound itself."
            yield Finding("bounds", text)
        if self._numbers and self._numbers.unknown_codes:
            codes = listed(self._numbers.unknown_codes)
            yield Finding("unknown-code", f"In {heading}, {codes} was read as a code for unknown.")
        if self._dates and self._dates.exchanged:
            yield Finding(
                "exchanged-dates",
                f"In {heading}, a spreadsheet has converted only the dates whose day could be a "
                f"month, and so exchanged the two in {counted(self._dates.exchanged, 'date')}. "
                "They were put back.",
            )


def _spelled(text: str) -> str:
    return "" if text.lower() in UNSTATED else re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", text)


def _respelled(texts: np.ndarray, stray: float) -> np.ndarray:
    """Spellings that differ only in case become the commonest. AA, Aa and aa are genotypes."""
    counts = Counter(texts)
    spellings = defaultdict(list)
    for text in sorted(counts, key=lambda text: (-counts[text], text)):
        spellings[text if ALLELES.fullmatch(text) else text.casefold()].append(text)
    usual: dict[str, str] = {}
    for alike in spellings.values():
        most = stray * sum(counts[text] for text in alike)
        usual |= {text: alike[0] if counts[text] <= most else text for text in alike}
    return np.array([usual[text] for text in texts], object)
