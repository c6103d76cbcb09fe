"""A first look at the samples. It is for the eye only: nothing here reaches an analysis."""

from dataclasses import dataclass

import numpy as np
from sklearn.utils.extmath import randomized_svd

from efs.data.audit import Audit
from efs.data.dataset import Dataset
from efs.data.preparation import fit_preparation

MOST_SAMPLES = 2000
MOST_FEATURES = 2000


@dataclass(frozen=True, eq=False)
class Projection:
    rows: np.ndarray
    scores: np.ndarray  # each row's first two principal components
    shares: np.ndarray  # of the variance
    n_features: int


def project(dataset: Dataset, audited: Audit) -> Projection:
    """PCA of the prepared values of the features that vary most."""
    rows = audited.rows
    if len(rows) > MOST_SAMPLES:
        rows = np.sort(np.random.default_rng(0).choice(rows, MOST_SAMPLES, replace=False))
    preparation = fit_preparation(dataset.values, rows, audited.columns, dataset.preparation)
    widest = np.sort(np.argsort(-preparation.scaling.scale, kind="stable")[:MOST_FEATURES])
    X = preparation.take(widest).apply(dataset.values, rows)
    left, singular, _ = randomized_svd(X, 2, random_state=0)
    absent = (0, 2 - len(singular))  # one feature has one component
    shares = np.pad(singular**2 / np.square(X).sum(), absent)
    return Projection(rows, np.pad(left * singular, ((0, 0), absent)), shares, len(widest))
