"""Stratified splits that keep each subject's rows on one side."""

import numpy as np

from efs.data.design import Design
from efs.outcomes.base import Blocks

Split = tuple[np.ndarray, np.ndarray]  # training rows, test rows

MIN_SUBJECTS_FOR_INNER_FOLDS = 6


def _deal_order(design: Design, seed: int, blocks: Blocks | None) -> tuple[np.ndarray, np.ndarray]:
    """Each row's subject, and each subject's stratum, with the subjects shuffled within strata.

    Within a stratum, those of one block come together.
    """
    subject, stratum = design.subject_strata()
    rng = np.random.default_rng(seed)
    keys = [rng.permutation(len(stratum)), stratum]
    if blocks:
        block = blocks.codes[np.unique(subject, return_index=True)[1]]
        keys.insert(1, rng.permutation(blocks.codes.max() + 1)[block])
    order = np.lexsort(keys)
    return np.argsort(order)[subject], stratum[order]


def stratified_folds(design: Design, n_folds: int, seed: int) -> list[Split]:
    """At most `n_folds`, and no more than the smallest class has subjects.

    Subjects are dealt out like cards. scikit-learn's StratifiedGroupKFold is a greedy search that
    gives much the same folds for every seed when subjects differ in size, and takes 0.1 ms a
    subject, which is longer than the fits that these folds are for.
    """
    n_folds = max(2, min(n_folds, design.limiting_group[1]))
    fold = _deal_order(design, seed, design.blocks)[0] % n_folds
    return _with_every_class(design, [fold == k for k in range(n_folds)])


def stratified_holdout(design: Design, share: float, seed: int) -> list[Split]:
    """One split that tests about `share` of each class's subjects, and at least one."""
    subject, stratum = _deal_order(design, seed, None)
    sizes = np.bincount(stratum)
    tested = np.clip(np.round(sizes * share), 1, np.maximum(sizes - 1, 1))
    place_in_class = np.arange(len(stratum)) - np.searchsorted(stratum, stratum)
    return _with_every_class(design, [(place_in_class < tested[stratum])[subject]])


def _with_every_class(design: Design, test_masks: list[np.ndarray]) -> list[Split]:
    """Leaves out a split whose training side lacks a class."""
    y = design.outcome.strata * (design.outcome.kind == "classes")
    return [
        (np.flatnonzero(~test), np.flatnonzero(test))
        for test in test_masks
        if test.any() and np.bincount(y[~test], minlength=y.max() + 1).all()
    ]


def standard_error(fold_scores: np.ndarray) -> np.ndarray:
    """Of the mean over the first axis."""
    return np.std(fold_scores, axis=0, ddof=min(1, len(fold_scores) - 1)) / len(fold_scores) ** 0.5
