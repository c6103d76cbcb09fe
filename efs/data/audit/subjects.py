"""Which rows belong together, and so must stay on one side of every split."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from efs.data.audit.duplicates import find_duplicates
from efs.data.dataset import Dataset
from efs.data.options import NO_GROUP, NeedsChoice
from efs.data.reading.arranging.annotations import SAMPLE_NAME
from efs.data.reading.arranging.labels import find_heading
from efs.data.reading.parsing.cells import BLANKS
from efs.data.vocabulary import SAMPLE_ID, SUBJECT
from efs.errors import Finding
from efs.wording import counted, listed, quoted

DUPLICATES = "duplicate samples"
WHY = "A model that has seen one of them would find the others too easy."
TOGETHER = "They stay on one side of every split."
APART = "They are treated as independent at your request, so the accuracy may be too high."


def find_subjects(
    dataset: Dataset, labels: np.ndarray, columns: np.ndarray
) -> tuple[np.ndarray, str | None, list[Finding]]:
    """Each sample's subject, what that goes by, and the findings."""
    alone = np.arange(len(labels))
    wanted = dataset.options.group
    done = APART if wanted == NO_GROUP else TOGETHER
    heading = _named(dataset, wanted) if wanted else _subject_column(dataset, labels)
    subjects = alone if heading is None else _codes(dataset.sample_annotations[heading])
    findings = []
    if heading is not None and subjects.max() + 1 < len(subjects):
        text = (
            f"Repeated subjects: by {quoted(heading)}, the {len(subjects):,} samples come from "
            f"{counted(subjects.max() + 1, 'subject')}. A model that has seen one sample of a "
            f"subject would find the others too easy. "
            f"{done.replace('They', 'Samples of one subject')}"
        )
        findings.append(Finding("repeated-subjects", text, "group"))
        subjects_of = pd.Series(subjects).groupby(labels).agg(["nunique", "size"])
        if done == TOGETHER and len(lone := subjects_of.query("nunique == 1 and size > 1")):
            text = (
                f"All samples of class {listed(lone.index, last='or')} come from one subject, so "
                "the class cannot be both learned and tested. Drop or merge it, or add subjects."
            )
            findings.append(Finding("lone-subject", text, "classes"))
    else:
        heading = None

    pairs = find_duplicates(dataset.values, columns, labels)
    pairs = pairs[subjects[pairs[:, 0]] != subjects[pairs[:, 1]]]
    if len(pairs):
        findings.append(Finding("duplicates", _duplicates(dataset, labels, pairs, done), "group"))
        links = coo_array(
            (np.ones(len(pairs)), tuple(subjects[pairs].T)), (subjects.max() + 1,) * 2
        )
        subjects = connected_components(links, directed=False)[1].astype(int)[subjects]
        heading = heading or DUPLICATES
    if wanted == NO_GROUP:
        return alone, None, findings
    return subjects, heading, findings


def _named(dataset: Dataset, wanted: str) -> str | None:
    notes = dataset.sample_annotations
    if found := find_heading(wanted, notes.columns):
        return found
    if dataset.decisions and wanted == dataset.decisions.id_column:
        return None  # every sample is its own subject
    question = (
        f"There is no column {quoted(wanted)} beside the label. Choose the one that names subjects"
    )
    raise NeedsChoice(question, "group", [*notes.columns, NO_GROUP])


def _subject_column(dataset: Dataset, labels: np.ndarray) -> str | None:
    notes, n_classes = dataset.sample_annotations, len(set(labels))
    if "subject" in notes:
        return "subject"
    sizes = {
        heading: _codes(notes[heading]).max() + 1
        for heading in notes.columns
        if heading in SUBJECT or heading in SAMPLE_ID or heading == SAMPLE_NAME
    }
    # With as few values as there are classes, "patient" is a yes or no rather than an id.
    repeated = [
        heading for heading, size in sizes.items() if max(n_classes, 2) < size < len(labels)
    ]
    return min(repeated, key=sizes.__getitem__, default=None)


def _codes(ids: pd.Series) -> np.ndarray:
    """A sample without a subject is a subject of its own."""
    texts = ids.fillna("").astype(str).tolist()
    keys = [row if text.lower() in BLANKS else text for row, text in enumerate(texts)]
    return pd.factorize(np.array(keys, object))[0]


def _duplicates(dataset: Dataset, labels: np.ndarray, pairs: np.ndarray, done: str) -> str:
    shown = "; ".join(listed(dataset.samples[row] for row in pair) for pair in pairs[:4])
    clashes = (labels[pairs[:, 0]] != labels[pairs[:, 1]]).sum()
    check = (
        f" The classes differ in {counted(clashes, 'pair')}: check those labels." if clashes else ""
    )
    return (
        f"Duplicate samples: {counted(len(pairs), 'pair')} with the same or nearly the same values "
        f"({shown}{'; …' if len(pairs) > 4 else ''}). {WHY} {done}{check}"
    )
