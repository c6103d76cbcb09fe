"""A model file predicts as its study does, and holds none of its samples."""

import io

import numpy as np
import pytest

from benchmarks.simulated import designed
from efs.bundle import model_bytes, study_bytes
from efs.cli import main
from efs.study.run import run_study
from tests.views.studies import QUICK, as_csv, members_of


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
