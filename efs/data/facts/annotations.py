"""Tell measurements from the numbers that only describe them. Samples are rows by now."""

import re
from collections.abc import Collection
from itertools import takewhile

import numpy as np

from efs.data.facts.controls import CONTROL_PROBE, SPIKE_IN, control_probes, kinds_by_type, kinds_of
from efs.data.names import repeated
from efs.data.options import ReadOptions
from efs.data.reading.parsing.cells import FAILED_CT, TEXT, UNMEASURED
from efs.data.reading.parsing.table import Table
from efs.data.vocabulary import (
    ANY_ID,
    ASSAY_FACT,
    BATCH,
    BLANKS,
    CLASS,
    CLASS_LIKE,
    DESCRIPTION,
    DESIGN,
    FEATURE_FACT,
    FEATURE_ID,
    SAMPLE_FACT,
    SAMPLE_ID,
    SAMPLE_NAME,
    SUBJECT,
    SUMMARY,
    Meaning,
    words,
)
from efs.wording import counted, listed

RESERVED = ("sample", "class", "split", "subject")
EDGE = 30
FEWEST_IDS = 6
GENE_LIKE = re.compile(r"[A-Z]+|[^ ]*\d[^ ]*")
ABOUT_SAMPLES = Meaning.any_of(ANY_ID, BATCH, CLASS_LIKE, DESIGN, SAMPLE_ID, SUBJECT, SUMMARY)
ABOUT_FEATURES = Meaning.any_of(ANY_ID, DESCRIPTION, FEATURE_FACT, FEATURE_ID, SUMMARY)
NEARLY_A_NUMBER = re.compile(r"[^\w\s]{0,2} ?\d+[.,]\d+ ?[^\d\s]{0,8}")


def set_aside_sample_facts(table: Table, options: ReadOptions, kept: Collection[str]) -> None:
    """Move ids, class codes, batches and the like out of the features."""
    names = table.columns.names
    asked = {words(name) for name in {*options.headings()} - {*names} - {*options.ignore}}
    # OmicLearn marks its clinical columns with an underscore.
    marked = np.array([name.startswith("_") and not name.startswith("__") for name in names])
    guessed, facts = np.zeros((2, len(names)), bool)
    if not table.only_values:
        guessed = marked if marked.mean() < 0.9 else guessed
        for column, name in enumerate(names):
            # Annotations stand before or after the features; amid them, REP is a gene.
            at_edge = min(column, len(names) - column) <= EDGE
            if name in RESERVED or (at_edge and name in ABOUT_SAMPLES):
                guessed[column] |= _describes_samples(table, column)
            facts[column] = (at_edge or not GENE_LIKE.fullmatch(name)) and name in SAMPLE_FACT
        facts = (facts | _numberings(table)) & ~guessed & (facts.mean() < 0.5)
    guessed = (guessed | facts) & ~table.columns.among(kept)
    named = table.columns.among(options.headings())
    if asked:
        named |= np.array([words(name) in asked for name in names])
    if totals := [name for name in names[guessed] if name in SUMMARY]:
        table.warn("totals", f"Left out {listed(totals)}: a summary of the other values.")
    table.columns_to_notes(guessed | named)
    table.not_features = tuple(names[guessed & ~named])
    table.facts = tuple(names[facts & guessed & ~named])


def report_sample_facts(table: Table, options: ReadOptions) -> None:
    if facts := [name for name in table.facts if name not in options.outcome_headings]:
        table.warn(
            "sample-facts",
            f"Taken to describe the samples, and so not analysed as features: {listed(facts)}. "
            "Restore any that is a measurement, or name it as a covariate.",
        )


def set_aside_feature_facts(table: Table, samples: Collection[str]) -> None:
    """Move gene lengths, masses and the like out of the samples, unless they have a class."""
    side = table.rows
    facts = np.array([name in ABOUT_FEATURES and name not in samples for name in side.names])
    for note in side.notes.values():
        facts &= np.array([text.lower() in BLANKS or text in ABOUT_FEATURES for text in note])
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


