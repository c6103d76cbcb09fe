"""Samples that were made from other samples are no new evidence."""

import numpy as np
import pandas as pd
import pytest

from efs import run_study
from efs.data.audit import audit
from efs.data.load import read_dataset
from tests.data.files import upload

REAL = 52  # of which the last 12 are the small class
SCALES = {
    "as made": lambda values: values.round(3),
    "counts": lambda values: (2**values).round(),
    "centred": lambda values: (values - values.mean(axis=1, keepdims=True)).round(3),
}


def noise(rng, rows=REAL, width=120):
    return rng.normal(8, 1, (rows, width))


def smote(rng, small, count):
    """Follow Chawla et al. 2002: a random point on the way to one of five nearest neighbours."""
    nearest = np.linalg.norm(small[:, None] - small, axis=2).argsort(axis=1)[:, 1:6]
    first = rng.integers(len(small), size=count)
    second = nearest[first, rng.integers(5, size=count)]
    return small[first] + rng.uniform(0.05, 0.95, (count, 1)) * (small[second] - small[first])


def jitter(rng, small, count):
    return small[np.arange(count) % len(small)] + rng.normal(0, 0.2, (count, small.shape[1]))


def dataset_of(values, classes=None, prefix="S", **options):
    table = pd.DataFrame(values).add_prefix("GENE")
    table.insert(0, "class", np.arange(len(table)) >= 40 if classes is None else classes)
    table.insert(0, "sample", [f"{prefix}{row:03}" for row in range(len(table))])
    return read_dataset(upload(table.to_csv(index=False)), **options)


def oversampled(make, count=28, scale="as made", width=120, **options):
    rng = np.random.default_rng(0)
    real = noise(rng, width=width)
    return dataset_of(SCALES[scale](np.vstack([real, make(rng, real[40:], count)])), **options)


@pytest.mark.slow_after(4)
@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("count", [28, 200])
@pytest.mark.parametrize("make", [smote, jitter])
def test_exactly_the_made_samples_are_left_out(make, count, scale):
    audited = audit(oversampled(make, count, scale))
    assert sorted(audited.rows) == list(range(REAL))
    assert f"Left out {count} samples as 'synthetic samples': 'S052'" in " ".join(audited.findings)


def test_interpolation_is_found_in_few_features():
    assert sorted(audit(oversampled(smote, width=8)).rows) == list(range(REAL))


@pytest.mark.parametrize(("name", "count"), [("synthetic samples", 80), ("S060", REAL + 1)])
def test_made_samples_can_be_restored_with_a_warning(name, count):
    audited = audit(oversampled(smote, restore=[name]))
    assert (len(audited.rows), audited.controls) == (count, ("synthetic samples",))
    assert any("even noise" in text and not text.is_note for text in audited.findings)


@pytest.mark.parametrize("spread", [0, 0.2, 0.6])
def test_copies_give_noise_no_signal(spread):
    def copies(rng, small, count):
        return small[np.arange(count) % len(small)] + rng.normal(0, spread, (count, 120))

    assert not run_study(oversampled(copies), methods=[], repeats=1).evaluation.signal


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["replicates", "loading", "purity"])
def test_real_samples_that_are_alike_are_kept(kind, seed):
    rng = np.random.default_rng(seed)
    shared = {
        "replicates": noise(rng, 20).repeat(4, axis=0),
        "loading": rng.normal(8, 1, (80, 1)),
        "purity": 8 + rng.normal(size=(80, 1)) * rng.normal(size=120),
    }
    values = shared[kind] + rng.normal(0, 0.1, (80, 120))
    assert len(audit(dataset_of(values.round(3))).rows) == 80


@pytest.fixture(scope="module")
def trained():
    values = noise(np.random.default_rng(0), 60, 300)
    values[1::2, :3] += 2
    return values, run_study(dataset_of(values, np.arange(60) % 2), methods=[], repeats=1)


def by_quantiles(values):
    return np.sort(values, axis=1).mean(axis=0)[values.argsort(axis=1).argsort(axis=1)]


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("count", [0, 2, 30])
@pytest.mark.parametrize("process", [np.asarray, by_quantiles])
@pytest.mark.parametrize("spread", [0.15, 0.35])
def test_reprocessed_training_samples_are_all_left_out(trained, spread, process, count):
    training, study = trained
    rng = np.random.default_rng(1)
    strangers = noise(rng, 30, 300)
    strangers[1::2, :3] += 2
    again = training[:count] + rng.normal(0, spread, (count, 300)) + rng.normal(0, 0.3, (count, 1))
    cohort = dataset_of(process(np.vstack([strangers, again])), np.arange(30 + count) % 2, "V")
    assert sorted(study.validate(cohort).sample_names) == cohort.samples[:30]
