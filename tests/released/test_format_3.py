"""Every later release must open these studies and model files. Never make the files again.

Release 2.0.0 saved them from synthetic data. Only report.html and calculator.xlsx were taken out,
which are large and which loading ignores. expected.json holds what that release said of each
file, and what `efs predict` printed for the new samples beside it.

Between them, the studies use these parts of the format:

unequal    Unequal classes with no prevalence, pins, symbols, permutations and a learning curve.
threshold  A specificity, a prevalence, and validations that are plain, rescaled and off scale.
counts     Counts, three classes, the data's own split and every rival method.
value      A logged value, a weighted sum, random splits, and a validation that lacks a marker.
survival   Survival with covariates, a horizon and a validation.
sites      The sites Leeds, York and Bristol, and a validation at two of them.
noise      No signal, a covariate, and each site left out in turn.
paired     Which of a patient's two samples is which.
visits     Changes from a baseline visit.
few        Proportions, from so few subjects that a permutation test decides.
qpcr       Ct values with reference genes and undetected cells, and a sensitivity.
tables     Three tables, of which some samples lack one, and a validation.
bridged    A bridge to Ct values, and a validation across it.
pair       Two markers that act only together, a signed log, candidates and a repeated name.
"""

import io
import json
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

from efs import load_study, read_dataset, save_study
from tests.released.comparing import (
    assert_holds,
    assert_opens_whole,
    assert_predicts,
    assert_same_table,
    table_of,
)

FOLDER = Path(__file__).with_name("format-3")
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))
STUDIES = [name for name in EXPECTED if not name.endswith("-model.zip")]
# Each save draws a report, so only the studies with the most parts are saved again.
RICHEST = ("unequal", "counts", "value", "survival", "sites", "tables", "bridged")
TABLES = ("panel", "ranking", "curves", "predictions", "validation-")
NAMES = ("sample", "feature", "class", "predicted")  # Other columns of text may be reworded.


@pytest.fixture(autouse=True)
def beside_the_new_samples(monkeypatch):
    monkeypatch.chdir(FOLDER)


def members_of(file):
    with ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def assert_same_documents(now, then):
    for name in then:
        if name.startswith(TABLES):
            found, had = (table_of(each[name].decode().splitlines()) for each in (now, then))
            figures = had.select_dtypes("number").dropna(axis="columns", how="all")
            assert_same_table(found, had[[c for c in had if c in NAMES or c in figures]], name)


def assert_same_parts(now, then):
    """This holds only while studies are saved in format 3, as a later one may move its parts."""
    found, had = (json.loads(each["study.json"]) for each in (now, then))
    if found["version"] != had["version"]:
        return
    assert_holds(found, had, "study.json")
    for name in then:
        if name.startswith("arrays/"):
            arrays = (np.load(io.BytesIO(each[name])) for each in (now, then))
            np.testing.assert_array_equal(*arrays, err_msg=name)


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_opens_whole(name):
    assert_opens_whole(FOLDER / name, EXPECTED[name])


@pytest.mark.parametrize("name", EXPECTED)
def test_a_study_or_a_model_file_predicts_as_it_did(name, capsys):
    assert_predicts(FOLDER / name, EXPECTED[name], capsys)


def test_the_library_predicts_as_the_command_did():
    study, new = load_study(FOLDER / "unequal.zip"), read_dataset(FOLDER / "unequal.csv")
    plain, rare = (table_of(each["table"]) for each in EXPECTED["unequal.zip"]["predictions"])
    assert_same_table(study.predict(new).table, plain)
    assert_same_table(study.predict(new, prevalence=0.1).table, rare)


@pytest.mark.slow
@pytest.mark.parametrize("name", [f"{name}.zip" for name in RICHEST])
def test_saving_a_study_again_loses_nothing(name, tmp_path, capsys):
    save_study(load_study(FOLDER / name), again := tmp_path / name)
    assert_opens_whole(again, EXPECTED[name])
    assert_predicts(again, EXPECTED[name], capsys)
    now, then = members_of(again), members_of(FOLDER / name)
    assert_same_documents(now, then)
    assert_same_parts(now, then)
