"""A cohort with each kind of outcome, and its study."""

from dataclasses import replace
from functools import cache

import numpy as np

from benchmarks.simulated import changed, with_outcome
from efs import run_study
from tests.studies import QUICK

KINDS = ["classes", "value", "survival"]


def cohort(kind, marker=1.5, covariates=(), seed=0, n=150):
    """Half of the features follow age, and the last is the only true marker."""
    rng = np.random.default_rng(seed)
    age, X = rng.normal(size=n), rng.standard_normal((n, 20), np.float32)
    X[:, :10] += np.outer(age, [2, -2] * 5)
    data = with_outcome(X, age + marker * X[:, -1], kind, seed)
    facts = {"age": (60 + 9 * age).astype(str), "sex": np.resize(["F", "m", "", "M"], n)}
    notes = data.facts.frame.assign(**facts)
    return changed(data, facts=notes, options=replace(data.options, covariates=covariates))


@cache
def study_of(kind, covariates):
    methods = ["efs-paper", "fisher", "svm-rfe", "elastic-net"]
    return run_study(
        cohort(kind, covariates=covariates), QUICK, methods=methods, network={"max_iter": 30}
    )
