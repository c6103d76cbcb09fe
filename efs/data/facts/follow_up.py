"""Which columns give each sample's time to the event, or to the end of follow-up."""

from collections.abc import Sequence

import numpy as np

from efs.data.facts.column import Fact
from efs.data.facts.dates import YEARS
from efs.data.facts.facts import Facts
from efs.data.facts.intervals import (
    AGE,
    NEARLY_ALL,
    beside,
    comes_before,
    holds_dates,
    moments,
    never_cross,
    numbers_in,
    reaches_zero,
    subject_of_intervals,
)
from efs.data.facts.status import (
    CENSORED,
    DEAD,
    OF_AN_EVENT,
    SURVIVAL,
    endpoint_of,
    is_status,
    status_endpoint,
)
from efs.data.facts.units import DAYS, time_unit_of_heading
from efs.data.options import NeedsChoice
from efs.data.vocabulary import ANY_ID, Mention, words
from efs.wording import quoted

FEWEST_TIMES = 3
LONGEST_FOLLOW_UP = 25 * 365  # days, as a median; a start that lies further back is a birth
LAST_CONTACT = Mention(
    r"follow|\bfu|contact|\blast\b|nachbeob|beobachtung|kontakt|letzt|suivi|dernier|seguim|ultim"
    r"|наблюд|随访"
)
_TIME_WORD = Mention(r"\b(t|times?|aval|tte|duration|zeit|dauer|temps|duree|tiempo|tempo|tijd)\b")
_NO_TIME = Mention(
    r"\b(age|alter|edad|eta|idade|leeftijd|bmi|weight|height|size|dose|score|rin|pmi|count|id)\b"
    r"|birth|geburt|naissance|nacimiento|\bdob\b|point"
)
_ENTRY = Mention(
    r"entry|enter|enrol|start|begin|inclusi|recruit|eintritt|einschluss|anfang|entree|debut"
    r"|entrada|inicio|ingres|inizio"
)
_EXIT = Mention(r"exit|stop|\bt?end(e|zeit|time)?\b|austritt|sortie|\bfin(al|e)?\b|salida|uscita")
_FILLER = Mention(r"^(..?|the|bei|del|study|follow|followup|date|datum|fecha|interval|tag|jour)$")


def _could_be_time(fact: Fact, least_share: float = NEARLY_ALL) -> bool:
    """`least_share` of its values must not be negative."""
    amounts = moments(fact)
    given = amounts[~np.isnan(amounts)]
    return len(set(given)) >= FEWEST_TIMES and np.mean(given >= 0) >= least_share


def is_plain_time(heading: str) -> bool:
    """Such as "time", "months" or "time (days)": of no endpoint, and of nothing else either."""
    others = [
        word
        for word in words(heading).split()
        if word not in _TIME_WORD and not time_unit_of_heading(word) and len(word) > 2
    ]
    has_time = heading in _TIME_WORD or bool(time_unit_of_heading(heading))
    return has_time and set(others) <= {"event", "observed"}


def _says_only(heading: str, moment: Mention) -> bool:
    """Tell whether a heading names that moment, as "start day" does and "days from start" not."""
    return heading in moment and all(
        time_unit_of_heading(word) or any(word in m for m in (moment, AGE, _TIME_WORD, _FILLER))
        for word in words(heading).split()
    )


def _says_exit(heading: str) -> bool:
    """Tell whether a heading names the end of follow-up, or the age at that end."""
    if heading not in AGE:
        return _says_only(heading, _EXIT)
    ends = _EXIT, LAST_CONTACT, DEAD, CENSORED, OF_AN_EVENT
    return heading not in _ENTRY and any(heading in end for end in ends)


def says_follow_up(fact: Fact) -> bool:
    """Whether its heading says that it is a time to an event, or to the last contact."""
    heading = fact.heading
    if heading in _NO_TIME or is_status(fact) or not _could_be_time(fact, 0.25):
        return False
    if _says_only(heading, _ENTRY):
        return False
    speaks_of_it = heading in SURVIVAL or heading in LAST_CONTACT or endpoint_of(heading)
    return bool(speaks_of_it) or is_plain_time(heading)


