import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import balanced_accuracy_score

from efs.data.design import Design
from efs.methods.folds import stratified_folds, stratified_holdout
from efs.outcomes import Classes


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(2, 12), min_size=2, max_size=4), st.integers(0, 99))
def test_folds_are_stratified_and_keep_subjects_whole(class_sizes, seed):
    subject_class = np.repeat(np.arange(len(class_sizes)), class_sizes)
    rows = np.random.default_rng(seed).integers(1, 4, len(subject_class))
    groups = np.repeat(np.arange(len(subject_class)), rows)
    y = subject_class[groups]
    folds = stratified_folds(Design.of(y, groups), 5, seed)
    assert len(folds) == min(5, *class_sizes)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(y)))
    tested = [np.bincount(subject_class[np.unique(groups[test])]) for _, test in folds]
    assert np.ptp(tested, axis=0).max() <= 1
    for train, test in folds + stratified_holdout(Design.of(y, groups), 0.3, seed):
        assert not set(groups[train]) & set(groups[test])
        assert set(y[train]) == set(y[test]) == set(y)


def test_a_paired_design_is_split_by_subject():
    y, groups = np.tile([0, 1], 10), np.repeat(np.arange(10), 2)
    folds = stratified_folds(Design.of(y, groups), 5, 0)
    assert [len(set(groups[test])) for _, test in folds] == [2] * 5


def test_a_holdout_has_the_share_asked_for():
    y = np.repeat([0, 1], [47, 25])
    [(_, test)] = stratified_holdout(Design.of(y), 34 / 72, 0)
    assert np.bincount(y[test]).tolist() == [22, 12]


def test_balanced_accuracy_agrees_with_scikit_learn():
    y, predicted = np.random.default_rng(0).choice(3, (2, 50), p=[0.6, 0.3, 0.1])
    assert Classes.of(y).score(predicted) == pytest.approx(balanced_accuracy_score(y, predicted))
