"""A time with an event, from the columns that hold them."""

from dataclasses import replace
from typing import Any

import numpy as np

from efs.data.facts.column import Fact
from efs.data.facts.facts import Facts
from efs.data.facts.follow_up import (
    FEWEST_TIMES,
    durations,
    entries_for,
    is_named_entry,
    joined_times,
    may_be_follow_up,
    says_follow_up,
    starts_for,
    survival_choices,
    times_for,
)
from efs.data.facts.intervals import beside, holds_dates, last_intervals, subject_of_intervals
from efs.data.facts.losses import refuse_uneven_loss
from efs.data.facts.matching import is_normal_tissue
from efs.data.facts.status import (
    ALIVE,
    CENSORED,
    MOST_CODES,
    NO,
    NO_COMPETING,
    OTHER_CAUSE,
    YES,
    codes_named,
    competing_codes,
    endpoint_of,
    event_codes,
    is_status,
    status_endpoint,
)
from efs.data.facts.units import DAYS
from efs.data.options import NeedsChoice, ReadOptions
from efs.data.vocabulary import Mention
from efs.errors import Finding, InputError
from efs.outcomes import Survival
from efs.wording import counted, listed, quoted

FEWEST_EVENTS = 5
MOST_NEGATIVE = 0.1  # share of the times; more are no slips
NO_START = ""  # the times are durations as they stand


def survival_columns(facts: Facts, options: ReadOptions) -> ReadOptions:
    """With every heading, the event's codes and the unit spelt out, from those that are given."""
    time, status = _time_and_status(facts, options)
    endpoint = endpoint_of(status.heading) or endpoint_of(time.heading)
    if endpoint is None and not any(code in OTHER_CAUSE for code in status.levels):
        endpoint = status_endpoint(status)
    status.require_one_value()
    codes = event_codes(status, endpoint, options.event_code, options.competing)
    competing = competing_codes(status, codes, endpoint, options.competing)
    columns: tuple[Fact, ...]
    if options.follow_up:
        columns = time, column_named(options.follow_up, facts, "follow_up", time_choices(facts))
    else:
        columns = joined_times(time, status, np.isin(status.codes, codes), facts)
    start = _start(columns[-1], facts, options)
    units = [options.time_unit, *(fact.unit for fact in filter(None, [*columns, start]))]
    if start and holds_dates(start):
        units = ["days"]
    unit: Any = next((unit for unit in units if unit in DAYS), None)
    return replace(
        options,
        time=columns[0].heading,
        follow_up=columns[1].heading if columns[1:] else None,
        start=start.heading if start else options.start,
        event=status.heading,
        event_code=",".join(codes) or options.event_code,
        competing=",".join(competing) or options.competing,
        time_unit=unit,
    )


def joined_intervals(
    facts: Facts, options: ReadOptions
) -> tuple[Facts, ReadOptions, list[Finding]]:
    """Give each of a subject's adjoining intervals the end and the status of their whole run."""
    end = _time_and_status(facts, options)[0]
    starts = [facts.find(options.start), *entries_for(end, facts), *beside(end, facts)]
    if not any(subject_of_intervals(start, end, facts) for start in starts if start):
        return facts, options, []
    options = survival_columns(facts, options)
    start = facts.find(options.start)
    if not start or not (subject := subject_of_intervals(start, end, facts)):
        return facts, options, []
    status = facts[str(options.event)]
    events = np.isin(status.codes, event_codes(status, None, options.event_code or ""))
    last = last_intervals(start, end, subject, ~events)
    joined = {
        fact.heading: fact.take(last) for fact in (end, status, competing_column(facts)) if fact
    }
    if options.group is None:  # the intervals now share an outcome, and must not be split up
        options = replace(options, group=subject.heading)
    text = (
        f"The rows of each {quoted(subject.heading)} are adjoining intervals. Each sample is "
        "followed from the start of its own interval to the event, or to the end of the last."
    )
    return replace(facts, columns=facts.columns | joined), options, [Finding("survival", text)]


def time_choices(facts: Facts) -> list[str]:
    timed = [fact for fact in facts.values() if fact.kind in ("number", "date")]
    timed.sort(key=lambda fact: (not says_follow_up(fact), not may_be_follow_up(fact)))
    return [fact.heading for fact in timed if len(fact.levels) >= FEWEST_TIMES]


def column_named(wanted: str | None, facts: Facts, option: str, choices: list[str]) -> Fact:
    if fact := facts.find(wanted):
        return fact
    what = option.replace("_", "-")
    problem = f"There is no column {quoted(wanted)}." if wanted else "A time goes with an event."
    if not choices:
        raise InputError(f"{problem} Name the column of the {what}, or add a sample sheet.", option)
    raise NeedsChoice(f"{problem} Choose the column of the {what}", option, choices)


