"""Which annotation names the subjects."""

import numpy as np
import pandas as pd

from efs.data.options import NO_GROUP, NeedsChoice
from efs.data.vocabulary import BLANKS, SAMPLE_ID, SAMPLE_NAME, SUBJECT, find_heading
from efs.wording import quoted


def subject_column(notes: pd.DataFrame, wanted: str | None, n_classes: int) -> str | None:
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
        if heading in SUBJECT or heading in SAMPLE_ID or heading == SAMPLE_NAME
    }
    # With as few values as there are classes, "patient" is a yes or no rather than an id.
    repeated = [heading for heading, size in sizes.items() if max(n_classes, 2) < size < len(notes)]
    return min(repeated, key=sizes.__getitem__, default=None)


def subject_numbers(ids: pd.Series) -> np.ndarray:
    """A sample without a subject is a subject of its own."""
    texts = ids.fillna("").astype(str).tolist()
    keys = [row if text.lower() in BLANKS else text for row, text in enumerate(texts)]
    return pd.factorize(np.array(keys, object))[0]
