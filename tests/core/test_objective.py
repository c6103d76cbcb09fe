from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from efs.core.activations import activate
from efs.core.long_products import dot_long_rows, mix_long_rows
from efs.core.network import ACTIVATIONS, FUNCTIONS, Network
from efs.core.products import dot_rows, mix_rows
from efs.core.training import Penalty, pose
from efs.outcomes import Classes
from tests.core.derivatives import assert_match_finite_differences, derivatives
from tests.core.reference import Equation5


@pytest.mark.parametrize("dot, mix", [(dot_rows, mix_rows), (dot_long_rows, mix_long_rows)])
@settings(deadline=None, derandomize=True, max_examples=60)
@given(st.integers(1, 11), st.integers(1, 35), st.sampled_from([1, 7, 64, 2049, 4110]))
def test_products_agree_with_numpy(dot, mix, n_few, n_many, width):
    rng = np.random.default_rng(0)
    many = rng.standard_normal((n_many, width), np.float32)
    few = rng.standard_normal((n_few, width), np.float32)
    dots, mixed = np.full((n_few, n_many), np.nan, np.float32), np.full_like(few, np.nan)
    dot(few, many, dots)
    np.testing.assert_allclose(dots, few @ many.T, atol=1e-3)
    mix(dots, many, mixed)
    np.testing.assert_allclose(mixed, dots @ many, atol=1e-3)


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_compiled_activations_are_as_exact_as_float32(name):
    Z = np.append(np.linspace(-30, 30, 9999), [-1e30, 1e30]).astype(np.float32)[None]
    expected = FUNCTIONS[name](Z.astype(float))
    activate(Z, np.zeros(1, np.float32), ACTIVATIONS.index(name))
    np.testing.assert_allclose(Z, expected, atol=5e-7)


def small_problem(n_samples, n, c, hidden="tanh", output="logistic"):
    rng = np.random.default_rng(1)
    X, y = rng.standard_normal((n_samples, n), np.float32), np.arange(n_samples) % c
    network = Network.random((n, 3, c), 0, activation=hidden, output_activation=output)
    network = replace(network, alpha=rng.uniform(-1.5, 1.5, n).astype(np.float32))
    return X, y, network, rng.standard_normal(len(network.theta), np.float32)


@pytest.mark.parametrize("hidden", ACTIVATIONS)
@pytest.mark.parametrize("output", ACTIVATIONS)
@pytest.mark.parametrize("shape", [(23, 5, 2), (10, 14, 3)], ids=["tall", "wide"])
def test_equation_5_and_its_derivatives(shape, hidden, output):
    X, y, network, direction = small_problem(*shape, hidden, output)
    problem, work = pose(
        X,
        Classes([*range(len(network.V))], y).loss(False),
        network,
        Penalty.of_paper(0.3, 0.2, shape[1], 3),
    )
    found = derivatives(problem, work, network.theta, direction)
    equation = Equation5(X, y, 3, 0.3, 0.2, hidden, output)
    assert_match_finite_differences(found, equation.value, network.theta, direction)


def test_a_balanced_loss_is_the_mean_of_the_classes_errors():
    X, _, network, direction = small_problem(20, 4, 2)
    y = (np.arange(20) < 4).astype(int)
    equation = Equation5(X, y, 3, 0, 0)

    def expected(theta):
        alpha, W, V, _, outputs = equation.forward(theta)
        errors = ((outputs - equation.Y) ** 2).mean(axis=1)
        penalty = 0.1 * (alpha**2).sum() + 0.2 * (W**2).sum() + 0.3 * (V**2).sum()
        return (errors[y == 0].mean() + errors[y == 1].mean()) / 2 + penalty

    problem, work = pose(X, Classes.of(y).loss(), network, Penalty(0.1, 0.2, 0.3))
    found = derivatives(problem, work, network.theta, direction)
    assert_match_finite_differences(found, expected, network.theta, direction)
