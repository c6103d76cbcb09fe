"""A shift of every feature is no outcome."""

from dataclasses import replace

from benchmarks.simulated import shifted_classes
from efs import run_study


def test_a_few_controls_with_every_feature_raised_are_not_ok_and_real_cases_are():
    study = run_study(shifted_classes([50, 50], 60, 1.5), methods=[], repeats=1, size=3)
    controls = shifted_classes([4], 60, 0, seed=1)
    raised = study.predict(replace(controls, values=controls.values + 1.2))
    assert not raised.checks.isin(["ok", "borderline"]).any()
    assert any("outside the panel are higher" in warning for warning in raised.warnings)
    for seed in range(2, 22):
        cases = shifted_classes([1, 3], 60, 1.5, seed=seed)
        assert all(warning.code != "shifted-level" for warning in study.predict(cases).warnings)
