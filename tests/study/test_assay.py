"""Depth, gaps and controls, from the file to the saved study's predictions."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated import made_up
from efs import load_study, read_dataset, run_study, save_study
from efs.data.audit import audit
from efs.data.options import ReadOptions
from efs.data.preparation.fitted import fit_preparation
from efs.data.preparation.recipe import Recipe
from efs.errors import InputError
from efs.study.fitting.cohort import Cohort
from tests.data.files import upload

LABELS = np.repeat(["a", "b"], 15)
QUICK = {"methods": [], "repeats": 1, "size": 2}


def intensities(seed=0):
    rng = np.random.default_rng(seed)
    return np.random.default_rng(9).lognormal(6, 1.5, 80) * rng.lognormal(0, 0.3, (30, 80))


def read(values, labels=LABELS, notes=None, **options):
    frame = pd.DataFrame(values).add_prefix("G")
    names = {"sample": [f"S{i}" for i in range(len(values))], "class": labels, **(notes or {})}
    content = pd.concat([pd.DataFrame(names), frame], axis=1).to_csv(index=False)
    return read_dataset(upload(content), options=ReadOptions(**options))


def reopened(study):
    save_study(study, file := io.BytesIO())
    return load_study(file)


@pytest.mark.parametrize("kind", ["log", "counts", "none"])
def test_the_median_ratio_removes_each_samples_factor_and_sees_only_training_rows(kind):
    values, rows = intensities().astype(np.float32), np.arange(30)
    scaled = values * np.float32([1] * 20 + [5] * 10)[:, None]
    tables = np.log2([values, scaled]) if kind == "none" else (values, scaled)
    recipe = Recipe(kind, normalise="median")
    plain, other = (
        fit_preparation(v, rows[:20], np.arange(80), [recipe]).apply(v, rows) for v in tables
    )
    np.testing.assert_allclose(plain, other, atol=1e-3)


def test_loading_that_follows_the_class_is_divided_out_or_said_beside_the_verdict():
    assert read(intensities()).recipe.normalise == "none"
    loaded = intensities() * np.where(LABELS == "a", 2, 1)[:, None]
    assert not run_study(read(loaded), **QUICK).evaluation.signal
    study = run_study(read(loaded, normalise="none"), **QUICK)
    assert not study.evaluation.signal and "each sample's overall level" in study.sentence
    assert any("higher in 'a' than in 'b'" in warning for warning in study.warnings)
    assert not study.is_of(read(loaded), audit(read(loaded)))


@pytest.mark.slow
def test_a_normalised_panel_predicts_from_any_loading_but_not_from_its_markers_alone():
    marked = np.where((LABELS == "a")[:, None] & (np.arange(80) == 7), 8, 1)
    study = run_study(read(intensities() * marked, normalise="median"), **QUICK)
    new = read(50 * intensities(1) * marked)
    assert study.predict(new).score > 0.9
    pd.testing.assert_frame_equal(reopened(study).predict(new).table, study.predict(new).table)
    with pytest.raises(InputError, match="whole profile"):
        study.predict(
            replace(new, values=new.values[:, study.panel.features], features=study.panel_names)
        )


@pytest.mark.slow
@pytest.mark.parametrize("ct", [False, True])
def test_a_marker_of_a_rare_class_is_found_and_its_absence_predicts(ct):
    def table(seed):
        values = np.log2(intensities(seed)) + 15 if ct else intensities(seed)
        values[6:, 3] = np.nan
        cells = np.where(np.isnan(values), "Undetermined" if ct else "", values)
        return read(cells, np.repeat(["a", "b"], [6, 24]))

    study = reopened(run_study(table(0), **QUICK | {"size": 1}))
    assert (study.panel_names, study.predict(table(1)).score) == (["G3"], 1)
    values = study.panel.values_of(3)
    assert (values[study.design.outcome.y == 1].mean() > values.mean()) == ct


def test_gaps_at_random_still_get_the_mean():
    values = intensities()
    values[np.random.default_rng(0).random(values.shape) < 0.1] = np.nan
    assert read(values).recipe.missing == "mean"


def test_logging_twice_gets_a_warning():
    assert "logged already" in audit(read(np.log2(intensities()), prepare="log")).findings[0]


@pytest.mark.parametrize("named_by", ["class", "type"])
def test_controls_are_left_out_and_their_filters_are_on_offer(named_by):
    values = intensities()
    pools, blanks = np.tile(values.mean(axis=0), (4, 1)), np.tile(values.mean(axis=0) / 50, (2, 1))
    pools[:, 0] *= [0.3, 1, 1, 2]
    blanks[:, 1] *= 40
    kinds = ["QC"] * 4 + ["Blank"] * 2
    table = (
        np.vstack([values, pools, blanks]),
        [*LABELS, *(kinds if named_by == "class" else [""] * 6)],
    )
    notes = {"Sample type": ["Sample"] * 30 + kinds} if named_by == "type" else None

    def cohort(**options):
        dataset = read(*table, notes, **options)
        return Cohort.of(dataset, audit(dataset))

    assert (cohort().design.outcome.names, len(cohort().usable())) == (["a", "b"], 80)
    assert set(range(80)) - set(cohort(filters=("pools",)).usable()) == {0}
    assert set(range(80)) - set(cohort(filters=("pools", "blanks")).usable()) == {0, 1}
    if named_by == "class":
        assert cohort(restore=("QC",)).design.outcome.names == ["QC", "a", "b"]


def test_a_copy_of_the_label_stays_aside_after_a_merge():
    values, labels = intensities(), np.resize(list("abc"), 30)
    values[:, 40] = np.arange(30) % 3
    assert audit(read(values, labels, classes={"b": "a"})).restorable == ("G40",)


@pytest.mark.parametrize("seed", range(5))
def test_unrecorded_replicates_are_grouped_in_full(seed):
    rng = np.random.default_rng(seed)
    subject = np.repeat(np.arange(20), rng.integers(2, 5, 20))
    values = 3 * rng.normal(size=(20, 100))[subject] + rng.normal(size=(len(subject), 100))
    samples, features = (list(map(str, range(n))) for n in values.shape)
    found = audit(
        made_up(values.astype(np.float32), samples, features, np.array([*"ab"])[subject % 2])
    )
    assert pd.factorize(found.design.subjects)[0].tolist() == subject.tolist()
