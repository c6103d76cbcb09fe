"""The paper's XOR problem, whose true features are known."""

import numpy as np
import pandas as pd

from efs.data.dataset import Dataset, with_facts
from efs.data.facts.facts import Facts
from efs.outcomes import Classes

Seed = int | np.random.Generator | None


def make_xor1(n_samples: int = 1000, random_state: Seed = None) -> tuple[np.ndarray, np.ndarray]:
    """The paper's XOR1 problem.

    Parameters
    ----------
    n_samples : int
    random_state : int, numpy.random.Generator or None

    Returns
    -------
    X : ndarray, samples × 40
        x1, x2, 18 copies of them (x1, x2, x1, …) and 20 noise features.
    y : ndarray
        1 where x1 and x2 have the same sign, and −1 elsewhere.
    """
    return xor_problem(n_samples, copies=18, noise=20, seed=random_state)


def xor_problem(
    n_samples: int, copies: int, noise: int, seed: Seed
) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(seed)
    relevant = rng.uniform(-1, 1, (n_samples, 2))
    X = np.hstack([relevant[:, np.arange(2 + copies) % 2], rng.uniform(-1, 1, (n_samples, noise))])
    return X, np.where(relevant.prod(axis=1) >= 0, 1, -1)


def ratio_problem(
    n_samples: int, n_features: int, shared: float, seed: Seed
) -> tuple[np.ndarray, np.ndarray]:
    """Draw log levels and two classes, which move the first two features in opposite directions.

    Both also follow one factor, whose spread is `shared` times that of their own noise. Whatever
    that is, their difference tells the class nine times in ten. The other features are noise.
    """
    rng = np.random.default_rng(seed)
    y = np.arange(n_samples) % 2
    X = rng.standard_normal((n_samples, n_features))
    X[:, :2] += shared * rng.standard_normal((n_samples, 1)) + np.outer(y - 0.5, [1.9, -1.9])
    return X, y


def xor1_dataset(
    n_train: int = 1000, n_test: int = 1000, copies: int = 18, noise: int = 20, seed: int = 0
) -> Dataset:
    """XOR1 with its own split, and each feature's `role`: relevant, copy or noise."""
    n_samples = n_train + n_test
    X, y = xor_problem(n_samples, copies, noise, seed)
    features = ["x1", "x2"]
    features += [f"x{i % 2 + 1} copy {i // 2 + 1}" for i in range(copies)]
    features += [f"noise {i + 1}" for i in range(noise)]
    roles = ["relevant"] * 2 + ["copy"] * copies + ["noise"] * noise
    labels = np.where(y > 0, "same sign", "opposite signs")
    dataset = Dataset(
        values=np.ascontiguousarray(X, np.float32),
        samples=[f"S{i + 1}" for i in range(n_samples)],
        features=features,
        outcome=Classes.of(labels),
        name="XOR1",
        example="xor1",
        feature_annotations=pd.DataFrame({"role": roles}),
    )
    split = ["train"] * n_train + ["test"] * n_test
    return with_facts(dataset, Facts.of({"class": labels, "split": split}))
