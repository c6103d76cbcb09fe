"""Samples that are no group to predict: QC pools, blanks, calibrators, or of unknown class."""

from collections import Counter

import numpy as np

from efs.data.dataset import Dataset
from efs.data.vocabulary import Meaning
from efs.errors import Finding
from efs.wording import counted, listed

UNKNOWN = Meaning(
    r"unk(nown)?|un(determined|classified|specified|assigned)|indeterminate|missing|tbd"
    r"|not (known|available|reported|applicable|evaluated|evaluable|determined|specified|done)"
)
REFERENCE = Meaning(r"ref(erence)?|bridge")


def check_controls(dataset: Dataset) -> tuple[np.ndarray, tuple[str, ...], list[Finding]]:
    """Which samples are left out, the classes or samples that can be restored, and the finding."""
    labels = dataset.groups
    sizes = Counter(labels.tolist())
    # A reference that is as large as the other classes is their control group.
    rare = [name for name in sizes if sum(size <= sizes[name] for size in sizes.values()) == 1]
    odd = [name for name in sizes if name in UNKNOWN or (name in REFERENCE and name in rare)]
    found = (dataset.control_kinds != "") | np.isin(labels, odd)
    if not found.any():
        return found, (), []
    whole = ~np.isin(labels, labels[~found])
    names = np.where(whole, labels, dataset.samples)
    restored = np.isin(names, dataset.options.restore)
    left_out = found & ~restored
    what = "QC pools, blanks, calibrators or of unknown class"
    if len(set(labels[~left_out])) < 2:
        text = (
            f"{listed(sorted(set(names[found])))} may be {what}. They are kept, as nothing else "
            "is there to compare; check that this is the right label."
        )
        return np.zeros_like(found), (), [Finding("controls", text, "label")]
    findings = []
    if left_out.any():
        text = (
            f"Left out of the study as {what}: {listed(sorted(set(names[left_out])))} "
            f"({counted(left_out.sum(), 'sample')})."
        )
        findings.append(Finding("controls-left-out", text, "restore"))
    if (back := found & restored).any():
        text = f"Kept at your request, but perhaps {what}: {listed(sorted(set(names[back])))}."
        findings.append(Finding("controls", text, "restore"))
    return left_out, tuple(sorted(set(names[found].tolist()))), findings
