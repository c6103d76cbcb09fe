"""A shift of every feature is no outcome, and the luck of a panel's markers is no shift."""

import io
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.simulated import shifted_classes
from efs import run_study
from efs.bundle import load_study_or_model, model_bytes
from efs.data.design import Design
from efs.study.external.alignment import Choices
from efs.study.external.mixes import Mixes
from efs.study.external.prediction import predict
from efs.study.external.ranges import Ranges
from tests.study.external.new_samples import QUICK, as_counts, with_columns


@pytest.fixture(scope="module")
def study():
    return run_study(shifted_classes([50, 50], 100, 1.5), QUICK)


@pytest.mark.slow
@pytest.mark.parametrize("features", [100, 40])
@pytest.mark.parametrize("is_model_file", [False, True])
def test_controls_with_every_feature_raised_are_not_ok_and_cases_are(
    study, is_model_file, features
):
    predictor = study.predictor
    if is_model_file:
        predictor = load_study_or_model(io.BytesIO(model_bytes(study)))

    def answers(data):
        return predict(predictor, with_columns(data, range(features)), Choices(), None)

    controls = shifted_classes([4], 100, 0, seed=1)
    raised = answers(replace(controls, values=controls.values + 1.2))
    assert not raised.checks.isin(["ok", "borderline"]).any()
    assert any("outside the panel are higher" in warning for warning in raised.warnings)
    scattered = controls.values + np.float32(3) * (-1) ** np.arange(100, dtype=np.float32)
    scattered[:, study.panel.features] = controls.values[:, study.panel.features]
    found = answers(replace(controls, values=scattered))
    assert any("farther from their usual values" in warning for warning in found.warnings)
    for seed in range(2, 22):
        cases = answers(shifted_classes([1, 3], 100, 1.5, seed=seed))
        assert all(warning.code != "shifted-level" for warning in cases.warnings)


@pytest.mark.parametrize("is_model_file", [False, True])
def test_counts_lose_their_ok_by_a_shift_of_each_gene_and_not_by_their_depth(is_model_file):
    def counts(sizes, seed, shift=0):
        data = shifted_classes(sizes, 200, 1.5, seed=seed)
        depth = np.random.default_rng(seed).normal(0, 0.5, (sum(sizes), 1))
        return as_counts(replace(data, values=data.values + depth + shift))

    study = run_study(counts([40, 40], 0), QUICK, size=2)
    predictor = study.predictor
    if is_model_file:
        predictor = load_study_or_model(io.BytesIO(model_bytes(study)))

    def is_doubted(data):
        found = predict(predictor, data, Choices(), None)
        return any(warning.code == "shifted-level" for warning in found.warnings)

    assert not any(is_doubted(counts([2, 2], seed, seed % 7 - 3)) for seed in range(1, 22))
    shift = 3.0 * (-1) ** np.arange(200)
    shift[study.panel.features] = 0
    assert is_doubted(counts([2, 2], 1, shift))


def test_a_panel_of_mostly_noise_doubts_shifted_batches_and_no_ordinary_ones():
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1], [45, 15])
    ordinary, shifted = [], []
    for _ in range(10):
        values = rng.normal(size=(60, 2000)) + 1.3 * np.outer(y, np.arange(2000) < 3)
        chosen = np.argsort(-np.abs((y - y.mean()) @ values / values.std(axis=0)))[:12]
        ranges = Ranges.of(values[:, chosen])
        mixes = Mixes.of(ranges.scores(values[:, chosen]), Design.of(y), 2000)
        for count, share in [(5, 0.25), (5, 1), (30, 0), (30, 1), (200, 0.25), (200, 1)] * 2:
            batch = rng.normal(size=(count, 12))
            batch += 1.3 * np.outer(rng.random(count) < share, chosen < 3)
            ordinary.append(mixes.misfit(ranges.scores(batch)).markers.any())
            batch += rng.choice([-1.5, 1.5], 12)
            shifted.append(mixes.misfit(ranges.scores(batch)).markers.any())
    assert np.mean(ordinary) < 0.02 and np.mean(shifted) > 0.97


def test_no_quartile_is_one_samples_value_where_many_are_zero():
    data = shifted_classes([41, 40], 60, 1.5)
    data = replace(data, values=np.maximum(data.values, 0))
    (level,) = run_study(data, QUICK, size=2).predictor.levels
    assert not np.isin(level.quartiles[level.quartiles > 0], data.values).any()


def test_one_failed_sample_in_the_study_does_not_make_a_raised_batch_ordinary():
    data = shifted_classes([50, 50], 60, 1.5)
    data.values[3] += 4
    new = shifted_classes([2, 2], 60, 1.5, seed=1)
    found = run_study(data, QUICK, size=2).predict(replace(new, values=new.values + 0.8))
    assert any(warning.code == "shifted-level" for warning in found.warnings)
