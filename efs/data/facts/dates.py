"""A column of dates: as text, as yyyymmdd, as a spreadsheet counts days, or as years."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from efs.data.facts.numbers import MOSTLY
from efs.data.options import CHOICES, DateOrder, NeedsChoice
from efs.data.reading.parsing.cells import plainly
from efs.data.vocabulary import words
from efs.errors import InputError
from efs.wording import quoted

SERIALS = range(25569, 55000)  # 1970 to 2050
YEARS = range(1900, 2051)
_EPOCH = pd.Timestamp("1899-12-30")
_MONTHS = [
    "jan|ene|gen",
    "feb|fev",
    "mar|mrz|mrt",
    "apr|avr|abr",
    "may|mai|mag|mei",
    "jun|juin|giu",
    "jul|juil|lug",
    "aug|aou|ago",
    "sep|set",
    "oct|okt|ott|out",
    "nov",
    "dec|dez|dic",
]
_TIME_OF_DAY = re.compile(r"[t ]\d\d?:\d\d.*")
_PARTS = re.compile(r"\d+|[^\W\d_]{3,}")
_DATE = re.compile(r"\w{1,9}([-./, ]{1,2}(de )?\w{1,9}){1,2}\.?|\d\d[a-z]{3}\d{2,4}")


@dataclass(frozen=True, eq=False)
class Dates:
    days: np.ndarray  # since the end of 1899; NaN where there is none
    doubt: InputError | None = None  # raised if the column is used
    exchanged: int = 0  # dates whose day and month were put back in their places


def dates_in_numbers(numbers: np.ndarray) -> Dates | None:
    given = numbers[~np.isnan(numbers)]
    if SERIALS.start <= given.min() and given.max() < SERIALS.stop:
        return Dates(numbers)
    if (given % 1).any():
        return None
    if YEARS.start <= given.min() and given.max() < YEARS.stop:
        numbers = numbers * 10_000 + 701  # the middle of the year
    elif YEARS.start * 100 <= given.min() and given.max() < YEARS.stop * 100:
        numbers = numbers * 100 + 15
    first = numbers // 1_000_000
    second = numbers // 10_000 % 100
    readings = (
        _days(numbers // 10_000, numbers // 100 % 100, numbers % 100),
        _days(numbers % 10_000, second, first),
        _days(numbers % 10_000, first, second),
    )
    days = max(readings, key=lambda each: np.sum(~np.isnan(each)))
    return Dates(days) if np.sum(~np.isnan(days)) >= MOSTLY * len(given) else None


def months_in_words(days: np.ndarray) -> str:
    """Give the median and the quartiles by their months, since a day can single a patient out."""
    quartiles = _EPOCH + pd.to_timedelta(np.quantile(days, [0.25, 0.5, 0.75]), "D")
    return "{1} ({0} to {2})".format(*quartiles.strftime("%Y-%m"))


def date_order_of(texts: Iterable[str]) -> DateOrder | None:
    """By the dates that can be read in only one way."""
    given = set(texts)
    day_first, month_first = (
        sum(_year_month_day(text, order)[1] <= 12 for text in given) for order in CHOICES["dates"]
    )
    if day_first == month_first:
        return None
    return "day-first" if day_first > month_first else "month-first"


def dates_in_text(heading: str, texts: np.ndarray, order: DateOrder | None) -> Dates | None:
    """None unless most are dates. `order` is the user's, or that of the other columns."""
    texts = np.array([_without_serial(text) for text in texts], object)
    given = texts[texts != ""]
    if not len(given) or np.mean([bool(_parts(text)) for text in given[:50]]) < MOSTLY:
        return None
    order = date_order_of(given) or order
    parts = [np.array([_year_month_day(text, each) for text in texts]) for each in CHOICES["dates"]]
    day_first, month_first = (_days(*each.T) for each in parts)
    days = month_first if order == "month-first" else day_first
    if np.sum(~np.isnan(days)) < MOSTLY * len(given):
        return None
    # A spreadsheet that expects the other order converts just the dates whose day could be a
    # month, the wrong way round, and leaves the rest as text.
    years, months, days_of_month = parts[0].T
    converted = day_first == month_first
    as_text = ~np.isnan(days) & ~converted
    is_unconvertible = np.isnan(day_first + month_first)
    if as_text.any() and is_unconvertible[as_text].all() and (days_of_month[converted] <= 12).all():
        mended = np.where(converted, _days(years, days_of_month, months), days)
        return Dates(mended, exchanged=int(np.sum(np.abs(mended - days) > 0)))
    # Where points part a date, the day comes first.
    unclear = [text for text in texts[np.abs(day_first - month_first) > 0] if "." not in text]
    if order or not unclear:
        return Dates(days)
    question = f"In {quoted(heading)}, the date {unclear[0]} can be read in two ways. Say which"
    return Dates(days, NeedsChoice(question, "dates", list(CHOICES["dates"])))


def _without_serial(text: str) -> str:
    """A spreadsheet turns only the dates that it understands into counts of days."""
    if text.isdecimal() and int(text[:6]) in SERIALS:
        return str((_EPOCH + pd.Timedelta(days=int(text))).date())
    return text


def _parts(text: str) -> list[str]:
    text = _TIME_OF_DAY.sub("", plainly(text))
    return _PARTS.findall(words(text)) if _DATE.fullmatch(text) else []


@lru_cache(2**14)  # a date is read several times, and often recurs
def _year_month_day(text: str, order: str) -> tuple[float, float, float]:
    parts = _parts(text)
    numbers = [part for part in parts if part.isdecimal()]
    texts = [part for part in parts if not part.isdecimal()]
    named = [k for k, name in enumerate(_MONTHS, 1) for part in texts if re.match(name, part)]
    if named and len(numbers) in (1, 2) and len(parts) == len(numbers) + 1:
        month = named[0]
        *days, year = sorted(numbers, key=lambda number: len(number) == 4)
        day = int(days[0]) if days else 15
    elif len(numbers) == len(parts) > 1 and len(numbers[0]) == 4:
        year = numbers[0]
        month = int(numbers[1])
        day = int(numbers[2]) if numbers[2:] else 15
    elif len(numbers) == len(parts) == 3:
        year = numbers[2]
        day, month = map(int, numbers[:2] if order == "day-first" else numbers[1::-1])
    else:
        return np.nan, np.nan, np.nan
    century = 0 if len(year) != 2 else 2000 if int(year) <= 40 else 1900
    return century + int(year), month, day


def _days(years: np.ndarray, months: np.ndarray, days: np.ndarray) -> np.ndarray:
    sound = (years >= YEARS.start) & (years < YEARS.stop) & (months <= 12) & (days <= 31)
    sound &= (months >= 1) & (days >= 1)
    month = np.where(sound, (years - 1970) * 12 + months - 1, 0).astype(int).astype("datetime64[M]")
    dates = month + np.where(sound, days - 1, 0).astype(int).astype("timedelta64[D]")
    sound &= dates < month + np.timedelta64(1, "M")
    return np.where(sound, (dates - np.datetime64(_EPOCH.date())).astype(float), np.nan)
