"""Cohorts in which a subject has several samples."""

import io

import numpy as np
import pandas as pd

from benchmarks.simulated import made_up
from efs.bundle import load_study, save_study
from efs.data.audit import audit
from efs.explore.statistics import feature_statistics
from efs.study.fitting.cohort import Cohort
from tests.data.files import upload

QUICK = {"folds": 3, "repeats": 1, "methods": [], "sizes": [2, 8]}


def reopened(study):
    save_study(study, file := io.BytesIO())
    return load_study(file)


def statistics(dataset):
    return feature_statistics(dataset, Cohort.of(dataset, audit(dataset))).table


def pairs(seed, n=40):
    """Subjects differ far more than a tumour does from its normal tissue."""
    rng = np.random.default_rng(seed)
    values = 4 * rng.normal(size=(n, 30)).repeat(2, axis=0) + rng.normal(size=(2 * n, 30))
    values[1::2, :2] += 3
    facts = {"subject": [f"P{seed}-{i // 2}" for i in range(2 * n)]}
    samples = [f"s{seed}-{i}" for i in range(2 * n)]
    return made_up(values, samples, labels=np.tile(["normal", "tumour"], n), facts=facts)


def visits(seed, n=40):
    """Only the change of G0 tells who responds. The first subject has no baseline."""
    rng = np.random.default_rng(seed)
    values = 8 * rng.normal(size=(n, 20)).repeat(2, axis=0) + 0.3 * rng.normal(size=(2 * n, 20))
    responds = np.arange(n).repeat(2) % 2
    values[:, 0] += 2 * responds * np.tile([0, 1], n)
    facts = {
        "sample": [f"s{seed}-{i}" for i in range(2 * n)],
        "patient": [f"P{seed}-{i // 2}" for i in range(2 * n)],
        "Zeitpunkt": np.tile(["week 0", "week 12"], n),
        "class": np.array(["no", "yes"])[responds],
    }
    frame = pd.concat([pd.DataFrame(facts), pd.DataFrame(values).add_prefix("G")], axis=1)
    return upload(frame.drop(index=0).to_csv(index=False))
