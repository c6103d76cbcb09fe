"""Experiments with known changes, and their statistics."""

import numpy as np
import pandas as pd

from benchmarks.simulated import made_up
from efs.data.audit import audit
from efs.data.options import ReadOptions
from efs.explore.statistics import feature_statistics
from efs.study.fitting.cohort import Cohort


def statistics(dataset, **more):
    return feature_statistics(dataset, Cohort.of(dataset, audit(dataset)), **more)


def experiment(design, seed, features=400, changed=0):
    """Twelve subjects with levels of their own. The first features are higher in B, or in C."""
    rng = np.random.default_rng(seed)
    subject = np.arange(12).repeat({"replicates": 3, "paired": 2}.get(design, 1))
    y = np.arange(24) % 2 if design == "paired" else subject % (3 if design == "three" else 2)
    X = rng.normal(size=(12, features))[subject] + 0.5 * rng.normal(size=(len(y), features))
    X[:, :changed] += 2.5 * (y == y.max())[:, None]
    age = 60 + 8 * y + 5 * rng.normal(size=len(y))
    X += np.outer(age, rng.normal(size=features)) / 10 * (design == "covariate")
    X *= np.sqrt(6 / rng.chisquare(6, features))
    X[rng.random(X.shape) < 0.05 * (design == "gaps")] = np.nan
    return made_up(
        (X - np.nanmean(X, axis=0)).astype(np.float32),
        [f"s{i}" for i in range(len(y))],
        [f"g{j}" for j in range(features)],
        np.array(["A", "B", "C"])[y],
        facts=pd.DataFrame({"patient": subject, "age": age}).astype(str),
        options=ReadOptions(covariates=("age",) * (design == "covariate")),
    )
