"""A model file predicts as its study does, and holds none of its samples."""

import io
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated import designed, shifted_classes
from efs import load_study, read_dataset
from efs.bundle import load_study_or_model, model_bytes, study_bytes
from efs.cli import main
from efs.data.options import ReadOptions
from efs.study.external.alignment import Choices
from efs.study.external.prediction import predict
from efs.study.external.reading import read_for
from efs.study.run import run_study
from tests.studies import QUICK, as_csv, members_of

RELEASED = Path(__file__).parents[1] / "released" / "format-3"


@pytest.mark.parametrize("kind", ["classes", "value", "survival"])
def test_it_predicts_as_the_study_does(kind, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    data, new = (designed(kind, seed, 1, 60, 20, sites=2, with_age=True) for seed in (0, 1))
    study = run_study(data, QUICK, methods=[])
    (tmp_path / "model.zip").write_bytes(content := model_bytes(study))
    (tmp_path / "study.zip").write_bytes(study_bytes(study, for_people=False))
    (tmp_path / "new.csv").write_bytes(as_csv(new))
    printed = []
    for file in "model.zip", "study.zip":
        assert main(["predict", file, "new.csv"]) == 0
        printed.append(capsys.readouterr().out)
    assert printed[0] == printed[1] and len(printed[0].splitlines()) == 61
    members = members_of(content)
    assert b"s0-1" not in b"".join(members.values())
    arrays = [np.load(io.BytesIO(each)) for name, each in members.items() if name.endswith("npy")]
    assert all(60 not in array.shape for array in arrays)
    assert main(["validate", "model.zip", "new.csv"]) == 2
    assert "is a model file" in capsys.readouterr().err


def visits_of_patients():
    """Thirty patients each have a sample of either class. The first feature is the marker."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.lognormal(3, 0.5, (60, 8))).add_prefix("g")
    table.loc[::2, "g0"] *= 5
    table.insert(0, "age", rng.uniform(30, 90, 60))
    table.insert(0, "class", ["ill", "well"] * 30)
    table.insert(0, "patient", [f"MRN{n // 2:03}" for n in range(60)])
    return table.rename(index="TUBE{:03}".format).rename_axis("sample")


def numbers_in(members):
    arrays = [np.load(io.BytesIO(each)) for name, each in members.items() if name.endswith("npy")]
    stated = []
    json.loads(members["study.json"], parse_float=lambda text: stated.append(float(text)))
    return np.concatenate([stated, *(array.ravel() for array in arrays)])


@pytest.mark.parametrize(
    "preparation", [{"prepare": "none", "missing": "low"}, {"prepare": "proportions"}]
)
def test_no_number_in_it_is_one_patients(preparation, tmp_path):
    (table := visits_of_patients()).to_csv(file := tmp_path / "data.csv")
    data = read_dataset(file, covariates=["age"], group="", ignore=["patient"], **preparation)
    study = run_study(data, QUICK, methods=[], size=1)
    assert study.panel_names == ["g0"]
    numbers = numbers_in(members_of(model_bytes(study)))
    # A gap is filled with a set distance below the least value: here, half the spread.
    below_least = table.g0.min() - table.g0.std(ddof=0) / 2
    own = np.r_[table.age, table.g0, study.panel.training_values[:, 0], below_least]
    assert not np.isclose(numbers[:, None], own, rtol=1e-6).any()
    age = study.predictor.covariates["age"]
    assert 20 < age.least < table.age.min() and table.age.max() < age.most < 100


def test_no_quartile_or_distance_in_it_is_one_patients():
    data = shifted_classes([21, 20], 40, 2)
    study = run_study(data, QUICK, methods=[], size=1)
    assert study.predictor.levels
    numbers = numbers_in(members_of(model_bytes(study)))
    distances = np.abs(study.predictor.ranges.scores(study.panel.training_values))
    assert not np.isin(numbers, data.values).any()
    assert not np.isclose(numbers[:, None], distances.max() + 3, rtol=1e-6).any()


@pytest.mark.parametrize("name", ["qpcr", "few", "unequal", "bridged"])
def test_one_made_from_an_earlier_release_has_no_exact_extreme(name):
    study = load_study(RELEASED / f"{name}.zip")
    exact = [study.own_predictor.ranges.least, study.own_predictor.ranges.most]
    for block in study.predictor.model.preparation.blocks:
        steps = [step for step in block.steps if step.name in ("fill", "log")]
        exact += [array[array != 0] for step in steps for array in step.arrays.values()]
    numbers = numbers_in(members_of(content := model_bytes(study)))
    assert not np.isin(numbers, np.concatenate(exact)).any()
    new = read_for(study.predictor.source, {"data": RELEASED / f"{name}.csv"}, ReadOptions())
    found = predict(load_study_or_model(io.BytesIO(content)), new, Choices(), None)
    np.testing.assert_allclose(found.outputs, study.predict(new).outputs, atol=0.02)


@pytest.mark.parametrize(
    "choice",
    [
        {"only": ["patient!=MRN003"], "drop": ["TUBE010"]},
        {"only": ["patient!=MRN003", "age>31"], "recode": {"patient": {"MRN001": "MRN002"}}},
        {"site": "patient", "group": ""},
    ],
)
def test_no_id_is_in_it(choice, tmp_path):
    visits_of_patients().replace("MRN020", "Smith").to_csv(file := tmp_path / "data.csv")
    study = run_study(read_dataset(file, ignore=["age"], **choice), QUICK, methods=[], size=1)
    (model := tmp_path / "model.zip").write_bytes(content := model_bytes(study))
    assert not re.findall(rb"MRN\d+|TUBE\d+|Smith", b"".join(members_of(content).values()))
    assert main(["predict", str(model), str(file)]) == 0


def test_a_sample_that_a_bridge_left_out_is_not_named(tmp_path):
    (table := visits_of_patients().drop(columns=["patient", "age"])).to_csv(tmp_path / "data.csv")
    study = run_study(read_dataset(tmp_path / "data.csv"), QUICK, methods=[], size=2)
    other = table.filter(like="g").rename(index="NEW-{}".format) * 3
    other.iloc[7] *= 1e6
    other.to_csv(file := tmp_path / "other.csv")
    study = study.bridged(read_dataset(file, needs_outcome=False))
    assert "NEW-TUBE007" in str(study.bridge.adjustments)
    assert b"TUBE" not in b"".join(members_of(model_bytes(study)).values())
