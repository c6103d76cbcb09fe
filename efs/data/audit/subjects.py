"""Which rows belong together, and so must stay on one side of every split."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from efs.data.audit.duplicates import find_duplicates
from efs.data.dataset import Dataset
from efs.data.options import NO_GROUP
from efs.data.subjects import subject_numbers
from efs.errors import Finding
from efs.wording import counted, listed, quoted

DUPLICATES = "duplicate samples"
WHY = "A model that has seen one of them would find the others too easy."
TOGETHER = "They stay on one side of every split."
APART = "They are treated as independent at your request, so the accuracy may be too high."


def find_subjects(
    dataset: Dataset, order: np.ndarray, columns: np.ndarray
) -> tuple[np.ndarray, str | None, list[Finding]]:
    """Each sample's subject, what that goes by, and the findings."""
    labels, alone = dataset.design.outcome.labels, np.arange(len(order))
    wanted, heading = dataset.options.group, dataset.subject_column
    done = APART if wanted == NO_GROUP else TOGETHER
    subjects = alone if heading is None else subject_numbers(dataset.sample_annotations[heading])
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

    pairs = find_duplicates(dataset.values, order, columns, labels[order])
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


def _duplicates(dataset: Dataset, labels: np.ndarray, pairs: np.ndarray, done: str) -> str:
    shown = "; ".join(sorted(listed(sorted(dataset.samples[i] for i in p)) for p in pairs)[:4])
    clashes = (labels[pairs[:, 0]] != labels[pairs[:, 1]]).sum()
    check = (
        f" The classes differ in {counted(clashes, 'pair')}: check those labels." if clashes else ""
    )
    return (
        f"Duplicate samples: {counted(len(pairs), 'pair')} with the same or nearly the same values "
        f"({shown}{'; …' if len(pairs) > 4 else ''}). {WHY} {done}{check}"
    )
