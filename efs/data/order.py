"""Folds and seeded weights go by position, so rows and columns get an order set by their values."""

from collections.abc import Iterator

import numpy as np

from efs.data.preparation.step import column_sums
from efs.runtime.batches import batches


def row_order(
    values: np.ndarray, columns: np.ndarray | None = None, names: list[str] | None = None
) -> np.ndarray:
    """By their sums over `columns`; equal sums go by a weighted sum, and then by name."""

    def blocks() -> Iterator[np.ndarray]:
        for part in batches(*values.shape):
            yield values[part] if columns is None else values[part].take(columns, axis=1)

    # Rounding to float32 hides the order in which the terms were added.
    keys = [np.hstack([column_sums(block.T)[0] for block in blocks()]).astype(np.float32)]
    if len(np.unique(keys[0])) < len(values):
        weights = sum(np.nansum(np.abs(block), axis=0, dtype=float) for block in blocks())
        weighted = np.hstack([np.nansum(b * np.log1p(weights), axis=1) for b in blocks()])
        keys += [weighted.astype(np.float32), np.array(names or range(len(values)))]
    return np.lexsort(keys[::-1])


def column_order(X: np.ndarray) -> np.ndarray:
    """Exact copies keep their order."""
    probe = np.random.default_rng(0).standard_normal(len(X))
    return np.argsort(np.einsum("i,ij->j", probe, X), kind="stable")
