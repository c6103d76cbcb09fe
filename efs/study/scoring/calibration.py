"""One factor on the model's log odds, or log hazards, makes them mean what they say."""

from collections.abc import Callable, Iterator

import numpy as np
import scipy  # its optimisers are slow to import, and a prediction seldom needs one

from efs.outcomes import Survival
from efs.study.fitting.model import calibrated
from efs.study.scoring.held_out import HeldOut

LIMITS = 0.01, 50
PARTS = 5

# From the place of a size, and the entries' weights, to the loss of each factor.
Loss = Callable[[int, np.ndarray], Callable[[float], float]]


def calibrate(held: HeldOut) -> tuple[float, np.ndarray]:
    """Fit the inverse temperature, and calibrate each entry by one fitted to other subjects."""
    best = held.best
    result = np.empty_like(held.outputs[best])
    for part, own in cross_fitted(held):
        result[part] = calibrated(held.outputs[best, part], own[best])
    return factors(held, held.rows >= 0)[best], result


def cross_fitted(held: HeldOut) -> Iterator[tuple[np.ndarray, dict[int, float]]]:
    """Yield each part of the entries, with the factors that the other subjects give."""
    part = held.design.subjects[held.rows] % PARTS
    for k in np.unique(part):
        yield part == k, factors(held, (part != k) | (part == k).all())


def factors(held: HeldOut, entries: np.ndarray) -> dict[int, float]:
    """Fit a calibration factor for each size that the draws choose, keyed by the size's place.

    The size that looks best has lucky outputs, which would make its factor too bold. So all are
    lowered by what suits the samples that each draw left out, at the size that it chose.
    """
    loss = _of_hazards(held) if held.design.outcome.kind == "survival" else _of_classes(held)
    whole = held.by_entry()[0] * entries
    own = {size: _best(loss(size, whole)) for size in held.left_out}
    total = sum(weights.sum() for weights in held.left_out.values())
    parts = [
        (weights.sum() / total, loss(size, weights * entries), own[size])
        for size, weights in held.left_out.items()
        if weights.any()
    ]

    def left_out_loss(by: float) -> float:
        return sum(share * of(by * factor) for share, of, factor in parts)

    shrinkage = min(_best(left_out_loss), 1) if len(own) > 1 else 1
    # A weak signal is mostly luck: the posterior mean, with the variance doubled as folds overlap.
    chi_square = max(2 * (left_out_loss(0) - left_out_loss(shrinkage)), 1)
    shrinkage *= chi_square / (chi_square + 2)
    return {size: max(shrinkage * factor, LIMITS[0]) for size, factor in own.items()}


def _best(loss: Callable[[float], float]) -> float:
    """Find the factor with the least loss.

    A flat prior keeps it from 0 where few were right, which would make every answer 50%.
    """
    found = scipy.optimize.minimize_scalar(
        lambda log: loss(np.exp(log)) - log,
        bounds=np.log(LIMITS),
        method="bounded",
        options={"xatol": 1e-3},
    )
    return float(np.exp(found.x))


def _of_classes(held: HeldOut) -> Loss:
    """Make the log loss, in which classes weigh equally.

    Platt's targets keep the factor finite where no sample was wrong.
    """
    y = held.design.outcome.categories.y[held.rows]
    c = held.outputs.shape[2]
    subjects = held.scored.n_subjects
    doubt = 1 / (subjects + 2)
    targets = np.where(np.eye(c)[y], 1 - doubt, doubt / (c - 1))

    def loss(size: int, weights: np.ndarray) -> Callable[[float], float]:
        weights = weights / np.maximum(np.bincount(y, weights), 1e-300)[y] * subjects / c
        logs = np.log(held.outputs[size].astype(float))
        logs -= logs.max(axis=1, keepdims=True)
        fit = weights @ (targets * logs).sum(axis=1)
        logs = np.ascontiguousarray(logs.T)
        return lambda by: weights @ np.log(np.exp(by * logs).sum(axis=0)) - by * fit

    return loss


def _of_hazards(held: HeldOut) -> Loss:
    """Make the loss from Cox's partial likelihood."""
    outcome = held.design.outcome.take(held.rows)
    assert isinstance(outcome, Survival)
    sums = risk_sets(held)

    def loss(size: int, weights: np.ndarray) -> Callable[[float], float]:
        weights = weights * held.scored.n_subjects / max(weights.sum(), 1e-300)
        deaths = weights * outcome.events
        scores = log_hazards(held, size)
        scores -= scores.max()

        def at(by: float) -> float:
            at_risk = sums(weights * np.exp(by * scores))
            return deaths @ (np.log(np.maximum(at_risk, 1e-300)) - by * scores)

        return at

    return loss


def risk_sets(held: HeldOut) -> Callable[[np.ndarray], np.ndarray]:
    """Choose how entries at risk are summed: by Efron's rule for coarse times, or Breslow's."""
    outcome = held.design.outcome
    assert isinstance(outcome, Survival)
    entries = outcome.take(held.rows)
    return entries.at_risk_among_ties if outcome.is_coarse else entries.at_risk


def log_hazards(held: HeldOut, size: int) -> np.ndarray:
    """Give the entries' log hazards, without the levels of known sites, which are no skill."""
    scores = held.outputs[size, :, 0].astype(float)
    if held.blocks and not held.blocks.are_new and not held.external:
        return held.blocks.take(held.rows).centred(scores) + scores.mean()
    return scores
