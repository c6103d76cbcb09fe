"""What in a data set would ruin the result, and what is done about it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from efs.data.audit.assays import check_each_table, table_findings
from efs.data.audit.batch import site_findings
from efs.data.audit.classes import class_findings
from efs.data.audit.controls import check_samples_kept
from efs.data.audit.copies import refuse_copied_outcome
from efs.data.audit.dates import date_findings
from efs.data.audit.replicates import can_find_near_copies
from efs.data.audit.subjects import design_for
from efs.data.audit.visits import visit_findings
from efs.data.dataset import Dataset
from efs.data.design import Design
from efs.data.order import row_order
from efs.data.vocabulary import SUBJECT
from efs.errors import Finding, InputError


@dataclass(frozen=True, eq=False)
class Audit:
    findings: tuple[Finding, ...]  # each says what was found, why it matters and what was done
    rows: np.ndarray  # the samples to analyse, in an order set by their values
    columns: np.ndarray  # the features to analyse
    n_usable: int  # of those, how many the preparation of all samples keeps
    set_aside: dict[str, Counter[str]]  # by table, the features not in `columns`, by their cause
    design: Design  # of every row of the data set
    subject_column: str | None  # None when no rows belong together
    restorable: tuple[str, ...]  # features that are set aside unless restored or pinned
    leaks: dict[str, str]  # feature → how it gives the class away
    controls: tuple[str, ...]  # classes and samples that are left out unless restored
    checked: dict[str, bool]  # what the audit looks for, and whether it could here

    def require_features(self) -> None:
        if not len(self.columns):
            causes = (
                text for text in self.findings if text.code in ("unusable", "leak", "spike-ins")
            )
            raise InputError(f"No feature is left to analyse. {' '.join(causes)}")


def audit(dataset: Dataset, pinned: Sequence[str] = ()) -> Audit:
    groups = dataset.design.outcome.categories
    are_classes = dataset.labels is not None
    left_out = check_samples_kept(dataset)
    analysed = ~left_out.rows
    sizes = np.bincount(groups.y[analysed], minlength=groups.n_outputs)
    if are_classes and len(sizes) > 1:
        analysed &= sizes[groups.y] > 1
    refuse_copied_outcome(dataset.design)

    by_name = np.argsort(dataset.samples)
    features = check_each_table(dataset, by_name[analysed[by_name]], pinned)
    order = row_order(dataset.values, features.sound, dataset.samples)
    rows = order[analysed[order]]
    design, subject_column, repeats = design_for(dataset, rows, features.sound)
    independent = rows[design.take(rows).independent_rows()]

    kept = Counter(sorted(groups.labels[~left_out.rows].tolist()))

    findings = (
        *features.leak_findings,
        *left_out.findings,
        *site_findings(dataset, rows, design.subjects),
        *visit_findings(dataset, rows),
        *table_findings(dataset, rows, independent, features.incomplete),
        *repeats,
        *(class_findings(kept) if are_classes else ()),
        *date_findings(dataset.features),
        *features.unusable,
    )
    has_subjects = dataset.subject_column or any(heading in SUBJECT for heading in dataset.facts)
    checked = {
        "copy of the outcome": True,
        "duplicates": can_find_near_copies(len(rows), len(features.sound)),
        "repeated subjects": bool(has_subjects),
        "batch effects": bool(dataset.site_facts),
    }
    return Audit(
        findings=findings,
        rows=rows,
        columns=features.columns,
        n_usable=len(features.columns) - len(features.filtered),
        set_aside=features.set_aside,
        design=design,
        subject_column=subject_column,
        restorable=features.restorable,
        leaks=features.leaks,
        controls=left_out.restorable,
        checked=checked,
    )
