"""A time with an event, or a value, in place of classes."""

from dataclasses import replace

import numpy as np
import pandas as pd

from efs.data.facts import labels as labelling
from efs.data.facts.covariates import numbers_of
from efs.data.options import NeedsChoice, ReadOptions
from efs.data.reading.parsing.table import Notes, Table
from efs.data.vocabulary import ANY_ID, CLASS_LIKE, STATUS, TIME, Meaning, find_heading, words
from efs.errors import InputError
from efs.outcomes import Survival, Values
from efs.wording import counted, listed, quoted

FEWEST_EVENTS = 5
FEWEST_VALUES = 8
HAPPENED = Meaning(
    r"(\d )?(dead|deceased|died|death|dod|event|relapsed?|recur\w*|progress\w*|metasta\w*)"
    r"(?! free)( .*)?"
)
DID_NOT = Meaning(r"(\d )?(alive|living|censored|ned|awd|lost|(no|non|not) .*|.* free)( .*)?")
YES = Meaning("1|yes|y|true")
NO = Meaning("0|no|n|false")
BACKWARDS = Meaning(
    r"(.* )?(cens\w*|cnsr|alive|living|free|surviv(ed|or|ing))|survival"
)  # yes may then mean no event
ENDPOINTS = Meaning(r"status|outcome|relapse|recurrence|progression|metastasis")
FILLER = {"time", "status", "event", "days", "months", "years", "weeks", "to", "t", "e", "survival"}


def survival_pairs(notes: Notes) -> list[tuple[str, str]]:
    """Times, each with the status that seems to go with it; overall survival first."""
    times = [h for h in notes if h in TIME and len(_distinct_numbers(notes[h])) >= FEWEST_VALUES]
    statuses = [h for h in notes if h not in times and _is_status(h, notes[h])]
    pairs = [(t, s) for t in times for s in statuses if _stem(t) & _stem(s) or _stem(t) == _stem(s)]
    if not pairs and times and len(statuses) == 1:
        pairs = [(times[0], statuses[0])]
    return sorted(pairs, key=lambda pair: _stem(pair[0]).isdisjoint({"os", "overall"}))


def value_choices(notes: Notes) -> list[str]:
    numeric = (h for h, note in notes.items() if len(_distinct_numbers(note)) >= FEWEST_VALUES)
    return [heading for heading in numeric if heading not in ANY_ID]


def with_outcome(table: Table, options: ReadOptions) -> ReadOptions:
    """With the headings of a time and an event, or of a value, if that is the outcome."""
    notes = table.rows.notes
    pairs = survival_pairs(table.rows.notes)
    if options.label or (not options.outcome_headings and (table.label or "class" in notes)):
        _point_to_survival(table, options.label, pairs)
        return options
    if options.value:
        return replace(options, value=_heading(options.value, notes, "value", value_choices(notes)))
    if options.time or options.event:
        event = options.event or dict(pairs).get(options.time or "")
        time = options.time or {event: time for time, event in pairs}.get(event or "")
        time = _heading(time, notes, "time", value_choices(notes))
        codes = [
            h for h in notes if h != time and 0 < len(set(labelling.cleaned(notes[h])) - {""}) < 6
        ]
        return _coded(
            notes, replace(options, time=time, event=_heading(event, notes, "event", codes))
        )
    label = labelling.obvious_label(table)
    is_other = label and label in CLASS_LIKE and label not in dict(pairs).values()
    if pairs and (pairs[0] == ("time", "event") or not is_other):
        return _coded(notes, replace(options, time=pairs[0][0], event=pairs[0][1]))
    if "value" in table.columns.names and not (label and label in CLASS_LIKE):
        table.columns_to_notes(table.columns.names == "value")
        return replace(options, value="value")
    return (
        replace(options, value="value")
        if "value" in value_choices(notes) and not label
        else options
    )


def read_outcome(table: Table, options: ReadOptions) -> Values | Survival:
    """Drops the samples that have none."""
    for heading in options.outcome_headings:
        labelling.refuse_clashes(table, heading)
    if options.time:
        _complete_times(table, options.time)
    known, outcome = outcome_of(table.rows.notes, options, table.rows.names)
    if not known.all():
        texts = sorted({*table.rows.notes[outcome.name][~known]})
        bounds = [text for text in texts if text.lstrip().startswith(tuple("<>≤≥"))]
        table.warn(
            "no-outcome",
            f"Left out {counted((~known).sum(), 'sample')} with no "
            f"{listed(options.outcome_headings, last='or')}: {listed(table.rows.names[~known])}."
            + f" {listed(bounds)} is no number. Leaving out the extremes biases the study, so "
            "consider writing the limit itself." * bool(bounds),
        )
    if options.value and options.value in dict(survival_pairs(table.rows.notes)):
        table.warn(
            "time-as-value",
            f"{quoted(options.value)} is a follow-up time. As a plain value, a short follow-up "
            "counts as an early event: choose it with its status, as a survival outcome.",
        )
    if options.event_code and options.event_code in DID_NOT:
        table.warn(
            "event-code",
            f"The event is taken to be {quoted(options.event_code)}, which reads as no event.",
        )
    table.rows.keep(known)
    outcome = outcome.take(np.flatnonzero(known))
    if isinstance(outcome, Survival):
        _check_survival(outcome, options)
    elif len(outcome) < FEWEST_VALUES or len(set(outcome.y)) < 3:
        found = (
            f"{counted(len(set(outcome.y)), 'different number')} in "
            f"{counted(len(outcome), 'sample')}"
        )
        way = f"A value needs 3 or more in {FEWEST_VALUES} samples; two are classes, for a label."
        way = "It is constant, so there is nothing to predict." if len(set(outcome.y)) == 1 else way
        raise InputError(
            f"{quoted(outcome.name)} has {found}. {way}",
            "value",
        )
    return outcome


