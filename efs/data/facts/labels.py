"""Which annotation holds the classes, and what they are."""

import re
from collections import Counter
from unicodedata import normalize

import numpy as np
import pandas as pd

from efs.data.names import repeated
from efs.data.options import NeedsChoice, ReadOptions
from efs.data.reading.limits import MAX_CLASSES
from efs.data.reading.parsing.cells import is_number
from efs.data.reading.parsing.table import Notes, Table
from efs.data.vocabulary import (
    ANY_ID,
    BATCH,
    CLASS,
    CLASS_LIKE,
    DESCRIPTION,
    DESIGN,
    FEATURE_FACT,
    SAMPLE_FACT,
    SAMPLE_ID,
    SUBJECT,
    UNSTATED,
    Meaning,
    find_heading,
    look_like_ids,
    words,
)
from efs.errors import InputError
from efs.wording import counted, listed, quoted

NEVER_CLASSES = Meaning.any_of(ANY_ID, BATCH, DESCRIPTION, DESIGN, FEATURE_FACT, SAMPLE_ID, SUBJECT)
MOST_CODES = 10
OUTER = 20


class NoOutcome(InputError):
    """None was named, and nothing in the table could be one."""


def label_candidates(notes: Notes) -> list[str]:
    """The annotations that could be taken for the classes without being named."""
    return [
        h for h, note in notes.items() if not _never_classes(h, note) and could_be_classes(note)
    ]


def _never_classes(heading: str, note: np.ndarray) -> bool:
    """A column called "Sample" holds classes, if what it holds is no ids."""
    if words(heading) == "sample":
        return look_like_ids(note)
    return heading in NEVER_CLASSES


def could_be_classes(note: np.ndarray) -> bool:
    sizes = Counter(text for text in cleaned(note) if text)
    shared = [size for size in sizes.values() if size > 1]
    enough = len(shared) > 1 and sum(shared) > sizes.total() / 2
    return enough and len(sizes) <= MAX_CLASSES and not _is_continuous(sizes)


def has_label(table: Table, options: ReadOptions) -> bool:
    """Whether the table holds classes itself, whichever way round it is."""
    sides = table.rows, table.columns
    headings = [heading for side in sides for heading in (*side.notes, *side.names)]
    if named := options.outcome_headings:
        return words(named[0]) in map(words, headings)
    return any(label_candidates(side.notes) for side in sides) or any(h in CLASS for h in headings)


def choose_label(table: Table, options: ReadOptions) -> str:
    notes = table.rows.notes
    if wanted := options.label or table.label:
        if found := find_heading(wanted, notes):
            return found
        problem = f"There is no column or row {quoted(wanted)}."
    else:
        if found := obvious_label(table):
            return found
        notes = _unasked(table)
        unclear = "It is not clear which column is the label."
        problem = unclear if label_candidates(notes) else "No label column was found."
    if choices := (not wanted and label_candidates(notes)) or label_choices(table):
        raise NeedsChoice(f"{problem} Choose the one that holds the classes", "label", choices)
    for column in _outer_columns(table):
        if (name := table.columns.names[column]) in CLASS_LIKE and not wanted:
            _check_are_classes(Counter(map(str, table.column_numbers(column))), name)
    if table.has_sheet:
        raise InputError(
            f"{problem} The sample sheet has {listed(table.sheet_clashes) or 'ids only'}, and for "
            f"the {counted(len(table.rows), 'sample')} that it matches, none holds two classes.",
            "labels",
        )
    raise (InputError if wanted else NoOutcome)(
        f"{problem} Add a sample sheet that gives each sample's id and class, or put "
        "the classes in a column or row called 'class'. For a continuous outcome, name its "
        "column as the value.",
        "labels",
    )


def obvious_label(table: Table) -> str | None:
    notes = _unasked(table)
    from_sheet = {heading: notes[heading] for heading in table.sheet_clashes if heading in notes}
    # The sheet comes first, unless only the data file has a heading such as "class".
    sheet_has, any_has = (any(h in CLASS_LIKE for h in among) for among in (from_sheet, notes))
    return _obvious_label(from_sheet if from_sheet and sheet_has == any_has else notes)


def _unasked(table: Table) -> Notes:
    """A dose or a grade among the features can be chosen, but is never taken unasked."""
    facts = {heading for heading in table.not_features if heading in SAMPLE_FACT}
    return {heading: note for heading, note in table.rows.notes.items() if heading not in facts}


def label_choices(table: Table) -> list[str]:
    """Whatever the user could name as the label, class codes among the numbers included."""
    choices = [heading for heading, note in table.rows.notes.items() if could_be_classes(note)]
    outer = {table.columns.names[at]: table.column_numbers(at) for at in _outer_columns(table)}
    whole = {name: numbers for name, numbers in outer.items() if not (numbers % 1).any()}
    # In a table of counts, any gene that is hardly read would pass for class codes.
    if len(whole) < len(outer) or len(outer) == len(table.columns):
        for name, numbers in whole.items():
            codes, sizes = np.unique(numbers, return_counts=True)
            if 1 < len(codes) <= MOST_CODES and sizes.min() > 1:
                choices.append(name)
    return list(dict.fromkeys(choices))


