"""Show how a file is read, and what is wrong with it."""

from __future__ import annotations

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from efs.biology.species import in_words
from efs.cli import inputs
from efs.cli.terminal import as_line
from efs.errors import InputError, flag
from efs.runtime.atomic import write_output

if TYPE_CHECKING:
    from efs.data.dataset import Dataset


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument(
        "--tidy", metavar="OUT.csv", type=Path, help="write the values as read, one sample a row"
    )


def main(args: argparse.Namespace) -> None:
    from efs.data.audit import audit
    from efs.data.export import csv_bytes
    from efs.data.tidy import tidy_frame

    inputs.require_writable(args, args.tidy, "tidy")
    dataset = inputs.read_input(args)
    if args.tidy and dataset.tables:
        raise InputError("--tidy writes one table, with its own preparation. Give each by itself.")
    findings = [*dataset.warnings, *audit(dataset).findings]
    if args.tidy:
        write_output(args.tidy, csv_bytes(tidy_frame(dataset)))
    if args.json:
        print(json.dumps(_summary(dataset) | {"warnings": findings}, indent=2))
    else:
        print(*_in_words(dataset), *map(as_line, findings), sep="\n")


def _classes(dataset: Dataset) -> dict[str, int]:
    return dict(Counter([] if dataset.labels is None else dataset.labels.tolist()).most_common())


def _summary(dataset: Dataset) -> dict[str, Any]:
    return {
        "samples": len(dataset.samples),
        "features": len(dataset.features),
        "classes": _classes(dataset),
        "outcome": dataset.design.outcome.kind,
        "preparation": dataset.recipe.kind,
        "missing": dataset.recipe.missing,
        "normalise": dataset.recipe.normalise,
        "species": dataset.species,
    } | ({"tables": _tables(dataset)} if dataset.tables else {})


def _tables(dataset: Dataset) -> dict[str, dict[str, Any]]:
    return {
        assay.name: {
            "samples": int(count),
            "features": assay.recipe.span[1] - assay.recipe.span[0],
            "preparation": assay.recipe.kind,
            "missing": assay.recipe.missing,
            "normalise": assay.recipe.normalise,
            "species": dataset.species_of(assay.recipe.span[0]),
        }
        for assay, count in zip(dataset.assays, dataset.has_table.sum(axis=0), strict=True)
    }


def _in_words(dataset: Dataset) -> Iterator[str]:

    design = dataset.design
    where = f" {dataset.options.subset_in_words}" if dataset.options.only else ""
    samples, features = dataset.values.shape
    yield f"{dataset.name}: {samples:,} samples{where}, {features:,} features"
    yield from (f"Left out: {count:,} {cause}" for cause, count in dataset.left_out.items())
    figures = design.covariates.summary(dataset.facts) if design.covariates else {}
    if classes := _classes(dataset):
        counts = ", ".join(f"{name} ({count:,})" for name, count in classes.items())
        yield f"Classes, from '{dataset.label_name}': {counts}"
    else:
        headings = " and ".join(dataset.options.outcome_headings)
        yield f"Outcome: {design.outcome.kind}, from {headings}"
        figures = design.outcome.summary() | figures
    yield from (f"{fact}: {figure}" for fact, figure in figures.items())

    if (decided := dataset.layout) and len(decided.worksheets) > 1:
        others = ", ".join(decided.worksheets)
        yield f"Values from '{decided.worksheet}'; --worksheet takes: {others}"
    for number, assay in enumerate(dataset.assays):
        part = dataset.only_table(number)
        if assay.name:
            yield "Table '{}': {:,} samples, {:,} features".format(assay.name, *part.values.shape)
        yield from _preparation(part)


def _preparation(dataset: Dataset) -> Iterator[str]:
    from efs.data.preparation.filters import FEWEST

    for option, (proposed, reason) in dataset.assays[0].proposals.items():
        chosen = getattr(dataset.options, option) or proposed
        why = reason if chosen == proposed else f"Your choice; proposed: {proposed}. {reason}"
        yield f"{flag(option)} {chosen}: {why}"
    yield f"--species {dataset.species}: The features are taken for {in_words(dataset.species)}."
    for kind, fewest in FEWEST.items():
        if (count := len(dataset.control_values(kind))) >= fewest:
            state = (
                "on" if kind in dataset.options.filters else 'off; see "filters" in the settings'
            )
            yield f"Filter by the {kind} ({count:,}): {state}"
