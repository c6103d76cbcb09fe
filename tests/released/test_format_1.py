"""Every later release must open this study of synthetic data. Never make the file again.

It is as release 1.0.0 saved it, but for report.html, which is large and which loading ignores.
"""

import io
from pathlib import Path

import numpy as np
import pytest

from benchmarks.simulated import made_up
from efs import load_study, save_study
from efs.data.export import to_csv
from efs.study.views.tables import predictions_table
from tests.studies import members_of

FILE = Path(__file__).with_name("format-1.zip")
NEW = made_up(np.float32([[256, 1500], [1500, 256], [256, 256]]), list("xyz"), ["g2", "g1"], None)
PROBABILITIES = [
    [0.703085, 0.092686, 0.204229],
    [0.110020, 0.720487, 0.169493],
    [0.182394, 0.188891, 0.628715],
]


@pytest.mark.parametrize("saves", [0, 1])
def test_it_opens_with_its_known_values(saves):
    study = load_study(FILE)
    for _ in range(saves):
        save_study(study, file := io.BytesIO())
        study = load_study(file)
    had = members_of(FILE.read_bytes())
    assert study.sentence.endswith("96% balanced accuracy (95% interval 80 to 100); chance is 33%.")
    assert sorted(
        to_csv(predictions_table(study).drop(columns=["weight", "block"])).split("\n")
    ) == sorted(had["predictions.csv"].decode().split("\n"))
    assert "Wilson interval on an effective number" in study.methods_section.methods
    assert study.panel_names == ["g2", "g1"]
    assert study.panel.stand_ins == [[], [(2, 0.81)]]
    assert study.evaluation.balanced_accuracy == pytest.approx(46 / 48)
    assert study.evaluation.interval == pytest.approx((0.797582, 0.997587), abs=1e-6)
    assert study.comparison.table()["SVM-RFE"].tolist() == [68.06, 100, 98.15, 90.74]
    assert (study.p_value, study.settings.excluded) == (0.25, ("g12",))
    assert (study.source.subject_column, study.versions["mlp-efs"]) == ("subject", "1.0.0")


def test_it_predicts_as_it_did_also_once_saved_again():
    save_study(first := load_study(FILE), file := io.BytesIO())
    for study in first, load_study(file):
        table = study.predict(NEW).table
        assert table["predicted"].tolist() == ["A", "B", "C"]
        np.testing.assert_allclose(table[["A", "B", "C"]], PROBABILITIES, atol=1e-5)


def test_the_documented_recipe_gives_the_same_answers():
    members = members_of(FILE.read_bytes())
    offset, mean, scale, alpha, W, b, V, b_out, features = (
        np.load(io.BytesIO(members[f"arrays/model/{name}.npy"]))
        for name in ("offset", "mean", "scale", "alpha", "W", "b", "V", "b_out", "features")
    )
    x = NEW.values[:, [NEW.features.index(f"g{i + 1}") for i in features]]
    z = 2 * np.tanh((np.log2(x + offset) - mean) / scale / 2)
    outputs = 1 / (1 + np.exp(-(np.tanh(alpha**2 * z @ W.T + b) @ V.T + b_out)))
    np.testing.assert_allclose(outputs / outputs.sum(axis=1)[:, None], PROBABILITIES, atol=1e-5)
