"""Whether a table's samples are its rows or its columns."""

import re
from collections.abc import Collection, Iterator

from efs.data.facts.labels import candidates_in
from efs.data.options import NeedsChoice, Orientation, ReadOptions
from efs.data.reading.parsing.table import Side, Table
from efs.data.vocabulary import (
    CLASS,
    CLASS_LIKE,
    FEATURE_FACT,
    FEATURE_ID,
    SAMPLE_ID,
    STATUS,
    SUBJECT,
    SYMBOL,
    TIME,
    Meaning,
    words,
)
from efs.wording import quoted

MANY_FEATURES = 5000
LIPID = re.compile(r"[A-Za-z][ (_-]*[a-zOP-]{0,2}\d\d:\d\b")
OF_SAMPLES = Meaning.any_of(SUBJECT, Meaning(r"(sample|plate|injection) .*"))


def find_orientation(
    table: Table,
    options: ReadOptions,
    n_labels: int | None = None,
    features: Collection[str] = (),
) -> Orientation:
    for rows, columns in _evidence(table, options, n_labels, features):
        if rows != columns:
            return "rows" if rows > columns else "columns"
    if candidates_in(table.rows.notes) or n_labels == len(table.rows):
        raise _question()
    return "columns" if len(table.rows) > max(MANY_FEATURES, len(table.columns)) else "rows"


def lists_features(table: Table) -> bool:
    """Whether the rows are named as features, so that a "Class" may be their chemistry."""
    names = table.rows.names[:200]
    return (table.id_column or "") in FEATURE_ID or (
        sum(LIPID.search(name) is not None for name in names) > len(names) / 2
    )


def _question(why: str = "Samples could be the rows or the columns.") -> NeedsChoice:
    return NeedsChoice(f"{why} Say which they are", "samples_in", ["rows", "columns"])


def _evidence(
    table: Table,
    options: ReadOptions,
    n_labels: int | None,
    features: Collection[str],
) -> Iterator[tuple[float, float]]:
    """For samples in rows, and for samples in columns; the surest kind first."""
    rows = table.rows
    columns = table.columns
    yield columns.among(features).sum(), rows.among(features).sum()
    yield len(rows) == n_labels, len(columns) == n_labels
    across = [*rows.notes, *columns.names]
    down = [*columns.notes, *rows.names]
    corner = table.id_column or ""
    if corner in CLASS and len(set(columns.names)) <= len(columns) / 2:
        yield False, True  # the headings themselves are the classes
    yield _describes_samples(rows), _describes_samples(columns)
    if lists_features(table):
        yield False, _has_classes(columns, named=True) or any(name in CLASS for name in down)
        if _has_classes(rows, named=True):
            raise _question(
                f"The rows look like features, such as {quoted(rows.names[0])}, but they have "
                "classes as samples do. Samples could be the rows or the columns."
            )
    if options.outcome_headings:
        label = words(options.outcome_headings[0])
        yield label in map(words, across), label in map(words, down)
    yield any(name in CLASS for name in across), any(name in CLASS for name in down)
    yield _has_classes(rows, named=True), _has_classes(columns, named=True)
    yield False, corner in FEATURE_ID
    yield _has_survival(across), _has_survival(down)
    yield _has_classes(rows), _has_classes(columns)
    yield any(n in CLASS_LIKE for n in columns.names), any(n in CLASS_LIKE for n in rows.names)
    yield corner in SAMPLE_ID or corner in SUBJECT, False
    yield False, any(heading in FEATURE_FACT or heading in SYMBOL for heading in rows.notes)


def _has_survival(headings: list[str]) -> bool:
    ends = headings[:30] + headings[-30:]
    return any(h in TIME for h in ends) and any(h in STATUS or h == "status" for h in ends)


def _describes_samples(side: Side) -> bool:
    return sum(heading in OF_SAMPLES for heading in side.notes) > 1


def _has_classes(side: Side, named: bool = False) -> bool:
    return any(not named or heading in CLASS_LIKE for heading in candidates_in(side.notes))
