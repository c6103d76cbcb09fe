"""The risk of an event that another can forestall, from a Cox model of each."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

import numpy as np
from msgspec import Meta

from efs.data.preparation.scaling import Scaling
from efs.outcomes import Survival
from efs.study.scoring.held_out import HeldOut
from efs.typecheck import NonNegative

PERIODS = 5  # within each, the two hazards keep their proportion
LARGEST_LOG = 50


@dataclass(frozen=True)
class Competing:
    """Cox's model of the competing event, on the panel's score and any covariates."""

    slope: float  # on the score
    means: tuple[float, ...]  # this and the next are of the covariates' columns
    weights: tuple[float, ...]
    # For each period up to the horizon, the baseline hazards of the event and of its competitor.
    periods: Annotated[tuple[tuple[NonNegative, NonNegative], ...], Meta(min_length=1)]

    @classmethod
    def fit(
        cls, held: HeldOut, scores: np.ndarray, slope: float, weights: np.ndarray, horizon: float
    ) -> Self:
        """Fit to the entries' scores and weights. `slope` is the event's own, on the score."""
        covariates = held.covariates
        X = scores[:, None] if covariates is None else np.column_stack([scores, covariates])
        counted = np.flatnonzero(held.by_sample(weights))
        by_sample = held.by_sample(X)[counted]
        scaling = Scaling.of(by_sample)
        outcome = held.tested.outcome.take(counted)
        assert isinstance(outcome, Survival) and outcome.competing is not None
        other = replace(outcome, events=outcome.competing, competing=None)
        # Competing events are often few. This ridge gives the log hazard a prior variance of 1.
        slopes = other.cox(scaling.apply(by_sample).astype(float), X.shape[1])[0] / scaling.scale
        means = np.nan_to_num(scaling.mean[1:])
        model = cls(float(slopes[0]), tuple(means.tolist()), tuple(slopes[1:].tolist()), ())

        entries = held.design.outcome.take(held.rows)
        assert isinstance(entries, Survival)
        ratios = _exp(slope * scores), model.hazard_ratios(scores, covariates)
        return replace(model, periods=_baselines(entries, ratios, weights, horizon))

    def hazard_ratios(self, scores: np.ndarray, covariates: np.ndarray | None) -> np.ndarray:
        """Give the competing event's hazard against its baseline. A gap counts as the mean."""
        logs = self.slope * scores
        if covariates is not None:
            logs = logs + np.nan_to_num(covariates - self.means) @ self.weights
        return _exp(logs)

    def incidence(
        self, ratios: np.ndarray, scores: np.ndarray, covariates: np.ndarray | None
    ) -> np.ndarray:
        """Sum, over the periods, the chance that follow-up ends there, and by the event.

        `ratios` are the event's own hazards against its baseline.
        """
        of_event, of_other = np.array(self.periods).T
        own = np.outer(ratios, of_event)
        either = own + np.outer(self.hazard_ratios(scores, covariates), of_other)
        ending = np.exp(either - np.cumsum(either, axis=1)) * -np.expm1(-either)
        return (ending * own / np.maximum(either, 1e-300)).sum(axis=1)


def _exp(logs: np.ndarray) -> np.ndarray:
    return np.exp(np.minimum(logs, LARGEST_LOG))


def _baselines(
    outcome: Survival, ratios: tuple[np.ndarray, np.ndarray], weights: np.ndarray, horizon: float
) -> tuple[tuple[float, float], ...]:
    """Estimate both baseline hazards, in periods that have about equally many events.

    Breslow's steps are raised for tied times, so that without a score the risk is Aalen and
    Johansen's.
    """
    assert outcome.competing is not None
    ends = outcome.ended & (outcome.times <= horizon) & (weights > 0)
    if not ends.any():
        return ((0.0, 0.0),)
    at = np.unique(outcome.times[ends], return_inverse=True)[1]
    period = np.unique(np.searchsorted(np.sort(at), at) * PERIODS // len(at), return_inverse=True)[
        1
    ]
    sums = []
    for happened, ratio in zip((outcome.events, outcome.competing), ratios, strict=True):
        at_risk = np.maximum(outcome.at_risk(weights * ratio)[ends], 1e-300)
        leaving = (np.bincount(at, (weights * ratio)[ends])[at] / at_risk).clip(1e-12, 0.99)
        steps = (weights * happened)[ends] / at_risk * -np.log1p(-leaving) / leaving
        sums.append(np.bincount(period, steps).tolist())
    return tuple(zip(*sums, strict=True))
