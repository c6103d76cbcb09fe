from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import RidgeCV
from sklearn.preprocessing import scale

from benchmarks.simulated import made_up, shifted_classes, with_outcome
from efs import load_study, run_study, save_study
from efs.data.design import Design
from efs.data.facts.covariates import Covariates
from efs.data.preparation.scaling import Scaling
from efs.data.synthetic import ratio_problem
from efs.methods.covariate_model import CovariateModel
from efs.methods.gated import ratios
from efs.methods.gated.auto import rank_automatically
from efs.methods.task import Task
from efs.outcomes import Values
from efs.report.render import render_report
from efs.study.views.effects import evidence
from efs.study.views.route import idle_in_words, ratios_in_words, route_in_words

QUICK = {"methods": [], "repeats": 1, "sizes": (1, 2, 4, 8)}


def as_task(X, y):
    return Task(np.ascontiguousarray(scale(X), np.float32), Design.of(y))


def with_a_ratio(n_features, shared=10, n_samples=120):
    X, y = ratio_problem(n_samples, n_features, shared, 0)
    return made_up(X, labels=np.where(y, "case", "control"))


@pytest.mark.slow
@pytest.mark.parametrize("model", ["network", "linear"])
def test_a_ratio_among_200_features_is_found_named_and_kept(model, tmp_path):
    study = run_study(with_a_ratio(200), model=model, **QUICK)
    assert study.evaluation.estimate > 0.85 and {*study.panel.features[:2]} == {0, 1}
    said = ratios_in_words(study)
    assert "the ratio of g0 to g1" in said
    assert said in render_report(study)
    assert study.markers.table()["q"].iloc[:2].min() > 0.1
    assert (evidence(study)["q"][:2] < 1e-10).all() and study.expected_false < 0.5
    save_study(study, tmp_path / "study.zip")
    assert ratios_in_words(load_study(tmp_path / "study.zip")) == said


@pytest.mark.parametrize(("kind", "least"), [("value", 0.55), ("survival", 0.75)])
def test_a_ratio_predicts_other_outcomes(kind, least):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((120, 50))
    effect = X[:, 0] - X[:, 1]
    X[:, :2] += 7 * rng.standard_normal((120, 1))
    study = run_study(with_outcome(X, 1.2 * effect, kind, 0), **QUICK)
    assert study.evaluation.estimate > least and (evidence(study)["q"][:2] < 1e-5).all()


def test_a_ratio_tells_three_classes_apart():
    rng = np.random.default_rng(0)
    y = np.arange(150) % 3
    X = rng.standard_normal((150, 30))
    X[:, :2] += 12 * rng.standard_normal((150, 1)) + np.outer(y, [2.5, -2.5])
    assert run_study(made_up(X, labels=y.astype(str)), **QUICK).evaluation.estimate > 0.85


def test_features_that_the_factor_moves_apart_are_a_product():
    data = with_a_ratio(10)
    data.values[:, 1] *= -1
    assert "the product of g" in ratios_in_words(run_study(data, **QUICK))


def test_a_pinned_pair_need_not_stand_out_among_all_pairs():
    data = with_a_ratio(3000, n_samples=40)
    assert run_study(data, pinned=["g0", "g1"], size=2, **QUICK).evaluation.estimate > 0.8


def test_a_size_that_splits_a_ratio_is_named_as_the_cause():
    study = run_study(with_a_ratio(20), size=1, **QUICK)
    assert not study.evaluation.signal
    assert "another size does beat chance" in study.sentence
    noise = run_study(shifted_classes([50, 50], 20, 0), size=1, **QUICK)
    assert "does beat chance" not in noise.sentence


def test_markers_that_the_model_ignores_are_named():
    rng = np.random.default_rng(0)
    y = np.arange(120) % 2
    X = rng.standard_normal((120, 12))
    sign = rng.choice([-1, 1], 120)
    X[:, :2] = 0.3 * X[:, :2] + np.column_stack([sign, sign * (2 * y - 1)])
    study = run_study(made_up(X, labels=y.astype(str)), size=3, pinned=["g9"], **QUICK)
    assert "all but ignores 'g9', so" in idle_in_words(study)
    report = render_report(study)
    assert "all but ignores" in report and "A pair was tested by the product" in report
    before = study.predict(made_up(X)).table["1"]
    X[:, 9] = X[::-1, 9]
    assert study.predict(made_up(X)).table["1"].to_numpy() == pytest.approx(before, abs=0.01)


def test_one_wild_value_does_not_hide_a_ratio():
    data = with_a_ratio(100)
    data.values[7, 0] += 100
    study = run_study(data, **QUICK)
    assert study.evaluation.estimate > 0.82 and (evidence(study)["q"][:2] < 1e-10).all()


