"""The core's derivatives, and their check by finite differences."""

import numpy as np
import pytest

from efs.core.objective import curvature, gradient, value


def derivatives(problem, work, theta, direction):
    f, g = value(problem, theta, work), np.empty_like(theta)
    gradient(problem, theta, work, g)
    return f, g, curvature(problem, theta, direction, work)


def assert_match_finite_differences(found, function, theta, direction):
    theta, step = theta.astype(float), 1e-4
    moves = step * np.eye(len(theta))
    slopes = [(function(theta + move) - function(theta - move)) / (2 * step) for move in moves]
    ahead, behind = function(theta + step * direction), function(theta - step * direction)
    assert found[0] == pytest.approx(function(theta), rel=1e-5)
    np.testing.assert_allclose(found[1], slopes, atol=1e-5, rtol=1e-4)
    assert found[2] == pytest.approx((ahead - 2 * function(theta) + behind) / step**2, rel=2e-3)
