"""Short panels, which markers to trust, and whether more samples would help."""

import io

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated import changed, designed, made_up
from efs import run_study
from efs.data.audit import audit
from efs.data.candidates import read_candidates
from efs.data.load import read_dataset
from efs.errors import InputError
from efs.study.fitting.cohort import Cohort
from efs.study.markers.table import markers_of
from efs.study.scoring.diagnosis import Diagnosis, Estimate
from efs.study.scoring.learning import cohort_size

QUICK = {"methods": [], "repeats": 1, "folds": 3, "sizes": [1, 2, 4, 8]}


def shifted(shifts, n=90, d=200, seed=0):
    y = np.arange(n) % 2
    X = np.random.default_rng(seed).normal(size=(n, d)).astype(np.float32)
    X[:, : len(shifts)] += np.outer(y, shifts)
    names = [f"s{i}" for i in range(n)], [f"f{i}" for i in range(d)]
    return made_up(X, *names, np.array(["control", "case"])[y])


def test_a_copy_of_a_marker_is_never_the_second_marker():
    data = shifted([2.5, 0, 0, 1.5])
    noise = np.random.default_rng(1).normal(0, 0.05, (90, 2))
    data.values[:, 1:3] = data.values[:, :1] + noise
    first, second = run_study(data, QUICK, size=2).panel_names
    assert first in ("f0", "f1", "f2") and second == "f3"


def test_false_markers_are_counted_and_have_a_high_q():
    summary = run_study(shifted([2, 2, 2]), QUICK, size=8).summary()
    assert 4 <= summary["expected_false"] <= 7
    trusted = {marker["feature"] for marker in summary["markers"] if marker["q"] < 0.01}
    assert trusted == {"f0", "f1", "f2"}
    assert run_study(shifted([2, 2, 2]), QUICK, size=3).expected_false < 0.01


def test_a_forecast_is_for_twice_the_samples_and_only_with_a_signal():
    study = run_study(shifted([1] * 8), QUICK, learning_curve=True)
    summary = study.summary()
    assert [point["samples"] for point in summary["learning_curve"]] == [20, 30, 42, 60]
    assert summary["forecast"]["samples"] == 180
    assert summary["estimate"] < summary["forecast"]["estimate"] <= 1
    assert run_study(shifted([]), QUICK, learning_curve=True).summary()["forecast"] is None


def test_the_validation_cohort_has_buderers_size():
    """1.96² × 0.9 × 0.1 / 0.05² = 138.3 cases, at a prevalence of a fifth."""
    test = Diagnosis("case", *(Estimate(share, 0, 1) for share in (0.9, 0.9, 0.85)))
    assert cohort_size(test, 0.2, 0.05) == 692


@pytest.mark.parametrize(
    "text", ["f3\nF7\nother\n", "gene\nf3\nf7\n", "f3,f7\n", "id,f3,f7\na,1,2\nb,3,4\n"]
)
def test_candidates_come_from_a_list_or_a_table(text):
    assert read_candidates(io.BytesIO(text.encode()), shifted([])) == ["f3", "f7"]


def test_only_candidates_are_chosen():
    data = shifted([3, 2])
    assert run_study(data, QUICK, candidates=["f1", "f5", "f9"], size=1).panel_names == ["f1"]
    with pytest.raises(InputError, match="none of the candidates"):
        run_study(data, QUICK, candidates=["other"])


def test_counts_are_normalised_by_the_whole_table_whatever_the_candidates():
    rng = np.random.default_rng(0)
    y = np.arange(60) % 2
    levels = rng.uniform(5, 10, 100) + rng.normal(0, 0.3, (60, 100))
    levels[:, 0] += 2 * y
    counts = pd.DataFrame(rng.poisson(2**levels * rng.uniform(0.3, 3, (60, 1)))).add_prefix("g")
    data = read_dataset(counts.assign(label=np.where(y, "case", "control")))
    assert run_study(data, QUICK, candidates=["g0"]).evaluation.estimate > 0.95
    assert not run_study(data, QUICK, candidates=["g0", "g1"], excluded=["g0"]).evaluation.signal


def test_a_shift_between_sites_does_not_inflate_a_hazard_ratio():
    data = designed("survival", 0, 1.5, sites=3, n_features=5)
    is_first = data.design.sites == data.design.sites[0]
    shifted = changed(data, values=data.values + np.float32(5) * is_first[:, None])
    plain, moved = (
        markers_of(Cohort.of(each, audit(each))).table(None)["effect"] for each in (data, shifted)
    )
    np.testing.assert_allclose(moved, plain, atol=0.01)


@pytest.mark.parametrize("classes", [2, 3, 4])
@pytest.mark.parametrize("has_gaps", [False, True])
def test_an_adjusted_difference_has_the_interval_of_least_squares(classes, has_gaps):
    """Age goes with the stage, which widens the interval. Two features are too few to moderate."""
    rng = np.random.default_rng(classes)
    stage = np.arange(80) % classes
    frame = pd.DataFrame(20 + rng.normal(size=(80, 2)) + stage[:, None], columns=["P0", "P1"])
    frame.loc[: 9 if has_gaps else -1, "P0"] = np.nan
    frame = frame.assign(age=(50 + 8 * stage + rng.normal(0, 4, 80)).round())
    frame["class"] = np.array([*"abcd"])[stage]
    data = read_dataset(frame, covariates=["age"])
    table = markers_of(Cohort.of(data, audit(data))).table()
    for at, name in enumerate(["P0", "P1"]):
        known = frame.dropna(subset=name)
        X = np.column_stack([pd.get_dummies(known["class"]), known["age"]]).astype(float)
        slopes, (squares,), *_ = np.linalg.lstsq(X, known[name])
        contrast = np.zeros(classes + 1)
        contrast[[slopes[:-1].argmax(), slopes[:-1].argmin()]] = 1, -1
        variance = squares / (len(X) - classes - 1) * contrast @ np.linalg.inv(X.T @ X) @ contrast
        effect, high = table.loc[at, ["effect", "high"]]
        expected = 1.96 * np.sqrt(variance) / (contrast @ slopes)
        assert (high - effect) / abs(effect) == pytest.approx(expected, rel=1e-3)
