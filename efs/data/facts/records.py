"""A sheet's several rows for one sample, as one record."""

import numpy as np

from efs.data.facts.covariates import folded
from efs.data.facts.follow_up import LAST_CONTACT
from efs.data.facts.status import YES
from efs.data.reading.parsing.cells import is_number
from efs.data.reading.parsing.table import Notes
from efs.data.vocabulary import BATCH, UNKNOWN, UNSTATED, Mention

# GDC has a row for each diagnosis and treatment, and marks the diagnosis that the case is about.
_PRIMARY = Mention(r"is primary")


def records(
    notes: Notes, rows: list[list[int]], ids: np.ndarray
) -> tuple[Notes, dict[str, list[str]]]:
    """Each column's value for each sample's `rows`, and the ids for which it has several."""
    flags = [note for heading, note in notes.items() if heading in _PRIMARY]
    is_primary = np.array([text in YES for text in flags[0]]) if flags else np.ones(len(ids), bool)
    merged: Notes = {}
    clashes: dict[str, list[str]] = {}
    for heading, note in notes.items():
        merged[heading] = note[[own[0] for own in rows]]
        clashes[heading] = []
        for sample, own in enumerate(rows):
            if len(own) == 1:
                continue
            stated = [row for row in own if note[row].lower() not in UNSTATED]
            texts = {note[row] for row in [r for r in stated if is_primary[r]] or stated}
            merged[heading][sample], agree = _one_of(heading, texts)
            if not agree:
                clashes[heading].append(ids[own[0]])
        if heading in BATCH and _marks_added_rows(note, rows):
            clashes[heading] = [ids[own[0]] for own in rows if note[own].any()]
    return merged, clashes


def _marks_added_rows(note: np.ndarray, rows: list[list[int]]) -> bool:
    """Tell whether the column names a kind of row, such as a repeating form of REDCap.

    Every sample has a row without it. So has a true site that is given once, but that has several
    values, and no sample repeats it.
    """
    stated = [[text for text in note[own] if text.lower() not in UNSTATED] for own in rows]
    if any(len(texts) == len(own) for texts, own in zip(stated, rows, strict=True)):
        return False
    is_repeated = any(len(texts) > 1 for texts in stated)
    return is_repeated or len({text for texts in stated for text in texts}) == 1


def _one_of(heading: str, texts: set[str]) -> tuple[str, bool]:
    """And whether it stands for all. Of several follow-ups, the last one counts."""
    if len(texts) > 1:
        texts = {text for text in texts if text not in UNKNOWN} or {min(texts)}
    if len(texts) > 1 and heading in LAST_CONTACT and all(map(is_number, texts)):
        return max(texts, key=float), True
    return min(texts, default=""), len(set(folded(texts))) < 2