def cleaned(note: np.ndarray, rescue_na: bool = True) -> np.ndarray:
    """The classes, with "" for a missing one. NA is a class only if it is needed as the second."""
    spelling = {text: _spelled(text) for text in set(note)}
    if rescue_na and "NA" in spelling and len(set(spelling.values()) - {""}) == 1:
        spelling["NA"] = "NA"
    return np.array([spelling[text] for text in note], object)


def refuse_clashes(table: Table, heading: str) -> None:
    if clashes := table.sheet_clashes.get(heading):
        raise InputError(
            f"The sample sheet lists {listed(clashes)} more than once, with different values of "
            f"{quoted(heading)}. Keep one row for each sample."
        )


def read_labels(table: Table, heading: str) -> np.ndarray:
    """Drops the samples that have no class."""
    refuse_clashes(table, heading)
    labels = cleaned(table.rows.notes[heading])
    sizes = Counter(labels[labels != ""])
    _check_are_classes(sizes, heading)
    if "NA" in sizes:
        table.warn(
            "na-class",
            f"'NA' in {quoted(heading)} was read as a class, since only one other is there. If it "
            "means that the class is unknown, these samples cannot be compared with the rest.",
        )
    plain = {
        name: "".join(normalize("NFKC", name).casefold().split()).rstrip(".") for name in sizes
    }
    twins = repeated(plain.values())
    if alike := sorted(name for name in sizes if plain[name] in twins):
        table.warn(
            "alike-classes",
            f"The classes {listed(alike)} are spelled almost alike, and were kept apart. "
            "Merge them if they are the same.",
        )
    if (labels == "").any():
        table.warn(
            "no-class",
            f"Left out {counted((labels == '').sum(), 'sample')} with no class in "
            f"{quoted(heading)}: {listed(table.rows.names[labels == ''])}.",
        )
    table.rows.keep(labels != "")
    return labels[labels != ""]


def regroup(table: Table, labels: np.ndarray, classes: dict[str, str | None]) -> np.ndarray:
    """Rename, merge and drop classes as the user asked."""
    if unknown := sorted(set(classes) - set(labels)):
        table.warn(
            "absent-classes",
            f"Merged or dropped earlier, but no class of these data: {listed(unknown)}.",
        )
    labels = np.array([classes.get(label, label) or "" for label in labels], object)
    table.rows.keep(labels != "")
    return labels[labels != ""]


def check_comparable(labels: np.ndarray, heading: str) -> None:
    sizes = Counter(labels)
    if len(sizes) == 1:
        raise InputError(
            f"Only one class is there: {quoted(heading)} is {quoted(labels[0])} in every sample, "
            "so there is nothing to tell apart. Choose another label, or add another class.",
            "label",
        )
    if sum(size > 1 for size in sizes.values()) < 2:
        found = ", ".join(f"{quoted(name)} has {size}" for name, size in sizes.most_common(5))
        raise InputError(
            f"It takes two classes with at least two samples each, but by {quoted(heading)}, "
            f"{found or 'no sample has a class'}. Choose another label, or add samples.",
            "label",
        )


def _obvious_label(notes: Notes) -> str | None:
    candidates = label_candidates(notes)
    if "class" in notes:
        return "class"
    for meaning in (CLASS, CLASS_LIKE, None):
        fitting = [heading for heading in candidates if meaning is None or heading in meaning]
        # Two spellings of one grouping, such as 0/1 and healthy/ill, leave nothing to ask.
        if len({pd.factorize(notes[heading])[0].tobytes() for heading in fitting}) == 1:
            return min(fitting, key=lambda heading: is_number(notes[heading][0]))
        if fitting:
            return None
        # A faulty "diagnosis" is refused for its fault, rather than passed over for "sex".
        if meaning is CLASS_LIKE and (faulty := [h for h in notes if h in CLASS_LIKE]):
            return None if candidates else faulty[0]
    return None


def _outer_columns(table: Table) -> list[int]:
    every = range(len(table.columns))
    return sorted({*every[:OUTER], *every[-OUTER:]})


def _spelled(text: str) -> str:
    return "" if text.lower() in UNSTATED else re.sub(r"^(-?\d+)[.,]0+$", r"\1", text)


def _is_continuous(sizes: Counter[str]) -> bool:
    numbers = [name.replace(",", ".") for name in sizes]
    if sum(map(is_number, numbers)) <= 0.9 * len(sizes):
        return False
    whole = all(name.lstrip("+-").isdecimal() for name in numbers)
    crowded = whole and sizes.total() >= 5 * len(sizes) and len(sizes) <= 3 * MOST_CODES
    return (len(sizes) > MOST_CODES and not crowded) or len(sizes) > max(sizes.total() / 2, 3)


def _check_are_classes(sizes: Counter[str], heading: str) -> None:
    if _is_continuous(sizes):
        question = (
            f"{quoted(heading)} has {len(sizes):,} different numbers, so it is no label but a "
            "continuous outcome. To predict it as a value, choose it"
        )
        raise NeedsChoice(question, "value", [heading])
    if len(sizes) > MAX_CLASSES:
        raise InputError(
            f"{quoted(heading)} has {len(sizes):,} different values, and the limit is "
            f"{MAX_CLASSES} classes. If they are ids, choose another label.",
            "label",
        )
