"""From files to a `Dataset`."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pandas as pd

from efs.core.cancel import Progress
from efs.data.dataset import Dataset, Decisions
from efs.data.names import made_unique, repeated
from efs.data.options import NeedsChoice, ReadOptions
from efs.data.preparation.proposal import propose_preparation
from efs.data.reading import formats
from efs.data.reading.arranging import annotations
from efs.data.reading.arranging import labels as labelling
from efs.data.reading.arranging.joining import (
    SURE,
    find_in_sheets,
    join_by_position,
    join_sheet,
    no_match,
)
from efs.data.reading.arranging.orientation import find_orientation
from efs.data.reading.arranging.sheet import sheets_of
from efs.data.reading.arranging.symbols import add_symbols, described
from efs.data.reading.files import File, OpenFile, file_name, open_file
from efs.data.reading.formats import cls
from efs.data.reading.limits import check_samples
from efs.data.reading.parsing.grid import texts_of
from efs.data.reading.parsing.table import Side, Table
from efs.data.vocabulary import find_heading
from efs.errors import InputError
from efs.wording import counted, listed

# Side tables are read as text, so their decimal mark is never a question.
AS_TEXT = ReadOptions(decimal="point")


def read_dataset(
    data: File,
    labels: File | None = None,
    label: str | None = None,
    *,
    symbols: File | None = None,
    options: ReadOptions | None = None,
    progress: Progress | None = None,
) -> Dataset:
    """Read measurements and their classes, in any of the formats in docs/formats.md.

    `data`, `labels` (a sample sheet) and `symbols` (an id-to-symbol table) are paths or binary
    files. `label` names the column or row of classes. Bad input raises a `ValueError`.
    """
    options = options or ReadOptions()
    options = replace(options, label=label) if label else options
    with _named_in_errors(data, progress) as opened:
        table = formats.read_table(opened, options)
    _arrange(table, options, labels)
    if symbols is not None:
        with _named_in_errors(symbols) as opened:
            add_symbols(table, formats.read_grids(opened, AS_TEXT).values())
    _drop_empty_samples(table)

    heading = labelling.choose_label(table, options)
    choices = dict.fromkeys([heading, *labelling.label_choices(table)])
    as_read = labelling.read_labels(table, heading)
    annotations.report_unread_samples(table, heading, as_read)
    classes = labelling.regroup(table, as_read, options.classes)
    labelling.check_comparable(classes, heading)
    files = {"data": data, "labels": labels, "symbols": symbols}
    names = {role: file_name(file) for role, file in files.items() if file is not None}
    return _dataset(table, options, names, heading, classes, tuple(choices), Counter(as_read))


def read_samples(
    data: File,
    features: Collection[str] = (),
    label: str | None = None,
    *,
    options: ReadOptions | None = None,
    progress: Progress | None = None,
) -> Dataset:
    """Read samples to predict. Known `features` settle which way round the table is.

    Labels are kept if the column `label`, or else `class`, is there; a missing one is "".
    """
    options = replace(options or ReadOptions(), label=label)
    with _named_in_errors(data, progress) as opened:
        table = formats.read_table(opened, options)
    _arrange(table, options, features=features)
    _measured(table)  # a sample with no values stays, to be shown without an answer
    notes = table.rows.notes
    found = (find_heading(name, notes) for name in (label, table.label, "class") if name)
    heading = next(filter(None, found), None)
    classes = labelling.cleaned(notes[heading], rescue_na=False) if heading else None
    if classes is not None and not any(classes):
        classes = None
    return _dataset(table, options, {"data": file_name(data)}, heading or "class", classes, (), {})


@contextmanager
def _named_in_errors(file: File, progress: Progress | None = None) -> Iterator[OpenFile]:
    """With the file's name in front of any complaint, as there may be three files."""
    try:
        with open_file(file, progress) as opened:
            yield opened
    except NeedsChoice:
        raise
    except InputError as error:
        raise InputError(f"{file_name(file)}: {error.message}", error.option) from error


