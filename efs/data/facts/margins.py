"""Rows and columns around the block that are neither samples nor features."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

import numpy as np

from efs.data.facts.block import ABOUT_SAMPLES, EDGE
from efs.data.facts.controls import CONTROL_PROBE, SPIKE_IN, control_probes
from efs.data.names import repeated
from efs.data.options import CHOICES, ReadOptions
from efs.data.reading.parsing.table import Table
from efs.data.vocabulary import (
    ANY_ID,
    ASSAY_FACT,
    BLANKS,
    CLASS,
    DESCRIPTION,
    FEATURE_FACT,
    FEATURE_ID,
    SAMPLE_NAME,
    SUMMARY,
    Meaning,
)
from efs.errors import Finding
from efs.wording import counted, listed

ABOUT_FEATURES = Meaning.any_of(ANY_ID, DESCRIPTION, FEATURE_FACT, FEATURE_ID, SUMMARY)
NEARLY_A_NUMBER = re.compile(r"[^\w\s]{0,2} ?\d+[.,]\d+ ?[^\d\s]{0,8}")


def set_aside_feature_facts(table: Table, samples: Collection[str]) -> None:
    """Move gene lengths, masses and the like out of the samples, unless they have a class."""
    side = table.rows
    facts = np.array([name in ABOUT_FEATURES and name not in samples for name in side.names], bool)
    for note in side.notes.values():
        facts &= np.array([text.lower() in BLANKS or text in ABOUT_FEATURES for text in note], bool)
    if not table.only_values:
        table.rows_to_notes(facts)


def set_aside_assay_facts(table: Table, samples: Collection[str]) -> None:
    """Move rows such as the limit of detection out of the samples."""
    names = table.rows.names
    ends = {*names[:EDGE], *names[-EDGE:]} - {*samples}
    facts = {name for name in ends if name in ASSAY_FACT or name in SUMMARY}
    if not table.only_values and len(facts) < len(ends) / 2:
        table.rows_to_notes(table.rows.among(facts))


def note_repeated_ids(table: Table) -> None:
    """Repeated names may be the classes, or mark replicates."""
    side = table.rows
    if (
        side.named
        and repeated(side.names)
        and not any((note == side.names).all() for note in side.notes.values())
    ):
        corner = table.id_column or ""
        side.add_note(corner if corner in CLASS else SAMPLE_NAME, side.names)


def unread_numbers(table: Table) -> list[str]:
    """Name the columns with units in their cells, which are text and would drop out unseen."""
    return [
        heading
        for side in (table.rows, table.columns)
        for heading, note in side.notes.items()
        if not table.only_values
        and heading in side.note_positions
        and np.mean([NEARLY_A_NUMBER.fullmatch(text) is not None for text in note[:200]]) > 0.25
        and np.mean([not re.fullmatch(r"[-+.\deE]*|NA", text) for text in note[:200]]) > 0.5
        and heading not in ABOUT_SAMPLES
        and heading not in table.not_features
    ]


def unread_samples(table: Table) -> list[Finding]:
    """A sample with text for values looks like an annotation, but for its having a class."""
    side = table.rows
    classes = {
        column: {*repeated(side.notes[heading])} - BLANKS
        for heading, column in side.note_positions.items()
        if heading in side.notes and table.columns.note_positions
    }
    unread = [
        name
        for name, row in table.columns.note_positions.items()
        if any(table.grid.cell(row, column) in names for column, names in classes.items())
    ]
    text = f"Left out {counted(len(unread), 'sample')} with text for values: {listed(unread)}."
    return [Finding("unread-samples", text)] if unread else []


def set_aside_spike_ins(table: Table, kept: Collection[str]) -> None:
    side = table.columns
    found = control_probes(side.names, side.notes, SPIKE_IN, CONTROL_PROBE) & ~side.among(kept)
    if found.any() and not found.all():
        table.warn(
            "spike-ins",
            f"Left out {counted(found.sum(), 'control probe')}, which measure the assay and not "
            f"the sample: {listed(side.names[found], most=14)}.",
        )
        table.not_features += tuple(side.names[found])
        table.control_probes += int(found.sum())
        side.keep(~found)


STATED_PREPARATION = "preparation"  # the heading under which a tidy table says how it is prepared
STATED_OPTIONS = ("prepare", "missing", "normalise", "ct")


def with_stated_preparation(table: Table, options: ReadOptions) -> ReadOptions:
    """With what a tidy table says of itself, as in "prepare=counts missing=low"."""
    cells = set(table.rows.notes.get(STATED_PREPARATION, ()))
    said = dict(re.findall(r"(\w+)=(\S+)", cells.pop())) if len(cells) == 1 else {}
    if not said or not all(said[name] in CHOICES[name] for name in said if name in STATED_OPTIONS):
        return options
    del table.rows.notes[STATED_PREPARATION]
    table.zero_is_missing = said.get("zero") == "missing"
    wanted: dict[str, Any] = {name: said[name] for name in STATED_OPTIONS if name in said}
    if "reference" in said and not (options.reference or options.normalise):
        options = replace(options, reference=tuple(map(unquote, said["reference"].split(","))))
    return replace(options, **{k: v for k, v in wanted.items() if getattr(options, k) is None})
