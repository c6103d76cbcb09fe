import numpy as np
import pytest
from sklearn.feature_selection import RFE, f_classif
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from benchmarks.simulated import nonlinear_problem
from efs import EFSClassifier, EFSSelector, FisherSelector, SVMRFESelector, make_xor1
from efs.data.design import Design
from efs.methods.gated import screen
from efs.methods.gated.paper import GridSearch
from efs.methods.registry import METHODS
from efs.methods.task import NetworkSettings, Task
from tests.methods.planted import markers

SELECTORS = [
    EFSSelector(3),
    EFSSelector(3, "paper", lambda1=0.03, hidden_units=5),
    FisherSelector(3),
    SVMRFESelector(3),
]


def test_the_fisher_ratio_of_equal_classes_is_proportional_to_anova():
    X, y = markers([20, 20, 20], 50)
    expected = f_classif(X, y)[0] * 2 / (20 * 57)
    np.testing.assert_allclose(FisherSelector().fit(X, y).scores_, expected, rtol=1e-3)


@pytest.mark.parametrize("sizes", [[30, 15], [20, 10, 15, 12]])
def test_svm_rfe_agrees_with_scikit_learn(sizes):
    X, y = markers(sizes, 12, shift=1)
    svm = SVC(kernel="linear", class_weight="balanced")
    expected = RFE(svm, n_features_to_select=1).fit(X, y).ranking_
    np.testing.assert_array_equal(SVMRFESelector().fit(X, y).ranking_, expected)


@pytest.mark.parametrize("key", METHODS)
def test_every_method_finds_plain_markers_and_classifies_with_them(key):
    X, y = markers([40, 20, 20], 60, shift=4)
    task = Task(X.astype(np.float32), Design.of(y), 0, NetworkSettings(0.03, hidden_units=5))
    ranking = METHODS[key].rank(task)
    assert set(ranking.top(2)) < {0, 1, 2}
    X_new, y_new = markers([40, 20, 20], 60, shift=4, seed=1)
    predicted = ranking.retrain(task.columns(ranking.top(3))).predict(X_new[:, ranking.top(3)])
    assert np.mean(predicted == y_new) > 0.85


@pytest.mark.parametrize("selector", SELECTORS)
def test_column_order_does_not_matter_and_constant_features_come_last(selector):
    X, y = markers([40, 30], 80, shift=1)
    X[:, [5, 9]] = [0, 7]
    shuffle = np.random.default_rng(0).permutation(80)
    ranking, scores = selector.fit(X, y).ranking_, selector.scores_
    assert sorted(ranking) == list(range(1, 81)) and set(ranking[[5, 9]]) == {79, 80}
    assert np.all(np.diff(scores[np.argsort(ranking)]) <= 0)
    selector.fit(X[:, shuffle], y)
    np.testing.assert_array_equal(
        np.minimum(selector.ranking_, 79), np.minimum(ranking, 79)[shuffle]
    )
    np.testing.assert_array_equal(selector.scores_, scores[shuffle])


def test_asking_for_too_many_features_gives_all_with_a_warning():
    with pytest.warns(UserWarning, match="only 5"):
        assert EFSSelector(10).fit_transform(*markers([10, 10], 5)).shape == (20, 5)


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    "strategy, seed", [("auto", 0), ("auto", 1), ("auto", 2), ("auto", 5), ("paper", 0)]
)
def test_xor1_is_solved_with_one_x1_and_one_x2(strategy, seed):
    X, y = make_xor1(2000, seed)
    X = scale(X)
    model = EFSClassifier(2, strategy, random_state=seed).fit(X[:1000], y[:1000])
    kept = np.flatnonzero(model.support_)
    assert kept.max() < 20 and kept.sum() % 2 == 1
    assert model.score(X[1000:], y[1000:]) >= 0.95


def test_closing_every_gate_is_reported():
    X, y = make_xor1(300, 0)
    with pytest.warns(UserWarning, match="smaller λ1"):
        EFSSelector(2, "paper", lambda1=5, hidden_units=5).fit(scale(X), y)


