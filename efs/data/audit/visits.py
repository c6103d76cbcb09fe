"""Visits, and the subjects that have no baseline."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from efs.data.dataset import Dataset
from efs.data.differences import Differences
from efs.data.facts.subjects import subject_numbers
from efs.data.facts.visits import is_baseline, visits_in_order
from efs.data.options import NeedsChoice
from efs.errors import Advice, Finding, InputError
from efs.wording import counted, listed, quoted


def changes_from_baseline(dataset: Dataset, rows: np.ndarray) -> Differences | None:
    """Among these samples, if a baseline was named."""
    if not (level := dataset.options.baseline):
        return None
    subject = dataset.facts.first("subject")
    if not subject:
        text = "A change from baseline needs to know whose each sample is. Name the subjects."
        raise InputError(text, "group")
    if not (visit := dataset.facts.first("visit")):
        columns = [heading for heading in dataset.facts if dataset.facts.role_of(heading) == "note"]
        raise NeedsChoice("A baseline is a visit. Choose the column of visits", "visit", columns)
    subjects = pd.factorize(subject_numbers(subject)[rows])[0]
    changes = Differences.from_baseline(rows, subjects, is_baseline(visit, level)[rows])
    if not len(changes):
        raise InputError(f"No subject has both {quoted(level)} and a later visit.", "baseline")
    return changes.take(np.arange(len(changes)))


def visit_findings(dataset: Dataset, rows: np.ndarray) -> Iterator[Finding]:
    changes = changes_from_baseline(dataset, rows)
    visit = dataset.facts.first("visit")
    subject = dataset.facts.first("subject")
    if not visit or not subject:
        return
    if changes is None:
        text = (
            f"Each subject has several samples by {quoted(visit.heading)} "
            f"({listed(visits_in_order(visit), 4)}), and all of them are pooled.{Advice.ONE_VISIT}"
        )
        yield Finding("visits", text, "only")
        return
    level = quoted(str(dataset.options.baseline))
    text = f"Each of {counted(len(changes), 'sample')} is taken as its change from {level}."
    if lacking := sorted({*subject.texts[np.setdiff1d(rows, changes.rows)]}):
        text += (
            f" Left out, for lack of that visit or a later one: "
            f"{counted(len(lacking), 'subject')}, {listed(lacking, 20)}."
        )
    yield Finding("baseline", text)
