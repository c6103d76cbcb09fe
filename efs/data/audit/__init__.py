"""What in a data set would ruin the result, and what is done about it."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from efs.data.audit.batch import batch_findings
from efs.data.audit.classes import class_findings
from efs.data.audit.dates import date_findings
from efs.data.audit.features import check_features
from efs.data.audit.missingness import missingness_findings
from efs.data.audit.subjects import find_subjects
from efs.data.dataset import Dataset
from efs.errors import Finding


@dataclass(frozen=True, eq=False)
class Audit:
    findings: tuple[Finding, ...]  # each says what was found, why it matters and what was done
    rows: np.ndarray  # the samples to analyse
    columns: np.ndarray  # the features to analyse
    subjects: np.ndarray  # a number for every row of the data set
    subject_column: str | None  # None when no rows belong together
    restorable: tuple[str, ...] = ()  # features under suspicion, whether restored or not


def audit(dataset: Dataset) -> Audit:
    labels = np.full(len(dataset.samples), "") if dataset.labels is None else dataset.labels
    sizes = Counter(labels.tolist())
    rows = np.flatnonzero([sizes[label] > 1 or len(sizes) == 1 for label in labels.tolist()])
    classes = np.unique(labels[rows], return_inverse=True)[1]
    features = check_features(dataset, rows, classes)
    subjects, subject_column, repeats = find_subjects(dataset, labels, features.columns)
    # Repeats of one subject are not further evidence.
    independent = rows[np.unique(subjects[rows] * len(sizes) + classes, return_index=True)[1]]
    findings = (
        *features.leaks,
        *batch_findings(dataset, labels, independent),
        *repeats,
        *missingness_findings(dataset, labels, independent, features.incomplete),
        *(class_findings(sizes) if dataset.labels is not None else ()),
        *date_findings(dataset.features),
        *features.unusable,
    )
    return Audit(findings, rows, features.columns, subjects, subject_column, features.restorable)
