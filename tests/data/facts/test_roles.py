"""Facts by their place, and subjects and sites by their values."""

import numpy as np
import pandas as pd
import pytest

from efs.data.audit import audit
from efs.data.load import read_dataset
from efs.data.options import NeedsChoice
from efs.errors import InputError
from tests.data.files import upload

N = 60
CLASSES = np.repeat(["case", "control"], N // 2)


def table(before, after=(), values=None, names=None):
    rng = np.random.default_rng(0)
    values = rng.normal(8, 1, (N, 40)) if values is None else values
    block = pd.DataFrame(values.round(2), columns=names or [f"P{10 + j}" for j in range(40)])
    first = pd.DataFrame({"sample": [f"S{i}" for i in range(N)], **before})
    return upload(pd.concat([first, block, pd.DataFrame(dict(after))], axis=1).to_csv(index=False))


def numbers(mean, spread=1, digits=2):
    return np.random.default_rng(1).normal(mean, spread, N).round(digits)


@pytest.mark.parametrize(
    ("before", "after", "facts"),
    [
        ({"NFL": numbers(8), "class": CLASSES}, {}, ["NFL"]),
        ({"class": CLASSES, "Tau": numbers(8), "sexe": np.resize(["h", "f"], N)}, {}, ["Tau"]),
        ({"class": CLASSES, "crp": numbers(8), "age": numbers(60, 9, 0)}, {}, ["crp", "age"]),
        ({"class": CLASSES, "punkte": numbers(25, 9, 0)}, {}, ["punkte"]),
        ({}, {"class": CLASSES, "ferritin": numbers(8)}, ["ferritin"]),
        ({"class": CLASSES, "P9": numbers(9000, 900)}, {}, []),
        ({"class": CLASSES, "albumin": numbers(8)}, {}, []),
        ({"class": CLASSES, "AGE": numbers(8)}, {}, []),
        ({"P1": numbers(8), "P2": numbers(8), "class": CLASSES}, {}, []),
    ],
)
def test_a_number_among_the_facts_is_one_and_can_be_restored(before, after, facts):
    dataset = read_dataset(table(before, after))
    assert [name for name in dataset.facts if dataset.facts[name].is_numeric] == facts
    assert all(name in " ".join(dataset.warnings) for name in facts)
    assert {*facts} <= {*read_dataset(table(before, after), restore=facts).features}


def grouped(groups, effect=1.0):
    rng = np.random.default_rng(2)
    values = rng.normal(8, 1, (N, 40)) + effect * rng.normal(size=(N, 40))[groups]
    return table({"class": CLASSES, "häkki": [f"k{group}" for group in groups]}, values=values)


@pytest.mark.parametrize("groups", [np.arange(N) // 6, np.arange(N) % 30], ids=["nested", "paired"])
def test_groups_that_are_alike_are_subjects_under_any_heading(groups):
    assert read_dataset(grouped(groups)).subject_column == "häkki"
    assert read_dataset(grouped(groups, effect=0)).subject_column is None


CONFOUNDED = np.r_[np.arange(30) < 5, np.arange(30) < 25].astype(int)


@pytest.mark.parametrize("groups", [np.arange(N) // 15, CONFOUNDED], ids=["two a class", "crossed"])
def test_groups_that_may_be_sites_or_biology_are_asked_about(groups):
    with pytest.raises(NeedsChoice, match='--site "häkki"'):
        read_dataset(grouped(groups))
    assert read_dataset(grouped(groups), site="häkki").site_column == "häkki"
    assert read_dataset(grouped(groups), site="").site_column is None
    assert read_dataset(grouped(groups, effect=0)).site_column is None


def test_groups_that_are_balanced_over_the_classes_raise_no_question():
    assert read_dataset(grouped(np.arange(N) % 3)).site_column is None


def test_failed_samples_are_left_out_by_name_but_not_most_of_a_class():
    def flagged(failed, **options):
        flags = np.where(failed, "FLAG", "PASS")
        return audit(read_dataset(table({"class": CLASSES, "RowCheck": flags}), **options))

    assert len(flagged(np.arange(N) < 2).rows) == N - 2
    assert len(flagged(np.arange(N) < 2, restore=["S0"]).rows) == N - 1
    with pytest.raises(InputError, match="20 of the 30 samples that are 'case' failed"):
        flagged(np.arange(N) < 20)


def test_contaminants_are_set_aside_and_can_be_restored():
    names = ["contam_P00761", *(f"P{j}" for j in range(39))]
    found = audit(read_dataset(table({"class": CLASSES}, names=names)))
    assert found.restorable == ("contam_P00761",) and 0 not in found.columns
