"""The interaction route, where a pair is weaker than a clean XOR."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.preprocessing import scale

from efs.data.design import Design
from efs.methods.gated.auto import rank_automatically
from efs.methods.gated.screen import screen
from efs.methods.task import Task
from efs.outcomes import Values

SAMPLES = 90


def with_a_pair(kind, n=SAMPLES + 1000, seed=0):
    """The product of the first two of 90 features gives the outcome."""
    rng = np.random.default_rng(seed)
    design = Design.of(np.arange(n) % 2)
    cause = 2.0 * design.outcome.y - 1
    if kind == "value":
        cause = rng.normal(size=n)
        design = replace(design, outcome=Values("y", cause + rng.normal(0, 0.4, n)))
    X = rng.normal(size=(n, 90))
    sign = rng.choice([-1, 1], n)
    X[:, :2] = 0.3 * X[:, :2] + np.column_stack([sign, sign * cause])
    return Task(np.ascontiguousarray(scale(X), np.float32), design)


@pytest.mark.parametrize(("kind", "least"), [("classes", 0.95), ("value", 0.55)])
def test_noise_that_fills_a_larger_panel_does_not_spoil_a_pair(kind, least):
    everyone = with_a_pair(kind)
    task, fresh = map(everyone.rows, np.split(np.arange(len(everyone.X)), [SAMPLES]))
    ranking = rank_automatically(task)
    top = ranking.top(32)
    assert fresh.columns(top).score(ranking.retrain(task.columns(top))) > least


def test_a_covariate_that_follows_the_outcome_does_not_hide_a_pair():
    task = with_a_pair("value", SAMPLES)
    known = 0.8 * task.outcome.y + np.random.default_rng(1).normal(0, 0.45, SAMPLES)
    outcome = replace(task.outcome, offset=known[:, None])
    assert (0, 1) in screen(replace(task, design=replace(task.design, outcome=outcome))).pairs