def test_a_member_that_one_wild_value_has_squeezed_keeps_its_weight():
    X, y = ratio_problem(1120, 2, 4, 0)
    X[7, 0] += 1000
    everyone = Task(Scaling.of(X[:120]).apply(X), Design.of(y))
    network = ratios.retrain_weakly(everyone.rows(np.arange(120)))
    assert everyone.rows(np.arange(120, 1120)).score(network) > 0.85


def test_one_wild_value_does_not_sink_the_score_of_a_value(tmp_path):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((120, 50))
    effect = X[:, 0] - X[:, 1]
    X[:, :2] += 7 * rng.standard_normal((120, 1))
    X[7, 0] += 70
    data = with_outcome(X, 1.2 * effect, "value", 0)
    study = run_study(data, **QUICK)
    assert study.evaluation.signal and study.evaluation.estimate > 0.45
    save_study(study, tmp_path / "study.zip")
    predicted = load_study(tmp_path / "study.zip").panel.model.network.predict
    wild = np.zeros((2, study.panel.size), np.float32)
    wild[:, 0] = 10, -10
    assert np.ptp(predicted(wild)) < 1.5 * np.ptp(data.design.outcome.y)


def test_a_ratio_is_judged_among_the_correlated_pairs_alone():
    X, y = ratio_problem(120, 300, 10, 0)
    X[:, 10:20] += 3 * np.random.default_rng(1).standard_normal((120, 1))
    correlated = (np.abs(np.triu(np.corrcoef(X.T), 1)) >= ratios.SHARED).sum()
    best = ratios.screen_ratios(as_task(X, y))[0]
    assert {*best.pair} == {0, 1} and best.tests == pytest.approx(correlated, abs=1)


def test_a_second_ratio_follows_the_first():
    X, y = ratio_problem(300, 40, 8, 0)
    X[:, 2:4] = ratio_problem(300, 2, 8, 1)[0]
    study = run_study(made_up(X, labels=y.astype(str)), size=4, **QUICK)
    assert sorted(map(sorted, study.panel.pairs)) == [[0, 1], [2, 3]]


def test_the_screen_is_quiet_on_correlated_noise_with_copies_and_replicates():
    fired = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        X = rng.standard_normal((50, 100)) + 2 * rng.standard_normal((50, 1))
        X = np.hstack([X, X[:, :5]]).repeat(3, axis=0)
        task = as_task(X, np.arange(150) // 3 % 2)
        task = replace(task, design=replace(task.design, subjects=np.arange(150) // 3))
        fired += ratios.has_ratio(ratios.screen_ratios(task))
    assert fired <= 3


@pytest.mark.parametrize("n_features", [2, 30, 100])
def test_the_ridges_are_scikit_learns_by_leave_one_out(n_features):
    X = scale(ratio_problem(60, n_features, 4, 0)[0])
    y = X[:, 0] - X[:, 1] + 0.2 * np.random.default_rng(1).standard_normal(60)
    task = as_task(X, y > 0)
    task = replace(task, design=replace(task.design, outcome=Values("y", y)))
    weak, of_all = (RidgeCV(60 * ratios.RIDGES).fit(part, y).alpha_ for part in (X[:, :2], X))
    ridges = np.r_[weak, weak, np.full(n_features - 2, max(of_all, 60))]
    theirs = y.mean() + X @ np.linalg.solve(X.T @ X + np.diag(ridges), X.T @ y)
    assert task.predict(ratios.retrain_weakly(task)) == pytest.approx(theirs, abs=0.02)


def test_noise_that_fills_a_larger_panel_does_not_spoil_a_ratio():
    everyone = as_task(*ratio_problem(1100, 200, 6, 0))
    task, fresh = everyone.rows(np.arange(100)), everyone.rows(np.arange(100, 1100))
    ranking = rank_automatically(task)
    alone, filled = (
        fresh.columns(top).score(ranking.retrain(task.columns(top)))
        for top in map(ranking.top, (2, 24))
    )
    assert alone > 0.85 and filled > alone - 0.03


def test_a_ratio_is_found_beyond_a_strong_covariate():
    rng = np.random.default_rng(0)
    y = np.arange(100) % 2
    X = rng.standard_normal((100, 50))
    X[:, :2] += 6 * rng.standard_normal((100, 1)) + np.outer(y, [2, -2])
    age = 2.3 * y + rng.standard_normal(100)
    task = as_task(X, y)
    design = replace(task.design, covariates=Covariates({"age": ()}, age[:, None]))
    task = replace(task, design=CovariateModel.fit(task.X, design).applied(task.X, design))
    assert {*rank_automatically(task).order[:2]} == {0, 1}


def test_the_usual_route_is_told_only_in_the_methods():
    study = run_study(shifted_classes([50, 50], 30, 1.5), **QUICK)
    assert not route_in_words(study) and not ratios_in_words(study)
    report = render_report(study)
    assert "Features were ranked without" not in report
    assert "In the final fit, features were ranked without interactions" in report
