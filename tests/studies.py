"""Tiny studies, each run once, for the tests of everything that shows one."""

import io
from functools import cache
from zipfile import ZipFile

import numpy as np

from benchmarks.simulated import made_up
from efs.bundle import study_bytes
from efs.data.tidy import tidy_frame
from efs.study.revising import run_permutations
from efs.study.run import run_study

MARKUP, FORMULA = "<b>*x*</b>", "=1+1"
QUICK = {"folds": 3, "repeats": 1, "sizes": [1, 2, 4]}


def awkward_data(seed=0):
    """A file, class, sample and feature with each awkward name. The two features are the signal.

    The first sample is mislabelled, and "echo" follows the first feature.
    """
    rng = np.random.default_rng(seed)
    y = np.arange(36) % 3
    X = rng.normal(size=(36, 8))
    X[:, 0] += 6 * (y == 0)
    X[:, 1] += 6 * (y == 1)
    X[:, 2] = X[:, 0] + 2.2 * rng.normal(size=36)
    X[0, :3] = 0
    return made_up(
        X.round(3).astype(np.float32),
        [MARKUP, FORMULA, *(f"s{seed}-{i}" for i in range(34))],
        [MARKUP, FORMULA, "echo", *(f"g{i}" for i in range(5))],
        np.array([MARKUP, FORMULA, "plain"])[y],
        name=f"{MARKUP}.csv",
    )


def noise_data():
    X = np.random.default_rng(3).normal(size=(20, 6)).astype(np.float32)
    samples, features = [f"s{i}" for i in range(20)], [f"gene-{i}" for i in range(6)]
    return made_up(X, samples, features, np.array(["a", "b"] * 10), name="noise.csv")


def as_csv(dataset):
    """With the names exactly as they are."""
    return tidy_frame(dataset).to_csv(index=False).encode()


@cache
def awkward_study():
    study = run_study(awkward_data(), QUICK, size=2)
    return run_permutations(study, awkward_data(), 3)


@cache
def noise_study():
    study = run_study(noise_data(), QUICK, methods=["fisher"])
    assert not study.evaluation.signal
    return study


@cache
def zipped(study):
    return study_bytes(study)


def members_of(content):
    with ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
