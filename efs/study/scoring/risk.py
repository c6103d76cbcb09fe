"""The risk of the event by a chosen time."""

from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple

import numpy as np
import pandas as pd
from msgspec import Meta
from scipy.special import ndtri

from efs.errors import InputError
from efs.outcomes import Outcome, Survival
from efs.outcomes.survival import concordant_pairs
from efs.study.scoring.calibration import factors, log_hazards, risk_sets
from efs.study.scoring.competing import LARGEST_LOG, Competing
from efs.study.scoring.diagnosis import Estimate, Share
from efs.study.scoring.held_out import WITH_COVARIATES, WITHOUT_PANEL, HeldOut
from efs.typecheck import NonNegative

_ROUND_TIMES = {
    "hours": (6, 12, 24, 48, 72, 168),
    "days": (7, 14, 30, 90, 180, 365, 730, 1095, 1825, 3650),
    "weeks": (4, 12, 26, 52, 104, 260),
    "months": (1, 3, 6, 12, 24, 36, 60, 120),
    "years": (1, 2, 3, 5, 10),
}
FEWEST_ON_A_SIDE = 5  # with the event by the horizon, and followed beyond it
_ANY_UNIT = [step * 10.0**power for power in range(-4, 9) for step in (1, 2, 5)]


@dataclass(frozen=True)
class Risk:
    horizon: Annotated[float, Meta(gt=0)]
    slope: NonNegative  # on the model's score
    hazard: NonNegative  # the baseline's, summed up to the horizon
    auc: Estimate | None = None  # None where too few were followed for so long
    observed: Share | None = None  # had the event by then; older studies do not say
    covariates_alone: "Risk | None" = None
    competing: Competing | None = None

    @property
    def covariates_auc(self) -> Estimate | None:
        return self.covariates_alone.auc if self.covariates_alone else None

    def of(self, scores: np.ndarray, covariates: np.ndarray | None) -> np.ndarray:
        """Give each sample's risk. Its covariates matter beyond its score only to a competitor."""
        ratios = np.exp(np.minimum(self.slope * scores, LARGEST_LOG))
        if self.competing:
            return self.competing.incidence(ratios, scores, covariates)
        return -np.expm1(-self.hazard * ratios)

    def tested_on(self, held: HeldOut) -> "Risk":
        alone = None
        if self.covariates_alone and held.of_covariates:
            alone = self.covariates_alone.tested_on(held.of_covariates)
        happened, standing = status_at(held, self.horizon)
        weights = held.by_entry()[0] * standing
        observed = float(np.average(happened, weights=weights)) if weights.any() else None
        return replace(self, auc=_auc(held, self), observed=observed, covariates_alone=alone)


def horizon_for(outcome: Outcome, wanted: float | None) -> float | None:
    """Check the wanted horizon, or choose a round time to which a quarter were followed."""
    if not isinstance(outcome, Survival):
        if wanted:
            raise InputError("A horizon needs a survival outcome, so leave it out.", "horizon")
        return None
    if wanted and not is_within(outcome, wanted):
        first = outcome.span(outcome.times[outcome.events].min())
        raise InputError(
            f"No risk can be given by {outcome.span(wanted)}. Choose a time between the first "
            f"event, at {first}, and the end of follow-up, at {outcome.span(outcome.times.max())}.",
            "horizon",
        )
    latest = np.quantile(outcome.times, 0.75)
    times = *_ANY_UNIT, *_ROUND_TIMES.get(outcome.unit, ())
    fitting = [time for time in times if time <= latest and is_within(outcome, time)]
    return wanted or (float(fitting[-1]) if fitting else None)


def is_within(outcome: Survival, horizon: float) -> bool:
    return bool(
        (outcome.events & (outcome.times <= horizon)).any() and outcome.times.max() > horizon
    )


def fit_risk(held: HeldOut, horizon: float) -> Risk:
    """Fit the risk to the held-out scores, which are as good as a new sample's will be."""

    def fitted(own: HeldOut) -> Risk:
        slope = factors(own, own.rows >= 0)[own.best]
        return risk_from(own, own.best, slope, own.by_entry()[0], horizon)

    alone = fitted(held.of_covariates) if held.of_covariates else None
    return replace(fitted(held), covariates_alone=alone).tested_on(held)


def risk_from(held: HeldOut, size: int, slope: float, weights: np.ndarray, horizon: float) -> Risk:
    """Estimate the baseline hazard up to the horizon, for this slope."""
    outcome = held.design.outcome.take(held.rows)
    assert isinstance(outcome, Survival)
    scores = log_hazards(held, size)
    if outcome.competing is not None:
        competing = Competing.fit(held, scores, slope, weights, horizon)
        return Risk(horizon, slope, sum(own for own, _ in competing.periods), competing=competing)
    hazards = weights * np.exp(np.minimum(slope * scores, LARGEST_LOG))
    steps = weights * outcome.events / np.maximum(risk_sets(held)(hazards), 1e-300)
    return Risk(horizon, slope, float(steps[outcome.times <= horizon].sum()))


