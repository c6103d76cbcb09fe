"""Making a table's samples its rows, with their sheet beside them."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from efs.data.facts.block import set_aside_sample_facts
from efs.data.facts.joining import (
    SURE,
    Link,
    find_in_sheets,
    join_by_position,
    join_sheet,
    no_match,
)
from efs.data.facts.labels import candidates_in
from efs.data.facts.margins import (
    note_repeated_ids,
    set_aside_assay_facts,
    set_aside_feature_facts,
    set_aside_spike_ins,
)
from efs.data.facts.orientation import find_orientation, lists_features
from efs.data.facts.sheet import sheets_of
from efs.data.options import NeedsChoice, ReadOptions
from efs.data.reading.files import File, OpenFile, SizeCheck, file_name, open_file
from efs.data.reading.formats import cls, read_grids
from efs.data.reading.formats.cls import Labels
from efs.data.reading.limits import check_bytes, check_samples
from efs.data.reading.parsing.grid import texts_of
from efs.data.reading.parsing.table import Table
from efs.data.vocabulary import CLASS, words
from efs.errors import InputError
from efs.runtime.cancel import Progress

# Side tables are read as text, so their decimal mark is never a question.
AS_TEXT = ReadOptions(decimal="point")


@dataclass(frozen=True)
class Expected:
    """What a study will look for in a table of new samples."""

    features: Collection[str] = ()
    headings: Collection[str] = ()


def arrange(table: Table, options: ReadOptions, sheet: File | None, expected: Expected) -> None:
    table.samples_in = options.samples_in or table.samples_in
    in_order, link = _find_sheet(table, options, sheet)
    if table.samples_in is None and link:
        table.samples_in = link.samples_in
    elif table.samples_in is None:
        n_labels = len(in_order.labels) if in_order else None
        table.samples_in = find_orientation(table, options, n_labels, expected.features)
    if table.samples_in == "columns":
        table.transpose()

    sheets = link.sheets if link else []
    kept = {*options.restore, *expected.features}
    in_sheets = {name for each in sheets for column in each.columns for name in column}
    if table.samples_in == "columns":
        set_aside_feature_facts(table, samples=in_sheets)
    else:
        set_aside_assay_facts(table, samples=in_sheets)
    table.has_sheet = bool(sheets or in_order)
    set_aside_sample_facts(table, [*options.headings(), *expected.headings], options.ignore, kept)
    set_aside_spike_ins(table, kept)
    for side, word in ((table.rows, "sample"), (table.columns, "feature")):
        if not side.named:
            side.names = texts_of(f"{word} {name.rpartition(' ')[2]}" for name in side.names)
    note_repeated_ids(table)
    if not len(table.columns) or not len(table.rows):
        raise InputError("No measurements are left: the file has ids and annotations only.")
    check_samples(len(table.rows))

    if in_order:
        join_by_position(table, in_order)
    elif sheets:
        join_sheet(table, sheets)


def _find_sheet(
    table: Table, options: ReadOptions, sheet: File | None
) -> tuple[Labels | None, Link | None]:
    """Classes by position, or else where a sheet or another worksheet lists the samples."""
    if sheet is not None:
        with named_in_errors(sheet) as opened:
            if in_order := cls.read(opened):
                return in_order, None
            grids = list(read_grids(opened, AS_TEXT).values())
            if not (link := find_in_sheets(table, grids)):
                raise no_match(table, list(sheets_of(grids)))
            return None, link
    if not table.other_grids or (_holds_label(table, options) and not lists_features(table)):
        return None, None
    link = find_in_sheets(table, table.other_grids)
    if link and link.share > SURE and not (link.samples_in == "rows" and lists_features(table)):
        return None, link
    return None, None


def _holds_label(table: Table, options: ReadOptions) -> bool:
    """Tell whether the table holds classes itself, whichever way round it is."""
    sides = table.rows, table.columns
    headings = [heading for side in sides for heading in (*side.notes, *side.names)]
    if named := options.outcome_headings:
        return words(named[0]) in map(words, headings)
    return any(candidates_in(side.notes) for side in sides) or any(h in CLASS for h in headings)


@contextmanager
def named_in_errors(
    file: File, progress: Progress | None = None, check: SizeCheck = check_bytes
) -> Iterator[OpenFile]:
    """With the file's name in front of any complaint, as there may be several files."""
    try:
        with open_file(file, progress, check) as opened:
            yield opened
    except NeedsChoice:
        raise
    except InputError as error:
        raise InputError(f"{file_name(file)}: {error.message}", error.option) from error
