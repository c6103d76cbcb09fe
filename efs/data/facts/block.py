"""Where the assay's block of numbers lies, and so which numbers only describe the samples.

A column's place decides. Neither its scale nor its name does so alone, and where only those two
speak against it, the user is asked. Samples are rows by now.
"""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import takewhile
from typing import Self

import numpy as np

from efs.biology.genes import approved
from efs.data.facts.column import Fact
from efs.data.facts.facts import Facts
from efs.data.facts.follow_up import may_be_follow_up, named_entries, survival_choices
from efs.data.facts.numbers import cell_of
from efs.data.facts.status import SURVIVAL, endpoint_of
from efs.data.reading.parsing.cells import TOO_HIGH, TOO_LOW
from efs.data.reading.parsing.table import Table
from efs.data.taxa import is_unassigned, ranks_of
from efs.data.vocabulary import (
    ANY_ID,
    BATCH,
    CLASS,
    CLASS_LIKE,
    DESIGN,
    REFERENCE_GENE,
    SAMPLE_FACT,
    SAMPLE_ID,
    SUBJECT,
    SUMMARY,
    UNQUALIFIED_CLASS,
    Meaning,
    words,
)
from efs.wording import listed

RESERVED = ("sample", "class", "split", "subject", "time", "event", "competing", "value")
EDGE = 30  # columns: facts stand within so many of the table's ends, or of one another
FEWEST_IDS = 6
LARGEST_SCORE = 120  # ages and percentages stay below it too
SAMPLED = 200  # of the block's columns, to see what they are like
ABOUT_SAMPLES = Meaning.any_of(ANY_ID, BATCH, CLASS_LIKE, DESIGN, SAMPLE_ID, SUBJECT, SUMMARY)
_COULD_BE_A_GENE = re.compile(r"(?!BMI)[A-Z]{1,4}")


