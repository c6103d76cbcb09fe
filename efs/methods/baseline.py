"""What the covariates alone predict, and each feature without their part in it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from efs.data.design import Design
from efs.data.preparation.scaling import Scaling
from efs.runtime.batches import batches

LEAST_SPREAD = 0.05  # what little they leave of a feature is not blown up further


@dataclass(frozen=True, eq=False)
class Baseline:
    """All of it is fitted to training samples."""

    mean: np.ndarray  # this and the next are of the covariates' columns
    scale: np.ndarray
    weights: np.ndarray  # outputs × (1 + those columns)
    slopes: np.ndarray  # those columns × features
    spread: np.ndarray  # of each feature, once their part is out

    @classmethod
    def fit(cls, X: np.ndarray, design: Design) -> Self:
        """X has standardised columns."""
        assert design.covariates
        scaling = Scaling.of(design.covariates.values)
        C = scaling.apply(design.covariates.values)
        slopes = np.linalg.pinv(C, rcond=1e-4) @ X
        explained = np.einsum("ij,ij->j", slopes, (C.T @ C) @ slopes) / len(X)
        spread = np.sqrt(np.maximum(1 - explained, LEAST_SPREAD**2))
        weights = design.outcome.regress(C.astype(float))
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
