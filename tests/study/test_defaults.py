"""The proposed preparation gives right answers for counts, proportions and qPCR."""

import numpy as np
import pytest

from efs.data.audit import audit
from efs.data.options import NeedsChoice
from efs.study.run import run_study
from tests.study.assays import CLASSES, GENES, cycles, table
from tests.study.designs import QUICK, reopened, statistics


def test_a_few_huge_genes_make_no_discoveries_of_the_rest():
    rng = np.random.default_rng(0)
    means = np.tile(rng.lognormal(3, 2, 1000), (40, 1))
    means[:, :5] = means.sum(axis=1, keepdims=True) / 100
    means[:20, :5] *= 30
    means[:, 500:] = 0
    dataset = table(rng.poisson(means * rng.gamma(20, 0.05, means.shape)))
    assert (dataset.recipe.kind, dataset.recipe.normalise) == ("counts", "median")
    assert 5 <= (statistics(dataset)["q"] < 0.05).sum() <= 8


def taxa(seed):
    rng = np.random.default_rng(seed)
    counts = (rng.lognormal(3, 2, (40, 120)) * (rng.random((40, 120)) < 0.3)).round()
    counts[:, 0] = np.where(CLASSES == "case", rng.integers(200, 900, 40), 0)
    return counts


LINEAGES = [f"k__Bacteria|g__Genus{j // 4}|s__Genus{j // 4}_kind{j}" for j in range(120)]


def test_proportions_keep_one_rank_and_predict_from_percentages_or_counts():
    shares = taxa(0) / taxa(0).sum(axis=1, keepdims=True) * 0.8
    genera = shares.reshape(40, 30, 4).sum(axis=2)
    names = ["UNMAPPED", *LINEAGES, *(f"k__Bacteria|g__Genus{j}" for j in range(30))]
    dataset = table(np.column_stack([np.linspace(0.1, 0.2, 40) ** 1.1, shares, genera]), names)
    assert (dataset.recipe.kind, dataset.recipe.normalise) == ("proportions", "none")
    assert audit(dataset).columns.tolist() == list(range(1, 121))
    assert dataset.symbols[1] == "Genus0 kind0"
    study = reopened(run_study(dataset, QUICK))
    counts = table(taxa(1), LINEAGES)
    assert (counts.recipe.kind, counts.recipe.normalise) == ("proportions", "total")
    percent = table(100 * taxa(1) / taxa(1).sum(axis=1, keepdims=True), LINEAGES)
    assert study.validate(counts).estimate == study.validate(percent).estimate > 0.9


def test_the_amount_of_rna_is_no_marker():
    dataset = table(cycles(0), GENES)
    assert dataset.recipe.ct and dataset.options_used.reference == ("ACTB", "GAPDH")
    assert not run_study(dataset, QUICK).evaluation.signal
    with pytest.raises(NeedsChoice, match=r"amount of RNA.*--reference"):
        table(cycles(0))
    assert not run_study(table(cycles(0), reference=["G0", "G1"]), QUICK).evaluation.signal


def test_a_panel_takes_delta_ct_of_new_samples():
    study = reopened(run_study(table(cycles(0, marker=3), GENES), QUICK, size=1))
    assert study.panel_names == ["IL0"]
    expected = cycles(0, 3)[:, 2] - cycles(0, 3)[:, :2].mean(axis=1)
    np.testing.assert_allclose(np.sort(study.panel.values[:, 0]), np.sort(expected), atol=1e-4)
    assert study.validate(table(cycles(1, marker=3)[:, :3] + 1.5, GENES[:3])).estimate == 1


def test_whole_concentrations_are_no_counts():
    rng = np.random.default_rng(0)
    values = (rng.lognormal(2.5, 2, 150) * rng.lognormal(0, 0.3, (40, 150))).round()
    assert (table(values).recipe.kind, table(values).recipe.normalise) == ("log", "none")


def test_a_log_keeps_the_order_of_negative_values():
    rng = np.random.default_rng(0)
    values = rng.lognormal(5, 2, 60) * rng.lognormal(0, 0.5, (40, 60))
    values[:, 0] = rng.normal(np.where(CLASSES == "case", -30, -10), 3)
    dataset = table(values)
    assert dataset.recipe.kind == "log" and statistics(dataset)["q"].argmin() == 0


def test_no_test_sees_a_fill_that_used_the_outcome():
    rng = np.random.default_rng(0)
    logs = rng.normal(22, 2, 2000) + rng.normal(0, 0.5, (6, 2000))
    values = np.where(logs + rng.normal(0, 1, logs.shape) > 20.5, 2**logs, np.nan)
    dataset = table(values, labels=np.repeat(["a", "b"], 3))
    assert dataset.recipe.missing == "low" and (statistics(dataset)["q"] < 0.05).sum() <= 1
