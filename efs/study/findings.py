"""What the reader of a study should know about how it ran."""

from collections.abc import Iterator
from math import factorial, prod

import numpy as np

from efs.errors import Finding
from efs.methods.folds import MIN_SUBJECTS_FOR_INNER_FOLDS, Split
from efs.study.cohort import Cohort
from efs.study.comparison import SIGNIFICANCE
from efs.study.fold import Fold
from efs.study.panel import Panel
from efs.study.procedure import has_inner_folds
from efs.study.settings import Settings

STEERED = (
    "Features were pinned or excluded. If they were chosen after looking at results from these "
    "samples, the accuracy is optimistic: confirm it on new samples."
)


def study_findings(
    cohort: Cohort, settings: Settings, splits: list[Split], folds: list[Fold], panel: Panel
) -> Iterator[Finding]:
    subjects = cohort.design.subjects_per_stratum
    smallest = f"{cohort.design.smallest_class[0]} has {subjects.min()} independent samples"
    if settings.splits == "folds" and subjects.min() < settings.folds:
        yield Finding(
            "few-folds",
            f"Class {smallest}, so {subjects.min()} folds were used, not {settings.folds}.",
        )
    if settings.splits == "own" and subjects.sum() < len(cohort.rows):
        yield Finding(
            "own-split",
            "Test samples of subjects that are also in the training set were moved to training.",
        )
    if not all(has_inner_folds(cohort, rows) for rows, _ in splits):
        size = "the panel's size was fixed rather than chosen, and " * (settings.size is None)
        yield Finding(
            "few-subjects",
            f"Class {smallest}, and inner folds need {MIN_SUBJECTS_FOR_INNER_FOLDS} in training. "
            f"Where they lacked them, {size}features acting together were not looked for. Expect "
            "another panel from other samples.",
        )
    if (ways := _ways_to_divide(subjects)) < 1 / SIGNIFICANCE:
        yield Finding(
            "few-ways",
            f"So few samples can be divided into such classes in only {ways} ways, so even a "
            "perfect score may well be luck. Take any panel as a guess.",
        )
    if settings.size is not None and panel.size < settings.size:
        yield Finding(
            "few-features",
            f"{settings.size:,} features were asked for, but only {panel.size:,} can be used, so "
            "the panel has them all.",
        )
    if settings.pinned or settings.excluded:
        yield Finding("steered", STEERED)
    if not np.isin(cohort.pinned, panel.features).all():
        yield Finding(
            "unusable-pin",
            "A pinned feature is constant, mostly missing or hardly read, so it was left out.",
        )
    if collapsed := sum(fold.collapsed for fold in folds):
        yield Finding(
            "collapsed",
            f"Every gate of the paper's network closed in {collapsed} of {len(folds)} folds, so "
            "its curve understates it. Try a smaller Sparsity λ1. The panel is not affected.",
        )


def _ways_to_divide(sizes: np.ndarray) -> int:
    """Swapping two classes of the same size gives the same division."""
    repeats = [*sizes, *np.unique(sizes, return_counts=True)[1]]
    return factorial(sizes.sum()) // prod(map(factorial, repeats))
