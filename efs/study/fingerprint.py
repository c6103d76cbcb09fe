"""Knowing a training sample again, under another name, rounded or on another scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from efs.data.preparation.recipe import Recipe

FEATURES = 192
_QUARTILES = [0.25, 0.5, 0.75]


@dataclass(frozen=True, eq=False)
class Fingerprint:
    """Which quarter of some features' range each sample lies in. That gives no value away."""

    features: np.ndarray  # columns of the data set
    quartiles: np.ndarray  # 3 × those, as read
    quarters: np.ndarray  # samples × those, from 0 to 3

    @classmethod
    def of(
        cls, values: np.ndarray, rows: np.ndarray, columns: np.ndarray, recipes: Sequence[Recipe]
    ) -> Self:
        """With features of every table, since new samples may come with only one."""
        some = values[rows[:: len(rows) // 50 + 1]]
        tables = (columns[recipe.holds(columns)] for recipe in recipes)
        features = np.concatenate([_well_measured(some, own) for own in tables if own.size])
        chosen = values[np.ix_(rows, features)]
        quartiles = quartiles_of(chosen)
        return cls(features, quartiles, quarters_of(chosen, quartiles))


def _well_measured(values: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Those are the likeliest to survive an export."""
    own = values.take(columns, axis=1)
    level = np.nansum(own, axis=0, dtype=float)
    best = np.lexsort((-level, np.isnan(own).sum(axis=0)))[: max(len(columns) // 2, FEATURES)]
    return np.sort(columns[best[:: -(-len(best) // FEATURES)]])


def quartiles_of(values: np.ndarray) -> np.ndarray:
    return pd.DataFrame(values).quantile(_QUARTILES).fillna(0).to_numpy(np.float32)


def quarters_of(values: np.ndarray, quartiles: np.ndarray) -> np.ndarray:
    return (values[:, None] > quartiles).sum(axis=1).astype(np.int8)
