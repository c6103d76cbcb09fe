"""Probabilities set against what happened: for two classes, or for an event by a time."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy  # its optimisers are slow to import, and a prediction seldom needs one
from scipy.special import expit, logit

from efs.outcomes.survival import Survival
from efs.study.fitting.model import calibrated
from efs.study.scoring.calibration import cross_fitted, log_hazards
from efs.study.scoring.diagnosis import Diagnosis, at_prevalence
from efs.study.scoring.evaluation import wilson_interval
from efs.study.scoring.held_out import HeldOut
from efs.study.scoring.risk import Risk, risk_from, status_at

SUBJECTS_IN_A_GROUP = 15


@dataclass(frozen=True, eq=False)
class Forecasts:
    happened: np.ndarray
    chances: np.ndarray
    weights: np.ndarray  # they sum to 1
    subjects: float  # as many as would be this precise
    event: str  # in words
    covariates_alone: "Forecasts | None" = None

    @property
    def share(self) -> float:
        return float(self.weights @ self.happened)

    @property
    def brier(self) -> float:
        return float(self.weights @ (self.chances - self.happened) ** 2)

    @property
    def brier_without_a_model(self) -> float:
        return self.share * (1 - self.share)

    @cached_property
    def slope(self) -> float:
        """Fit the calibration slope. It is ideally 1, and less if probabilities are too bold."""
        odds = self._log_odds
        return float(self._regression(np.column_stack([np.ones_like(odds), odds]), 0)[1])

    @cached_property
    def intercept(self) -> float:
        """Fit the intercept with the slope held at 1. Under 0, the probabilities are too high."""
        return float(self._regression(np.ones((len(self.chances), 1)), self._log_odds)[0])

    @property
    def _log_odds(self) -> np.ndarray:
        return logit(np.clip(self.chances.astype(float), 1e-9, 1 - 1e-9))

    def _regression(self, X: np.ndarray, offset: Any) -> np.ndarray:
        """Fit a logistic regression of what happened.

        A slight pull to perfect calibration keeps it finite where no sample was wrong.
        """
        perfect = np.arange(X.shape[1], dtype=float)
        pull = 0.01 / self.subjects

        def loss(beta: np.ndarray) -> tuple[float, np.ndarray]:
            sums = X @ beta + offset
            value = self.weights @ (np.logaddexp(0, sums) - self.happened * sums)
            slopes = X.T @ (self.weights * (expit(sums) - self.happened))
            return value + pull * np.square(beta - perfect).sum() / 2, slopes + pull * (
                beta - perfect
            )

        return scipy.optimize.minimize(loss, perfect, jac=True).x

    def net_benefits(self, thresholds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Give the net benefit of acting on those over each threshold, and on everyone.

        This is the decision curve of Vickers and Elkin (2006).
        """
        harms = thresholds / (1 - thresholds)
        gains = (self.weights * np.where(self.happened, 1, -harm) for harm in harms)
        both = [
            (g[self.chances >= t].sum(), g.sum()) for g, t in zip(gains, thresholds, strict=True)
        ]
        panel, everyone = np.array(both).T
        return panel, everyone

    def groups(self) -> pd.DataFrame:
        """Sort the samples by their probability into groups of equal weight."""
        order = np.argsort(self.chances)
        order = order[self.weights[order] > 0]
        count = np.clip(self.subjects // SUBJECTS_IN_A_GROUP, 3, 10)
        group = (np.cumsum(self.weights[order]) * (count - 1e-6)).astype(int)
        rows = []
        for members in (order[group == each] for each in np.unique(group)):
            predicted, seen = (
                np.average(each[members], weights=self.weights[members])
                for each in (self.chances, self.happened)
            )
            rows.append((predicted, seen, *wilson_interval(min(seen, 1), self.subjects / count)))
        return pd.DataFrame(rows, columns=["predicted", "seen", "low", "high"])

    def summary(self) -> dict[str, float]:
        names = {
            "prevalence": "share",
            "brier": "brier",
            "slope": "slope",
            "intercept": "intercept",
        }
        summary = {key: round(getattr(self, name), 4) for key, name in names.items()}
        if self.covariates_alone:
            summary["covariates_brier"] = round(self.covariates_alone.brier, 4)
        return summary


def of_classes(held: HeldOut, test: Diagnosis, prevalence: float | None) -> Forecasts:
    """Score the probabilities among samples of that prevalence, or else of the samples' own."""
    classes = held.design.outcome.categories
    k = classes.names.index(test.positive)
    prevalence = prevalence or float(np.mean(held.scored.outcome.categories.y == k))
    outputs = {size: held.outputs[size].astype(float) for size in held.left_out}
    for part, factors in () if held.external else cross_fitted(held):
        for size, own in outputs.items():
            own[part] = calibrated(own[part], factors[size])
    chances = at_prevalence(np.vstack([*outputs.values()]), classes, test, prevalence)[:, k]
    happened = np.tile(classes.y[held.rows] == k, len(outputs))
    weights = np.concatenate([*held.left_out.values()])
    weights *= np.where(happened, prevalence, 1 - prevalence)
    weights /= np.bincount(happened, np.concatenate([*held.left_out.values()]))[1 * happened]
    return Forecasts(happened, chances, weights, held.effective_subjects(), test.positive)


def of_cohort(held: HeldOut, test: Diagnosis, prevalence: float | None) -> Forecasts:
    """Score the probabilities that a cohort was given, with every sample counting alike."""
    design = held.design
    classes = design.outcome.categories
    k = classes.names.index(test.positive)
    chances = at_prevalence(held.outputs[0], classes, test, prevalence)[:, k]
    weights = np.full(len(design), 1 / len(design))
    found = Forecasts(classes.y == k, chances, weights, design.n_subjects, test.positive)
    if not (alone := held.of_covariates):
        return found
    return replace(found, covariates_alone=of_cohort(alone, test, prevalence))


def of_survival(held: HeldOut, risk: Risk) -> Forecasts:
    risks = {size: risk.of(log_hazards(held, size), held.covariates) for size in held.left_out}
    for part, slopes in () if held.external else cross_fitted(held):
        others = held.by_entry()[0] * (~part | part.all())
        for size, own in risks.items():
            fitted = risk_from(held, size, slopes[size], others, risk.horizon)
            own[part] = fitted.of(log_hazards(held, size), held.covariates)[part]
    happened, standing = status_at(held, risk.horizon)
    weights = np.concatenate([own * standing for own in held.left_out.values()])
    happened = np.tile(happened, len(risks))
    if risk.observed is not None:  # the draws leave some samples out more often than others
        wanted = np.array([1 - risk.observed, risk.observed])
        weights *= (wanted / np.bincount(happened, weights, 2).clip(1e-300))[1 * happened]
    outcome = held.design.outcome
    assert isinstance(outcome, Survival)
    return Forecasts(
        happened,
        np.concatenate([*risks.values()]),
        weights / weights.sum(),
        len(np.unique(held.design.subjects[held.rows[standing > 0]])),
        f"the event {outcome.by(risk.horizon)}",
    )


def forecasts_of(
    held: HeldOut, test: Diagnosis | None, risk: Risk | None, prevalence: float | None
) -> Forecasts | None:
    if test:
        found = of_classes(held, test, prevalence)
    elif risk and risk.auc:
        found = of_survival(held, risk)
    else:
        return None
    if not (alone := held.of_covariates):
        return found
    own = forecasts_of(alone, test, risk and risk.covariates_alone, prevalence)
    return replace(found, covariates_alone=own)
