"""Why a sample got its answer."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

from benchmarks.simulated import shifted_classes
from efs import run_study, save_study
from efs.cli import main
from efs.data.synthetic import xor1_dataset
from efs.data.tidy import tidy_frame
from efs.report.call import explain_call
from efs.report.render import render_call
from efs.study.external.contributions import contributions

QUICK = {"methods": [], "repeats": 1}
NEW = shifted_classes([6, 6], 12, 1.5, seed=1)


@pytest.fixture(scope="module")
def linear():
    return run_study(shifted_classes([30, 50], 12, 1.5), model="linear", size=4, **QUICK)


def test_a_weighted_sums_parts_add_up_to_the_log_odds_that_predict_gives(linear):
    prediction = linear.predict(NEW)
    found = contributions(prediction)
    log_odds = logit(prediction.table[linear.diagnosis.positive].astype(float))
    assert found.scores == pytest.approx(log_odds, abs=1e-4)
    assert np.ptp(log_odds - found.parts.sum(axis=1)) < 1e-3 < np.ptp(log_odds)


def test_a_raised_marker_moves_the_score_toward_the_class_that_has_more_of_it(linear):
    found = contributions(linear.predict(NEW))
    toward = 1 if linear.diagnosis.positive == "B" else -1
    for name in "g0", "g1", "g2":
        assert (np.sign(found.parts[name]) == toward * np.sign(found.levels[name])).all()


@pytest.mark.slow
def test_a_pair_that_acts_together_is_one_part():
    study = run_study(xor1_dataset(300, 100, 0, 6), size=2, **QUICK)
    parts = contributions(study.predict(xor1_dataset(20, 20, 0, 6, 1))).parts
    assert [{*name.split(" with ")} for name in parts] == [{"x1", "x2"}]


def test_the_command_and_the_page_give_the_same_reasons(linear, tmp_path, capsys):
    save_study(linear, tmp_path / "study.zip")
    tidy_frame(NEW).to_csv(tmp_path / "new.csv", index=False)
    main(["predict", str(tmp_path / "study.zip"), str(tmp_path / "new.csv"), "--explain"])
    printed = pd.read_csv(io.StringIO(capsys.readouterr().out))
    call = explain_call(linear.predict(NEW), linear, 0)
    assert f"that of {printed['percentile'][0]:.0f}% of" in render_call(call)
    for name in linear.panel_names:
        value = re.search(rf"\b{name} = (-?[\d.]*\d)", render_call(call))[1]
        assert float(value) == pytest.approx(NEW.values[0, NEW.features.index(name)])
    assert re.search(r"Made on \d{4}-\d\d-\d\d", render_call(call))
    bars = call.figures["parts"][0].data[0].x
    assert sorted(bars) == pytest.approx(sorted(printed.filter(like="why:").iloc[0]), abs=1e-3)


def test_the_page_of_a_study_without_a_signal_warns_first_and_names_no_marker():
    study = run_study(shifted_classes([25, 25], 12, 0), **QUICK)
    call = explain_call(study.predict(NEW), study, 0)
    assert call.answer.startswith("This study did not beat chance") and not call.figures
