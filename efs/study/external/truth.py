"""New samples' known outcomes, matched to the study's by meaning and never by its raw codes."""

from copy import copy
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from efs.data.dataset import Dataset
from efs.data.facts.column import Fact
from efs.data.facts.facts import Facts
from efs.data.facts.follow_up import survival_choices
from efs.data.facts.intervals import holds_dates
from efs.data.facts.labels import obvious_label
from efs.data.facts.outcome import Reading, read_outcome
from efs.data.facts.status import NO_COMPETING, YES, codes_named, endpoint_of
from efs.data.facts.survival import NO_START
from efs.data.options import NeedsChoice, ReadOptions
from efs.data.reading.parsing.cells import is_number
from efs.data.reading.parsing.grid import texts_of
from efs.data.vocabulary import CLASS_LIKE, find_heading, look_like_ids
from efs.errors import Finding, InputError
from efs.outcomes import Classes, Outcome, Survival, Values
from efs.study.external.predictor import Predictor
from efs.study.external.reading import in_unit
from efs.study.external.times import in_the_studys_unit
from efs.study.source import Source
from efs.wording import counted, listed, quoted


@dataclass(frozen=True, eq=False)
class Truth:
    rows: np.ndarray  # the samples that have the study's outcome
    outcome: Outcome | None  # theirs
    labels: np.ndarray | None = None  # of all samples, in the study's spelling
    remarks: tuple[Finding, ...] = ()
    problem: InputError | None = None  # why there is none, if the file seems to hold one
    options: ReadOptions | None = None  # by which a value or survival was read

    @classmethod
    def none(cls, problem: InputError | None = None) -> Self:
        return cls(np.zeros(0, int), None, problem=problem)

    def among(self, wanted: np.ndarray) -> "Truth":
        """`wanted` is a mask of all samples."""
        kept = np.flatnonzero(wanted[self.rows])
        outcome = self.outcome.take(kept) if self.outcome is not None and len(kept) else None
        return replace(self, rows=self.rows[kept], outcome=outcome)


def truth_for(predictor: Predictor, dataset: Dataset) -> Truth:
    """Under the data set's own headings, or else the study's, or those that the reader proposes."""
    trained = predictor.outcome
    facts = dataset.facts
    try:
        if isinstance(trained, Classes):
            return _classes(predictor.source, trained, dataset, facts)
        if isinstance(trained, Values):
            return _values(predictor.source, trained, dataset, facts)
        return _survival(predictor, dataset, facts)
    except InputError as error:
        return Truth.none(copy(error))


def _classes(source: Source, trained: Classes, dataset: Dataset, facts: Facts) -> Truth:
    own = dataset.options.classes
    merges = source.options.classes
    spelling = {name.casefold(): name for name in (*merges, *trained.names)}
    spelling |= {name: name for name in (*merges, *trained.names)}

    def translated(labels: np.ndarray) -> np.ndarray:
        names = [own.get(label, label) or "" for label in map(str, labels)]
        names = [spelling.get(name, spelling.get(name.casefold(), name)) for name in names]
        return np.array(
            [name if name in trained.names else merges.get(name) or name for name in names]
        )

    columns = {heading: translated(fact.labels) for heading, fact in facts.items()}
    named = facts.find(dataset.options.label)
    headings = [named.heading] if named else _label_headings(trained, facts, columns)
    if not headings:
        return Truth.none()
    fitting = [heading for heading in headings if np.isin(columns[heading], trained.names).any()]
    heading = (fitting or headings)[0]
    facts[heading].require_one_value()

    labels = columns[heading]
    y = pd.Index(trained.names).get_indexer(labels)
    rows = np.flatnonzero(y >= 0)
    remarks = []
    if len(rows) and not find_heading(heading, [trained.name]):
        remarks.append(
            Finding("outcome-found", f"The known classes were taken from {quoted(heading)}.")
        )
    unknown = sorted({str(label) for label in labels[y < 0]} - {""})
    if unknown:
        count = counted(np.isin(labels, unknown).sum(), "sample")
        text = (
            f"The study has no class {listed(unknown, last='or')}, so any score leaves out "
            f"{count}. If that is one of its classes under another name, say which."
        )
        remarks.append(Finding("no-score", text, "recode"))
    are_codes = all(map(is_number, [*unknown, *trained.names]))
    if unknown and are_codes and not {*trained.names} <= {*labels}:
        text = (
            f"{quoted(heading)} has the codes {listed(sorted({*labels} - {''}))}, and the study "
            f"had {listed(trained.names)}. Say which is which."
        )
        return replace(Truth.none(InputError(text, "recode")), labels=labels)
    outcome = replace(trained, y=y[rows]) if len(rows) else None
    return Truth(rows, outcome, labels if any(labels) else None, tuple(remarks))


def _label_headings(trained: Classes, facts: Facts, columns: dict[str, np.ndarray]) -> list[str]:
    """Where the study's classes may be, the likeliest first."""
    found = [fact.heading for name in (trained.name, "class") if (fact := facts.find(name))]
    # Codes such as 0 and 1 could be those of any column.
    telling = not look_like_ids(trained.names) and not any(name in YES for name in trained.names)
    fitting = [h for h, labels in columns.items() if len({*labels} & {*trained.names}) > 1]
    if telling and len(fitting) == 1:
        found += fitting
    if (obvious := obvious_label(facts)) and obvious in CLASS_LIKE:
        found.append(obvious)
    return found