def test_the_grid_takes_the_largest_lambda_within_one_standard_error():
    means = np.array([[0.90, 0.92], [0.91, 0.85], [0.5, 0.5]])
    scores = np.array([means - 0.02, means + 0.02])
    grid = GridSearch((0.01, 0.1, 1), (5, 10), scores, np.zeros((3, 2), bool))
    assert grid.choice == (0.1, 5)


@pytest.mark.parametrize("name, n_samples", [("xor", 200), ("ring", 800)])
def test_interactions_are_found_among_many_features(name, n_samples):
    X, y, k = nonlinear_problem(name, n_samples, 500, seed=3)
    selector = EFSSelector(k).fit(X, y)
    assert selector.support_[:k].all() and "in combination" in selector.explanation_
    assert [set(pair) for pair in selector.pairs_] == ([{0, 1}] if name == "xor" else [])


def test_a_pair_is_found_when_it_marks_one_class_of_three():
    X, y, _ = nonlinear_problem("xor", 450, 200, seed=0)
    y[X[:, 2] > 0.7] = 2
    assert EFSSelector(3).fit(X, y).support_[:3].all()


def test_plain_markers_take_the_wide_route():
    assert "without interactions" in EFSSelector().fit(*markers([50, 50], 300)).explanation_


@pytest.mark.slow
@pytest.mark.parametrize("rows_each", [1, 3])
def test_the_screen_is_mostly_quiet_on_noise_however_many_rows_a_subject_has(rows_each):
    """Two tests at 5% each. At a true rate of 20%, this would pass one time in two hundred."""
    fired, subjects = 0, np.arange(100).repeat(rows_each)
    for seed in range(100):
        X, y = markers([70, 30], 100, shift=0, seed=seed)
        X = X[subjects] + np.random.default_rng(seed).normal(0, 0.2, (len(subjects), 100))
        fired += screen.screen(Task(X.astype(np.float32), Design.of(y[subjects], subjects))).fired
    assert fired <= 10


def test_over_its_budget_the_check_picks_columns_from_training_rows_alone(monkeypatch):
    monkeypatch.setattr(screen, "PAIR_BUDGET", 100 * 20**2 / 2)
    X, y = markers([75, 75], 200, shift=0)
    task, rows = Task(X.astype(np.float32), Design.of(y)), np.flatnonzero(np.arange(150) % 3)
    before = screen.pairable(task, rows)
    task.X[::3, 100:] += 9 * y[::3, None]
    assert len(before) == 20 and np.array_equal(before, screen.pairable(task, rows))


def test_the_user_is_told_when_not_every_pair_was_tried(monkeypatch):
    monkeypatch.setattr(screen, "PAIR_BUDGET", 100 * 50**2 / 2)
    explanation = EFSSelector().fit(*markers([50, 50], 300)).explanation_
    assert "among the 50 most promising of the 300" in explanation


@pytest.mark.parametrize("sizes", [[4, 4], [3, 3, 3]])
def test_a_handful_of_samples_is_enough_for_strong_markers(sizes):
    model = EFSClassifier(len(sizes)).fit(*markers(sizes, len(sizes), shift=5))
    assert model.score(*markers([50] * len(sizes), len(sizes), shift=5, seed=1)) > 0.9


@pytest.mark.parametrize("n_samples, n_features", [(16, 5), (40, 10), (60, 30)])
def test_one_marker_among_few_features_comes_first_whatever_the_seed(n_samples, n_features):
    X, y = markers([n_samples // 2] * 2, n_features + 1, shift=2.2)
    X = X[:, 1:]
    assert all(EFSSelector(1, random_state=seed).fit(X, y).support_[0] for seed in range(10))


def test_a_rare_class_counts_as_much_as_a_common_one():
    model = EFSClassifier(2).fit(*markers([190, 10], 2, shift=1.5))
    X, y = markers([1900, 100], 2, shift=1.5, seed=1)
    assert model.score(X[y == 1], y[y == 1]) > 0.7