def _arrange(
    table: Table, options: ReadOptions, labels: File | None = None, features: Collection[str] = ()
) -> None:
    """Make the samples rows, with their sheet beside them, and leave only features as columns."""
    table.samples_in = options.samples_in or table.samples_in
    in_order, link = None, None
    if labels is not None:
        with _named_in_errors(labels) as opened:
            if not (in_order := cls.read(opened)):
                grids = list(formats.read_grids(opened, AS_TEXT).values())
                if not (link := find_in_sheets(table, grids)):
                    raise no_match(table, list(sheets_of(grids)))
    elif table.other_grids and not features and not labelling.has_label(table, options):
        link = find_in_sheets(table, table.other_grids)
        link = link if link and link.share > SURE else None
    sheets = link.sheets if link else []

    if table.samples_in is None:
        n_labels = len(in_order.labels) if in_order else None
        table.samples_in = (
            link.samples_in if link else find_orientation(table, options, n_labels, features)
        )
    if table.samples_in == "columns":
        table.transpose()
    annotations.set_aside_sample_facts(table, options, kept={*options.restore, *features})
    if table.samples_in == "columns":
        in_sheets = {name for sheet in sheets for column in sheet.columns for name in column}
        annotations.set_aside_feature_facts(table, samples=in_sheets)
    for side, word in ((table.rows, "sample"), (table.columns, "feature")):
        if not side.named:
            side.names = texts_of(f"{word} {name.rpartition(' ')[2]}" for name in side.names)
    annotations.report_unread_numbers(table)
    annotations.refuse_long_table(table)
    annotations.note_repeated_ids(table)
    if not len(table.columns) or not len(table.rows):
        raise InputError("No measurements are left: the file has ids and annotations only.")
    check_samples(len(table.rows))
    if in_order:
        join_by_position(table, in_order)
    elif sheets:
        join_sheet(table, sheets)


def _measured(table: Table) -> np.ndarray:
    """Which samples have any value."""
    measured = np.zeros(len(table.grid.numbers), bool)
    for left in range(0, len(table.columns), 2048):
        numbers = table.grid.numbers[:, table.columns.positions[left : left + 2048]]
        measured |= (~np.isnan(numbers) & ((numbers != 0) | (not table.zero_is_missing))).any(
            axis=1
        )
        if measured[table.rows.positions].all():
            break
    if not measured[table.rows.positions].any():
        raise InputError("No sample has any value. Check that this is the file of measurements.")
    return measured[table.rows.positions]


def _drop_empty_samples(table: Table) -> None:
    if (measured := _measured(table)).all():
        return
    table.warn(
        "empty-samples",
        f"Left out {counted((~measured).sum(), 'sample')} with no values: "
        f"{listed(table.rows.names[~measured])}.",
    )
    table.rows.keep(measured)


def _dataset(
    table: Table,
    options: ReadOptions,
    files: dict[str, str],
    heading: str,
    classes: np.ndarray | None,
    label_choices: tuple[str, ...],
    classes_as_read: dict[str, int],
) -> Dataset:
    annotations.report_text(table)
    values = table.cut(table.grid.numbers)
    if table.zero_is_missing:
        values[values == 0] = np.nan
    samples, features = _names(table, table.rows, "sample"), _names(table, table.columns, "feature")
    proposal, reason = propose_preparation(values, table.format, table.preparation)
    assert table.samples_in
    decisions = Decisions(
        format=table.format,
        samples_in=table.samples_in,
        id_column=table.id_column,
        id_choices=table.id_choices,
        worksheet=table.worksheet,
        worksheets=table.worksheets,
        label_choices=label_choices,
        classes=dict(classes_as_read),
        not_features=table.not_features,
        proposal=proposal,
        reason=reason,
    )
    for side in (table.rows, table.columns):
        if not repeated(side.names):
            side.notes = {h: note for h, note in side.notes.items() if (note != side.names).any()}
    sample_notes = {
        "split" if name.lower() == "split" else name: note
        for name, note in table.rows.notes.items()
        if name != heading
    }
    return Dataset(
        values=values,
        samples=samples,
        features=features,
        labels=None if classes is None else classes.astype(str),
        name=files["data"],
        label_name=heading,
        sample_annotations=pd.DataFrame(sample_notes, index=range(len(samples)), dtype=str),
        feature_annotations=pd.DataFrame(described(table.columns), range(len(features)), dtype=str),
        preparation=options.prepare or proposal,
        warnings=tuple(table.warnings),
        options=options,
        files=files,
        decisions=decisions,
        repeated=tuple(repeated(table.columns.names)),
    )


def _names(table: Table, side: Side, word: str) -> list[str]:
    if twice := repeated(side.names):
        table.warn(
            "repeated-names",
            f"{counted(len(twice), f'{word} name')} came more than once: {listed(twice)}. Each "
            f"{word} was kept, the later ones with __2, __3 and so on after the name.",
        )
    return made_unique(side.names)
