"""Whether a panel adds to the covariates: pre-validation, after Tibshirani and Efron (2002).

A gain in a score is an insensitive test. This one asks whether the panel's held-out score goes
with what a regression on the covariates leaves of the outcome.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import logit, ndtr, ndtri

from efs.data.design import Design
from efs.data.preparation.scaling import Scaling
from efs.outcomes import Outcome
from efs.outcomes.base import Blocks
from efs.study.scoring.held_out import HeldOut

SUBJECTS_A_COLUMN = 5
MOST_SITE_COLUMNS = 50
_Z = float(ndtri(0.975))


class Added(NamedTuple):
    p_value: float  # twice the one-sided p, so that it is under 0.05 when the interval clears 1
    # The hazard or odds ratio for one standard deviation of the score, and its 95% interval.
    ratio: tuple[float, float, float] | None


def added_value(held: HeldOut, best: int) -> Added:
    """Test whether the panel whose size is at the place `best` adds to the covariates."""
    design = held.tested
    outcome = design.outcome
    blocks = held.tested_blocks
    C = _covariates(design, blocks)
    residuals = blocks.centred(_left_by(C, outcome))
    scores = np.array([blocks.centred(held.by_sample(each)) for each in _panel_scores(held)])
    within = blocks.centred(C)
    adjusted = scores - within @ (np.linalg.pinv(within, rcond=1e-4) @ scores)
    terms = (adjusted * residuals).sum(axis=2)  # sizes × samples
    by_subject = np.array([np.bincount(design.subjects, each) for each in terms])
    terms /= np.sqrt(np.square(by_subject).sum(axis=1, keepdims=True)) + 1e-12
    z = terms[best].sum()

    optimism = 0.0
    if len(held.sizes) > 1:
        gains = [((each.choosing - 1) * terms[each.size]).sum(axis=1) for each in held.draws()]
        optimism = max(float(np.concatenate(gains).mean()), 0)
    # Each sample was in the others' training folds, which about doubles the variance.
    widening = 1 if held.external else np.sqrt(2)
    p_value = float(min(2 * ndtr(-(z - optimism) / widening), 1))
    if outcome.kind == "value" or outcome.n_outputs > 2:
        return Added(p_value, None)

    score = scores[best, :, -1] / (scores[best, :, -1].std() or 1)
    slope = outcome.regress(np.column_stack([C, score]))[-1, -1]
    information = np.square(residuals[:, -1] * adjusted[best, :, -1]).sum()
    error = scores[best, :, -1].std() / np.sqrt(information + 1e-12)
    if z > 1 and slope > 0:  # the test's own, so that the two agree
        error = slope / z
    logs = slope - optimism * error + np.array([0, -1, 1]) * _Z * widening * error
    ratio, low, high = np.exp(np.clip(logs, -30, 30)).tolist()
    return Added(p_value, (ratio, low, high))


def _panel_scores(held: HeldOut) -> np.ndarray:
    """Put the outputs on the regression's scale, and take out the covariates' part.

    The result is sizes × entries × outputs.
    """
    scores = held.outputs
    if held.design.outcome.kind == "classes":
        scores = logit(np.clip(scores, 1e-6, 1 - 1e-6))
    return scores if held.offsets is None else scores - held.offsets


def _covariates(design: Design, blocks: Blocks) -> np.ndarray:
    """Scale the covariates and add curves, which a feature that follows age could else supply."""
    assert design.covariates
    values = design.covariates.values
    C = Scaling.of(values).apply(values).astype(float)
    numbers = C[:, [len(set(column)) > 5 for column in C.T]].clip(-4, 4)
    curves = np.hstack([numbers**2, numbers**3, np.abs(numbers)])
    if design.n_subjects >= SUBJECTS_A_COLUMN * (C.shape[1] + curves.shape[1]):
        C = np.hstack([C, curves])
    if 0 < blocks.codes.max() < MOST_SITE_COLUMNS:
        C = np.hstack([C, np.eye(blocks.codes.max() + 1)[blocks.codes]])
    return Scaling.of(C).apply(C).astype(float)


def _left_by(C: np.ndarray, outcome: Outcome) -> np.ndarray:
    """Give the residuals of the outcome's regression on C, as samples × outputs."""
    weights = outcome.regress(C)
    residuals = replace(outcome, offset=weights[:, 0] + C @ weights[:, 1:].T).residuals.T
    return np.hstack([residuals, -residuals]) if outcome.n_outputs == 2 else residuals
