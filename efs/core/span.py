"""Training on many features in the span of few samples.

A network without gates meets its inputs only in X·Wᵀ, and its decay is the same in any orthonormal
basis. So it can be trained on the samples' coordinates in a basis of their own span, and takes the
same steps there. The part of each unit's weights outside the span only shrinks: one column of zeros
stands for it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from efs.core.network import Network
from efs.runtime.batches import batches, take_columns

_ROUNDING = 1e-7  # of float32, as a share of the largest eigenvalue
_MOST_SAMPLES = 2000  # beyond which the eigenvectors cost more than they save


def inner_products(X: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Of the rows, over these columns."""
    products = np.zeros((len(X), len(X)))
    for part in batches(len(columns), min(len(X), 256)):
        block = take_columns(X, columns[part])
        products += block @ block.T
    return products


def span_pays(X: np.ndarray) -> bool:
    return 4 * len(X) < X.shape[1] and len(X) <= _MOST_SAMPLES


@dataclass(frozen=True, eq=False)
class Span:
    X: np.ndarray
    coordinates: np.ndarray  # samples × (axes + the column of zeros)
    mixtures: np.ndarray  # samples × axes: each axis as a sum of rows of X

    @classmethod
    def of(cls, X: np.ndarray, products: np.ndarray) -> Self:
        values, vectors = np.linalg.eigh(products)
        real = values > _ROUNDING * values[-1]
        lengths = np.sqrt(values[real])
        vectors = vectors[:, real]
        return cls(X, np.c_[vectors * lengths, np.zeros(len(X))].astype("f4"), vectors / lengths)

    def fitted(self, start: Network, fit: Callable[[np.ndarray, Network], Network]) -> Network:
        """What `fit(X, start)` would give. X is as the network sees it."""
        inside = (start.W @ self.X.T) @ self.mixtures
        squares = np.square(start.W).sum(axis=1, dtype=float) - np.square(inside).sum(axis=1)
        outside = np.sqrt(np.maximum(squares, 1e-12))[:, None]
        W = np.c_[inside, outside].astype("f4")
        axes = np.arange(self.coordinates.shape[1])
        small = replace(start, features=axes, alpha=np.ones(len(axes), "f4"), W=W, softens=False)
        end = fit(self.coordinates, small)
        left = end.W[:, -1:] / outside
        moved = ((end.W[:, :-1] - left * inside) @ self.mixtures.T).astype("f4") @ self.X
        return replace(
            start, W=left.astype("f4") * start.W + moved, b=end.b, V=end.V, b_out=end.b_out
        )
