"""The test that a panel adds to the covariates, on outputs whose knowledge is set by hand."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, log_expit, softmax

from efs.core.network import answers
from efs.data.design import Design
from efs.data.facts.covariates import Covariates
from efs.study.scoring.added import added_value
from efs.study.scoring.held_out import HeldOut


def p_value(seed, knowledge, external, n=600):
    """Two covariates rise with three stages, so the middle stage is a bump in their sum."""
    rng = np.random.default_rng(seed)
    stage = np.arange(n) % 3
    C = 1.5 * (stage[:, None] - 1) + rng.normal(size=(n, 2))
    design = replace(Design.of(stage), covariates=Covariates({"age": [], "bmi": []}, C))
    weights = design.outcome.regress(C)
    offsets = weights[:, 0] + C @ weights[:, 1:].T
    marker = knowledge * (stage - 1) + rng.normal(size=n)
    sums = offsets + 0.3 * np.outer(marker, [-1, 0, 1])
    outputs = expit(sums) / expit(sums).sum(axis=1, keepdims=True)
    if external:  # a final model is calibrated
        outputs = softmax(1.5 * log_expit(sums), axis=1)
    predicted = np.array([answers(outputs), answers(offsets)])
    held = HeldOut.of_cohort(design, outputs, predicted, 0, offsets)
    return added_value(replace(held, external=external), 0).p_value


@pytest.mark.parametrize("external", [False, True])
def test_a_middle_class_is_not_what_a_panel_of_noise_adds(external):
    assert sum(p_value(seed, 0, external) < 0.05 for seed in range(20)) <= 2


@pytest.mark.parametrize("external", [False, True])
def test_a_marker_of_three_stages_adds_to_the_covariates(external):
    assert all(p_value(seed, 1, external) < 0.05 for seed in range(5))


@pytest.mark.parametrize("share", [0.5, 0.2])
def test_the_odds_ratio_of_a_useless_score_varies_as_its_interval_says(share):
    is_case = np.arange(300) < 300 * share
    logs, errors = [], []
    for seed in range(60):
        age, score = np.random.default_rng(seed).normal(size=(2, 300, 1))
        covariates = Covariates({"age": []}, age + is_case[:, None])
        design = replace(Design.of(1 * is_case), covariates=covariates)
        outputs = expit(score * [1, -1])
        held = HeldOut.of_cohort(design, outputs, answers(outputs)[None], 0)
        ratio, _, high = np.log(added_value(held, 0).ratio)
        logs.append(ratio)
        errors.append((high - ratio) / 1.96)
    assert np.mean(errors) == pytest.approx(np.std(logs), rel=0.2)
