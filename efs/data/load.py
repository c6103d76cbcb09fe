"""From files to a `Dataset`."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from efs.data.dataset import Assay, Dataset, Decisions, with_facts
from efs.data.facts.arranging import AS_TEXT, Expected, arrange, named_in_errors
from efs.data.facts.block import report_sample_facts
from efs.data.facts.column import Fact
from efs.data.facts.facts import Facts
from efs.data.facts.losses import refuse_uneven_loss, uneven_loss
from efs.data.facts.margins import unread_numbers, unread_samples, with_stated_preparation
from efs.data.facts.outcome import Reading, read_outcome, require_learnable
from efs.data.facts.question import NoOutcome, choose_outcome, label_choices
from efs.data.facts.symbols import add_gene_names, add_symbols, described
from efs.data.names import made_unique, repeated
from efs.data.options import NeedsChoice, ReadOptions
from efs.data.proposal import as_proposed
from efs.data.reading.files import File, file_name
from efs.data.reading.formats import read_grids, read_table
from efs.data.reading.measurements import has_any_value, measurements_of
from efs.data.reading.parsing.table import FULL_HEADING, Notes, Side, Table
from efs.errors import InputError
from efs.outcomes import Classes, Outcome
from efs.runtime.cancel import Progress
from efs.wording import counted, listed


def read_dataset(
    data: File,
    labels: File | None = None,
    label: str | None = None,
    *,
    symbols: File | None = None,
    options: ReadOptions | None = None,
    progress: Progress | None = None,
    needs_outcome: bool = False,
    **reading: Any,
) -> Dataset:
    """Read measurements and their outcome, in any of the formats in docs/formats.md.

    Parameters
    ----------
    data : path or binary file
        The table of measurements, either way round.
    labels : path or binary file, optional
        A sample sheet, which is joined by id.
    label : str, optional
        The column or row of classes.
    symbols : path or binary file, optional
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
    files = {"data": data, "labels": labels, "symbols": symbols}
    table = _arranged(files, options, Expected(), progress)
    options = with_stated_preparation(table, options)
    measured = has_any_value(table)
    facts = _facts_of(table, options)
    try:
        with _with_lost_samples(table):
            named = choose_outcome(table, facts, options)
            found = read_outcome(facts, named, made_unique(table.rows.names))
            _refuse_lost_outcomes(table, found, measured)
            outcome = found.outcome.take(np.flatnonzero(measured[found.known])).present()
            require_learnable(outcome, found.options)
    except NoOutcome:
        if needs_outcome:
            raise
        return _dataset(table, facts, measured, None, options, files)

    # The label stays open, so that a sheet that is added later can bring its own.
    options = replace(found.options, label=options.label)
    table.warnings += [*found.findings, *unread_samples(table, outcome)]
    return _dataset(table, facts, measured & found.known, outcome, options, files, asks=True)


def read_samples(
    files: Mapping[str, File | None],
    options: ReadOptions,
    expected: Expected,
    progress: Progress | None = None,
) -> Dataset:
    """Samples to predict. All are kept, and any outcome stays among their facts."""
    table = _arranged(files, options, expected, progress)
    options = with_stated_preparation(table, options)
    has_any_value(table)  # a sample with none stays, to be shown without an answer
    if table.label and not options.outcome_headings:
        options = replace(options, label=table.label)
    everyone = np.ones(len(table.rows), bool)
    options = replace(options, covariates=())
    return _dataset(table, _facts_of(table, options), everyone, None, options, files)


def reconsidered(dataset: Dataset, options: ReadOptions) -> Dataset:
    """With other options, of the kinds that need no second reading."""
    return as_proposed(with_facts(replace(dataset, options=options), dataset.facts))


def _arranged(
    files: Mapping[str, Any], options: ReadOptions, expected: Expected, progress: Progress | None
) -> Table:
    with named_in_errors(files["data"], progress) as opened:
        table = read_table(opened, options)
    arrange(table, options, files.get("labels"), expected)
    if files.get("symbols") is not None:
        with named_in_errors(files["symbols"]) as opened:
            add_symbols(table, read_grids(opened, AS_TEXT).values())
    elif table.other_grids and not table.has_sheet:
        add_symbols(table, table.other_grids, required=False)
    return table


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
    table: Table,
    facts: Facts,
    kept: np.ndarray,
    outcome: Outcome | None,
    options: ReadOptions,
    files: Mapping[str, File | None],
    asks: bool = False,
) -> Dataset:
    """Of the `kept` samples."""
    decisions = _decisions(table, facts, outcome)
    if (empty := ~kept & ~has_any_value(table)).any():
        text = f"Left out {counted(empty.sum(), 'sample')} with no values"
        table.warn("empty-samples", f"{text}: {listed(table.rows.names[empty])}.")
    table.rows.keep(kept)
    table.columns.notes = _beyond_names(table.columns)
    add_gene_names(table)
    values, beyond, stated, findings = measurements_of(table)
    samples = _names(table, table.rows, "sample")
    features = _names(table, table.columns, "feature")
    names = {role: file_name(file) for role, file in files.items() if file is not None}
    dataset = Dataset(
        values=values,
        samples=samples,
        features=features,
        outcome=outcome,
        name=names["data"].encode(errors="replace").decode(),  # bytes that the locale cannot spell
        assays=(Assay(stated, controls=_unlabelled_controls(table)),),
        feature_annotations=pd.DataFrame(described(table.columns), range(len(features)), dtype=str),
        options=options,
        files=names,
        decisions=decisions,
        repeated=tuple(repeated(table.columns.names)),
        beyond=beyond,
    )
    dataset = with_facts(dataset, facts.take(np.flatnonzero(kept)), asks)
    facts = dataset.facts
    findings += [finding for fact in facts.having("covariate") for finding in fact.findings()]
    findings += unread_numbers(table, facts)
    if outcome is not None:
        findings += report_sample_facts(table, facts)
    return as_proposed(replace(dataset, warnings=(*table.warnings, *findings)))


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
