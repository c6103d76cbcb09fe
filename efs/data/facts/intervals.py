"""What the values show about two columns that may be an entry and an exit."""

import numpy as np

from efs.data.facts.column import Fact
from efs.data.facts.facts import Facts
from efs.data.facts.units import DAYS
from efs.data.vocabulary import Mention

NEARLY_ALL = 0.9
CHANCE = 0.001  # that two unrelated columns are in order in every sample
FEWEST_ADJOINING = 5
AGE = Mention(
    r"\bage(\b|\d|at|in\b|out|ent|ex|dx|start|stop|end)|(entry|exit|start|stop|end)age\b|alter\b"
    r"|\b(edad|eta|idade|wiek)\b|leeftijd|возраст|年龄"
)


def holds_dates(fact: Fact) -> bool:
    """Tell whether a column holds dates. Ages in days look like a spreadsheet's dates."""
    return fact.kind == "date" and not (fact.is_numeric and fact.heading in AGE)


def moments(fact: Fact, unit: str = "") -> np.ndarray:
    """Return a column's dates in days, or else its numbers."""
    return fact.days if holds_dates(fact) else numbers_in(fact, unit)


def numbers_in(fact: Fact, unit: str) -> np.ndarray:
    """Return a column's numbers, converted where both its own unit and `unit` are known."""
    if unit in DAYS and fact.unit in DAYS:
        return fact.numbers * (DAYS[fact.unit] / DAYS[unit])
    return fact.numbers


def spans(start: Fact, end: Fact) -> np.ndarray:
    """Return the times from `start` to `end`, of the samples that have both."""
    differences = moments(end) - moments(start, end.unit)
    return differences[~np.isnan(differences)]


def comes_before(start: Fact, end: Fact, share: float = NEARLY_ALL) -> bool:
    """Tell whether nearly every end has a start, and that `share` of the starts is no later."""
    times = spans(start, end)
    return bool(
        np.count_nonzero(times >= 0) >= share * len(times)
        and np.count_nonzero(times > 0) > len(times) / 2
        and len(times) >= NEARLY_ALL * np.count_nonzero(~np.isnan(moments(end)))
    )


def reaches_zero(numbers: np.ndarray) -> bool:
    """Tell whether the numbers reach down towards 0, as durations do and ages do not."""
    low, high = np.nanquantile(numbers, [0.1, 0.9])
    return bool(low < high / 3)


def never_cross(start: Fact, end: Fact) -> bool:
    """Tell whether the two columns' ranges overlap, and yet each sample's start is the earlier."""
    if not comes_before(start, end, 1) or np.mean((times := spans(start, end)) > 0) < NEARLY_ALL:
        return False
    starts, ends = (each[~np.isnan(each)] for each in (moments(start, end.unit), moments(end)))
    in_order = np.searchsorted(np.sort(starts), ends, "right") / len(starts)
    return bool(in_order.prod() < CHANCE and reaches_zero(times))


def beside(fact: Fact, facts: Facts) -> list[Fact]:
    """Return a column's neighbours. To try every pair of a wide sheet as intervals is too slow."""
    at = list(facts).index(fact.heading)
    return [other for other in [*facts.values()][max(at - 1, 0) : at + 2] if other is not fact]


def subject_of_intervals(start: Fact, end: Fact, facts: Facts) -> Fact | None:
    """Find the column within whose groups each row starts where the one before it ended."""
    starts, ends = moments(start, end.unit), moments(end)
    if np.isin(ends, starts).sum() < FEWEST_ADJOINING or not comes_before(start, end):
        return None
    for fact in facts.values():
        if np.any(fact.numbers % 1 > 0):  # a measurement names no subject
            continue
        later_rows = fact.given.sum() - len(fact.levels)
        if later_rows >= FEWEST_ADJOINING and len(fact.levels) > 1:
            following = next_intervals(starts, ends, fact)
            # Many rows that lead to the same one are those of many subjects, as in an arm.
            if len(set(following[following >= 0])) >= max(FEWEST_ADJOINING, later_rows * 2 / 3):
                return fact
    return None


def next_intervals(starts: np.ndarray, ends: np.ndarray, subject: Fact) -> np.ndarray:
    """Return, for each row, the row of its subject that starts where it ends, or else -1."""
    rows = np.flatnonzero(subject.given & (starts < ends))
    row_at = {(subject.codes[row], starts[row]): row for row in rows}
    return np.array([row_at.get(key, -1) for key in zip(subject.codes, ends, strict=True)])


def last_intervals(start: Fact, end: Fact, subject: Fact, censored: np.ndarray) -> np.ndarray:
    """Follow each row through its subject's adjoining rows, to the first event or the last row."""
    following = next_intervals(moments(start, end.unit), moments(end), subject)
    last = np.arange(len(following))
    for row in np.argsort(-moments(end)):
        if censored[row] and following[row] >= 0:
            last[row] = last[following[row]]
    return last
