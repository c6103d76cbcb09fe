"""Typing one column: numbers as people write them, and dates."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as some
from numpy.testing import assert_allclose

from efs.data.facts.facts import Facts
from efs.data.options import NeedsChoice, ReadOptions
from efs.errors import InputError


def fact(cells, heading="x", **options):
    return Facts.of({heading: cells}, ReadOptions(**options))[heading]


NOT_NINES = some.integers(0, 10**6).filter(lambda number: set(str(number)) != {"9"})
WHOLE = some.lists(NOT_NINES, max_size=20).map(lambda more: [640, 77, 2327, *more])


@given(WHOLE, some.sampled_from([",", ".", " ", "'", "\u202f", "\xa0"]))
def test_thousands_marks_among_whole_numbers(numbers, mark):
    found = fact([f"{number:,}".replace(",", mark) for number in numbers])
    found.require_clear()
    assert found.numbers.tolist() == numbers


@given(some.lists(some.integers(-(10**7), 10**7), min_size=1), some.sampled_from([",.", ".,"]))
def test_either_decimal_mark(hundredths, marks):
    numbers = [number / 100 for number in hundredths if "99" not in str(number)[:3]] + [0.25]
    cells = [f"{number:,.2f}".translate(str.maketrans(",.", marks)) for number in numbers]
    assert fact(cells).numbers.tolist() == numbers


def test_a_mark_that_could_be_either_is_asked_about():
    cells = ["1,234", "2,327", "5,001"]
    with pytest.raises(NeedsChoice, match="--decimal"):
        fact(cells).require_clear()
    assert fact(cells, decimal="comma").numbers[0] == 1.234
    assert fact(cells, decimal="point").numbers[0] == 1234


@pytest.mark.parametrize(
    ("cells", "numbers", "unit"),
    [
        (["58Y", "061Y", "70y"], [58, 61, 70], "years"),
        (["1 year", "6 months", "2 years"], [1, 0.5, 2], "years"),
        (["58 Jahre", "61 Jahre"], [58, 61], "years"),
        (["5,5 mg/dl", "7 mg/dl"], [5.5, 7], "mg/dl"),
        (["12%", "7.5 %"], [12, 7.5], "%"),
        ([">89", "90+", "≥ 90", "<18", "89 or older", "40"], [89, 90, 90, 18, 89, 40], ""),
        (["<LOD", "3.5", "9.1", ">ULOQ", "4"], [3.5, 3.5, 9.1, 9.1, 4], ""),
        (["64", "71", "99", "99", "85"], [64, 71, 99, 99, 85], ""),
        (["999", "999", "1400", "30"], [999, 999, 1400, 30], ""),
        (["99999", "12", "1400"], [99999, 12, 1400], ""),
        (["-9", "-9", "-4", "6"], [-9, -9, -4, 6], ""),
        (["999", "999", "64", "71"], [np.nan, np.nan, 64, 71], ""),
        (["-99", "-99.0", "-99", "0.4", "-0.2", "-99.0"], [np.nan] * 3 + [0.4, -0.2, np.nan], ""),
        (["9", "0", "1", "9", "Unknown", "'--"], [np.nan, 0, 1, np.nan, np.nan, np.nan], ""),
    ],
)
def test_units_bounds_and_codes_for_unknown(cells, numbers, unit):
    assert_allclose(fact(cells).numbers, numbers)
    assert fact(cells).unit == unit


@pytest.mark.parametrize("cells", [["1", "2", "3a", "3b"], ["0", "1+", "2+", "3+"], ["T1", "T2"]])
def test_grades_are_categories(cells):
    assert fact(cells * 3).kind == "category"


def test_mixed_units_are_refused_where_the_column_is_used():
    with pytest.raises(InputError, match="mixes the units"):
        fact([f"{60 + k} {'kg' if k % 2 else 'lb'}" for k in range(20)]).require_clear()


FORMS = ["%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%Y%m%d", "%d-%b-%Y", "%d%b%Y"]
FORMS += ["%b %d, %Y", "%Y/%m/%d", "%Y-%m-%d 00:00:00", "%Y-%m-%dT08:30:00Z", "%d %B %Y", "serial"]


@given(some.lists(some.integers(30000, 46000), min_size=1), some.sampled_from(FORMS))
def test_dates_in_any_form_give_the_same_days(serials, form):
    serials = [40570, *serials]  # 27 January 2011
    dates = pd.Timestamp("1899-12-30") + pd.to_timedelta(serials, "D")
    found = fact(serials if form == "serial" else dates.strftime(form))
    found.require_clear()
    assert (found.kind, found.days.tolist()) == ("date", serials)


SERIALS = list(range(43000, 43400, 17))
DATES = pd.Timestamp("1899-12-30") + pd.to_timedelta(SERIALS, "D")


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%y", "%d-%m-%Y"])
@pytest.mark.parametrize("shown", ["%Y-%m-%d", "%d-%b-%y", "serial"])
def test_dates_that_a_spreadsheet_converted_the_wrong_way_round_are_put_back(form, shown):
    def cell(date):
        if date.day > 12:
            return date.strftime(form)
        wrong = pd.Timestamp(date.year, date.day, date.month)
        return (wrong - DATES[0]).days + SERIALS[0] if shown == "serial" else wrong.strftime(shown)

    found = fact([cell(date) for date in DATES])
    assert found.days.tolist() == SERIALS
    assert [finding.code for finding in found.findings()] == ["exchanged-dates"]


def test_dates_in_two_forms_are_otherwise_read_as_written():
    cells = [date.strftime("%d/%m/%Y" if at % 2 else "%Y-%m-%d") for at, date in enumerate(DATES)]
    assert fact(cells).days.tolist() == SERIALS


def test_dates_that_could_be_either_way_round_are_asked_about():
    cells = ["01/02/2020", "03/04/2020"]
    with pytest.raises(NeedsChoice, match="--dates"):
        fact(cells).require_clear()
    assert np.diff(fact(cells, dates="month-first").days) == 62


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        (["case"] * 9 + ["Case", "CASE"] + ["control"] * 9, ["case", "control"]),
        (["AA"] * 20 + ["Aa"] * 9 + ["aa"] * 2, ["AA", "Aa", "aa"]),
        (["KO"] * 9 + ["ko"] * 9, ["KO", "ko"]),
    ],
)
def test_a_stray_spelling_joins_its_class(cells, classes):
    assert sorted(set(fact(cells).labels)) == classes