def may_be_follow_up(fact: Fact) -> bool:
    """Whatever its heading: dates, or durations, which unlike ages reach down towards 0."""
    if fact.heading in _NO_TIME or fact.heading in ANY_ID or not _could_be_time(fact):
        return False
    if fact.kind == "date" or fact.unit in DAYS:
        return True
    given = fact.numbers[~np.isnan(fact.numbers)]
    is_row_number = len(set(given)) == len(given) == np.ptp(given) + 1
    return len(set(given)) > len(given) / 3 and reaches_zero(given) and not is_row_number


def times_for(status: Fact, facts: Facts) -> list[Fact]:
    """The columns whose headings go with this status, the likeliest first."""
    endpoint = status_endpoint(status)
    times = [fact for fact in facts.values() if fact is not status and says_follow_up(fact)]
    fitting = [time for time in times if endpoint_of(time.heading) in (endpoint, None)]
    if endpoint is None or endpoint_of(status.heading) is None:
        # A plain "status" of dead and alive may be that of the only endpoint there is.
        fitting = fitting or [t for t in times if endpoint is None or endpoint == "os"]
    shared = set(words(status.heading).split())

    def merit(time: Fact) -> tuple:
        return (
            time.kind == "date",
            endpoint_of(time.heading) != endpoint,
            endpoint_of(time.heading) not in (None, "os"),
            -len(shared & {*words(time.heading).split()} - {"to", "last"}),
            np.isnan(moments(time)).mean() > 1 - NEARLY_ALL,
        )

    return sorted(fitting, key=merit)


def survival_choices(facts: Facts) -> list[tuple[str, str]]:
    """Times, each with the status of its own endpoint; overall survival first."""
    statuses = [fact for fact in facts.values() if is_status(fact)]
    statuses.sort(key=lambda status: status_endpoint(status) not in ("os", None))
    owners: dict[str, Fact] = {}
    for status in statuses:
        times = (
            times_for(status, facts) or _later_of_two_dates(facts) or _named_exits(status, facts)
        )
        if not times:
            continue
        time = times[0]
        owner = owners.setdefault(time.heading, status)
        if status_endpoint(owner) != endpoint_of(time.heading) == status_endpoint(status):
            owners[time.heading] = status
    pairs = [(time, status.heading) for time, status in owners.items()]
    return sorted(pairs, key=lambda pair: status_endpoint(facts[pair[1]]) not in ("os", None))


def _later_of_two_dates(facts: Facts) -> list[Fact]:
    dates = [fact for fact in facts.values() if fact.kind == "date" and may_be_follow_up(fact)]
    dates = [fact for fact in dates if fact.given.mean() > 0.5 and not _are_years(fact)]
    ends = [end for end in dates if starts_for(end, facts)]
    return ends if len(dates) == 2 else []


def _named_exits(status: Fact, facts: Facts) -> list[Fact]:
    """Return the columns that are headed as this status's exit, and have an entry."""
    endpoints = None, status_endpoint(status) or "os"
    return [
        end
        for end in facts.values()
        if _says_exit(end.heading)
        and endpoint_of(end.heading) in endpoints
        and _could_be_time(end)
        and named_entries(end, facts)
    ]


def named_entries(end: Fact, facts: Facts) -> list[Fact]:
    """Return the columns that are headed as the entry of this exit."""
    return [start for start in facts.values() if is_named_entry(start, end)]


def is_named_entry(start: Fact, end: Fact) -> bool:
    """Tell whether the headings name an entry and its exit, and the values agree."""
    if not _says_exit(end.heading) or _says_exit(start.heading) or not _are_numbers(start, end):
        return False
    if end.heading in AGE:
        is_named = start.heading in AGE and not endpoint_of(start.heading)
    else:
        is_named = start.heading not in AGE and _says_only(start.heading, _ENTRY)
    return is_named and comes_before(start, end)


def entries_for(end: Fact, facts: Facts) -> list[Fact]:
    """Return the numbers, such as ages or days on study, from which `end` may be counted."""
    if named := named_entries(end, facts):
        return [start for start in named if start.heading in _ENTRY] or named
    if not _are_numbers(end) or end.heading in ANY_ID or not _could_be_time(end):
        return []
    # Many a time lies within a duration, as that to a relapse does, and is no entry.
    is_duration = says_follow_up(end) and reaches_zero(end.numbers)
    neighbours = beside(end, facts)

    def may_be_entry(start: Fact) -> bool:
        if start in neighbours and subject_of_intervals(start, end, facts):
            return True
        if _says_only(start.heading, _ENTRY) and start.heading not in AGE:
            return _could_be_time(start)
        return not is_duration and never_cross(start, end) and not says_follow_up(start)

    earlier = (f for f in facts.values() if _are_numbers(f) and comes_before(f, end))
    return list(filter(may_be_entry, earlier))


