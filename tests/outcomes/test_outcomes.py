"""The losses and measures of values and survival times, against independent answers."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logsumexp
from sklearn.metrics import r2_score
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.metrics import concordance_index_censored
from sksurv.util import Surv

from efs.core.network import Network
from efs.core.training import Penalty, Trainer, pose
from efs.outcomes import Classes, Survival, Values
from tests.core.derivatives import assert_match_finite_differences, derivatives


def tied_times(n, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, 3), np.float32)
    times = np.floor(3 * rng.exponential(np.exp(-X @ [1, -0.5, 0])))
    return X, Survival("time", times, (rng.random(n) < 0.7) | (np.arange(n) == times.argmin()))


@pytest.mark.parametrize("with_offset", [False, True])
@pytest.mark.parametrize("kind", ["classes", "value", "survival"])
def test_derivatives_agree_with_finite_differences(kind, with_offset):
    X, survival = tied_times(30)
    rng, times, events = np.random.default_rng(1), survival.times, survival.events
    outcome = {
        "classes": Classes.of(np.arange(30) % 3),
        "value": Values("y", times),
        "survival": survival,
    }[kind]
    offset = rng.normal(size=(30, outcome.n_outputs)) * with_offset
    outcome = replace(outcome, offset=offset if with_offset else None)
    start = outcome.fitted_to(Network.random((3, 4, outcome.n_outputs), 0))

    def loss(theta):
        net = start.with_theta(theta)
        out = np.tanh(X * net.alpha**2 @ net.W.T + net.b) @ net.V.T + net.b_out
        if kind == "classes":
            return np.mean((expit(out + offset) - outcome.members) ** 2)
        if kind == "value":
            left = times - offset[:, 0]
            return np.mean((out[:, 0] - (left - left.mean()) / left.std()) ** 2)
        risks = (out + offset)[:, 0]
        return np.mean(
            [logsumexp(risks[times >= times[i]]) - risks[i] for i in np.flatnonzero(events)]
        )

    direction = rng.standard_normal(len(start.theta), np.float32)
    found = derivatives(*pose(X, outcome.loss(), start, Penalty(0, 0)), start.theta, direction)
    assert_match_finite_differences(found, loss, start.theta, direction)


def test_a_linear_network_and_newton_both_find_coxs_fit_with_ties():
    X, outcome = tied_times(150)
    assert len(set(outcome.times)) < 40
    expected = CoxPHSurvivalAnalysis().fit(X, Surv.from_arrays(outcome.events, outcome.times)).coef_
    start = outcome.fitted_to(Network.random((3, 1, 1), 0, activation="linear"))
    network = Trainer(X, outcome.loss(), start, Penalty(None, 0)).run(200).network
    np.testing.assert_allclose((network.V @ network.W)[0], expected, atol=2e-3)
    np.testing.assert_allclose(outcome.cox(X.astype(float), 0)[0], expected, atol=1e-4)


def test_coxs_standard_error_is_the_curvature_of_the_likelihood():
    X, outcome = tied_times(150)
    x, times = X[:, 0].astype(float), outcome.times
    (beta,), (error,) = outcome.cox(x[:, None], 0)
    at = [
        sum(logsumexp(b * x[times >= t]) for t in times[outcome.events])
        for b in beta + np.r_[-1:2] / 1000
    ]
    assert error == pytest.approx((np.diff(at, 2)[0] * 1e6) ** -0.5, rel=1e-3)


@settings(deadline=None, derandomize=True, max_examples=25)
@given(st.integers(0, 1000))
def test_the_c_index_with_weights_is_that_of_repeated_samples(seed):
    X, outcome = tied_times(40, seed)
    risks, weights = X[:, 0].round(0), np.random.default_rng(seed).integers(0, 3, 40)
    rows = np.repeat(np.arange(40), weights)
    expected = concordance_index_censored(outcome.events[rows], outcome.times[rows], risks[rows])[0]
    assert outcome.scorer([np.arange(40)], risks[None])(weights[None])[0, 0] == pytest.approx(
        expected
    )


def test_risks_are_compared_only_within_a_fold():
    X, outcome = tied_times(40)
    tests, risks = [np.arange(20), np.arange(20, 40)], X[:, 0]
    plain, shifted = outcome.scorer(tests, np.array([risks, risks + np.repeat([0, 99], 20)]))(None)[
        0
    ]
    assert plain == shifted > 0.6


def test_r2_is_against_the_training_mean():
    outcome, test = Values("y", np.r_[np.zeros(5), 1, 2, 3.0]), np.arange(5, 8)
    assert outcome.scorer([test], np.array([[2, 2, 2]]))(None)[0, 0] == pytest.approx(1 - 2 / 14)
    assert outcome.score(np.arange(8) / 3) == pytest.approx(r2_score(outcome.y, np.arange(8) / 3))


def test_a_regression_bears_a_class_that_no_sample_has():
    C = np.linspace(-1, 1, 8)[:, None]
    y = np.repeat([0, 2], 4)
    found = Classes(["a", "b", "c"], y).regress(C)
    assert found[0, 1] < 0 < found[2, 1] and found[1, 1] == 0 and found[1, 0] < -10
