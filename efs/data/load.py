"""From files to a `Dataset`."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from efs.data.dataset import Assay, Dataset, Decisions
from efs.data.facts import annotations, outcomes
from efs.data.facts import labels as labelling
from efs.data.facts.joining import (
    SURE,
    find_in_sheets,
    join_by_position,
    join_sheet,
    no_match,
)
from efs.data.facts.orientation import find_orientation, lists_features
from efs.data.facts.sheet import sheets_of
from efs.data.facts.symbols import add_symbols, described
from efs.data.names import made_unique, repeated
from efs.data.options import NeedsChoice, ReadOptions
from efs.data.proposal import as_proposed
from efs.data.reading import formats
from efs.data.reading.files import File, OpenFile, file_name, open_file
from efs.data.reading.formats import cls
from efs.data.reading.limits import check_samples
from efs.data.reading.parsing.cells import NO_CYCLE, TOO_LOW
from efs.data.reading.parsing.grid import texts_of
from efs.data.reading.parsing.table import FULL_HEADING, Side, Table
from efs.data.vocabulary import CLASS_LIKE, find_heading
from efs.errors import InputError
from efs.runtime.cancel import Progress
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
    needs_outcome: bool = False,
    **roles: Any,
) -> Dataset:
    """Read measurements and their outcome, in any of the formats in docs/formats.md.

    `data`, `labels` (a sample sheet) and `symbols` (an id-to-symbol table) are paths or binary
    files. `label` names the column or row of classes. Any other reading option can be given by
    name, as in `time="os_months"`. A table with no outcome at all is read as samples to predict,
    unless it `needs_outcome`. Bad input raises a `ValueError`.
    """
    options = ReadOptions.from_json((options or ReadOptions()).to_json() | roles)
    options = options.revised(label=label, classes=options.classes) if label else options
    table, names = _table(data, labels, symbols, options, progress)
    _drop_empty_samples(table)
    with _with_lost_samples(table):
        options = outcomes.with_outcome(table, options)
        annotations.report_sample_facts(table, options)
        if heading := options.time or options.value:
            outcome = outcomes.read_outcome(table, options)
            return _dataset(table, options, names, {}, label_name=heading, outcome=outcome)
        try:
            heading = labelling.choose_label(table, options)
        except labelling.NoOutcome:
            if needs_outcome:
                raise
            return _dataset(table, options, names, {})
        as_read = labelling.read_labels(table, heading)
        annotations.report_unread_samples(table, heading, as_read)
        classes = labelling.regroup(table, as_read, options.classes).astype(str)
        labelling.check_comparable(classes, heading)
    unmerged = np.array([name for name in as_read if options.classes.get(name, name)])
    sizes = dict(Counter(as_read))
    return _dataset(table, options, names, sizes, classes, heading, unmerged=unmerged)


def read_samples(
    data: File,
    features: Collection[str] = (),
    label: str | None = None,
    *,
    labels: File | None = None,
    symbols: File | None = None,
    options: ReadOptions | None = None,
    progress: Progress | None = None,
) -> Dataset:
    """Read samples to predict. Known `features` settle which way round the table is.

    Labels are kept if the column `label`, or else `class`, is there; a missing one is "". Any
    other outcome, and the covariates, stay among the annotations.
    """
    options = (options or ReadOptions()).revised(label=label) if label else options or ReadOptions()
    table, files = _table(data, labels, symbols, options, progress, features)
    _measured(table)  # a sample with no values stays, to be shown without an answer
    notes = table.rows.notes
    obvious = labelling.obvious_label(table) or ""
    wanted = [options.label, table.label, "class", obvious if obvious in CLASS_LIKE else None]
    wanted *= not (options.time or options.value)
    heading = next(filter(None, (find_heading(name, notes) for name in wanted if name)), None)
    classes = labelling.cleaned(notes[heading], rescue_na=False).astype(str) if heading else None
    if classes is not None:
        classes = np.array([options.classes.get(name, name) or "" for name in classes])
        classes = classes if any(classes) else None
    return _dataset(table, replace(options, covariates=()), files, {}, classes, heading or "class")


def _table(
    data: File,
    labels: File | None,
    symbols: File | None,
    options: ReadOptions,
    progress: Progress | None,
    features: Collection[str] = (),
) -> tuple[Table, dict[str, str]]:
    """With its sheet and symbols; and the files' names."""
    with _named_in_errors(data, progress) as opened:
        table = formats.read_table(opened, options)
    _arrange(table, options, labels, features)
    if symbols is not None:
        with _named_in_errors(symbols) as opened:
            add_symbols(table, formats.read_grids(opened, AS_TEXT).values())
    elif table.other_grids and not table.has_sheet:
        add_symbols(table, table.other_grids, required=False)
    annotations.note_controls(table)
    files = {"data": data, "labels": labels, "symbols": symbols}
    return table, {role: file_name(file) for role, file in files.items() if file is not None}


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


@contextmanager
def _with_lost_samples(table: Table) -> Iterator[None]:
    """Too few classes may be left only because samples found no row in the sheet."""
    try:
        yield
    except NeedsChoice:
        raise
    except InputError as error:
        lost = [text for text in table.warnings if text.code in ("not-in-sheet", "empty-samples")]
        raise InputError(" ".join([*lost, error.message]), error.option) from error


