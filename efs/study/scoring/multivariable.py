"""One regression of the outcome on the panel's held-out score and on each covariate."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, assert_never

import numpy as np
from scipy.special import chdtrc, expit, ndtr, ndtri

from efs.data.facts.covariates import Covariates
from efs.data.facts.units import DATE
from efs.outcomes import Classes, Outcome, Survival, Values
from efs.study.scoring.added import adjusted_effect, panel_scores, site_columns
from efs.study.scoring.evaluation import Gain
from efs.study.scoring.held_out import HeldOut

PANEL = "The panel's score"
MOST_CODES = 5  # so few whole numbers are counted in ones
LARGEST_ERROR = 10  # of a log ratio; beyond it, a category has only one outcome
_RIDGE = 1e-4  # keeps such a category's ratio finite
_Z = float(ndtri(0.975))


class Term(NamedTuple):
    variable: str
    contrast: str  # such as "per 10 years", or "III against I"
    effect: tuple[float, ...] | None  # a ratio, or a value's change; with its 95% interval
    p_value: float
    proportional_p: float | None  # of the hypothesis that a hazard ratio is constant in time


def multivariable(
    held: HeldOut, gain: Gain | None, positive: str | None, units: Mapping[str, str]
) -> list[Term]:
    """Fit Cox's, a logistic or a linear model, with any sites, to one sample of each subject.

    The panel's effect is the verdict's, which allows for the choice of size and for the overlap of
    the folds. The `positive` class is set against the rest. There are no terms without covariates.
    """
    design = held.tested
    outcome = design.outcome
    if not design.covariates or not gain or gain.p_value is None:
        return []
    k = outcome.categories.names.index(positive) if positive else 0
    score = panel_scores(held)[held.best, :, k]
    terms = [
        (PANEL, "per standard deviation", score / (score.std() or 1)),
        *_contrasts(design.covariates, units),
    ]
    rows = design.independent_rows()
    X = np.column_stack([*(column for *_, column in terms), site_columns(held.tested_blocks)])[rows]
    X -= X.mean(axis=0)
    outcome = outcome.take(rows)
    slopes, errors = _fit(outcome, X, k)
    constant: list[float | None] = [None] * len(terms)
    if isinstance(outcome, Survival):
        constant = [*proportional_hazards(outcome, X, slopes)]

    p_value, own = gain.p_value, gain.ratio
    if outcome.n_outputs > 2:
        p_value, own = adjusted_effect(held, held.best, k)
    elif not own:
        own = adjusted_effect(held, held.best)[1]
    found = [Term(*terms[0][:2], own, p_value, constant[0])]
    for j, (variable, contrast, _) in enumerate(terms[1:], 1):
        effect = slopes[j] + np.array([0, -_Z, _Z]) * errors[j]
        limit = np.inf
        if not isinstance(outcome, Values):
            effect = np.exp(effect.clip(-30, 30))
            limit = LARGEST_ERROR
        if 0 < errors[j] < limit:
            p_value = float(2 * ndtr(-abs(slopes[j]) / errors[j]))
            found.append(Term(variable, contrast, tuple(effect.tolist()), p_value, constant[j]))
        else:
            found.append(Term(variable, contrast, None, np.nan, None))
    return found


def _contrasts(
    covariates: Covariates, units: Mapping[str, str]
) -> Iterator[tuple[str, str, np.ndarray]]:
    """Yield each term's variable, contrast and column. A gap gets the mean, as in the model."""
    for name, block in covariates.blocks().items():
        known = block[~np.isnan(block[:, 0])]
        if not len(known):
            continue
        block = np.where(np.isnan(block), known.mean(axis=0), block).astype(float)
        if levels := covariates.levels[name]:
            first, *others = np.flatnonzero(known.any(axis=0))
            for k in others:
                yield name, f"{levels[k]} against {levels[first]}", block[:, k]
            continue
        codes = np.unique(known)
        step = 1.0
        if len(codes) > MOST_CODES or (codes % 1).any():
            step = 10 ** np.round(np.log10(known.std() or 1))
        is_date = units.get(name) == DATE
        unit = "days" if is_date else units.get(name, "")
        contrast = f"per {step:,g} {unit}" if step != 1 else f"per 1 {unit.removesuffix('s')}"
        if len(codes) == 2:
            step = codes[1] - codes[0]
            contrast = "later against earlier" if is_date else f"{codes[1]:g} against {codes[0]:g}"
        yield name, contrast.strip(), block[:, 0] / step


def _fit(outcome: Outcome, X: np.ndarray, positive: int) -> tuple[np.ndarray, np.ndarray]:
    """Give the slopes of the centred columns of X, and their standard errors."""
    ridge = _RIDGE * np.eye(X.shape[1] + 1)
    match outcome:
        case Survival():
            return outcome.cox(X, _RIDGE)
        case Values():
            inverse = np.linalg.inv(X.T @ X + ridge[1:, 1:])
            slopes = inverse @ X.T @ outcome.y
            freedom = max(len(X) - 1 - np.linalg.matrix_rank(X), 1)
            variance = np.var(outcome.y - X @ slopes) * len(X) / freedom
            is_own = _RIDGE * np.diag(inverse) < 0.01  # and no copy of other columns
            return slopes, np.sqrt(variance * np.diag(inverse)) * is_own
        case Classes():
            from sklearn.linear_model import LogisticRegression  # slow to import

            model = LogisticRegression(C=1 / _RIDGE, tol=1e-7, max_iter=1000)
            model.fit(X, outcome.y == positive)
            chances = expit(model.decision_function(X))
            X = np.column_stack([X, np.ones(len(X))])
            inverse = np.linalg.inv((X.T * chances * (1 - chances)) @ X + ridge)
            return model.coef_[0], np.sqrt(np.diag(inverse))[:-1]
    assert_never(outcome)


def proportional_hazards(outcome: Survival, X: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """Test, for each column, whether its log hazard ratio drifts with the rank of time.

    This is the score test of Grambsch and Therneau (1994) on Schoenfeld's residuals, as in R's
    `cox.zph(fit, transform="rank")`. The result is a p-value for each column.
    """
    events = outcome.events
    hazards = np.exp(X @ slopes - (X @ slopes).max())[:, None]
    total = outcome.at_risk(hazards)[events]
    means = outcome.at_risk(hazards * X)[events] / total
    order = np.sort(outcome.times)
    ranks = sum(np.searchsorted(order, outcome.times[events], side) for side in ("left", "right"))
    time = (ranks - np.mean(ranks)) / len(X)
    powers = time ** np.arange(3)[:, None]
    # The covariance among those at risk, summed over the events with the weights 1, t and t².
    sums = np.empty((3, X.shape[1], X.shape[1]))
    for j, x in enumerate(X.T):
        products = outcome.at_risk(hazards * X * x[:, None])[events] / total
        sums[:, j] = powers @ (products - means * means[:, [j]])
    plain, crossed, squared = sums
    inverse = np.linalg.inv(plain + _RIDGE * np.eye(len(plain)))
    variances = np.diag(squared - crossed @ inverse @ crossed)
    return chdtrc(1, np.square(time @ (X[events] - means)) / np.maximum(variances, 1e-12))
