"""Knowing a training sample again, under another name, rounded or on another scale."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

FEATURES = 48
_QUARTILES = [0.25, 0.5, 0.75]


@dataclass(frozen=True, eq=False)
class Fingerprint:
    """Which quarter of some features' range each sample lies in. That gives no value away."""

    features: np.ndarray  # columns of the data set
    quartiles: np.ndarray  # 3 × those, as read
    quarters: np.ndarray  # samples × those, from 0 to 3

    @classmethod
    def of(cls, values: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> Self:
        """Of well-measured features, since those are the likeliest to survive an export."""
        some = values[rows[:: len(rows) // 50 + 1]].take(columns, axis=1)
        level = np.nansum(some, axis=0, dtype=float)
        best = np.lexsort((-level, np.isnan(some).sum(axis=0)))[: max(len(columns) // 2, FEATURES)]
        features = np.sort(columns[best[:: -(-len(best) // FEATURES)]])
        chosen = values[np.ix_(rows, features)]
        quartiles = quartiles_of(chosen)
        return cls(features, quartiles, quarters_of(chosen, quartiles))


def quartiles_of(values: np.ndarray) -> np.ndarray:
    return pd.DataFrame(values).quantile(_QUARTILES).fillna(0).to_numpy(np.float32)


def quarters_of(values: np.ndarray, quartiles: np.ndarray) -> np.ndarray:
    return (values[:, None] > quartiles).sum(axis=1).astype(np.int8)
