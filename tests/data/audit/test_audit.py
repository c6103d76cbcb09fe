from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated import changed, made_up
from efs import read_dataset
from efs.data.audit import audit
from efs.data.options import NO_GROUP, ReadOptions
from efs.data.proposal import as_proposed
from efs.data.synthetic import xor1_dataset
from efs.errors import InputError


def dataset_of(values, **notes):
    """The classes alternate."""
    n, p = values.shape
    return made_up(
        values=values.astype(np.float32),
        samples=[f"S{row}" for row in range(n)],
        features=[f"G{column}" for column in range(p)],
        labels=np.resize(["a", "b"], n),
        facts=pd.DataFrame(notes),
    )


def noise(n=40, p=30, seed=0):
    return np.random.default_rng(seed).normal(size=(n, p))


def with_options(dataset, **options):
    return changed(dataset, options=ReadOptions(**options))


CLEAN = {
    "few samples": lambda rng: rng.normal(size=(16, 8)).round(2),
    "wide": lambda rng: rng.normal(size=(16, 3000)),
    "many samples": lambda rng: rng.normal(size=(2000, 5)).round(1),
    "coarse": lambda rng: rng.integers(0, 3, (500, 8)),
    "two hidden factors": lambda rng: rng.normal(size=(300, 2)) @ rng.normal(size=(2, 50)),
    "far apart": lambda rng: (
        rng.normal(size=(12, 200)) + 20 * np.outer(np.arange(12) % 2, [1, -1] * 100)
    ),
    "gaps": lambda rng: np.where(rng.random((60, 300)) < 0.1, np.nan, rng.normal(size=(60, 300))),
}


@pytest.mark.slow_after(2)
@pytest.mark.parametrize("kind", CLEAN)
def test_clean_data_raise_nothing(kind):
    for seed in range(2):
        values = CLEAN[kind](np.random.default_rng(seed))
        n, p = values.shape
        found = audit(dataset_of(values, batch=np.arange(n) // 4 % 3, patient=np.arange(n)))
        assert [finding.code for finding in found.findings] == ["sites"]
        assert (len(found.rows), len(found.columns), found.subject_column) == (n, p, None)
        assert found.design.subjects.tolist() == list(range(n))


def test_xor1_raises_nothing():
    assert audit(xor1_dataset()).findings == ()


def test_recoded_outcome_is_set_aside_but_a_perfect_marker_is_not():
    values, is_b = noise(), np.arange(40) % 2
    values[:, 3] = 7 - 2 * is_b
    values[:, 4] = is_b * np.random.default_rng(0).poisson(300, 40)  # like a Y gene
    values[:, 5] = np.arange(40) + 1
    found = audit(dataset_of(values))
    assert found.restorable == ("G3", "G5")
    assert set(range(30)) - set(found.columns) == {3, 5}
    restored = audit(with_options(dataset_of(values), restore=("G3",)))
    assert 3 in restored.columns and "at your request" in restored.findings[0]


def test_low_counts_that_fit_a_few_samples_by_chance_are_no_leak():
    values = np.random.default_rng(0).poisson(0.7, (6, 5000))
    assert (np.arange(6) % 2 == values.T).all(axis=1).any()
    assert audit(dataset_of(values)).restorable == ()


def test_unusable_features_and_lone_samples_are_left_out():
    values = noise()
    values[1:, 0], values[:21, 1], values[:20, 2] = 5, np.nan, np.nan
    labels = np.array(["lone", "few", "few", *np.resize(["a", "b"], 37)])
    found = audit(changed(dataset_of(values), labels=labels))
    assert sorted(found.rows) == list(range(1, 40))
    assert found.columns.tolist() == list(range(2, 30))
    assert all(name in " ".join(found.findings) for name in ("'lone'", "'few' has 2", "G0", "G1"))


def test_subjects_are_found_named_or_waived():
    cages = np.arange(40) // 10
    dataset = dataset_of(noise(), **{"Donor ID": np.arange(40) // 2, "cage": cages})
    assert audit(dataset).design.subjects.tolist() == (np.arange(40) // 2).tolist()
    assert audit(with_options(dataset, group="cage")).design.subjects.tolist() == cages.tolist()
    waived = audit(with_options(dataset, group=NO_GROUP))
    assert (waived.subject_column, len(set(waived.design.subjects))) == (None, 40)
    assert "too high" in waived.findings[0]
    with pytest.raises(InputError, match=r"'litter'.*--group"):
        audit(with_options(dataset, group="litter"))


@pytest.mark.parametrize("jitter", [0, 0.05])
def test_duplicates_stay_together(jitter):
    values = noise()
    values[9] = values[2] + jitter * noise(seed=1)[0]
    found = audit(dataset_of(values))
    assert (
        found.design.subjects[9] == found.design.subjects[2]
        and len(set(found.design.subjects)) == 39
    )
    assert "'S2' and 'S9'" in found.findings[0] and "classes differ" in found.findings[0]


def test_technical_replicates_are_found_without_a_subject_column():
    values = np.tile(noise(12, 8), (2, 1)) + 0.05 * noise(24, 8, seed=1)
    groups = audit(dataset_of(values)).design.subjects
    assert groups[:12].tolist() == groups[12:].tolist() and len(set(groups)) == 12


def test_site_that_mostly_follows_the_class():
    site = np.resize(["Oslo", "Rome"], 40)
    site[:4] = site[:4][::-1]
    (finding,) = audit(dataset_of(noise(), site=site, sex=site)).findings
    assert "confounded with the outcome: 90% of" in finding


def test_missingness_that_follows_the_class():
    values = noise()
    values[:36:2, 7] = np.nan
    assert "'G7'" in audit(dataset_of(values)).findings[0]
    values = noise(p=200)
    values[::2][np.random.default_rng(0).random((20, 200)) < 0.1] = np.nan
    assert "missing in 'a', against 0% in 'b'" in audit(dataset_of(values)).findings[0]


@pytest.mark.parametrize("name", ["2-Sep", "Sep-02", "2020-03-01", "01/03/2020", "43891", "X1.Mar"])
def test_dates_among_gene_names(name):
    features = [name, "SEPT2", "MARCH1", "DEC1", "Oct-4"]
    (finding,) = audit(replace(dataset_of(noise(p=5)), features=features)).findings
    assert f"dates: '{name}'." in finding


def test_proposed_preparation():
    rng = np.random.default_rng(0)
    levels = rng.lognormal(3, 2, (20, 500))
    proposals = [
        ("counts", rng.poisson(levels)),
        ("log", np.maximum(levels.round(), 1)),  # whole, but without zeros
        ("log", levels - 10),
        ("none", np.log2(levels + 1)),
        ("none", rng.normal(500, 30, levels.shape).round()),
        ("none", rng.integers(0, 3, levels.shape)),
    ]
    for kind, values in proposals:
        assert as_proposed(dataset_of(values)).recipe.kind == kind


def test_proportions_stay_proportions_beside_a_mistyped_cell():
    rng = np.random.default_rng(0)
    reads = rng.lognormal(0, 2, (60, 40)) * (rng.random((60, 40)) < 0.6)
    table = pd.DataFrame(reads / reads.sum(axis=1, keepdims=True)).add_prefix("taxon_")
    table.iloc[3, 0] = 35.2
    table.insert(0, "class", ["a", "b"] * 30)
    assert read_dataset(table.rename(index="S{}".format)).recipe.kind == "proportions"
