"""A first look at the samples. It is for the eye only: nothing here reaches an analysis."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils.extmath import randomized_svd

from efs.data.audit import Audit
from efs.data.dataset import Dataset
from efs.data.preparation.fitted import fit_preparation

MOST_SAMPLES = 2000
MOST_FEATURES = 2000


class Components(NamedTuple):
    scores: np.ndarray  # each row's first two principal components
    shares: np.ndarray  # of the variance


@dataclass(frozen=True, eq=False)
class Overview:
    rows: np.ndarray
    components: Components
    without_sites: Components | None
    before: np.ndarray  # each row's quartiles as read
    after: np.ndarray  # and once prepared, but for the scaling of each feature


def overview(dataset: Dataset, audited: Audit) -> Overview:
    """The PCA is of the prepared values of the features that vary most."""
    audited.require_features()
    rows = audited.rows
    if len(rows) > MOST_SAMPLES:
        rows = np.sort(np.random.default_rng(0).choice(rows, MOST_SAMPLES, replace=False))
    design = dataset.design.take(rows)
    preparation = fit_preparation(
        dataset.values, rows, audited.columns, dataset.recipes, design, for_tests=True
    )
    widest = np.sort(np.argsort(-preparation.scaling.scale, kind="stable")[:MOST_FEATURES])
    X = preparation.take(widest).apply(dataset.values, rows)
    # Centred without the outcome, which would draw the classes apart.
    adjusted = _components(design.blocks.centred(X)) if design.blocks else None

    n = len(preparation.columns)
    some = preparation.take(np.arange(0, n, n // MOST_FEATURES + 1))
    raw = dataset.values.take(some.columns, axis=1)
    after = np.where(np.isnan(raw), np.nan, some.unscaled(raw, some.depths(dataset.values)))
    if dataset.recipe.kind != "none":  # they are drawn on a log axis
        raw, after = (np.where(raw > 0, values, np.nan) for values in (raw, after))
    quartiles = (pd.DataFrame(v[rows].T).quantile([0.25, 0.5, 0.75]).T for v in (raw, after))
    before, after = (each.to_numpy() for each in quartiles)
    return Overview(rows, _components(X), adjusted, before, after)


def _components(X: np.ndarray) -> Components:
    left, singular, _ = randomized_svd(X, 2, random_state=0)
    absent = (0, 2 - len(singular))  # one feature has one component
    shares = np.pad(singular**2 / max(np.square(X).sum(), 1e-30), absent)
    return Components(np.pad(left * singular, ((0, 0), absent)), shares)
