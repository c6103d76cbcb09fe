"""From files to a `Dataset`."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from efs.data.dataset import Assay, Dataset, Decisions, with_facts
from efs.data.facts.arranging import Expected
from efs.data.facts.block import report_sample_facts
from efs.data.facts.column import Fact
from efs.data.facts.facts import Facts
from efs.data.facts.losses import refuse_uneven_loss, uneven_loss
from efs.data.facts.margins import unread_numbers, unread_samples, with_stated_preparation
from efs.data.facts.outcome import Reading, read_outcome, require_learnable
from efs.data.facts.question import NoOutcome, choose_outcome, label_choices
from efs.data.facts.symbols import add_gene_names, described
from efs.data.facts.tables import TABLE, Tables, read_tables, title_of
from efs.data.names import made_unique, repeated
from efs.data.options import NeedsChoice, ReadOptions
from efs.data.proposal import as_proposed
from efs.data.reading.files import file_name
from efs.data.reading.measurements import measurements_of
from efs.data.reading.parsing.table import FULL_HEADING, Notes, Side, Table
from efs.data.several import side_by_side
from efs.errors import InputError
from efs.outcomes import Classes, Outcome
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
    """By their roles."""
    read = read_tables(files, options, Expected(), progress)
    table = read.samples
    options = with_stated_preparation(table, options)
    measured = read.measured()
    facts = _facts_of(table, options)
    try:
        with _with_lost_samples(table):
            named = choose_outcome(table, facts, options)
            found = read_outcome(facts, named, made_unique(table.rows.names))
            read.require_agreement([*found.options.outcome_headings, *options.covariates])
            _refuse_lost_outcomes(table, found, measured)
            outcome = found.outcome.take(np.flatnonzero(measured[found.known])).present()
            require_learnable(outcome, found.options)
    except NoOutcome:
        if needs_outcome:
            raise
        return _dataset(read, facts, measured, None, options, files)

    # The label stays open, so that a sheet that is added later can bring its own.
    options = replace(found.options, label=options.label)
    table.warnings += [*found.findings, *unread_samples(table, outcome)]
    return _dataset(read, facts, measured & found.known, outcome, options, files, asks=True)


def read_samples(
    files: Mapping[str, Any],
    options: ReadOptions,
    expected: Expected,
    progress: Progress | None = None,
) -> Dataset:
    """Samples to predict. All are kept, and any outcome stays among their facts."""
    tables = read_tables(files, options, expected, progress)
    table = tables.samples
    options = with_stated_preparation(table, options)
    tables.measured()  # a sample with no value stays, to be shown without an answer
    if table.label and not options.outcome_headings:
        options = replace(options, label=table.label)
    everyone = np.ones(len(table.rows), bool)
    options = replace(options, covariates=())
    return _dataset(tables, _facts_of(table, options), everyone, None, options, files)


def reconsidered(dataset: Dataset, options: ReadOptions) -> Dataset:
    """With other options, of the kinds that need no second reading."""
    return as_proposed(with_facts(replace(dataset, options=options), dataset.facts))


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


@contextmanager
def _with_lost_samples(table: Table) -> Iterator[None]:
    """Too few classes may be left only because samples found no row in the sheet."""
    try:
        yield
    except (NeedsChoice, NoOutcome):
        raise
    except InputError as error:
        lost = [text for text in table.warnings if text.code == "not-in-sheet"]
        raise InputError(" ".join([*lost, error.message]), error.option) from error


def _refuse_lost_outcomes(table: Table, found: Reading, measured: np.ndarray) -> None:
    """Samples without values, or without a partner in the sheet, may be most of one outcome."""
    outcome = found.outcome
    states = outcome.states
    way_out = "Add their values, or leave that class out."
    refuse_uneven_loss(states, ~measured[found.known], "have no values", way_out)

    heading = found.options.label or found.options.event
    if not table.unlisted or heading not in table.unmatched:
        return
    unmatched = Fact(heading, table.unmatched[heading]).texts
    matched = Fact(heading, table.rows.notes[heading]).texts
    groups = np.concatenate([matched, unmatched])
    lost = np.arange(len(groups)) >= len(matched)
    # A sheet may well list a class that the table was never meant to hold.
    name = uneven_loss(groups, lost)
    if (
        name
        and found.options.classes.get(name, name)
        and table.unlisted > np.sum(unmatched == name) / 2
    ):
        way_out = "Use the same ids in both files."
        refuse_uneven_loss(groups, lost, "in the sheet match no sample of the data file", way_out)


def _dataset(
    tables: Tables,
    facts: Facts,
    kept: np.ndarray,
    outcome: Outcome | None,
    options: ReadOptions,
    files: Mapping[str, Any],
    asks: bool = False,
) -> Dataset:
    """Of the `kept` samples."""
    table = tables.samples
    decisions = _decisions(table, facts, outcome)
    if (empty := ~kept & ~tables.measured()).any():
        text = f"Left out {counted(empty.sum(), 'sample')} with no values"
        table.warn("empty-samples", f"{text}: {listed(table.rows.names[empty])}.")
    left_out = {cause: len(names) for cause, names in table.left_out.items()}
    left_out["with no values"] = int(empty.sum())
    left_out["without the outcome, or of a class that was dropped"] = int(np.sum(~kept & ~empty))
    table.rows.keep(kept)
    if tables.parts:
        parts = {n: (_measured(part), rows[kept]) for n, (part, rows) in tables.parts.items()}
        dataset = side_by_side(parts, table.rows.names.tolist())
        of_parts = (text for text in dataset.warnings if text.code != "only-in-sheet")
        dataset = replace(dataset, warnings=(*table.warnings, *of_parts))
    else:
        dataset = _measured(table)
    names = {role: file_name(file) for role, file in files.items() if file is not None}
    name = title_of(files)
    dataset = replace(
        dataset,
        outcome=outcome,
        name=name.encode(errors="replace").decode(),  # bytes that the locale cannot spell
        options=options,
        files=names,
        decisions=decisions,
        left_out=left_out,
    )
    dataset = with_facts(dataset, facts.take(np.flatnonzero(kept)), asks)
    facts = dataset.facts
    findings = [finding for fact in facts.having("covariate") for finding in fact.findings()]
    findings += unread_numbers(table, facts)
    if outcome is not None:
        findings += report_sample_facts(table, facts)
    return as_proposed(replace(dataset, warnings=(*dataset.warnings, *findings)))


def _measured(table: Table) -> Dataset:
    """Its values and names alone."""
    table.columns.notes = _beyond_names(table.columns)
    add_gene_names(table)
    values, beyond, stated, findings = measurements_of(table)
    samples = _names(table, table.rows, "sample")
    features = _names(table, table.columns, "feature")
    return Dataset(
        values=values,
        samples=samples,
        features=features,
        assays=(Assay(stated, controls=_unlabelled_controls(table)),),
        feature_annotations=pd.DataFrame(described(table.columns), range(len(features)), dtype=str),
        repeated=tuple(repeated(table.columns.names)),
        warnings=(*table.warnings, *findings),
        beyond=beyond,
    )


def _decisions(table: Table, facts: Facts, outcome: Outcome | None) -> Decisions:
    assert table.samples_in
    label = facts[outcome.name] if isinstance(outcome, Classes) else None
    choices = [label.heading] if label else []
    return Decisions(
        format=table.format,
        samples_in=table.samples_in,
        id_column=table.id_column,
        id_choices=table.id_choices,
        worksheet=table.worksheet,
        worksheets=table.worksheets,
        label_choices=tuple(dict.fromkeys(choices + label_choices(table, facts))),
        classes=dict(Counter(filter(None, label.labels))) if label else {},
        not_features=table.not_features,
    )


def _unlabelled_controls(table: Table) -> dict[str, np.ndarray]:
    rows = np.setdiff1d(list(table.controls), table.rows.positions).astype(int)
    kinds = np.array([table.controls[row] for row in rows.tolist()])
    sides = {str(kind): Side.numbered(rows[kinds == kind], "row") for kind in set(kinds)}
    return {kind: measurements_of(replace(table, rows=side)).values for kind, side in sides.items()}


def _names(table: Table, side: Side, word: str) -> list[str]:
    if twice := repeated(side.names):
        table.warn(
            "repeated-names",
            f"{counted(len(twice), f'{word} name')} came more than once: {listed(twice)}. Each "
            f"{word} was kept, the later ones with __2, __3 and so on after the name.",
        )
    return made_unique(side.names)
