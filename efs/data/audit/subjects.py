"""Which rows belong together, and so must stay on one side of every split."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy  # its graphs are slow to import, and so load only when a file needs them

from efs.data.audit.duplicates import find_duplicates
from efs.data.dataset import Dataset
from efs.data.design import Design
from efs.data.facts.subjects import subject_numbers
from efs.data.options import NO_GROUP
from efs.errors import Advice, Finding
from efs.wording import counted, listed, quoted, sentences

DUPLICATES = "duplicate samples"
WHY = "A model that has seen one of them would find the others too easy."
TOGETHER = "They stay on one side of every split."
APART = "They are treated as independent at your request, so the accuracy may be too high."


def design_for(
    dataset: Dataset, rows: np.ndarray, columns: np.ndarray
) -> tuple[Design, str | None, list[Finding]]:
    """Complete the design that the files state, by joining the copies among these rows.

    Returns the design of all samples, what its subjects go by, and the findings.
    """
    singly = np.arange(len(dataset.samples))
    fact = dataset.facts.first("subject")
    together = dataset.options.group != NO_GROUP
    subjects = subject_numbers(fact) if fact else singly
    heading = None
    findings: list[Finding] = []
    if fact and len(set(subjects[rows])) < len(rows):
        heading = fact.heading
        findings += _repeats(dataset, heading, subjects, rows, together)

    pairs = _copies_in_any_table(dataset, rows, columns)
    pairs = pairs[subjects[pairs[:, 0]] != subjects[pairs[:, 1]]]
    if len(pairs):
        shape = (subjects.max() + 1,) * 2
        links = scipy.sparse.coo_array((np.ones(len(pairs)), tuple(subjects[pairs].T)), shape)
        subjects = scipy.sparse.csgraph.connected_components(links, directed=False)[1].astype(int)[
            subjects
        ]
        text = _duplicates(dataset, subjects, np.unique(pairs), TOGETHER if together else APART)
        findings.append(Finding("duplicates", text, "group"))
        heading = heading or DUPLICATES
    if not together:
        return dataset.design, None, findings
    return replace(dataset.design, subjects=subjects), heading, findings


def _copies_in_any_table(dataset: Dataset, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Compare each table by itself too, since one of two copies may lack another table."""
    parts = [(rows, columns)]
    if dataset.tables:
        having = (rows[has[rows]] for has in dataset.has_table.T)
        own = (columns[recipe.holds(columns)] for recipe in dataset.recipes)
        parts += [part for part in zip(having, own, strict=True) if min(map(len, part))]
    labels = dataset.categories
    return np.vstack([find_duplicates(dataset.values, *part, labels[part[0]]) for part in parts])


def _repeats(
    dataset: Dataset, heading: str, subjects: np.ndarray, rows: np.ndarray, together: bool
) -> Iterator[Finding]:
    done = (TOGETHER if together else APART).replace("They", "Samples of one subject")
    text = (
        f"Repeated subjects: by {quoted(heading)}, the {len(rows):,} samples come from "
        f"{counted(len(set(subjects[rows])), 'subject')}. A model that has seen one sample of a "
        f"subject would find the others too easy. {done}"
    )
    yield Finding("repeated-subjects" if together else "subjects-apart", text, "group")
    by_class = pd.Series(subjects[rows]).groupby(dataset.categories[rows]).agg(["nunique", "size"])
    lone = by_class.query("nunique == 1 and size > 1")
    if dataset.labels is not None and together and len(lone):
        text = (
            f"All samples of class {listed(lone.index, last='or')} come from one subject, so "
            "the class cannot be both learned and tested. Drop or merge it, or add subjects."
        )
        yield Finding("lone-subject", text, "classes")


def _duplicates(dataset: Dataset, subjects: np.ndarray, rows: np.ndarray, done: str) -> str:
    groups = [rows[subjects[rows] == subject] for subject in np.unique(subjects[rows])]
    shown = sorted(listed(sorted(dataset.samples[row] for row in group), 4) for group in groups)
    if shown[4:]:
        shown[4:] = ["…"]
    labels = dataset.labels
    clashes = 0 if labels is None else sum(len(set(labels[group])) > 1 for group in groups)
    return sentences(
        f"Duplicates or unrecorded replicates: {len(rows):,} samples fall into "
        f"{counted(len(groups), 'group')} with the same or nearly the same values "
        f"({'; '.join(shown)}). {WHY} {done}",
        clashes and f"The classes differ in {counted(clashes, 'group')}: check those labels.",
        f"Noisier replicates may have been missed{Advice.NAME_SUBJECTS}.",
    )
