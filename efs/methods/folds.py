"""Stratified splits that keep each subject's rows on one side."""

import numpy as np

Split = tuple[np.ndarray, np.ndarray]  # training rows, test rows

MIN_SUBJECTS_FOR_INNER_FOLDS = 6


def subjects_per_class(y: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return np.array([len(np.unique(groups[y == k])) for k in range(y.max() + 1)])


def _deal_order(y: np.ndarray, groups: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's subject, and each subject's class, with the subjects shuffled within classes.

    A subject with rows in several classes goes by the rarest of them.
    """
    subject = np.unique(groups, return_inverse=True)[1]
    subject = np.random.default_rng(seed).permutation(subject.max() + 1)[subject]
    rarity = np.argsort(np.argsort(subjects_per_class(y, groups), kind="stable"))
    stratum = np.full(subject.max() + 1, len(rarity))
    np.minimum.at(stratum, subject, rarity[y])
    order = np.argsort(stratum, kind="stable")
    return np.argsort(order)[subject], stratum[order]


def stratified_folds(y: np.ndarray, groups: np.ndarray, n_folds: int, seed: int) -> list[Split]:
    """At most `n_folds`, and no more than the smallest class has subjects.

    Subjects are dealt out like cards. scikit-learn's StratifiedGroupKFold is a greedy search that
    gives much the same folds for every seed when subjects differ in size, and takes 0.1 ms a
    subject, which is longer than the fits that these folds are for.
    """
    n_folds = max(2, min(n_folds, subjects_per_class(y, groups).min()))
    fold = _deal_order(y, groups, seed)[0] % n_folds
    return _with_every_class(y, [fold == k for k in range(n_folds)])


def stratified_holdout(y: np.ndarray, groups: np.ndarray, share: float, seed: int) -> list[Split]:
    """One split that tests about `share` of each class's subjects, and at least one."""
    subject, stratum = _deal_order(y, groups, seed)
    sizes = np.bincount(stratum)
    tested = np.clip(np.round(sizes * share), 1, np.maximum(sizes - 1, 1))
    place_in_class = np.arange(len(stratum)) - np.searchsorted(stratum, stratum)
    return _with_every_class(y, [(place_in_class < tested[stratum])[subject]])


def _with_every_class(y: np.ndarray, test_masks: list[np.ndarray]) -> list[Split]:
    """Leaves out a split whose training side lacks a class."""
    return [
        (np.flatnonzero(~test), np.flatnonzero(test))
        for test in test_masks
        if test.any() and np.bincount(y[~test], minlength=y.max() + 1).all()
    ]


def balanced_accuracy(y: np.ndarray, predicted: np.ndarray) -> float:
    """The mean, over the classes in y, of the share of their samples predicted rightly."""
    counts = np.bincount(y)
    return float(np.mean(np.bincount(y, y == predicted)[counts > 0] / counts[counts > 0]))


def standard_error(fold_scores: np.ndarray) -> np.ndarray:
    """Of the mean over the first axis."""
    return np.std(fold_scores, axis=0, ddof=min(1, len(fold_scores) - 1)) / len(fold_scores) ** 0.5