def _time_and_status(facts: Facts, options: ReadOptions) -> tuple[Fact, Fact]:
    time = facts.find(options.time)
    status = facts.find(options.event)
    pairs = survival_choices(facts)
    if time and not options.event:
        own = [facts[event] for heading, event in pairs if heading == time.heading]
        own += [f for f in facts.values() if is_status(f) and time in times_for(f, facts)]
        status = next(iter(own), None)
    if status and not options.time:
        time = next((facts[heading] for heading, event in pairs if event == status.heading), None)
    time = time or column_named(options.time, facts, "time", time_choices(facts))
    for end in beside(time, facts):
        if subject_of_intervals(time, end, facts):
            problem = f"{quoted(time.heading)} is where each of a subject's intervals starts."
            raise NeedsChoice(f"{problem} Choose where they end", "time", [end.heading])
    coded = [
        h for h, fact in facts.items() if fact is not time and 0 < len(fact.levels) <= MOST_CODES
    ]
    return time, status or column_named(options.event, facts, "event", coded)


def _start(end: Fact, facts: Facts, options: ReadOptions) -> Fact | None:
    """Find the column from which the times are counted, unless they are durations."""
    if options.start:
        start = column_named(options.start, facts, "start", time_choices(facts))
        kinds = {"dates" if holds_dates(fact) else fact.is_numeric for fact in (start, end)}
        if len(kinds) > 1 or not all(kinds):
            raise InputError(
                f"A time from {quoted(start.heading)} to {quoted(end.heading)} takes dates in both "
                "columns, written as 2024-12-31, or numbers in both, such as ages.",
                "start",
            )
        return start
    if holds_dates(end) and not (end.is_numeric and options.time_unit):
        return _start_date(end, facts)
    return None if options.start == NO_START else _entry(end, facts)


def _entry(end: Fact, facts: Facts) -> Fact | None:
    if not (entries := entries_for(end, facts)):
        return None
    first = entries[0]
    is_plain = is_named_entry(first, end) or subject_of_intervals(first, end, facts)
    if is_plain and len(entries) == 1:
        return first
    headings = [entry.heading for entry in entries]
    question = (
        f"{quoted(end.heading)} comes after {listed(headings)}, as an exit comes after an entry, "
        "and nobody is followed before their entry. Say where follow-up starts"
    )
    choices = {f"At {heading}": {"start": heading} for heading in headings}
    choices[f"At 0: {end.heading} is the time followed"] = {"start": NO_START}
    usage = f'--start with {listed(headings, last="or")}; or --start "" if it starts at 0'
    raise NeedsChoice(question, "start", choices, usage)


def _start_date(end: Fact, facts: Facts) -> Fact:
    starts = starts_for(end, facts)
    if len(starts) == 1:
        return facts[starts[0]]
    problem = f"{quoted(end.heading)} holds dates, and a time runs from a start date to them."
    if starts:
        raise NeedsChoice(f"{problem} Choose where follow-up starts", "start", starts)
    raise InputError(
        f"{problem} No column has an earlier date: add one, or give the durations.", "start"
    )


def read_survival(
    facts: Facts, options: ReadOptions, samples: np.ndarray
) -> tuple[Survival, np.ndarray, list[Finding]]:
    """All samples' outcome, which of them have one, and findings. The options are spelt out."""
    columns = [facts[heading] for heading in (options.time, options.follow_up) if heading]
    start = facts.find(options.start)
    status = facts[str(options.event)]
    for fact in filter(None, [*columns, start]):
        fact.require_clear()
    codes = event_codes(status, None, options.event_code or "")
    events = np.isin(status.codes, codes)
    times = durations(columns, start)

    used = filter(None, [start, *columns, status])
    findings = [finding for fact in used for finding in fact.findings()]
    findings += _negative_times(times, columns, start, samples)
    normal = _normal_tissue(facts, samples) & ~np.isin(samples, options.restore)
    if normal.any():
        text = (
            f"Normal tissue has no survival of its own, so {counted(normal.sum(), 'sample')} of it "
            f"were left out: {listed(samples[normal], most=20)}."
        )
        findings.append(Finding("normal-tissue", text, "restore"))
    timed = times >= 0
    _refuse_biased_gaps(status, events, timed, ~normal, [*columns, start] if start else columns)

    known = timed & status.given & ~normal
    if (lacking := ~known & ~normal & ~(times < 0)).any():
        names = listed([f.heading for f in (*columns, start, status) if f], last="or")
        text = f"Left out {counted(lacking.sum(), 'sample')} with no {names}"
        findings.append(Finding("no-outcome", f"{text}: {listed(samples[lacking])}."))
    if any(code in ALIVE or code in CENSORED for code in codes):
        text = f"The event is taken to be {listed(codes)}, which reads as no event."
        findings.append(Finding("event-code", text, "event_code"))
    name = columns[0].heading
    if start and not options.time_unit:  # the name then stands for the unit
        name = f"{name} - {start.heading}"
    outcome = Survival(name, times, events, options.time_unit or "")
    competing, where = _competing(facts, status, options)
    if (competing := competing & ~events)[known].any():
        outcome = replace(outcome, competing=competing)
        text = f"{where} is a competing event: the risk allows that the event cannot come after it."
        findings.insert(0, Finding("competing", text, "competing"))
    return outcome, known, [Finding("survival", survival_in_words(options)), *findings]


