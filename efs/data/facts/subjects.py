"""Which column names the subjects, by its heading."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from efs.data.facts.column import Fact
from efs.data.vocabulary import (
    BATCH,
    CLASS_LIKE,
    DESIGN,
    SAMPLE_FACT,
    SAMPLE_ID,
    SAMPLE_NAME,
    SUBJECT,
    Meaning,
    look_like_ids,
)
from efs.outcomes import Classes, Outcome

NO_SUBJECT = Meaning.any_of(BATCH, CLASS_LIKE, DESIGN, SAMPLE_FACT)


def subject_by_heading(
    free: Mapping[str, Fact], outcome: Outcome | None, numbers: Collection[str]
) -> str | None:
    """Among the columns that have no role. `numbers` are those taken out of the features."""
    if "subject" in free:
        return "subject"
    n_classes = outcome.n_outputs if outcome is not None else 1
    sizes = {
        heading: subject_numbers(fact).max() + 1
        for heading, fact in free.items()
        if heading in SUBJECT
        or heading == SAMPLE_NAME
        or (heading in SAMPLE_ID and look_like_ids(fact.written))
        or (heading in numbers and _numbers_subjects(fact, outcome))
    }
    # With as few values as there are classes, "patient" is a yes or no rather than an id.
    repeated = [h for h, size in sizes.items() if max(n_classes, 2) < size < len(free[h].written)]
    return min(repeated, key=sizes.__getitem__, default=None)


def _numbers_subjects(fact: Fact, outcome: Outcome | None) -> bool:
    """Whatever its heading, a number that repeats and never changes class is a subject's."""
    if not isinstance(outcome, Classes) or fact.heading in NO_SUBJECT or fact.is_measured:
        return False
    pairs = set(zip(fact.written, outcome.y, strict=True))
    count = len(set(fact.written))
    return 3 * outcome.n_outputs <= len(pairs) == count <= len(outcome) * 2 / 3


def subject_numbers(fact: Fact) -> np.ndarray:
    """A sample without a subject is a subject of its own."""
    keys = [row if text in ("", "-") else text for row, text in enumerate(fact.texts)]
    return pd.factorize(np.array(keys, object))[0]
