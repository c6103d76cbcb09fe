"""Data with known markers."""

import numpy as np
from sklearn.preprocessing import scale


def markers(sizes, n_features, shift=2.5, seed=0):
    """Feature k is raised in class k."""
    y = np.repeat(np.arange(len(sizes)), sizes)
    X = np.random.default_rng(seed).standard_normal((len(y), n_features))
    X[:, : len(sizes)] += shift * np.eye(len(sizes))[y]
    return scale(X), y
