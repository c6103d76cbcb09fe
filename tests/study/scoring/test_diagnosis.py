"""Sites, a diagnostic test's figures, and the weighted sum."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score

from benchmarks.simulated import shifted_classes, with_sites
from efs import load_study, run_study
from efs.bundle import study_bytes
from efs.outcomes import Classes
from efs.study.external.equation import equation_table
from efs.study.scoring.diagnosis import positive_class
from efs.study.settings import Settings
from efs.study.views.tables import predictions_table

QUICK = {"repeats": 1, "methods": [], "sizes": [2, 4]}


@pytest.fixture(scope="module")
def study():
    return run_study(shifted_classes([150, 100], 20, 0.9), QUICK, model="linear")


@pytest.fixture(scope="module")
def fresh():
    return shifted_classes([3000, 3000], 20, 0.9, seed=1)


@pytest.mark.slow
def test_sites_that_follow_the_class_give_no_signal_by_sites():
    ordinary = run_study(data := with_sites(0, each=60), QUICK)
    assert not ordinary.evaluation.signal and "site" in ordinary.sentence
    study = run_study(data, QUICK, splits="sites")
    tests = predictions_table(study).groupby("fold")
    expected = [balanced_accuracy_score(t["class"], t["predicted"]) for _, t in tests]
    assert sorted(study.summary()["sites"].values()) == pytest.approx(sorted(expected))
    assert study.evaluation.uncorrected == pytest.approx(np.mean(expected))
    assert not study.evaluation.signal
    assert load_study(io.BytesIO(study_bytes(study))).sites == study.sites


def test_a_true_marker_holds_by_sites():
    study = run_study(with_sites(0, shift=2), QUICK, splits="sites")
    assert study.evaluation.signal and set(study.panel_names[:2]) < {"g0", "g1", "g2"}


@pytest.mark.parametrize(
    ("case", "control"),
    [("Tumor", "Normal"), ("AD", "healthy control"), ("1", "0"), ("ER+", "ER-"), ("yes", "no")],
)
def test_the_cases_are_proposed_as_positive_even_if_they_are_many(case, control):
    assert positive_class(Classes.of(np.array([case] * 5 + [control] * 2)), Settings()) == case


def test_probabilities_are_calibrated_and_shift_with_the_prevalence(study, fresh):
    even, rare = (study.predict(fresh, prevalence=share).table for share in (0.5, 0.05))
    heavy = np.full(len(even), 1e6)  # so that the penalty is as good as none
    slope = LogisticRegression().fit(logit(even[["B"]]), fresh.labels, heavy).coef_.item()
    assert 0.8 < slope < 1.2 and even["predicted"].equals(rare["predicted"])
    np.testing.assert_allclose(logit(rare["B"]), logit(even["B"]) + logit(0.05), atol=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("wanted", ["specificity", "sensitivity"])
def test_a_threshold_holds_in_fresh_samples(study, fresh, wanted):
    study = study.with_diagnosis(**{wanted: 0.9})
    claimed, found = study.diagnosis, study.validate(fresh).diagnosis
    assert getattr(found, wanted).value == pytest.approx(0.9, abs=0.05)
    for name in ("auc", "sensitivity", "specificity"):
        assert getattr(claimed, name).low < getattr(found, name).value < getattr(claimed, name).high


def test_the_positive_class_can_be_changed_and_predictive_values_follow_bayes(study):
    test, turned = study.diagnosis, study.with_diagnosis(positive="A").diagnosis
    assert test.positive == "B" and turned.sensitivity == pytest.approx(test.specificity)
    assert (test.sensitivity.value + test.specificity.value) / 2 == pytest.approx(
        study.evaluation.estimate
    )
    test = replace(test, sensitivity=(0.9,) * 3, specificity=(0.8,) * 3)
    positive, negative = test.predictive_values(0.1)
    assert (positive.value, negative.value) == pytest.approx((9 / 27, 72 / 73))


def test_the_printed_equation_gives_the_probabilities(study, fresh):
    terms = equation_table(study.predictor).set_index("term")
    x = pd.DataFrame(fresh.values, columns=fresh.features)[(markers := terms[1:]).index]
    softened = 2 * np.tanh((x - markers["centre"]) / markers["scale"] / 2)
    score = terms["weight"]["constant"] + softened @ markers["weight"]
    np.testing.assert_allclose(expit(score), study.predict(fresh).table["B"], atol=1e-4)
