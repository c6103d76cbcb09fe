"""Strangers are seldom taken for the samples that a panel was trained on."""

import numpy as np

from efs.study.external.overlap import CHANCE, _copies


def test_a_large_cohort_beside_a_small_study_seldom_loses_a_stranger():
    rng = np.random.default_rng(0)
    cohorts = 500

    def loses_one():
        new, training = np.split(rng.normal(size=(412, 3)), [400])
        return _copies(new, training, np.arange(12)).any()

    assert sum(loses_one() for _ in range(cohorts)) <= 6 * CHANCE * cohorts
