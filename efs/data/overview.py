"""A first look at the samples. It is for the eye only: nothing here reaches an analysis."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from efs.data.audit import Audit
from efs.data.dataset import Dataset
from efs.data.preparation.fitted import Preparation, fit_preparation

MOST_SAMPLES = 2000
MOST_FEATURES = 2000


class Components(NamedTuple):
    scores: np.ndarray  # each row's first two principal components
    shares: np.ndarray  # of the variance


class Spread(NamedTuple):
    before: np.ndarray  # each row's quartiles as read
    after: np.ndarray  # and once prepared, but for the scaling of each feature


@dataclass(frozen=True, eq=False)
class Overview:
    rows: np.ndarray
    components: Components
    without_sites: Components | None
    spreads: dict[tuple[int, int], Spread]  # by the span of each table that is analysed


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
    sites = replace(design, missing_tables=None).blocks
    adjusted = _components(sites.centred(X)) if sites else None

    spreads = {
        block.recipe.span: _spread(
            dataset, preparation.take(at[:: len(at) // MOST_FEATURES + 1]), rows
        )
        for block, at in preparation.parts()
    }
    return Overview(rows, _components(X), adjusted, spreads)


def _spread(dataset: Dataset, some: Preparation, rows: np.ndarray) -> Spread:
    raw = dataset.values.take(some.columns, axis=1)
    after = np.where(np.isnan(raw), np.nan, some.unscaled(raw, some.depths(dataset.values)))
    if dataset.recipe_of(some.columns[0]).kind != "none":  # they are drawn on a log axis
        raw, after = (np.where(raw > 0, values, np.nan) for values in (raw, after))
    quartiles = (pd.DataFrame(v[rows].T).quantile([0.25, 0.5, 0.75]).T for v in (raw, after))
    return Spread(*(each.to_numpy() for each in quartiles))


def _components(X: np.ndarray) -> Components:
    from sklearn.utils.extmath import randomized_svd  # slow to import

    left, singular, _ = randomized_svd(X, 2, random_state=0)
    absent = (0, 2 - len(singular))  # one feature has one component
    shares = np.pad(singular**2 / max(np.square(X).sum(), 1e-30), absent)
    return Components(np.pad(left * singular, ((0, 0), absent)), shares)
