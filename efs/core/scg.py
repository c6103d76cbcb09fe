"""Møller's scaled conjugate gradient (Neural Networks 6, 1993)."""

from typing import NamedTuple

import numpy as np

from efs.core.calling import number_from, run
from efs.core.jit import compiled, inner
from efs.core.objective import Buffers, Problem
from efs.core.products import dot

_TINY = 1e-30
_MAX_DAMPING = 1e20


class State(NamedTuple):
    """Where the search stands. `take_steps` changes the arrays in place."""

    theta: np.ndarray
    gradient: np.ndarray
    direction: np.ndarray
    objective: float
    curvature: float  # along `direction`
    damping: float  # Møller's λ
    since_restart: int


@compiled
def start_state(
    problem: Problem, work: Buffers, theta: np.ndarray, direction: np.ndarray, damping: float
) -> State:
    """Go on along `direction` if that leads downhill, and down the gradient if not."""
    objective = number_from(problem.kernels.value, (problem, theta, work))
    g = np.empty_like(theta)
    run(problem.kernels.gradient, (problem, theta, work, g))
    if dot(direction, g) >= 0:
        _turn(direction, g, 0.0)
    p_curvature = number_from(problem.kernels.curvature, (problem, theta, direction, work))
    return State(theta, g, direction, objective, p_curvature, damping, 0)


@inner
def _turn(p: np.ndarray, g: np.ndarray, beta: float) -> None:
    for i in range(len(p)):
        p[i] = np.float32(beta) * p[i] - g[i]


@compiled
def take_steps(problem: Problem, work: Buffers, state: State, curve: np.ndarray) -> State:
    """One step for each entry of `curve`, which receives the objective after it."""
    theta, g, p, objective, p_curvature, damping, since_restart = state
    spare = np.empty_like(theta)
    for step in range(len(curve)):
        length = dot(p, p)
        descent = -dot(p, g)
        if descent > _TINY and length > _TINY and damping < _MAX_DAMPING:
            if p_curvature + damping * length <= 0:
                damping = -2 * p_curvature / length + _TINY
            delta = p_curvature + damping * length
            size = np.float32(descent / delta)
            for i in range(len(p)):
                spare[i] = theta[i] + size * p[i]
            trial = number_from(problem.kernels.value, (problem, spare, work))
            agreement = 2 * delta * (objective - trial) / descent**2 if np.isfinite(trial) else -9.0

            if agreement >= 0:
                objective = trial
                since_restart = (since_restart + 1) % len(p)
                for i in range(len(p)):
                    theta[i] = spare[i]
                    spare[i] = g[i]
                run(problem.kernels.gradient, (problem, theta, work, g))
                steepness = dot(g, g)
                beta = (steepness - dot(g, spare)) / descent
                uphill = beta * dot(p, g) >= steepness
                _turn(p, g, 0.0 if uphill or since_restart == 0 else beta)
                p_curvature = number_from(problem.kernels.curvature, (problem, theta, p, work))
            if agreement >= 0.75:
                damping /= 4
            elif agreement < 0.25:
                damping += delta * (1 - agreement) / length
        curve[step] = objective
    return State(theta, g, p, objective, p_curvature, damping, since_restart)
