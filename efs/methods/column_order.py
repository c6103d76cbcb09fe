"""Seeded weights are dealt out by position, so columns are first put in an order of their own."""

import numpy as np

from efs.core.batches import batches


def content_order(X: np.ndarray) -> np.ndarray:
    """The same sequence of columns however they were arranged; exact copies keep their order."""
    probe = np.random.default_rng(0).standard_normal((len(X), 1))
    keys = [(X[:, part] * probe).sum(axis=0) for part in batches(X.shape[1], len(X))]
    return np.argsort(np.concatenate(keys), kind="stable")
