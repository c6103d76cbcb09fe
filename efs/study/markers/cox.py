"""Cox's model of each feature alone, beside any covariates."""

import numpy as np
from scipy.special import chdtrc

from efs.core.losses import RiskSets
from efs.data.preparation.scaling import Scaling
from efs.outcomes import Survival

MOST_STEPS = 20


def cox_tests(Y: np.ndarray, covariates: np.ndarray, outcome: Survival) -> np.ndarray:
    """Test each feature by Cox's model.

    The rows are the log2 hazard ratio for one standard deviation, its standard error, and the
    likelihood ratio's p. The covariates' own fit is a fixed offset, and their part is taken out of
    each feature.
    """
    X = Scaling.of(Y).apply(Y).astype(float)
    offset = np.zeros(len(Y))
    if covariates.size:
        offset = covariates @ outcome.regress(covariates)[0, 1:]
        root = np.sqrt(np.maximum(outcome.events - outcome.martingale(offset), 0))[:, None]
        C = np.column_stack([covariates, np.ones(len(X))])
        X -= C @ (np.linalg.pinv(root * C, rcond=1e-4) @ (root * X))
    sets = RiskSets.of(outcome.times, 1.0 * outcome.events)
    ends = np.flatnonzero(sets.events)
    deaths = sets.events[ends]
    observed = outcome.events @ X
    X = X[sets.order]
    base = np.exp(offset - offset.max())[sets.order, None]

    def at_risk(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values[: ends[-1] + 1], np.r_[0, ends[:-1] + 1]).cumsum(axis=0)

    beta, errors, gain = np.zeros((3, X.shape[1]))
    moving = np.arange(X.shape[1])
    for _ in range(MOST_STEPS):
        x = X[:, moving]
        b = beta[moving]
        hazards = base * np.exp(np.clip(x * b, -300, 300))
        sums = at_risk(hazards)
        means = at_risk(hazards := hazards * x) / sums
        slope = observed[moving] - deaths @ means
        information = deaths @ (at_risk(hazards * x) / sums - means**2)
        step = np.clip(slope / np.maximum(information, 1e-6), -0.5, 0.5)
        errors[moving] = np.maximum(information, 1e-6) ** -0.5
        gain[moving] = (
            b * observed[moving] - deaths @ np.log(sums / at_risk(base)) + slope * step / 2
        )
        beta[moving] += step
        if not (moving := moving[np.abs(step) * np.abs(x).max(axis=0) > 0.02]).size:
            break
    return np.array([beta / np.log(2), errors / np.log(2), chdtrc(1, 2 * np.maximum(gain, 0))])
