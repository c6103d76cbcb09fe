"""The choice of size and its correction, on held-out predictions whose truth is known."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import r2_score

from benchmarks.simulated import shifted_classes
from efs import read_dataset, run_study
from efs.data.design import Design
from efs.data.tidy import tidy_frame
from efs.outcomes import Values
from efs.study.fitting.fold import Fold
from efs.study.scoring.evaluation import evaluate, wilson_interval
from efs.study.scoring.held_out import HeldOut

SIZES = [1, 2, 4, 8, 16, 32, 64, 128, 256]


def evaluated(right, sizes=SIZES, rows_each=1):
    """`right` is sizes × subjects. The classes alternate."""
    subjects = np.arange(right.shape[1]).repeat(rows_each)
    y = subjects % 2
    answers = np.eye(2)[np.where(right[:, subjects], y, 1 - y)]
    fold = Fold(np.arange(len(y)), {}, {}, probabilities=dict(zip(sizes, answers, strict=True)))
    return evaluate(HeldOut.of([fold], Design.of(y, subjects), sizes, seed=0))


def guesses(accuracy, seed, shape=(9, 60)):
    return np.random.default_rng(seed).random(shape) < accuracy


@pytest.mark.parametrize(("gain", "chosen"), [(2, 1), (4, 8)])
def test_each_doubling_must_gain_a_point(gain, chosen):
    right = np.arange(100) < np.array([[70], [70 + gain]])
    assert set(evaluated(right, [1, 8]).sizes) == {chosen}


@pytest.mark.slow
def test_the_correction_removes_the_luck_of_the_best_size():
    found = [evaluated(guesses(0.7, seed)) for seed in range(200)]
    assert np.mean([each.uncorrected for each in found]) > 0.76
    assert np.mean([each.estimate for each in found]) == pytest.approx(0.7, abs=0.01)
    assert all(each.estimate <= each.uncorrected for each in found)
    assert np.mean([each.interval[0] > 0.7 for each in found]) <= 0.05


@pytest.mark.slow
def test_guessing_gives_a_signal_in_one_study_of_twenty_at_most():
    """At a true rate of 10%, this would pass one time in a hundred."""
    assert sum(evaluated(guesses(0.5, seed)).signal for seed in range(200)) <= 10


def test_a_set_size_scores_what_the_curve_says():
    right = guesses(0.8, 0, (1, 60))
    assert evaluated(right, [8]).estimate == pytest.approx(right.mean())


def test_a_subjects_other_rows_are_no_further_evidence():
    one, three = (evaluated(guesses(0.8, 0), rows_each=rows) for rows in (1, 3))
    assert (one.estimate, *one.interval) == pytest.approx((three.estimate, *three.interval))


def test_a_perfect_score_has_wilsons_interval():
    expected = stats.binomtest(40, 40).proportion_ci(method="wilson")
    assert evaluated(np.ones((9, 40), bool)).interval == pytest.approx(tuple(expected))
    expected = stats.binomtest(17, 40).proportion_ci(method="wilson")
    assert wilson_interval(17 / 40, 40) == pytest.approx(tuple(expected))


def test_a_gain_is_never_certain_to_be_nothing():
    """The covariate all but gives the class, so the panel changes no call."""
    frame = tidy_frame(shifted_classes([20, 20], 5, shift=0))
    frame.insert(2, "age", np.where(frame["class"] == "A", 30, 70) + np.arange(40) % 9)
    study = run_study(read_dataset(frame, covariates=["age"]), methods=[], repeats=1, size=1)
    low, high = study.evaluation.over_covariates.gain_interval
    assert (low, high) == pytest.approx((-0.0876, 0.0876), abs=1e-3)  # Wilson's for 0 of 40


def test_a_cohorts_r2_has_the_interval_of_a_plain_bootstrap():
    """A constant that happens to be the cohort's mean is not known to be the population's."""
    rng = np.random.default_rng(0)
    y = rng.normal(5, 1, 80)
    outputs = np.full((80, 1), y.mean())
    found = evaluate(
        HeldOut.of_cohort(Design(Values("level", y), np.arange(80)), outputs, outputs.T, 0)
    )
    draws = [r2_score(drawn, outputs) for drawn in rng.choice(y, (2000, 80))]
    assert found.interval == pytest.approx(np.quantile(draws, [0.025, 0.975]), abs=0.025)
