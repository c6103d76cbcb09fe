"""From files to a `Dataset`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from efs.data.asking import ask, without_outcome
from efs.data.dataset import Dataset
from efs.data.facts.arranging import Expected
from efs.data.facts.assays import TABLE, Tables, read_tables, title_of
from efs.data.facts.block import times_beside_the_facts
from efs.data.facts.facts import Facts
from efs.data.facts.joining import take_unlisted
from efs.data.facts.margins import unread_numbers, unread_samples, with_stated_preparation
from efs.data.facts.symbols import add_gene_names, described
from efs.data.names import made_unique, repeated
from efs.data.options import ReadOptions
from efs.data.outcome_choice import NoOutcome
from efs.data.reading.files import file_name
from efs.data.reading.measurements import measurements_of
from efs.data.reading.parsing.table import FULL_HEADING, Notes, Side, Table
from efs.data.samples import Assay, Layout, SampleSet, side_by_side
from efs.runtime.cancel import Progress
from efs.wording import counted, listed


def read_dataset(
    data: Any,
    labels: Any = None,
    label: str | None = None,
    *,
    tables: Mapping[str, Any] | None = None,
    symbols: Any = None,
    options: ReadOptions | None = None,
    progress: Progress | None = None,
    needs_outcome: bool = False,
    **reading: Any,
) -> Dataset:
    """Read measurements and their outcome, in any of the formats in docs/formats.md.

    Parameters
    ----------
    data : path, binary file, DataFrame or AnnData; or a dict of them
        The table of measurements, either way round; or several on the same samples, by name.
    labels : path, binary file, DataFrame or AnnData, optional
        A sample sheet, which is joined by id.
    label : str, optional
        The column or row of classes.
    tables : dict, optional
        Further tables, by name. `data` is then named by its file's stem.
    symbols : path, binary file or DataFrame, optional
        A table of the features' ids with their symbols.
    needs_outcome : bool
        Refuse a table with no outcome at all, instead of reading it as samples to predict.
    **reading
        Any reading key, as in ``time="os_months"`` or ``covariates=["age"]``.

    Returns
    -------
    Dataset

    Raises
    ------
    ValueError
        If the input is bad or ambiguous. The message names the cause and the way out.
    """
    options = ReadOptions.from_json((options or ReadOptions()).to_json() | reading)
    if label:
        options = options.revised(label=label, classes=options.classes)
    if isinstance(data, Mapping):
        tables = {**data, **(tables or {})}
        data = None
    files = {"data": data, "labels": labels, "symbols": symbols}
    files |= {f"{TABLE}{name}": table for name, table in (tables or {}).items()}
    return read_files(files, options, progress, needs_outcome)


def read_files(
    files: Mapping[str, Any],
    options: ReadOptions,
    progress: Progress | None = None,
    needs_outcome: bool = False,
) -> Dataset:
    """Read the files, which are given by their roles, and ask the options' question of them."""
    everyone = read_samples(files, options, Expected(), progress)
    try:
        return ask(everyone, everyone.options)
    except NoOutcome:
        if needs_outcome:
            raise
        return without_outcome(everyone, everyone.options)


def read_samples(
    files: Mapping[str, Any],
    options: ReadOptions,
    expected: Expected,
    progress: Progress | None = None,
) -> SampleSet:
    """Read every sample, whether or not it has values, an outcome or a row in the sheet."""
    tables = read_tables(files, options, expected, progress)
    table = tables.samples
    options = with_stated_preparation(table, options)
    unlisted = take_unlisted(table)
    if tables.parts:
        parts = {
            name: (_measured(part, options.of_table(name, not number)), rows)
            for number, (name, (part, rows)) in enumerate(tables.parts.items())
        }
        samples = side_by_side(parts, table.rows.names.tolist())
    else:
        samples = _measured(table, options)
    return replace(
        samples,
        # A name may hold bytes that the locale cannot spell.
        name=title_of(files).encode(errors="replace").decode(),
        facts=_facts_of(table, options),
        options=options,
        files={role: file_name(file) for role, file in files.items() if file is not None},
        layout=_layout(tables),
        unlisted=unlisted,
    )


def _facts_of(table: Table, options: ReadOptions) -> Facts:
    notes = _beyond_names(table.rows)
    notes.pop(FULL_HEADING, None)
    notes = {"split" if name.lower() == "split" else name: note for name, note in notes.items()}
    decimal = None if table.has_sheet else table.grid.decimal
    return Facts.of(notes, options, decimal, table.sheet_clashes)


def _beyond_names(side: Side) -> Notes:
    if repeated(side.names):
        return dict(side.notes)
    return {heading: note for heading, note in side.notes.items() if (note != side.names).any()}


def _measured(table: Table, options: ReadOptions) -> SampleSet:
    """Take a table's values and names, without its facts."""
    table.columns.notes = _beyond_names(table.columns)
    add_gene_names(table, options.species)
    values, beyond, stated, findings = measurements_of(table)
    samples = _names(table, table.rows, "sample")
    features = _names(table, table.columns, "feature")
    return SampleSet(
        values=values,
        samples=samples,
        features=features,
        assays=(Assay(stated),),
        feature_annotations=pd.DataFrame(described(table.columns), range(len(features)), dtype=str),
        repeated=tuple(repeated(table.columns.names)),
        warnings=(*table.warnings, *findings, *unread_samples(table)),
        beyond=beyond,
    )


def _layout(tables: Tables) -> Layout:
    table = tables.samples
    assert table.samples_in
    return Layout(
        format=table.format,
        samples_in=table.samples_in,
        id_column=table.id_column,
        id_choices=table.id_choices,
        worksheet=table.worksheet,
        worksheets=table.worksheets,
        label=table.label,
        not_features=table.not_features,
        doubtful=table.doubtful,
        not_numbers=unread_numbers(table),
        possible_times=times_beside_the_facts(table),
        sheet_headings=list(table.sheet_clashes) if table.has_sheet else None,
        only_in_sheet=table.unmatched,
        disputed=tables.disputed,
    )


def _names(table: Table, side: Side, word: str) -> list[str]:
    if twice := repeated(side.names):
        table.warn(
            "repeated-names",
            f"{counted(len(twice), f'{word} name')} came more than once: {listed(twice)}. Each "
            f"{word} was kept, the later ones with __2, __3 and so on after the name.",
        )
    return made_unique(side.names)
