"""Which rows belong together, and so must stay on one side of every split."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from efs.data.audit.duplicates import find_duplicates
from efs.data.dataset import Dataset
from efs.data.facts.subjects import subject_numbers
from efs.data.options import NO_GROUP
from efs.errors import Finding
from efs.wording import counted, listed, quoted

DUPLICATES = "duplicate samples"
WHY = "A model that has seen one of them would find the others too easy."
TOGETHER = "They stay on one side of every split."
APART = "They are treated as independent at your request, so the accuracy may be too high."


def find_subjects(
    dataset: Dataset, rows: np.ndarray, columns: np.ndarray
) -> tuple[np.ndarray, str | None, list[Finding]]:
    """Each sample's subject, what that goes by, and the findings."""
    labels = dataset.groups
    alone = np.arange(len(dataset.samples))
    wanted = dataset.options.group
    heading = dataset.subject_column
    done = APART if wanted == NO_GROUP else TOGETHER
    subjects = alone if heading is None else subject_numbers(dataset.sample_annotations[heading])
    findings = []
    if heading is not None and (n_subjects := len(set(subjects[rows]))) < len(rows):
        text = (
            f"Repeated subjects: by {quoted(heading)}, the {len(rows):,} samples come from "
            f"{counted(n_subjects, 'subject')}. A model that has seen one sample of a "
            f"subject would find the others too easy. "
            f"{done.replace('They', 'Samples of one subject')}"
        )
        findings.append(Finding("repeated-subjects", text, "group"))
        subjects_of = pd.Series(subjects[rows]).groupby(labels[rows]).agg(["nunique", "size"])
        if (
            dataset.outcome is None
            and done == TOGETHER
            and len(lone := subjects_of.query("nunique == 1 and size > 1"))
        ):
            text = (
                f"All samples of class {listed(lone.index, last='or')} come from one subject, so "
                "the class cannot be both learned and tested. Drop or merge it, or add subjects."
            )
            findings.append(Finding("lone-subject", text, "classes"))
    else:
        heading = None

    pairs = find_duplicates(dataset.values, rows, columns, labels[rows])
    pairs = pairs[subjects[pairs[:, 0]] != subjects[pairs[:, 1]]]
    if len(pairs):
        links = coo_array(
            (np.ones(len(pairs)), tuple(subjects[pairs].T)), (subjects.max() + 1,) * 2
        )
        subjects = connected_components(links, directed=False)[1].astype(int)[subjects]
        text = _duplicates(dataset, labels, subjects, np.unique(pairs), done)
        findings.append(Finding("duplicates", text, "group"))
        heading = heading or DUPLICATES
    if wanted == NO_GROUP:
        return alone, None, findings
    return subjects, heading, findings


def _duplicates(
    dataset: Dataset, labels: np.ndarray, subjects: np.ndarray, rows: np.ndarray, done: str
) -> str:
    groups = [rows[subjects[rows] == subject] for subject in np.unique(subjects[rows])]
    shown = sorted(listed(sorted(dataset.samples[row] for row in group), 4) for group in groups)
    clashes = sum(len(set(labels[group])) > 1 for group in groups)
    clashes *= dataset.outcome is None
    check = f" The classes differ in {counted(clashes, 'group')}: check those labels." * bool(
        clashes
    )
    return (
        f"Duplicates or unrecorded replicates: {len(rows):,} samples fall into "
        f"{counted(len(groups), 'group')} with the same or nearly the same values "
        f"({'; '.join(shown[:4])}{'; …' * (len(groups) > 4)}). {WHY} {done}{check} Noisier "
        "replicates may have been missed: if there are any, name the subjects in a column."
    )