def report_text(table: Table) -> None:
    """Say where something other than a number or an ordinary blank stood among the values."""
    kinds = table.cut(table.grid.kinds)
    odd = (kinds == TEXT) | (kinds == UNMEASURED)
    if odd.any():
        columns = np.flatnonzero(odd.any(axis=0))
        rows, at = np.nonzero(odd[:, columns[:8]])
        texts = table.grid.text(table.rows.positions[rows], table.columns.positions[columns[at]])
        table.warn(
            "text-cells",
            f"{counted(odd.sum(), 'cell')} held something other than a number, such as "
            f"{listed(list(dict.fromkeys(text or 'Inf' for text in texts))[:4], last='or')}, and "
            f"{'counts' if odd.sum() == 1 else 'count'} as missing: in "
            f"{listed(table.columns.names[columns])}.",
        )


def report_unread_numbers(table: Table) -> None:
    """A column with units in its cells is text, and would drop out without a word."""
    unread = [
        heading
        for side in (table.rows, table.columns)
        for heading, note in side.notes.items()
        if not table.only_values
        and np.mean([NEARLY_A_NUMBER.fullmatch(text) is not None for text in note[:200]]) > 0.25
        and np.mean([not re.fullmatch(r"[-+.\deE]*|NA", text) for text in note[:200]]) > 0.5
        and heading not in ABOUT_SAMPLES
    ]
    if unread:
        table.warn(
            "unread-numbers",
            f"Left out {listed(unread)}: most cells are not plain numbers. If these are "
            "measurements, remove their units and use one decimal mark throughout the file.",
        )


def report_unread_samples(table: Table, heading: str, labels: np.ndarray) -> None:
    """A sample with text for values looks like an annotation, but for its having a class."""
    if (column := table.rows.note_positions.get(heading)) is None:
        return
    rows = table.columns.note_positions
    classes = set(labels)
    if unread := [name for name, row in rows.items() if table.grid.cell(row, column) in classes]:
        table.warn(
            "unread-samples",
            f"Left out {counted(len(unread), 'sample')} with text for values: {listed(unread)}.",
        )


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
        side.keep(~found)


def note_controls(table: Table) -> None:
    """QC pools and blanks often have no class, so this finds them while they are still there."""
    side = table.rows
    by_type = kinds_by_type(side.notes, len(side))
    kinds = np.where(by_type == "", kinds_of(side.names), by_type)
    table.controls |= {
        int(at): kind for at, kind in zip(side.positions, kinds, strict=True) if kind
    }


def drop_failed_cycles(table: Table, values: np.ndarray) -> bool:
    """Whether there were any, among values that are otherwise all as small as a Ct."""
    if np.fmax.reduce(values, axis=None) != FAILED_CT or (values[values != FAILED_CT] > 50).any():
        return False
    failed = values == FAILED_CT
    table.warn("failed-ct", f"{counted(failed.sum(), 'value')} of 999 were taken for a failed Ct.")
    values[failed] = np.nan
    return True


def gap_words(table: Table) -> set[str]:
    """What stands in place of numbers, such as "<LOD", in lower case."""
    rows, columns = np.nonzero(table.cut(table.grid.kinds)[:2000, :5000] == UNMEASURED)
    at = table.rows.positions[rows[:1000]], table.columns.positions[columns[:1000]]
    return {text.lower() for text in table.grid.text(*at)}


def _numberings(table: Table) -> np.ndarray:
    """Whole numbers at either end of a table of fractions, that run as ids and bar codes do."""
    n = len(table.columns)
    found = np.zeros(len(table.columns), bool)
    sampled = np.linspace(0, n - 1, min(n, 50)).astype(int)
    if np.mean([(table.column_numbers(at) % 1).any() for at in sampled]) < 0.75:
        return found
    for end in (range(min(n, EDGE)), range(n - 1, max(n - EDGE, 0), -1)):
        for at in takewhile(lambda at: not (table.column_numbers(at) % 1).any(), end):
            codes = np.unique(table.column_numbers(at))
            if len(codes) >= FEWEST_IDS and codes[0] > 0:
                counts_rows = len(codes) == len(table.rows) == np.ptp(codes) + 1  # the audit's
                dense = np.ptp(codes) < max(2 * len(codes), codes[0] / 100)
                found[at] = dense and not counts_rows
    return found


def _describes_samples(table: Table, column: int) -> bool:
    name = table.columns.names[column]
    numbers = table.column_numbers(column)
    if name in SUMMARY:
        return column >= len(table.columns) - 3 and _sums_up(table, column)
    if name in CLASS or name in SAMPLE_ID or name in RESERVED:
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
