"""What in a data set would ruin the result, and what is done about it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from efs.data.audit.batch import batch_findings
from efs.data.audit.classes import class_findings
from efs.data.audit.dates import date_findings
from efs.data.audit.features import check_features
from efs.data.audit.missingness import missingness_findings
from efs.data.audit.subjects import find_subjects
from efs.data.dataset import Dataset
from efs.data.order import row_order
from efs.errors import Finding


@dataclass(frozen=True, eq=False)
class Audit:
    findings: tuple[Finding, ...]  # each says what was found, why it matters and what was done
    rows: np.ndarray  # the samples to analyse, in an order set by their values
    columns: np.ndarray  # the features to analyse
    subjects: np.ndarray  # a number for every row of the data set
    subject_column: str | None  # None when no rows belong together
    restorable: tuple[str, ...]  # features that are set aside unless restored or pinned
    leaks: dict[str, str]  # feature → how it gives the class away


def audit(dataset: Dataset, pinned: Sequence[str] = ()) -> Audit:
    outcome, by_name = dataset.design.outcome, np.argsort(dataset.samples)
    labels, sizes = outcome.labels, np.bincount(outcome.y)
    analysed = (sizes[outcome.y] > 1) | (len(sizes) == 1)
    features = check_features(dataset, by_name[analysed[by_name]], pinned)
    order = row_order(dataset.values, features.sound, dataset.samples)
    rows = order[analysed[order]]
    subjects, subject_column, repeats = find_subjects(dataset, order, features.sound)
    independent = rows[replace(dataset.design, subjects=subjects).take(rows).independent_rows()]
    findings = (
        *features.leak_findings,
        *batch_findings(dataset, labels, independent),
        *repeats,
        *missingness_findings(dataset, labels, independent, features.incomplete),
        *(class_findings(Counter(sorted(labels.tolist()))) if dataset.labels is not None else ()),
        *date_findings(dataset.features),
        *features.unusable,
    )
    return Audit(
        findings,
        rows,
        features.columns,
        subjects,
        subject_column,
        features.restorable,
        features.leaks,
    )