def _values(source: Source, trained: Values, dataset: Dataset, facts: Facts) -> Truth:
    fact = facts.find(dataset.options.value) or facts.find(trained.name)
    if not fact:
        return Truth.none()
    if not fact.is_numeric and (heading := find_heading(trained.name, source.options.recode)):
        # Words keep the numbers that the study gave them, but a lab's own codes are its own.
        meanings = {k: v for k, v in source.options.recode[heading].items() if not is_number(k)}
        recoding = ReadOptions(recode={fact.heading: meanings})
        fact = Facts.of({fact.heading: fact.written}, recoding)[fact.heading]
    numbers = in_unit(fact, source.units.get(trained.name, ""))
    fact = Fact(fact.heading, texts_of(numbers)) if fact.is_numeric and fact.unit else fact
    options = ReadOptions(value=fact.heading, log_value=trained.logged)
    found = read_outcome(Facts({fact.heading: fact}), options, dataset.samples)
    return _found(found, source)


def _survival(predictor: Predictor, dataset: Dataset, facts: Facts) -> Truth:
    source = predictor.source
    own = dataset.options
    had = source.options
    if own.time or own.event:
        options = own
    elif facts.find(had.time) and facts.find(had.event):
        start = own.start
        if start is None and (had.start == NO_START or facts.find(had.start)):
            start = had.start
        options = replace(own, label=None, value=None, time=had.time, event=had.event, start=start)
        if own.competing is None and had.competing == NO_COMPETING:
            options = replace(options, competing=NO_COMPETING)
        if own.event_code is None and _has_the_same_words(facts.find(had.event), had):
            competing = had.competing if own.competing is None else own.competing
            options = replace(options, event_code=had.event_code, competing=competing)
        if not own.follow_up and facts.find(had.follow_up):
            options = replace(options, follow_up=had.follow_up)
    elif pair := _same_endpoint(had, facts):
        options = replace(own, label=None, value=None, time=pair[0], event=pair[1])
    else:
        return Truth.none()
    rows = None
    if own.only and dataset.everyone and facts.keys() == dataset.everyone.facts.keys():
        # The rows that were not asked about may say how a subject's follow-up ended.
        facts, rows = dataset.everyone.facts, np.flatnonzero(dataset.causes == "")
    found = read_outcome(facts, options, dataset.samples, rows)
    if had.start and found.options.start is None and found.options.time == had.time:
        raise InputError(
            f"The study counted {quoted(str(had.time))} from {quoted(had.start)}, which is not "
            'here. Name the column where follow-up starts, or give "" if it starts at 0.',
            "start",
        )
    _ask_if_reversed(found, had, facts, said=own.event_code is not None)
    assert isinstance(found.outcome, Survival)
    from_dates = bool(found.options.start) and holds_dates(facts[str(found.options.start)])
    outcome, remarks = in_the_studys_unit(found.outcome, predictor, own, from_dates)
    return _found(found._replace(outcome=outcome, findings=[*found.findings, *remarks]), source)


def _has_the_same_words(status: Fact | None, had: ReadOptions) -> bool:
    """Words mean here what they meant in the study, while a 1 or a 2 need not."""
    if not status or any(len(code) < 2 or is_number(code) for code in status.levels):
        return False
    events, competing = codes_named(status, had.event_code), codes_named(status, had.competing)
    is_whole = ",".join(events) == had.event_code and ",".join(competing) == (had.competing or "")
    return is_whole and len({*status.levels} - {*events, *competing}) == 1


def _same_endpoint(had: ReadOptions, facts: Facts) -> tuple[str, str] | None:
    def endpoint(time: str | None, event: str | None) -> str | None:
        return endpoint_of(event or "") or endpoint_of(time or "")

    wanted = endpoint(had.time, had.event)
    pairs = survival_choices(facts)
    same = [pair for pair in pairs if wanted and endpoint(*pair) == wanted]
    open_ended = [pair for pair in pairs if not wanted or not endpoint(*pair)]
    if same or len(open_ended) == 1:
        return (same or open_ended)[0]
    if not pairs:
        return None
    question = (
        f"The study's outcome was {quoted(str(had.time))} with {quoted(str(had.event))}. Choose "
        f"the time that is the same endpoint here"
    )
    raise NeedsChoice(question, "time", [time for time, _ in pairs])


def _ask_if_reversed(found: Reading, had: ReadOptions, facts: Facts, said: bool) -> None:
    """The same heading and codes, but the study was told that the other one is the event."""
    status = facts[str(found.options.event)]
    is_alike = find_heading(status.heading, [str(had.event)]) and had.event_code in status.levels
    if not said and is_alike and had.event_code not in str(found.options.event_code).split(","):
        question = (
            f"In the study, {quoted(str(had.event_code))} in {quoted(status.heading)} was the "
            f"event. Say which code is the event here"
        )
        raise NeedsChoice(question, "event_code", status.levels)


def _found(found: Reading, source: Source) -> Truth:
    remarks = found.findings
    headings = found.options.outcome_headings
    if any(not find_heading(heading, source.options.outcome_headings) for heading in headings):
        text = f"The known outcomes were taken from {listed(headings)}."
        remarks = [Finding("outcome-found", text), *remarks]
    rows = np.flatnonzero(found.known)
    return Truth(
        rows, found.outcome if len(rows) else None, remarks=tuple(remarks), options=found.options
    )
