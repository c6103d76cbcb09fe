"""Samples that are no group to predict: QC pools, blanks, calibrators, failed or of no class."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from efs.data.audit.synthetic import find_synthetic
from efs.data.dataset import Dataset
from efs.data.facts.controls import POOLS
from efs.data.facts.losses import refuse_uneven_loss
from efs.data.quality import failed_by
from efs.data.vocabulary import UNKNOWN, Meaning
from efs.errors import Finding
from efs.wording import counted, listed, quoted

REFERENCE = Meaning(r"ref(erence)?|bridge")
_WHAT = "QC pools, blanks, calibrators or of unknown class"
SYNTHETIC = "synthetic samples"  # the name that restores them all
_MADE = (
    "Each lies between two other samples, or is another sample plus noise, as after oversampling "
    "with SMOTE or the like."
)


class LeftOut(NamedTuple):
    rows: np.ndarray  # a mask
    restorable: tuple[str, ...]  # classes and samples
    findings: list[Finding]


def check_samples_kept(dataset: Dataset) -> LeftOut:
    controls = _controls(dataset)
    failed = _failed(dataset, controls.rows)
    synthetic = _synthetic(dataset, controls.rows | failed.rows)
    return LeftOut(
        controls.rows | failed.rows | synthetic.rows,
        controls.restorable + failed.restorable + synthetic.restorable,
        controls.findings + failed.findings + synthetic.findings,
    )


def causes_of(dataset: Dataset, analysed: np.ndarray) -> Counter[str]:
    """Count the samples that are not `analysed` by the check that left them out."""
    if analysed.all():
        return Counter()
    controls = _controls(dataset).rows
    kinds = np.where(dataset.control_kinds == POOLS, "QC pools", dataset.control_kinds)
    kinds = np.where(kinds == "", "of an unknown or a reference class", kinds)
    is_failed = _failed(dataset, controls).rows
    others = np.where(
        is_failed, "that failed the maker's quality check", "in a class of one sample"
    )
    others = np.where(_synthetic(dataset, controls | is_failed).rows, SYNTHETIC, others)
    return Counter(np.where(controls, kinds, others)[~analysed].tolist())


def _synthetic(dataset: Dataset, left_out: np.ndarray) -> LeftOut:
    samples = np.array(dataset.samples)
    by_name = np.argsort(samples)
    rows = by_name[~left_out[by_name]]
    labels = np.zeros(len(samples)) if dataset.labels is None else dataset.labels
    found = np.zeros(len(samples), bool)
    found[find_synthetic(dataset.values, rows, labels[rows])] = True
    restore = dataset.options.restore
    restored = found & (np.isin(samples, restore) | (SYNTHETIC in restore))
    findings = []
    if (out := found & ~restored).any():
        text = (
            f"Left out {counted(out.sum(), 'sample')} as {quoted(SYNTHETIC)}: "
            f"{listed(samples[out], most=20)}. {_MADE} They are no new evidence, and a model that "
            "has seen their sources would find them too easy."
        )
        findings.append(Finding("synthetic-left-out", text, "restore"))
    if restored.any():
        text = (
            f"Kept at your request: {listed(samples[restored])}. {_MADE} With them, even noise "
            "scores above chance."
        )
        findings.append(Finding("synthetic", text, "restore"))
    return LeftOut(out, (SYNTHETIC,) if found.any() else (), findings)


def _controls(dataset: Dataset) -> LeftOut:
    labels = dataset.categories
    sizes = Counter(labels[dataset.control_kinds == ""].tolist())
    # A reference that is as large as the other classes is their control group.
    rare = [name for name in sizes if sum(size <= sizes[name] for size in sizes.values()) == 1]
    odd = [name for name in sizes if name in UNKNOWN or (name in REFERENCE and name in rare)]
    found = (dataset.control_kinds != "") | np.isin(labels, odd)
    if not found.any():
        return LeftOut(found, (), [])

    whole = ~np.isin(labels, labels[~found])
    names = np.where(whole, labels, dataset.samples)
    restored = np.isin(names, dataset.options.restore)
    left_out = found & ~restored
    if dataset.outcome is not None and len(set(labels[~left_out])) < 2:
        text = (
            f"{listed(sorted(set(names[found])))} may be {_WHAT}. They are kept, as nothing else "
            "is there to compare; check that this is the right label."
        )
        return LeftOut(np.zeros_like(found), (), [Finding("controls", text, "label")])

    findings = []
    if left_out.any():
        text = (
            f"Left out of the study as {_WHAT}: {listed(sorted(set(names[left_out])))} "
            f"({counted(left_out.sum(), 'sample')})."
        )
        findings.append(Finding("controls-left-out", text, "restore"))
    if (back := found & restored).any():
        text = f"Kept at your request, but perhaps {_WHAT}: {listed(sorted(set(names[back])))}."
        findings.append(Finding("controls", text, "restore"))
    return LeftOut(left_out, tuple(sorted(set(names[found].tolist()))), findings)


def _failed(dataset: Dataset, controls: np.ndarray) -> LeftOut:
    samples = np.array(dataset.samples)
    restored = np.isin(samples, dataset.options.restore)
    everyone = np.zeros(len(samples), bool)
    findings = []
    for flag in dataset.facts.having("quality"):
        failed = failed_by(flag.heading, flag.written) & ~controls
        everyone |= failed
        if (left_out := failed & ~restored).any():
            codes = listed(sorted(set(flag.written[left_out])), last="or")
            text = (
                f"Left out {counted(left_out.sum(), 'sample')} that the maker's check marks "
                f"{codes} in {quoted(flag.heading)}: {listed(samples[left_out], most=20)}."
            )
            findings.append(Finding("failed-samples", text, "restore"))
    if dataset.outcome is not None:
        refuse_uneven_loss(
            dataset.outcome.states[~controls],
            (everyone & ~restored)[~controls],
            "failed the maker's quality check",
            "Find out why; to keep them all the same, ignore the column of flags.",
        )
    return LeftOut(everyone & ~restored, tuple(samples[everyone].tolist()), findings)
