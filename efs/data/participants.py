"""Who was studied: Table 1, and the flow of samples from the files to the analysis."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from efs.data.design import Design
from efs.data.facts.dates import months_in_words
from efs.data.facts.facts import Facts
from efs.outcomes import Classes, Survival, Values
from efs.outcomes.base import quartiles_in_words

MOST_GROUPS = 6
MOST_LEVELS = 8
FEW_NUMBERS = 5  # so few different ones are codes


class Participants(NamedTuple):
    table: list[list[str]]  # the headings first
    flow: list[tuple[str, int]]  # the samples in the files, each exclusion, and those analysed


class Column(NamedTuple):
    heading: str
    cells: np.ndarray  # numbers with NaN, or texts with "", for what is not known
    holds_dates: bool = False


def participants_of(
    design: Design,
    facts: Facts | None = None,
    left_out: dict[str, int] | None = None,
    named: Sequence[str] = (),
) -> Participants:
    """Describe the design's samples, whose `facts` these are. Without `left_out` there is no flow.

    The table is published, so a fact that the study does not use is in it only if it is `named`.
    """
    groups = _groups(design)
    table = [["", *groups], ["Samples", *(f"{rows.sum():,}" for rows in groups.values())]]
    if design.n_subjects < len(design):
        counts = (len(set(design.subjects[rows])) for rows in groups.values())
        table.append(["Subjects", *map("{:,}".format, counts)])
    for column in _columns(design, facts or Facts(), named):
        table += _rows(column, list(groups.values()))
    if left_out is None:
        return Participants(table, [])
    steps = [(reason, int(count)) for reason, count in left_out.items() if count]
    total = len(design) + sum(count for _, count in steps)
    return Participants(table, [("In the files", total), *steps, ("Analysed", len(design))])


def _groups(design: Design) -> dict[str, np.ndarray]:
    outcome = design.outcome
    groups = {"All": np.ones(len(design), bool)}
    if isinstance(outcome, Survival):
        own = {"With the event": outcome.events, "Without": ~outcome.ended}
        if outcome.competing is not None:
            own |= {"With a competing event": outcome.competing, "Censored": own.pop("Without")}
    else:
        own = {name: outcome.categories.labels == name for name in outcome.categories.names}
        own = {f"{name} " if name in groups else name: rows for name, rows in own.items()}
    return groups | {n: rows for n, rows in own.items() if rows.any() and len(own) <= MOST_GROUPS}


def _columns(design: Design, facts: Facts, named: Sequence[str]) -> Iterator[Column]:
    outcome = design.outcome
    if isinstance(outcome, Survival):
        yield Column(outcome.times_title, outcome.times)
    elif isinstance(outcome, Values):
        yield Column(outcome.name, outcome.as_read(outcome.y))
    elif isinstance(outcome, Classes) and outcome.n_outputs > MOST_GROUPS:
        yield Column(outcome.name, outcome.labels)
    covariates = design.covariates
    for name, block in covariates.blocks().items() if covariates else ():
        assert covariates
        levels = np.array([*covariates.levels[name], ""])
        codes = np.where(np.isnan(block[:, 0]), -1, block.argmax(axis=1))
        holds_dates = name in facts and facts[name].is_written_as_dates
        yield Column(name, levels[codes] if covariates.levels[name] else block[:, 0], holds_dates)
    yield from _named(facts, design, named)
    if design.sites is not None:
        yield Column("Site", design.sites)
    for number, name in enumerate(design.tables if design.missing_tables is not None else ()):
        if not (has := design.having([number])).all():
            yield Column(f"Has {name}", np.where(has, "yes", "no"))


def describable(facts: Facts) -> list[str]:
    """List the facts that could be added to the table. Ids and dates would single people out."""
    return [
        heading
        for heading, fact in facts.items()
        if facts.role_of(heading) == "note" and fact.kind in ("number", "category") and fact.levels
    ]


def _named(facts: Facts, design: Design, named: Sequence[str]) -> Iterator[Column]:
    taken = design.covariates.levels if design.covariates else {}
    wanted = {fact.heading for fact in map(facts.find, named) if fact} & {*describable(facts)}
    for heading, fact in facts.items():
        if heading in taken or not (heading in wanted or facts.role_of(heading) == "visit"):
            continue
        if fact.kind == "number":
            unit = f" ({fact.unit})" if fact.unit and fact.unit not in heading else ""
            yield Column(heading + unit, fact.numbers)
        elif fact.kind == "category":
            yield Column(heading, fact.codes)


def _rows(column: Column, groups: list[np.ndarray]) -> Iterator[list[str]]:
    heading, cells, holds_dates = column

    def counts(title: str, which: np.ndarray) -> list[str]:
        return [title, *(f"{which[rows].sum():,} ({which[rows].mean():.0%})" for rows in groups)]

    is_number = cells.dtype.kind in "fi"
    known = ~np.isnan(cells) if is_number else cells != ""
    levels, sizes = np.unique(cells[known], return_counts=True)
    if holds_dates or (is_number and len(levels) > FEW_NUMBERS):
        in_words = months_in_words if holds_dates else partial(quartiles_in_words, digits=3)
        parts = (cells[rows & known] for rows in groups)
        yield [
            f"{heading}, median (IQR)",
            *(in_words(p) if p.size else "" for p in parts),
        ]
    else:
        shown = np.sort(levels[np.argsort(-sizes, kind="stable")[: 2 * MOST_LEVELS]])
        for level in shown:
            yield counts(f"{heading}: {f'{level:g}' if is_number else level}", cells == level)
        if len(shown) < len(levels):
            yield counts(
                f"{heading}: {len(levels) - len(shown):,} others", known & ~np.isin(cells, shown)
            )
    if not known.all():
        yield counts(f"{heading}: not known", ~known)
