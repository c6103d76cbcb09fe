"""The outer splits, which every method shares."""

import numpy as np

from efs.errors import InputError
from efs.methods.folds import Split, stratified_folds, stratified_holdout, subjects_per_class
from efs.study.cohort import Cohort
from efs.study.settings import Settings


def split(cohort: Cohort, settings: Settings, test_mask: np.ndarray | None) -> list[Split]:
    """`test_mask` is the data set's own split, if it has one."""
    y, groups = cohort.y, cohort.groups
    subjects = subjects_per_class(y, groups)
    if subjects.min() < 2:
        raise InputError(
            f"All samples of class {cohort.classes[subjects.argmin()]} come from one subject, so "
            "it cannot be both learned from and tested. Leave that class out, or, if the rows are "
            "independent, turn the subject column off (--group '')."
        )
    if settings.splits == "own":
        return [_own_split(cohort, test_mask)]
    splits = []
    for seed in np.random.SeedSequence(settings.seed).generate_state(settings.repeats).tolist():
        if settings.splits == "folds":
            splits += stratified_folds(y, groups, settings.folds, seed)
        else:
            splits += stratified_holdout(y, groups, settings.test_share, seed)
    if not splits:
        raise InputError("No split leaves every class in training. Merge or drop small classes.")
    return splits


def _own_split(cohort: Cohort, test_mask: np.ndarray | None) -> Split:
    way_out = " Use repeated folds instead."
    if test_mask is None:
        raise InputError("The data has no column 'split' with train and test." + way_out)
    # A test sample whose subject is also in training joins it there.
    tested = ~np.isin(cohort.groups, cohort.groups[~test_mask[cohort.rows]])
    if len(set(cohort.y[~tested])) < len(cohort.classes) or len(set(cohort.y[tested])) < 2:
        raise InputError(
            "The data's own split needs every class in training and two in test." + way_out
        )
    return np.flatnonzero(~tested), np.flatnonzero(tested)