def competing_column(facts: Facts) -> Fact | None:
    """Find the column that marks competing events in a tidy table."""
    fact = facts.find("competing")
    return fact if fact and all(code in YES or code in NO for code in fact.levels) else None


def _competing(facts: Facts, status: Fact, options: ReadOptions) -> tuple[np.ndarray, str]:
    """Mark the samples with a competing event, and say how the file shows it."""
    codes = codes_named(status, options.competing)
    if not codes and options.competing != NO_COMPETING and (column := competing_column(facts)):
        status = column
        codes = [code for code in column.levels if code in YES]
    return np.isin(status.codes, codes), f"{listed(codes, last='or')} in {quoted(status.heading)}"


def survival_in_words(options: ReadOptions) -> str:
    time = quoted(str(options.time))
    if options.follow_up:
        time += f", or else {quoted(options.follow_up)}"
    if options.start:
        time += f", counted from {quoted(options.start)}"
    if options.time_unit:
        time += f", in {options.time_unit}"
    event = quoted(str(options.event))
    if options.event_code:
        event = f"{quoted(options.event_code)} in {event}"
    return f"The event is {event}. The time is {time}."


def _negative_times(
    times: np.ndarray, columns: list[Fact], start: Fact | None, samples: np.ndarray
) -> list[Finding]:
    if not (negative := times < 0).any():
        return []
    holders = [fact.heading for fact in columns if (durations([fact], start)[negative] < 0).any()]
    fault = f"comes before {quoted(start.heading)}" if start else "is negative"
    text = f"{listed(holders)} {fault} in {listed(samples[negative])}."
    if negative.mean() > MOST_NEGATIVE:
        way_out = "A time is counted from the start of follow-up, so correct or blank those."
        raise InputError(f"{text} {way_out}", "time")
    return [Finding("negative-time", f"{text} No follow-up can, so those were left out.")]


def _refuse_biased_gaps(
    status: Fact, events: np.ndarray, timed: np.ndarray, wanted: np.ndarray, columns: list[Fact]
) -> None:
    names = listed([fact.heading for fact in columns], last="or")
    groups = np.where(status.given, np.where(events, "events", "censored"), "")
    refuse_uneven_loss(
        groups[wanted],
        ~timed[wanted],
        f"have no time in {names}",
        "Add each one's time to the event, or to the last follow-up.",
    )
    blank = timed & wanted & ~status.given
    if len(status.levels) == 1 and blank.sum() >= FEWEST_EVENTS:
        code = status.levels[0]
        question = (
            f"{quoted(status.heading)} is {quoted(code)} or blank, and leaving out the "
            f"{blank.sum():,} blanks would leave one outcome. Say what a blank means"
        )
        other = "censored" if events.any() else "event"
        answer = {
            "recode": {status.heading: {"": other}},
            "event_code": code if events.any() else other,
        }
        usage = f'--recode "{status.heading}:={other}" --event-code "{answer["event_code"]}"'
        raise NeedsChoice(question, "recode", {f"A blank means {other}": answer}, usage)


_NORMAL = Mention(r"\bnormale?s?\b|adjacent|non ?(tumou?r|cancer|malignant)|healthy|normalgewebe")
_TUMOUR = Mention(r"tumou?r|tumeur|cancer|carcino|primary|malignant")


def _normal_tissue(facts: Facts, samples: np.ndarray) -> np.ndarray:
    """By a TCGA bar code, or by a column that parts normal tissue from tumours."""
    normal = np.array([is_normal_tissue(name) for name in samples], bool)
    for fact in facts.values():
        if 1 < len(fact.levels) <= MOST_CODES:
            levels = [level for level in fact.levels if level in _NORMAL]
            if any(level in _TUMOUR for level in fact.levels if level not in levels):
                normal |= np.isin(fact.codes, levels)
    return normal


def require_enough_events(outcome: Survival, options: ReadOptions) -> None:
    if (events := int(outcome.events.sum())) < FEWEST_EVENTS:
        raise InputError(
            f"By {quoted(str(options.event))}, "
            f"{counted(events, 'sample') if events else 'no sample'} "
            f"had the event, and it takes {FEWEST_EVENTS} events at least. Check which code is the "
            "event, or choose another outcome.",
            "event_code",
        )
    if outcome.times[outcome.events].min() == outcome.times.max():
        raise InputError(
            f"No sample was followed for longer than the first event in {quoted(outcome.name)}, so "
            "there is no sooner or later. Use the status as a label instead.",
            "time",
        )
