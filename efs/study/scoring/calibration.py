"""One temperature turns outputs into probabilities, and leaves the likeliest class as it is."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from efs.study.fitting.model import calibrated
from efs.study.scoring.held_out import HeldOut

LIMITS = 0.01, 50
PARTS = 5


def at_prevalence(chances: np.ndarray, positive: int, prevalence: float) -> np.ndarray:
    """From probabilities that take two classes to be equally common."""
    weighted = chances * np.where(np.arange(2) == positive, prevalence, 1 - prevalence)
    return weighted / weighted.sum(axis=1, keepdims=True)


def calibrate(held: HeldOut, size: int) -> tuple[float, np.ndarray]:
    """The inverse temperature; and the entries' probabilities, each by one of other subjects."""
    outputs = held.outputs[held.sizes.index(size)]
    part = held.design.subjects[held.rows] % PARTS
    result = np.empty_like(outputs)
    for k in np.unique(part):
        others = (part != k) | (part == k).all()
        result[part == k] = calibrated(outputs[part == k], _fit(held, outputs, others))
    return _fit(held, outputs, part >= 0), result


def _fit(held: HeldOut, outputs: np.ndarray, entries: np.ndarray) -> float:
    """By likelihood, with classes weighed equally.

    Platt's targets, a little short of certainty, keep the power finite where no sample was wrong.
    A flat prior on it keeps it from 0 where few were right, which would make every answer 50%.
    """
    y = held.design.outcome.categories.y[held.rows[entries]]
    weights = held.by_entry()[0, entries]
    weights /= np.maximum(np.bincount(y, weights), 1e-300)[y]
    c = outputs.shape[1]
    subjects = held.scored.n_subjects
    doubt = 1 / (subjects + 2)
    targets = np.where(np.eye(c)[y], 1 - doubt, doubt / (c - 1)) * weights[:, None]
    logs = np.log(outputs[entries])

    def loss(log_power: float) -> float:
        fit = np.sum(targets * log_softmax(np.exp(log_power) * logs, axis=1))
        return -subjects / c * fit - log_power

    return float(np.exp(minimize_scalar(loss, bounds=np.log(LIMITS), method="bounded").x))
