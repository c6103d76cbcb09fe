"""A refit is trusted only while it keeps most of the panel's signal."""

import io
import re
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

from benchmarks.simulated import changed, with_outcome
from efs import run_study
from efs.bundle import load_study_or_model, model_bytes
from efs.bundle.calculator import calculator
from efs.errors import InputError
from efs.study.external.predictor import WEAK_REFIT
from tests.study.external.new_samples import with_columns

QUICK = {"folds": 3, "repeats": 1, "methods": [], "size": 3}


def cohort(kind, seed, is_pair=False):
    """The first feature carries the signal, alone or with the second."""
    X = np.random.default_rng(seed).standard_normal((150, 8), np.float32)
    effect = 3 * np.sign(X[:, 0] * X[:, 1]) if is_pair else 2 * X[:, 0]
    data = with_outcome(X, effect, kind, seed)
    return changed(data, options=replace(data.options, ct="no"))


def without(data, name):
    return with_columns(data, [i for i, each in enumerate(data.features) if each != name])


def share_kept(prediction, name):
    said = re.search(rf"Without '{name}', this model keeps (\d+)%", " ".join(prediction.warnings))
    return int(said[1])


@pytest.mark.parametrize("kind", ["classes", "value", "survival"])
def test_no_call_is_ok_without_the_marker_that_carries_the_signal(kind):
    study = run_study(cohort(kind, 0), QUICK)
    new = cohort(kind, 1)
    carrier = new.features[0]
    idle = next(name for name in study.summary()["panel"] if name != carrier)

    lost = study.predict(without(new, carrier), drop_absent=True)
    assert lost.checks.eq(WEAK_REFIT).mean() > 0.9 and not lost.checks.eq("ok").any()
    spared = study.predict(without(new, idle), drop_absent=True)
    assert spared.checks.eq("ok").mean() > 0.7
    assert share_kept(lost, carrier) < 40 and share_kept(spared, idle) > 90


def test_half_of_a_pair_is_not_ok_across_a_bridge_or_in_its_model_file():
    study = run_study(cohort("classes", 0, is_pair=True), QUICK | {"size": 2})
    assert study.summary()["signal"]
    new = cohort("classes", 1, is_pair=True)
    half = changed(without(new, new.features[1]), outcome=None)
    bridged = study.bridged(half, drop_absent=True)
    assert bridged.predict(half).checks.eq(WEAK_REFIT).mean() > 0.9
    assert load_study_or_model(io.BytesIO(model_bytes(bridged))).check_of_all == WEAK_REFIT


def test_a_bridged_calculator_does_not_claim_the_whole_panels_estimate():
    study = run_study(cohort("classes", 0), QUICK)
    new = cohort("classes", 1)
    idle = study.summary()["panel"][-1]
    bridged = study.bridged(without(new, idle), drop_absent=True)
    sheet = openpyxl.load_workbook(io.BytesIO(calculator(bridged.predictor)))["Calculator"]
    assert f"Without '{idle}', this model keeps" in sheet["A2"].value


def test_a_table_that_lacks_only_the_markers_is_not_taken_for_another_platform():
    study = run_study(cohort("classes", 0), QUICK | {"size": 1})
    new = cohort("classes", 1)
    with pytest.raises(InputError, match=r"'g0'\. Add them\.$"):
        study.predict(without(new, "g0"))