def status_at(held: HeldOut, horizon: float) -> tuple[np.ndarray, np.ndarray]:
    """Tell whether each entry had the event by the horizon, and give its weight.

    Those censored earlier have none; the rest stand in for them (Graf and others 1999). A
    competing event is no censoring, as it is then known that the event never came.
    """
    outcome = held.tested.outcome
    assert isinstance(outcome, Survival)
    times, at = np.unique(outcome.times, return_inverse=True)
    deaths = np.bincount(at, outcome.ended)
    at_risk = np.bincount(at)[::-1].cumsum()[::-1] - deaths
    followed = np.cumprod(1 - np.bincount(at, ~outcome.ended) / np.maximum(at_risk, 1))
    ended = outcome.ended & (outcome.times <= horizon)
    # An event is seen if follow-up lasted until just before it, so its weight is 1 / G(T−).
    until = np.where(ended, at, np.searchsorted(times, horizon, "right")) - 1
    share = np.where(until < 0, 1, followed[until])
    weights = (ended | (outcome.times > horizon)) / np.maximum(share, 1e-12)
    sample = np.unique(held.rows, return_inverse=True)[1]
    return (ended & outcome.events)[sample], weights[sample]


def _auc(held: HeldOut, risk: Risk) -> Estimate | None:
    """Give the AUC of those with the event by the horizon against those without, within blocks.

    The weights are those of Uno and others (2007). Those with a competing event are among the
    ones without (Blanche and others 2013).
    """
    horizon = risk.horizon
    assert isinstance(held.scored.outcome, Survival)
    times = held.scored.outcome.times
    cases = held.scored.outcome.events & (times <= horizon)
    if min(cases.sum(), np.sum(times > horizon)) < FEWEST_ON_A_SIDE:
        return None
    is_case, standing = status_at(held, horizon)

    def auc(size: int, weights: np.ndarray) -> np.ndarray:
        weights = (weights * standing).T
        scores = held.outputs[size, :, 0]
        if risk.competing:
            scores = risk.of(scores.astype(float), held.covariates)
        ordered, pairs = sum(
            (
                concordant_pairs(1.0 * ~is_case[p], is_case[p], scores[p], weights[p])
                for p in held.parts
            ),
            np.zeros((2, 1)),
        )
        return (ordered + 0.5e-15) / (pairs + 1e-15)

    (seen,) = auc(held.best, held.by_entry())
    draws = np.concatenate(
        [
            auc(size, held.by_entry(drawn.scoring[drawn.size == size]))
            for drawn in held.draws()
            for size in np.unique(drawn.size)
        ]
    )
    value = round(float(min(seen, draws.mean()) if len(held.sizes) > 1 else seen), 12)
    return Estimate(value, *held.interval(draws, value))


class RiskGroups(NamedTuple):
    outcome: Survival  # of the scored samples
    is_high: np.ndarray
    ratio: tuple[float, ...] | None  # of the hazards, with its 95% interval

    @property
    def sides(self) -> dict[str, Survival]:
        """Give the outcomes of each group that has any samples."""
        masks = {"Low risk": ~self.is_high, "High risk": self.is_high}
        return {name: self.outcome.take(np.flatnonzero(m)) for name, m in masks.items() if m.any()}


def groupings(held: HeldOut) -> dict[str, RiskGroups]:
    """Split the samples by the model, and by any covariates alone. The keys say which it is."""
    groups = {WITH_COVARIATES if held.design.covariates else "Panel": split_by_risk(held)}
    if held.of_covariates:
        groups[WITHOUT_PANEL] = split_by_risk(held.of_covariates, at_own_median=True)
    return groups


def split_by_risk(held: HeldOut, at_own_median: bool = False) -> RiskGroups:
    """Split the scored samples into high and low risk.

    A score of 0 is the median in training. Each block is cut at its own, so that both groups have
    the same mix of blocks.
    """
    scored = np.flatnonzero(held.weights)
    design = held.scored
    truth = design.outcome
    assert isinstance(truth, Survival)
    scores = pd.Series(held.by_sample(held.outputs[held.best, :, 0])[scored])
    if held.blocks or at_own_median:
        scores -= scores.groupby(held.tested_blocks.codes[scored]).transform("median")
    is_high = scores.to_numpy() > 0
    if at_own_median and np.sum(scores < 0) > is_high.sum():  # a stage may hold the median
        is_high = scores.to_numpy() >= 0
    own = design.independent_rows()
    if not 0 < is_high[own][truth.events[own]].mean() < 1:
        return RiskGroups(truth, is_high, None)
    (slope,), (error,) = truth.take(own).cox(1.0 * is_high[own, None], 1e-6)
    # Each sample was in the others' training folds, which about doubles the variance.
    margin = ndtri(0.975) * error * (1 if held.external else np.sqrt(2))
    ratio = np.exp(slope + np.array([0, -margin, margin]))
    return RiskGroups(truth, is_high, tuple(ratio.tolist()))
