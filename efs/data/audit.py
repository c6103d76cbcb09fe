"""What in a data set would ruin the result, and what is done about it."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from efs.data.checks.confounding import batch_findings, missingness_findings
from efs.data.checks.screening import screen_features
from efs.data.checks.subjects import find_subjects
from efs.data.dataset import Dataset
from efs.data.wording import counted, listed, quoted

TINY_CLASS = 5
_MONTH = r"(jan|feb|m[aä]r|mrz|apr|may|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\.?"
DATE = re.compile(
    rf"X?\d\d?[-./ ]+{_MONTH}([-./ ]\d{{2,4}})?|(mar|sep|oct|nov|dec|feb|apr)-\d\d"
    r"|\d{4}-\d\d-\d\d( 00:00:00)?|\d\d?/\d\d?/(\d\d){1,2}|\d\d?\.\d\d?\.\d{4}",
    re.IGNORECASE,
)
EXCEL_DAYS = range(36526, 51136)  # 2000 to 2039, as a spreadsheet counts days


@dataclass(frozen=True, eq=False)
class Audit:
    findings: tuple[str, ...]  # each says what was found, why it matters and what was done
    rows: np.ndarray  # the samples to analyse
    columns: np.ndarray  # the features to analyse
    groups: np.ndarray  # a subject code for every row of the data set
    group_name: str | None  # None when no rows belong together
    restorable: tuple[str, ...] = ()  # features under suspicion, whether restored or not


def audit(dataset: Dataset) -> Audit:
    labels = np.full(len(dataset.samples), "") if dataset.labels is None else dataset.labels
    sizes = Counter(labels.tolist())
    rows = np.flatnonzero([sizes[label] > 1 or len(sizes) == 1 for label in labels.tolist()])
    classes = np.unique(labels[rows], return_inverse=True)[1]
    screen = screen_features(dataset, rows, classes)
    subjects = find_subjects(dataset, labels, screen.columns)
    # Repeats of one subject are not further evidence.
    independent = rows[
        np.unique(subjects.groups[rows] * len(sizes) + classes, return_index=True)[1]
    ]
    findings = (
        *screen.leaks,
        *batch_findings(dataset, labels, independent),
        *subjects.findings,
        *missingness_findings(dataset, labels, independent, screen.incomplete),
        *(_class_findings(sizes) if dataset.labels is not None else ()),
        *_date_findings(dataset.features),
        *screen.unusable,
    )
    return Audit(findings, rows, screen.columns, subjects.groups, subjects.name, screen.restorable)


def _class_findings(sizes: Counter[str]) -> list[str]:
    findings = []
    if single := [name for name, size in sizes.items() if size == 1]:
        findings.append(
            f"Only one sample is of class {listed(single, last='or')}. One sample cannot be both "
            f"learned from and tested, so {'it is' if len(single) == 1 else 'these are'} left out "
            "of the analysis."
        )
    if tiny := [
        f"{quoted(name)} has {size}" for name, size in sizes.items() if 1 < size < TINY_CLASS
    ]:
        findings.append(
            f"Very few samples in {counted(len(tiny), 'class', 'classes')}: {', '.join(tiny[:8])}. "
            "One sample more or less can change the panel and its accuracy a great deal. They "
            "are kept; consider merging or dropping such classes."
        )
    return findings


def _date_findings(features: list[str]) -> list[str]:
    names = [name.partition("__")[0] for name in features]
    dates = [name for name in names if DATE.fullmatch(name)]
    numbers = [name for name in names if name.isdecimal() and len(name) < 10]
    if all(int(number) in EXCEL_DAYS for number in numbers) and len(numbers) < len(names) / 2:
        dates += numbers
    if not dates or len(dates) > 0.8 * len(names):  # features that are all dates are a time series
        return []
    return [
        f"Feature names that look like dates: {listed(dates)}. Spreadsheets turn gene names such "
        "as MARCH1 and SEPT2 into dates, and a date can stand for more than one gene. The values "
        "are sound and are kept under these names; look up the true names before you use them."
    ]