def _are_numbers(*columns: Fact) -> bool:
    return all(fact.is_numeric and not holds_dates(fact) for fact in columns)


def _are_years(fact: Fact) -> bool:
    return fact.is_numeric and np.nanmax(fact.numbers) < YEARS.stop


def starts_for(end: Fact, facts: Facts) -> list[str]:
    """The dates that come before this one, in nearly every sample."""
    found = []
    for start in facts.values():
        if start is end or start.kind != "date" or start.heading in _NO_TIME:
            continue
        spans = (end.days - start.days)[~np.isnan(end.days - start.days)]
        if (
            len(spans) > end.given.sum() / 2
            and np.mean(spans >= 0) >= NEARLY_ALL
            and 0 < np.median(spans) < LONGEST_FOLLOW_UP
            and start.given.mean() > 0.5
            and not says_follow_up(start)
        ):
            found.append(start.heading)
    return [heading for heading in found if not _are_years(facts[heading])] or found


def joined_times(time: Fact, status: Fact, events: np.ndarray, facts: Facts) -> tuple[Fact, ...]:
    """This column alone; or the one that only those with the event have, and the last contact."""
    censored = status.given & ~events

    def share(fact: Fact, among: np.ndarray) -> float:
        return float(np.mean(~np.isnan(moments(fact)[among]))) if among.any() else np.nan

    def is_of_events(fact: Fact) -> bool:
        return share(fact, events) > 0.5 and share(fact, censored) <= 1 - NEARLY_ALL

    alike = [
        fact
        for fact in facts.values()
        if fact is not time
        and holds_dates(fact) == holds_dates(time)
        and (says_follow_up(fact) or may_be_follow_up(fact))
    ]
    named = times_for(status, facts)
    if time.heading in AGE:  # an age is completed only by another age
        alike = named = [
            fact
            for heading, fact in facts.items()
            if fact is not time and heading in AGE and _says_exit(heading)
        ]
    if is_of_events(time):
        rest = [fact for fact in alike if share(fact, censored) > 0.5]
        if holds_dates(time):  # the start of follow-up is no last contact
            rest = [fact for fact in rest if starts_for(fact, facts)]
        sure = [fact for fact in rest if fact.heading in LAST_CONTACT and fact in named]
        sure += [fact for fact in named if fact in rest]
        sure += [fact for fact in rest if share(fact, events) <= 1 - NEARLY_ALL]
        if len(rest) == 1 and time.kind == "date":
            sure += rest
        if rest and not sure:
            question = (
                f"Only those with the event have {quoted(time.heading)}. Choose the column that "
                "says how long the others were followed"
            )
            raise NeedsChoice(question, "follow_up", [fact.heading for fact in rest])
        return time, *sure[:1]
    deaths = [fact for fact in alike if is_of_events(fact)]
    deaths = [f for f in deaths if endpoint_of(f.heading) in (None, status_endpoint(status))]
    lacks_them = share(time, events) < NEARLY_ALL
    if lacks_them or time.heading in LAST_CONTACT or time.kind == "date":
        sure = [fact for fact in named if fact in deaths]
        sure = sure or [fact for fact in deaths if len(deaths) == 1 and _follows(fact, time)]
        if sure:
            return sure[0], time
    return (time,)


def _follows(death: Fact, contact: Fact) -> bool:
    return not np.sum(moments(death) < moments(contact))


def durations(columns: Sequence[Fact], start: Fact | None) -> np.ndarray:
    """Return the first column's time where it has one, else the second's, counted from `start`."""
    unit = columns[0].unit
    times = np.full(len(columns[0].written), np.nan)
    for fact in columns:
        own = moments(fact, unit) if start else numbers_in(fact, unit)
        times = np.where(np.isnan(times), own, times)
    # Rounding keeps equal durations tied, which 63.7 - 56.8 and 6.9 - 0 would not be.
    return (times - moments(start, unit)).round(9) if start else times
