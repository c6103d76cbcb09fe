"""Whether a panel adds to the covariates: pre-validation, after Tibshirani and Efron (2002).

A gain in a score is an insensitive test. This one asks whether the panel's held-out score goes
with what a regression on the covariates leaves of the outcome.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from efs.data.design import Design
from efs.data.preparation.scaling import Scaling
from efs.outcomes import Classes, Outcome, Values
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
    p_value, effect = adjusted_effect(held, best)
    return Added(p_value, None if held.design.outcome.kind == "value" else effect)


def adjusted_effect(
    held: HeldOut, best: int, of_class: int | None = None
) -> tuple[float, tuple[float, float, float] | None]:
    """Give the p-value, and the ratio or the change in a value for one standard deviation.

    Three or more classes share one p-value and have no ratio, unless one is set against the rest.
    """
    design = held.tested
    outcome = design.outcome
    blocks = held.tested_blocks
    C = _covariates(design, blocks)
    outputs = slice(None) if of_class is None else slice(of_class, of_class + 1)
    residuals = blocks.centred(_left_by(C, outcome))[:, outputs]
    scores = panel_scores(held)[:, :, outputs]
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
    if scores.shape[2] > 2:
        return p_value, None

    score = scores[best, :, -1] / (scores[best, :, -1].std() or 1)
    slope = outcome.regress(np.column_stack([C, score]))[outputs][-1, -1]
    squares = np.square(residuals[:, -1] * adjusted[best, :, -1])
    # This is the sandwich estimate, as the residuals of classes are divided by the classes' sizes.
    sizes = np.bincount(outcome.y)[outcome.y] if isinstance(outcome, Classes) else 1
    information = np.sum(sizes * squares) ** 2 / (squares.sum() + 1e-24)
    error = scores[best, :, -1].std() / np.sqrt(information + 1e-12)
    if isinstance(outcome, Values):
        left = outcome.y - C @ outcome.regress(C)[0, 1:]
        error *= left.std()  # since the residuals are standardised
    if z > 1 and slope > 0:  # the test's own, so that the two agree
        error = slope / z
    logs = slope - optimism * error + np.array([0, -1, 1]) * _Z * widening * error
    effect, low, high = logs if outcome.kind == "value" else np.exp(np.clip(logs, -30, 30))
    return p_value, (float(effect), float(low), float(high))


def panel_scores(held: HeldOut) -> np.ndarray:
    """Put the outputs on the regression's scale, and take out the covariates' part.

    The result is sizes × tested samples × outputs, centred within blocks.
    """
    scores = _linear_predictors(held)
    if alone := held.of_covariates:
        # Not the offsets: making three probabilities sum to 1 bends those, and the bend that they
        # left in the score would pass for the panel's own knowledge of a middle class.
        (part,) = _linear_predictors(alone)
        scores = scores - part
        if held.external and held.design.outcome.kind == "classes":
            # Calibration scaled the covariates' part too, so what is left of it is fitted.
            part = part - part.mean(axis=0)
            scores -= part @ (np.linalg.pinv(part, rcond=1e-4) @ scores)
    return np.array([held.tested_blocks.centred(held.by_sample(each)) for each in scores])


def _linear_predictors(held: HeldOut) -> np.ndarray:
    """Turn probabilities into centred log ratios, which calibration only scales."""
    if held.design.outcome.kind != "classes":
        return held.outputs
    logs = np.log(np.maximum(held.outputs, 1e-6))
    return logs - logs.mean(axis=2, keepdims=True)


def site_columns(blocks: Blocks) -> np.ndarray:
    """Mark the samples of each block, unless there is one block or there are very many."""
    count = blocks.codes.max() + 1
    return np.equal.outer(blocks.codes, np.arange(count * (1 < count <= MOST_SITE_COLUMNS))) * 1.0


def _covariates(design: Design, blocks: Blocks) -> np.ndarray:
    """Scale the covariates and add curves, which a feature that follows age could else supply."""
    assert design.covariates
    values = design.covariates.values
    C = Scaling.of(values).apply(values).astype(float)
    numbers = C[:, [len(set(column)) > 5 for column in C.T]].clip(-4, 4)
    curves = np.hstack([numbers**2, numbers**3, np.abs(numbers)])
    if design.n_subjects >= SUBJECTS_A_COLUMN * (C.shape[1] + curves.shape[1]):
        C = np.hstack([C, curves])
    C = np.hstack([C, site_columns(blocks)])
    return Scaling.of(C).apply(C).astype(float)


def _left_by(C: np.ndarray, outcome: Outcome) -> np.ndarray:
    """Give the residuals of the outcome's regression on C, as samples × outputs."""
    weights = outcome.regress(C)
    residuals = replace(outcome, offset=weights[:, 0] + C @ weights[:, 1:].T).residuals.T
    return np.hstack([residuals, -residuals]) if outcome.n_outputs == 2 else residuals