def _arrange(
    table: Table, options: ReadOptions, labels: File | None = None, features: Collection[str] = ()
) -> None:
    """Make the samples rows, with their sheet beside them, and leave only features as columns."""
    table.samples_in = options.samples_in or table.samples_in
    in_order = None
    link = None
    if labels is not None:
        with _named_in_errors(labels) as opened:
            if not (in_order := cls.read(opened)):
                grids = list(formats.read_grids(opened, AS_TEXT).values())
                if not (link := find_in_sheets(table, grids)):
                    raise no_match(table, list(sheets_of(grids)))
    elif table.other_grids:
        if not labelling.has_label(table, options) or lists_features(table):
            link = find_in_sheets(table, table.other_grids)
        sure = (
            link and link.share > SURE and not (link.samples_in == "rows" and lists_features(table))
        )
        link = link if sure else None
    sheets = link.sheets if link else []

    if table.samples_in is None:
        n_labels = len(in_order.labels) if in_order else None
        table.samples_in = (
            link.samples_in if link else find_orientation(table, options, n_labels, features)
        )
    if table.samples_in == "columns":
        table.transpose()
    kept = {*options.restore, *features}
    in_sheets = {name for sheet in sheets for column in sheet.columns for name in column}
    annotations.set_aside_sample_facts(table, options, kept)
    if table.samples_in == "columns":
        annotations.set_aside_feature_facts(table, samples=in_sheets)
    else:
        annotations.set_aside_assay_facts(table, samples=in_sheets)
    annotations.set_aside_spike_ins(table, kept)
    for side, word in ((table.rows, "sample"), (table.columns, "feature")):
        if not side.named:
            side.names = texts_of(f"{word} {name.rpartition(' ')[2]}" for name in side.names)
    annotations.report_unread_numbers(table)
    annotations.note_repeated_ids(table)
    if not len(table.columns) or not len(table.rows):
        raise InputError("No measurements are left: the file has ids and annotations only.")
    check_samples(len(table.rows))
    annotations.note_controls(table)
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
    classes_as_read: dict[str, int],
    labels: np.ndarray | None = None,
    label_name: str = "class",
    **more: Any,
) -> Dataset:
    annotations.report_text(table)
    values = _values(table)
    gaps = annotations.gap_words(table)
    samples = _names(table, table.rows, "sample")
    features = _names(table, table.columns, "feature")
    if annotations.drop_failed_cycles(table, values):
        table.ct = True
    assay = Assay(
        kind=table.preparation,
        says_low=table.zero_is_missing or any(map(TOO_LOW.fullmatch, gaps)),
        says_ct=table.ct or any(map(NO_CYCLE.fullmatch, gaps)),
    )
    assert table.samples_in
    decisions = Decisions(
        format=table.format,
        samples_in=table.samples_in,
        id_column=table.id_column,
        id_choices=table.id_choices,
        worksheet=table.worksheet,
        worksheets=table.worksheets,
        label_choices=tuple(
            dict.fromkeys([label_name] * (labels is not None) + labelling.label_choices(table))
        ),
        survival_choices=tuple(outcomes.survival_pairs(table.rows.notes)),
        value_choices=tuple(outcomes.value_choices(table.rows.notes)),
        classes=classes_as_read,
        not_features=table.not_features,
        assay=assay,
    )
    for side in (table.rows, table.columns):
        if not repeated(side.names):
            side.notes = {h: note for h, note in side.notes.items() if (note != side.names).any()}
    sample_notes = {
        "split" if name.lower() == "split" else name: note
        for name, note in table.rows.notes.items()
        if name != FULL_HEADING and (name != label_name or labels is None)
    }
    dataset = Dataset(
        values=values,
        samples=samples,
        features=features,
        labels=labels,
        name=files["data"].encode(errors="replace").decode(),  # bytes that the locale cannot spell
        label_name=label_name,
        sample_annotations=pd.DataFrame(sample_notes, index=range(len(samples)), dtype=str),
        feature_annotations=pd.DataFrame(described(table.columns), range(len(features)), dtype=str),
        warnings=tuple(table.warnings),
        options=options,
        files=files,
        decisions=decisions,
        repeated=tuple(repeated(table.columns.names)),
        controls=_unlabelled_controls(table),
        **more,
    )
    return as_proposed(dataset)


def _values(table: Table) -> np.ndarray:
    values = table.cut(table.grid.numbers)
    if table.zero_is_missing:
        values[values == 0] = np.nan
    return values


def _unlabelled_controls(table: Table) -> dict[str, np.ndarray]:
    rows = np.setdiff1d(list(table.controls), table.rows.positions).astype(int)
    kinds = np.array([table.controls[row] for row in rows.tolist()])
    sides = {str(kind): Side.numbered(rows[kinds == kind], "row") for kind in set(kinds)}
    return {kind: _values(replace(table, rows=side)) for kind, side in sides.items()}


def _names(table: Table, side: Side, word: str) -> list[str]:
    if twice := repeated(side.names):
        table.warn(
            "repeated-names",
            f"{counted(len(twice), f'{word} name')} came more than once: {listed(twice)}. Each "
            f"{word} was kept, the later ones with __2, __3 and so on after the name.",
        )
    return made_unique(side.names)
