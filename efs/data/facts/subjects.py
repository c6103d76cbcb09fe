"""Which annotation names the subjects."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from efs.data.options import NO_GROUP, NeedsChoice
from efs.data.vocabulary import (
    BATCH,
    BLANKS,
    CLASS_LIKE,
    DESIGN,
    SAMPLE_FACT,
    SAMPLE_ID,
    SAMPLE_NAME,
    SUBJECT,
    Meaning,
    find_heading,
    look_like_ids,
)
from efs.wording import quoted

NO_SUBJECT = Meaning.any_of(BATCH, CLASS_LIKE, DESIGN, SAMPLE_FACT)


def subject_column(
    notes: pd.DataFrame, wanted: str | None, labels: np.ndarray | None, numbers: Collection[str]
) -> str | None:
    """`numbers` are the headings that were taken out of the features."""
    if wanted:
        if found := find_heading(wanted, notes.columns):
            return found
        question = f"There is no column {quoted(wanted)} beside the label. Choose the one that "
        raise NeedsChoice(question + "names subjects", "group", [*notes.columns, NO_GROUP])
    if "subject" in notes:
        return "subject"
    sizes = {
        heading: subject_numbers(notes[heading]).max() + 1
        for heading in notes.columns
        if heading in SUBJECT
        or heading == SAMPLE_NAME
        or (heading in SAMPLE_ID and look_like_ids(notes[heading].astype(str)))
        or (heading in numbers and _numbers_subjects(notes[heading], labels))
    }
    n_classes = 1 if labels is None else len(set(labels))
    # With as few values as there are classes, "patient" is a yes or no rather than an id.
    repeated = [heading for heading, size in sizes.items() if max(n_classes, 2) < size < len(notes)]
    return min(repeated, key=sizes.__getitem__, default=None)


def _numbers_subjects(note: pd.Series, labels: np.ndarray | None) -> bool:
    """Whatever its heading, a number that repeats and never changes class is a subject's."""
    if labels is None or str(note.name) in NO_SUBJECT:
        return False
    pairs = set(zip(note, labels, strict=True))
    return 3 * len(set(labels)) <= len(pairs) == note.nunique() <= len(note) * 2 / 3


def subject_numbers(ids: pd.Series) -> np.ndarray:
    """A sample without a subject is a subject of its own."""
    texts = ids.fillna("").astype(str).tolist()
    keys = [row if text.lower() in BLANKS else text for row, text in enumerate(texts)]
    return pd.factorize(np.array(keys, object))[0]