@dataclass(frozen=True)
class Likeness:
    """What most of a table's columns are like."""

    styles: Counter[str]
    series: str | None  # as "gene_" in gene_1, gene_2 and so on
    has_fractions: bool
    typical: tuple[float, float]  # the range of the columns' medians
    spread: float  # of a typical column

    @classmethod
    def of(cls, table: Table) -> Self:
        n = len(table.columns)
        places = np.unique(np.linspace(n // 5, n - 1 - n // 10, SAMPLED).astype(int))
        columns = [numbers for at in places if len(numbers := table.column_numbers(at))]
        medians = [float(np.median(numbers)) for numbers in columns] or [0.0]
        names = table.columns.names[places]
        stem, count = Counter(name.rstrip("0123456789") for name in names).most_common(1)[0]
        return cls(
            Counter(map(_style, names)),
            stem if count > max(len(names) / 2, 1) else None,
            sum((numbers % 1).any() for numbers in columns) >= 0.75 * len(places),
            (min(medians), max(medians)),
            float(np.median([numbers.std(dtype=float) for numbers in columns] or [0])),
        )

    def in_series(self, name: str) -> bool:
        return name[-1:].isdecimal() and name.rstrip("0123456789") == self.series

    def has_name(self, name: str) -> bool:
        return _style(name) in self.styles

    def has_values(self, numbers: np.ndarray, name: str) -> bool:
        if not len(numbers):
            return True
        low, high = self.typical
        # What is spelled like a gene, such as ACTB among Ct values, may lie farther out.
        reach = max(high - low, 3 * self.spread, abs(high) * name.isupper())
        in_range = low - reach <= np.median(numbers) <= high + reach
        return bool(in_range and not self.lacks_fractions(numbers))

    def lacks_fractions(self, numbers: np.ndarray) -> bool:
        return bool(self.has_fractions and numbers.any() and not (numbers % 1).any())


def _is_gene(name: str) -> bool:
    """Tell whether this is a gene's approved symbol, as written for humans or for mice."""
    return name[:1].isupper() and approved(name, "human") == name.upper()


def _style(name: str) -> str:
    """How a name begins: "A0" for TP53 and P10636, "a" for glucose and Alanine."""
    runs = re.findall(r"\d+|[^\W\d_]+", name)[:2]
    return "".join("0" if run.isdecimal() else "A" if run.isupper() else "a" for run in runs)


def set_aside_sample_facts(
    table: Table, named: Collection[str], ignored: Collection[str], kept: Collection[str]
) -> None:
    """Move the `named` and `ignored` columns out of the features, and any others that are facts."""
    side = table.columns
    loosely = {words(name) for name in {*named} - {*side.names}}
    is_named = side.among([*named, *ignored])
    if loosely:
        is_named |= np.array([words(name) in loosely for name in side.names])
    found = np.zeros(len(side), bool)
    if len(side) and not table.only_values:
        found, doubtful = _facts_among(table, is_named)
        found &= ~side.among(kept) & ~is_named
        table.doubtful = tuple(side.names[found & doubtful])
    if totals := [name for name in side.names[found] if name in SUMMARY]:
        table.warn("totals", f"Left out {listed(totals)}: a summary of the other values.")
    table.not_features += tuple(side.names[found])
    table.columns_to_notes(found | is_named)


def _facts_among(table: Table, is_named: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mark the columns that describe the samples, and those of them that are in doubt."""
    names = table.columns.names
    usual = Likeness.of(table)
    found = table.columns.among(RESERVED) | _marked(table) | _numberings(table, usual)
    anchors = found.copy()
    known = np.zeros(len(names), bool)
    doubtful = np.zeros(len(names), bool)
    for at, name in enumerate(names):
        # Amid the features, REP is a gene.
        at_edge = min(at, len(names) - at) <= EDGE
        if at_edge and name in ABOUT_SAMPLES and _describes_samples(table, at):
            found[at] = True
            anchors[at] = not usual.has_name(name)
        elif name in SAMPLE_FACT or (at_edge and (endpoint_of(name) or name in SURVIVAL)):
            is_odd = not usual.has_values(table.column_numbers(at), name)
            is_fact = name in SAMPLE_FACT and not _COULD_BE_A_GENE.fullmatch(name)
            known[at] = is_odd or is_fact or (not usual.has_name(name) and " " in words(name))
            found[at] |= is_odd and name in SAMPLE_FACT
            anchors[at] |= found[at] and at_edge
        elif is_named[at]:
            anchors[at] = not usual.has_name(name)
    if known.mean() >= 0.5:  # a table of such facts has no other features
        classes = found & np.array([name in UNQUALIFIED_CLASS for name in names])
        return table.columns.among([*RESERVED, *_follow_up(table)]) | classes, doubtful
    if not table.declares_roles:
        found |= _outside_the_block(table, anchors, usual)

    for end in (range(len(names)), range(len(names))[::-1]):
        for at in end[: 2 * EDGE]:
            if not (found[at] or is_named[at] or known[at]):
                if not _is_unlike(table, at, usual):
                    break
                doubtful[at] = _may_be_measured(table, at, usual)
            found[at] = True
    return found if not (found | is_named).all() else table.columns.among(RESERVED), doubtful


def _follow_up(table: Table) -> list[str]:
    """Name the columns that make a survival time with its status, and any entry of that time."""
    side = table.columns
    cells = (table.grid.text(table.rows.positions, at) for at in side.positions)
    facts = Facts.of(table.rows.notes | dict(zip(side.names, cells, strict=True)))
    pairs = survival_choices(facts)
    entries = [each.heading for time, _ in pairs for each in named_entries(facts[time], facts)]
    return [*entries, *(heading for pair in pairs for heading in pair)]


def _is_unlike(table: Table, at: int, usual: Likeness) -> bool:
    """In its name and in its values, at the edge of a block that is large enough to tell."""
    if table.declares_roles or len(table.columns) < 10:
        return False
    name = table.columns.names[at]
    if is_unassigned(name) or ranks_of(name) or name in REFERENCE_GENE:  # part of the assay
        return False
    is_alike = usual.has_name(name) or usual.has_values(table.column_numbers(at), name)
    return not is_alike and not _is_gene(name)


def _may_be_measured(table: Table, at: int, usual: Likeness) -> bool:
    """Only small whole numbers among fractions, such as scores and codes, are surely not."""
    numbers = table.column_numbers(at)
    kinds = table.grid.kinds[table.rows.positions, table.columns.positions[at]]
    is_score = usual.lacks_fractions(numbers) and np.abs(numbers).max() <= LARGEST_SCORE
    return not is_score or bool(np.isin(kinds, (TOO_LOW, TOO_HIGH)).any())


def _outside_the_block(table: Table, anchors: np.ndarray, usual: Likeness) -> np.ndarray:
    """The short runs of numbers that other facts part from the longest."""
    side = table.columns
    texts = [
        at
        for heading, at in table.rows.note_positions.items()
        if not usual.in_series(heading) and not _holds_measurements(table.rows.notes.get(heading))
    ]
    runs = np.searchsorted(np.sort([*texts, *side.positions[anchors]]), side.positions)
    sizes = np.bincount(runs, ~anchors)
    outside = (runs != sizes.argmax()) & (sizes[runs] <= EDGE)
    outside &= [not usual.in_series(name) for name in side.names]
    outside &= (outside & ~anchors).sum() < sizes.max() >= 5
    for at in np.flatnonzero(outside & ~anchors).tolist():
        name = side.names[at]
        outside[at] = not (usual.has_values(table.column_numbers(at), name) and _is_gene(name))
    return outside


def _holds_measurements(note: np.ndarray | None) -> bool:
    """A feature's column is text if it has units, and parts nothing then."""
    cells = [] if note is None else [cell_of(text) for text in note[:50]]
    return sum(bool(cell and cell.as_point % 1) for cell in cells) > len(cells) / 2


def _marked(table: Table) -> np.ndarray:
    """OmicLearn marks its clinical columns with an underscore, and so its outcome too."""

    def is_marked(name: str) -> bool:
        return name.startswith("_") and not name.startswith("__")

    marked = np.array([is_marked(name) for name in table.columns.names])
    headings = [*table.rows.notes, *table.columns.names[:EDGE], *table.columns.names[-EDGE:]]
    outcomes = [h for h in headings if h in CLASS_LIKE or (h in table.rows.notes and is_marked(h))]
    in_use = not table.has_sheet and (not outcomes or any(map(is_marked, outcomes)))
    return marked & (marked.mean() < 0.9 and in_use)


def times_beside_the_facts(table: Table) -> list[str]:
    """The block's outermost columns, where they are unlike the rest and could be durations."""
    if table.only_values or table.has_sheet:
        return []
    usual = Likeness.of(table)
    found = []
    for at in {0, len(table.columns) - 1}:
        name = table.columns.names[at]
        is_whole = usual.has_fractions and not (table.column_numbers(at) % 1).any()
        texts = table.grid.text(table.rows.positions, table.columns.positions[at])
        if (is_whole or not usual.has_name(name)) and may_be_follow_up(Fact(name, texts)):
            found.append(name)
    return found


def _numberings(table: Table, usual: Likeness) -> np.ndarray:
    """Whole numbers at either end of a table of fractions, that run as ids and bar codes do."""
    n = len(table.columns)
    found = np.zeros(n, bool)
    if not usual.has_fractions:
        return found
    for end in (range(min(n, EDGE)), range(n - 1, max(n - EDGE, 0), -1)):
        for at in takewhile(lambda at: not (table.column_numbers(at) % 1).any(), end):
            codes = np.unique(table.column_numbers(at))
            if len(codes) >= FEWEST_IDS and codes[0] > 0:
                counts_rows = len(codes) == len(table.rows) == np.ptp(codes) + 1  # the audit's
                dense = np.ptp(codes) < max(2 * len(codes), codes[0] / 100)
                name = table.columns.names[at]
                found[at] = dense and not (counts_rows or usual.in_series(name) or _is_gene(name))
    return found


def _describes_samples(table: Table, column: int) -> bool:
    name = table.columns.names[column]
    numbers = table.column_numbers(column)
    if name in SUMMARY:
        return column >= len(table.columns) - 3 and _sums_up(table, column)
    if name in CLASS or name in SAMPLE_ID:
        return True
    if (numbers % 1).any():
        return False
    # Genes have names such as LAB and Y too, so codes must also repeat like codes.
    is_id = name in ANY_ID or name in SUBJECT or name in DESIGN
    return is_id or len(set(numbers)) <= max(len(numbers) / 2, 2)


def _sums_up(table: Table, column: int) -> bool:
    """A "Total" or "Mean" may be a feature in its own right, so do the sum."""
    numbers = table.grid.numbers[np.ix_(table.rows.positions[:5], table.columns.positions)]
    parts = numbers[:, [name not in SUMMARY for name in table.columns.names]].astype(float)
    total = np.nansum(parts, axis=1)
    candidates = (total, total / max(parts.shape[1], 1))
    return any(np.allclose(numbers[:, column], value, rtol=0.02) for value in candidates)