def outcome_of(
    notes: Notes, options: ReadOptions, samples: np.ndarray
) -> tuple[np.ndarray, Values | Survival]:
    """Which samples have it, and the outcome of all."""
    heading = str(options.value or options.time)
    numbers = numbers_of(pd.Series(notes[heading]))
    if options.value:
        if options.log_value and (wrong := numbers <= 0).any():
            text = f"{quoted(heading)} is 0 or less in {listed(samples[wrong])}, so it has no log."
            raise InputError(text, "log_value")
        y = np.log10(numbers) if options.log_value else numbers
        return ~np.isnan(numbers), Values(heading, y, options.log_value)
    if (wrong := numbers < 0).any():
        raise InputError(
            f"{quoted(heading)} is negative in {listed(samples[wrong])}. A time is counted from "
            "the start of follow-up, so correct or blank those.",
            "time",
        )
    codes = _codes(notes[str(options.event)])
    events = np.isin(codes, event_codes(str(options.event), codes, options.event_code))
    return ~np.isnan(numbers) & (codes != ""), Survival(heading, numbers, events)


def event_codes(heading: str, codes: np.ndarray, said: str | None) -> list[str]:
    found = sorted(set(codes) - {""})
    if said is not None and (said in found or len(found) < 2):
        return [said]
    if said is None and all(code in HAPPENED or code in DID_NOT for code in found):
        return [code for code in found if code not in DID_NOT]
    if said is None and heading not in BACKWARDS and all(c in YES or c in NO for c in found):
        return [code for code in found if code in YES]
    question = (
        f"It is not clear which code in {quoted(heading)} means that the event was seen. Say which"
    )
    raise NeedsChoice(question, "event_code", found)


def _codes(note: np.ndarray) -> np.ndarray:
    codes = labelling.cleaned(note, rescue_na=False)
    codes[np.isin([code.lower() for code in codes], ["unknown", "not reported"])] = ""
    return codes


def _coded(notes: Notes, options: ReadOptions) -> ReadOptions:
    """With the event's code spelt out if it has just one, so that the study can state it."""
    codes = event_codes(str(options.event), _codes(notes[str(options.event)]), options.event_code)
    return replace(options, event_code=codes[0] if len(codes) == 1 else None)


def _check_survival(outcome: Survival, options: ReadOptions) -> None:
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


def _complete_times(table: Table, heading: str) -> None:
    """TCGA has the days to death in one column, and those of the living in another."""
    notes = table.rows.notes
    gaps = np.isnan(numbers_of(pd.Series(notes[heading])))
    for other in (h for h in notes if h != heading and h in TIME and gaps.mean() > 0.1):
        both = {*words(heading).split(), *words(other).split()}
        fills = ~np.isnan(numbers_of(pd.Series(notes[other][gaps])))
        if "death" in both and both & {"last", "follow", "followup"} and fills.mean() > 0.5:
            deaths, rest = sorted((heading, other), key=lambda h: "death" not in words(h))
            alive = np.isnan(numbers_of(pd.Series(notes[deaths])))
            notes[heading] = np.where(alive, notes[rest], notes[deaths])
            table.warn("two-times", f"The time is {quoted(deaths)}, or else {quoted(rest)}.")
            return


def _point_to_survival(table: Table, label: str | None, pairs: list[tuple[str, str]]) -> None:
    for time in [time for time, event in pairs if event == label][:1]:
        table.warn(
            "status-as-class",
            f"{quoted(str(label))} and {quoted(time)} make a survival outcome. As classes, someone "
            "followed for a month counts the same as someone followed for years: consider using "
            "the time too.",
        )


def _heading(wanted: str | None, notes: Notes, option: str, choices: list[str]) -> str:
    if wanted and (found := find_heading(wanted, notes)):
        return found
    problem = f"There is no column {quoted(wanted)}." if wanted else "A time goes with an event."
    if not choices:
        raise InputError(
            f"{problem} Name the column of the {option}, or add a sample sheet.", option
        )
    raise NeedsChoice(f"{problem} Choose the column of the {option}", option, choices)


def _distinct_numbers(note: np.ndarray) -> set[float]:
    given = pd.Series(list(set(labelling.cleaned(note)) - {""}), dtype=str)
    numbers = numbers_of(given)
    return (
        set(numbers[~np.isnan(numbers)]) if np.isnan(numbers).sum() <= len(numbers) / 5 else set()
    )


def _is_status(heading: str, note: np.ndarray) -> bool:
    codes = set(_codes(note)) - {""}
    if not 0 < len(codes) < 6:
        return False
    if len(codes) > 1 and all(code in HAPPENED or code in DID_NOT for code in codes):
        return True
    plain = all(code in YES or code in NO or code == "2" for code in codes)
    return plain and (heading in STATUS or heading in ENDPOINTS)


def _stem(heading: str) -> set[str]:
    return set(words(heading).split()) - FILLER
