"""What the covariates alone predict, and each feature without their part in it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from efs.data.design import Design
from efs.data.preparation.scaling import Scaling
from efs.outcomes import Outcome
from efs.outcomes.base import RIDGE
from efs.runtime.batches import batches

LEAST_SPREAD = 0.05  # what little they leave of a feature is not blown up further


@dataclass(frozen=True, eq=False)
class CovariateModel:
    """All of it is fitted to training samples."""

    mean: np.ndarray  # this and the next are of the covariates' columns
    scale: np.ndarray
    weights: np.ndarray  # outputs × (1 + those columns)
    slopes: np.ndarray  # those columns × features
    spread: np.ndarray  # of each feature, once their part is out

    @classmethod
    def fit(cls, X: np.ndarray, design: Design) -> Self:
        """X has standardised columns. A covariate counts only as far as the evidence goes."""
        assert design.covariates
        scaling = Scaling.of(design.covariates.values)
        C = scaling.apply(design.covariates.values)
        ends = np.cumsum([block.shape[1] for block in design.covariates.blocks().values()])
        covariates = np.split(np.arange(C.shape[1]), ends[:-1])

        slopes = _slopes(C, X, covariates)
        products = C.T @ X
        explained = np.einsum("ij,ij->j", slopes, 2 * products - (C.T @ C) @ slopes) / len(X)
        spread = np.sqrt(np.maximum(1 - explained, LEAST_SPREAD**2))
        trust = _trust(C, design.outcome, covariates)
        weights = design.outcome.regress(C.astype(float) * trust) * np.r_[1, trust]
        return cls(scaling.mean, scaling.scale, weights, slopes, spread)

    def take(self, positions: np.ndarray) -> Self:
        return replace(self, slopes=self.slopes[:, positions], spread=self.spread[positions])

    def offset(self, covariates: np.ndarray) -> np.ndarray:
        return self.weights[:, 0] + self._scaled(covariates) @ self.weights[:, 1:].T

    def adjust(self, X: np.ndarray, covariates: np.ndarray) -> None:
        """In place."""
        C = self._scaled(covariates)
        for rows in batches(*X.shape):
            X[rows] = (X[rows] - C[rows] @ self.slopes) / self.spread

    def applied(self, X: np.ndarray, design: Design) -> Design:
        """Adjusts X in place, and gives the design whose outcome has the offset."""
        assert design.covariates
        self.adjust(X, design.covariates.values)
        offset = self.offset(design.covariates.values)
        return replace(design, outcome=replace(design.outcome, offset=offset))

    def _scaled(self, covariates: np.ndarray) -> np.ndarray:
        return Scaling(self.mean, self.scale).apply(covariates)


def _believed(chi_square: np.ndarray, df: int) -> np.ndarray:
    """The share of an effect that is beyond what noise gives, by a standard deviation."""
    noise = df + np.sqrt(2 * df)
    return np.maximum(1 - noise / np.maximum(chi_square, 1e-12), 0)


def _slopes(C: np.ndarray, X: np.ndarray, covariates: list[np.ndarray]) -> np.ndarray:
    """Of each feature, on one covariate after another, each less those before it."""
    slopes = np.zeros((C.shape[1], X.shape[1]), np.float32)
    left = np.full(X.shape[1], float(len(X)))  # sums of squares
    df = len(X) - 1
    for own in covariates:
        before = np.arange(own[0])
        overlap = np.linalg.pinv(C[:, before], rcond=1e-4) @ C[:, own]
        new = C[:, own] - C[:, before] @ overlap
        basis, lengths, turn = np.linalg.svd(new, full_matrices=False)
        if not (rank := int((lengths > 1e-3 * np.sqrt(len(C))).sum())):
            continue
        parts = basis[:, :rank].T @ X
        explained = np.square(parts).sum(axis=0)
        left = np.maximum(left - explained, 1e-6)
        df = max(df - rank, 1)
        found = (turn[:rank].T / lengths[:rank]) @ parts * _believed(explained * df / left, rank)
        slopes[own] += found
        slopes[before] -= overlap @ found
    return slopes


def _trust(C: np.ndarray, outcome: Outcome, covariates: list[np.ndarray]) -> np.ndarray:
    """A factor on each column, at which the regression's ridge shrinks it as its evidence asks."""
    residuals = outcome.residuals.T
    contrasts = max(outcome.n_outputs - 1, 1)
    total = np.square(residuals).sum()
    information = len(C) if outcome.kind == "value" else total / residuals.shape[1]
    trust = np.empty(C.shape[1])
    for own in covariates:
        slopes, _, rank, _ = np.linalg.lstsq(C[:, own], residuals, rcond=1e-4)
        explained = np.square(C[:, own] @ slopes).sum()
        variance = max(total - explained, 1e-12) / max(len(C) - 1 - rank, 1) / contrasts
        share = _believed(explained / variance, max(rank, 1) * contrasts)
        trust[own] = min(np.sqrt(RIDGE * share / ((1 - share) * information + 1e-12)), 1)
    return trust
