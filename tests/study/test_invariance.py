"""Nothing irrelevant moves a result, and a study leaves the process as it found it."""

import subprocess
import sys
from dataclasses import replace
from threading import Event, Thread

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_info

from benchmarks.simulated import changed, shifted_classes
from efs import EFSClassifier, run_study
from efs.data.audit import audit
from efs.data.options import NO_GROUP, ReadOptions
from efs.study.views import tables

QUICK = {"repeats": 1, "folds": 3, "methods": ["efs-paper", "svm-rfe"], "sizes": [1, 4]}
NOISY = shifted_classes([16, 16, 16], 30, shift=1)
NOTES = {
    "subject": [f"p{i // 2}" for i in range(48)],
    "split": ["train", "train", "train", "train", "test", "test"] * 8,
}
TABLES = {
    "plain": NOISY,
    "subjects": changed(NOISY, facts=pd.DataFrame(NOTES)),
    "equal sums": replace(NOISY, values=NOISY.values.argsort().argsort().astype(np.float32)),
}


def shuffled(data):
    rows = np.random.default_rng(0).permutation(len(data.samples))
    notes = data.facts.frame
    return changed(
        data,
        values=data.values[rows],
        samples=[data.samples[row] for row in rows],
        labels=data.labels[rows],
        facts=notes if notes.empty else notes.iloc[rows].reset_index(drop=True),
    )


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("data", TABLES.values(), ids=TABLES)
def test_order_names_and_threads_do_not_change_the_study(data):
    study, other = run_study(data, QUICK, threads=2), run_study(shuffled(data), QUICK, threads=1)
    assert (study.summary(), study.methods_section) == (other.summary(), other.methods_section)
    assert study.is_of(shuffled(data), audit(shuffled(data)))
    for table in tables.predictions_table, tables.curves_table, tables.ranking_table:
        pd.testing.assert_frame_equal(table(study), table(other), check_exact=True)

    renamed = changed(
        data,
        values=np.column_stack([np.ones(48, np.float32), data.values[:, ::-1]]),
        features=["constant", *data.features[::-1]],
        samples=data.samples[::-1],
        labels=np.vectorize({"A": "z", "B": "x", "C": "y"}.get)(data.labels),
        name="XOR1",
    )
    other = run_study(renamed, QUICK)
    assert all(
        study.summary()[k] == other.summary()[k] for k in ("panel", "balanced_accuracy", "interval")
    )
    assert study.comparison.table().equals(other.comparison.table())
    np.testing.assert_allclose(study.predict(data).table["A"], other.predict(renamed).table["z"])


def test_an_estimator_does_not_depend_on_the_order_of_rows():
    one, two = (EFSClassifier(3).fit(data.values, data.labels) for data in (NOISY, shuffled(NOISY)))
    np.testing.assert_array_equal(one.predict_proba(NOISY.values), two.predict_proba(NOISY.values))


def test_a_row_number_is_set_aside_in_any_order_but_ranks_are_not():
    values = NOISY.values.copy()
    values[:, 5] = np.arange(48)
    assert audit(shuffled(replace(NOISY, values=values))).restorable == ("g5",)
    ranks = NOISY.values.argsort(axis=0).argsort(axis=0).astype(np.float32)
    assert audit(replace(NOISY, values=ranks)).restorable == ()


def test_the_checksum_covers_the_design():
    data = TABLES["subjects"]
    notes = data.facts.frame
    variants = [
        data,
        changed(data, facts=notes.assign(split=NOTES["split"][::-1])),
        changed(data, facts=notes.assign(subject=np.arange(48) // 4)),
        changed(data, options=ReadOptions(group=NO_GROUP)),
        changed(data, labels=data.labels[::-1]),
    ]
    assert len({each.checksum for each in variants}) == len(variants)


@pytest.mark.slow
def test_imports_and_reading_change_no_setting_of_the_process():
    script = (
        "import csv, io, warnings; limit = csv.field_size_limit()\n"
        "from efs import EFSSelector, read_dataset\n"
        "read_dataset(io.BytesIO(b'\"class\",g\\na,1\\na,2\\nb,3\\nb,5\\n'))\n"
        "assert csv.field_size_limit() == limit and 'sklearn.linear' not in str(warnings.filters)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_overlapping_studies_hold_blas_to_one_thread_and_then_let_go():
    def limits():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    first_began, second_began, seen = Event(), Event(), set()
    first = Thread(
        target=run_study, args=(NOISY, QUICK, lambda *_: (first_began.set(), second_began.wait(60)))
    )

    def outlast_the_first(*_):
        second_began.set()
        first.join(60)
        seen.update(limits())

    before = limits()
    first.start()
    assert first_began.wait(60)
    run_study(NOISY, QUICK, outlast_the_first)
    assert (seen, limits()) == ({1}, before)
