"""Sites, pairs, visits and covariates decide the analysis by themselves."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

from benchmarks.simulated import changed, designed, made_up, shifted_classes
from efs.data.audit import audit
from efs.data.export import to_csv
from efs.data.facts.covariates import Covariates
from efs.data.load import read_dataset
from efs.data.options import ReadOptions
from efs.data.preparation.sites import SiteOffsets
from efs.data.tidy import tidy_frame
from efs.errors import InputError
from efs.study.external.ranges import OFF_SCALE
from efs.study.run import run_study
from efs.study.scoring.permutation import shuffled
from efs.study.scoring.secondary import prediction_margin
from efs.study.settings import Settings
from tests.data.files import upload
from tests.study.designs import QUICK, pairs, reopened, statistics, visits

KINDS = ["classes", "value", "survival"]


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_a_batch_effect_is_no_signal_and_no_discovery(kind):
    dataset = designed(kind, 0, sites=2, subjects=160)
    assert run_study(
        changed(dataset, options=replace(dataset.options, site="")), QUICK
    ).evaluation.signal
    study = run_study(dataset, QUICK)
    assert not study.evaluation.signal
    assert (statistics(dataset)["q"] < 0.05).sum() == 0
    assert reopened(study).comparison.table().equals(study.comparison.table())


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_markers_are_found_under_a_batch_effect_with_a_figure_for_a_new_site(kind):
    study = run_study(designed(kind, 1, effect=1.5, sites=4, subjects=160), QUICK)
    assert study.evaluation.signal and {*study.panel_names[:2]} <= {f"g{j}" for j in range(5)}
    assert study.summary()["new_site"]["estimate"] > study.evaluation.chance
    assert reopened(study).summary() == study.summary()


@pytest.mark.parametrize("sites", [3, 5])
def test_the_margin_for_a_new_site_holds_one_more_site_95_times_in_100(sites):
    scores = np.random.default_rng(0).normal(0.7, 0.1, (4000, sites + 1))
    held = [abs(new - np.mean(own)) <= prediction_margin(own) for new, *own in scores]
    assert np.mean(held) == pytest.approx(0.95, abs=0.012)


def test_one_site_where_the_markers_fail_widens_the_interval_at_a_new_one():
    data = designed("classes", 1, effect=3, sites=4, subjects=200, n_features=10)
    data.values[::4, :5] = np.random.default_rng(0).normal(0, 3, (50, 5))
    low, high = run_study(data, QUICK).secondary["new_site"].interval
    assert low < 0.5 and high > 0.9


@given(some.integers(0, 1000), some.sampled_from(KINDS))
@settings(deadline=None, max_examples=20)
def test_knowing_only_the_site_scores_at_chance(seed, kind):
    design = designed(kind, seed, sites=5, subjects=60, n_features=5).design
    guesses = np.random.default_rng(seed).normal(size=5)[design.blocks.codes]
    guesses = 1 * (guesses > 0) if kind == "classes" else guesses
    scores = design.outcome.scorer([np.arange(60)], guesses[None], design.blocks)
    assert scores(None)[0, 0] == pytest.approx(design.outcome.chance, abs=1e-6)


def test_offsets_are_those_of_a_regression_with_the_outcome():
    dataset = designed("classes", 2, effect=1, sites=3, n_features=5)
    design = dataset.design
    model = np.column_stack([np.eye(3)[design.blocks.codes], design.outcome.y])
    levels = np.linalg.lstsq(model, dataset.values)[0][:3]
    expected = levels - levels[design.blocks.codes].mean(axis=0)
    np.testing.assert_allclose(SiteOffsets.fit(dataset.values, design).offsets, expected, atol=1e-4)


def test_where_site_and_outcome_cannot_be_told_apart_there_is_no_verdict():
    dataset = shifted_classes([20, 20], 30, 1)
    dataset = changed(dataset, facts={"batch": np.repeat(list("wxyz"), 10)})
    with pytest.raises(InputError, match=r"never varies within a site.*--no-site"):
        run_study(dataset, QUICK)


def test_hundreds_of_plates_work():
    study = run_study(designed("classes", 3, 1.5, subjects=600, n_features=20, sites=150), QUICK)
    assert study.evaluation.signal and "within the 150 sites" in study.sentence


@pytest.mark.slow
def test_another_cohorts_sites_are_unknown_unless_the_user_says_otherwise():
    dataset = designed("classes", 1, effect=1.5, sites=2, subjects=240)
    frame = tidy_frame(dataset)
    study = run_study(read_dataset(upload(to_csv(frame[:120]))), QUICK)
    new = read_dataset(upload(to_csv(frame[120:])))
    model = study.panel.model
    values = new.values[:, model.preparation.columns]
    for same, sites in (False, None), (True, new.design.sites):
        found = study.predict(new, same_sites=same).outputs
        np.testing.assert_allclose(found, model.outputs(values, None, sites), atol=1e-6)
    assert "within its 2 sites" in study.validate(new).sentence


@pytest.mark.slow
def test_a_paired_study_answers_both_questions():
    lone = run_study(pairs(0), QUICK)
    within = run_study(pairs(0), QUICK, paired=True)
    assert lone.evaluation.estimate < 0.75 < 0.95 < within.evaluation.estimate
    assert lone.summary()["within_subjects"]["estimate"] == within.evaluation.estimate
    assert lone.sentence.startswith("From a lone") and within.sentence.startswith("Among one")
    assert reopened(within).validate(pairs(1)).estimate > 0.9
    with pytest.raises(InputError, match="not paired"):
        run_study(shifted_classes([20, 20], 10, 1), QUICK, paired=True)


def test_visits_are_recognised_and_the_change_predicts():
    assert "several samples by 'Zeitpunkt'" in " ".join(audit(read_dataset(visits(0))).findings)
    study = reopened(run_study(read_dataset(visits(0), baseline="week 0"), QUICK))
    assert study.evaluation.estimate > 0.9 and len(study.source.samples) == 39
    assert any("'P0-0'" in warning for warning in study.warnings)
    table = study.predict(read_dataset(visits(1))).table
    assert table["check"].str.startswith("no call").tolist() == [True] + [True, False] * 39
    assert study.validate(read_dataset(visits(1))).estimate > 0.9


def test_shuffles_move_outcomes_between_subjects_whose_covariates_vary():
    dataset = designed("classes", 0, subjects=30, samples_each=2, n_features=5)
    ages = Covariates({"age": []}, np.arange(60.0)[:, None])
    design = replace(dataset.design, covariates=ages)
    labels = shuffled(design, Settings(), 0).outcome.y
    assert (labels[::2] == labels[1::2]).all() and (labels != design.outcome.y).mean() > 0.2


def test_shuffles_of_pairs_stay_pairs():
    design = pairs(0).design
    labels = shuffled(design, Settings(), 0).outcome.y
    assert (labels[::2] != labels[1::2]).all() and 0.2 < labels[::2].mean() < 0.8


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("kind", KINDS)
def test_markers_of_age_add_nothing_to_it_and_true_markers_do(kind):
    nothing = run_study(designed(kind, 0, with_age=True, subjects=150, n_features=40), QUICK)
    assert not nothing.evaluation.signal and "By itself, a panel does predict" in nothing.sentence
    study = run_study(designed(kind, 0, 1, with_age=True, subjects=150, n_features=40), QUICK)
    gain = study.evaluation.over_covariates
    assert study.evaluation.signal and study.summary()["baseline"]["p_value"] < 0.05
    assert kind == "value" or 1 < gain.ratio[1] < gain.ratio[0] < gain.ratio[2]


def test_covariates_that_are_noise_do_not_sink_a_panel():
    dataset = shifted_classes([40, 40], 100, 2)
    rng = np.random.default_rng(0)
    facts = {name: [f"{name}{k}" for k in rng.permutation(80) % 20] for name in "uv"}
    noisy = changed(dataset, facts=facts, options=ReadOptions(covariates=("u", "v")))
    plain, study = (run_study(each, QUICK) for each in (dataset, noisy))
    assert study.evaluation.signal
    assert study.evaluation.estimate > plain.evaluation.estimate - 0.07


@pytest.mark.slow
@pytest.mark.parametrize("model", ["network", "linear"])
def test_thirty_classes(model):
    y = np.arange(30).repeat(8)
    values = np.random.default_rng(0).normal(size=(240, 300))
    values[:, :90] += 3 * (np.arange(90) // 3 == y[:, None])
    dataset = made_up(values, labels=y.astype(str))
    study = run_study(dataset, repeats=1, methods=[], sizes=[96], model=model)
    assert study.evaluation.estimate > 0.9


def test_a_sample_far_off_the_scale_gets_no_call_and_idle_flags_are_refused():
    study = run_study(shifted_classes([30, 30], 20, 2), QUICK)
    new = shifted_classes([2, 2], 20, 2, seed=1)
    new.values[0] = 2 ** (new.values[0] + 8)
    table = study.predict(new).table
    assert table["check"].tolist() == [f"no call: {OFF_SCALE}", "borderline", "ok", "ok"]
    assert table["predicted"][0] == "" and table.iloc[0, 2:4].isna().all()
    with pytest.raises(InputError, match="--ct would change nothing"):
        study.predict(changed(new, options=ReadOptions(ct="yes")))
