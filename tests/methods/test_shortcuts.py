"""Each quick way gives what the plain way does."""

import numpy as np
import pytest
from scipy.special import chdtri
from scipy.stats import rankdata
from sklearn.svm import SVC

from efs.core.ranks import ranks_of_columns
from efs.core.training import Penalty, Trainer
from efs.data.design import Design
from efs.methods.gated import pairs
from efs.methods.rivals.svm import train_svm
from efs.methods.task import Task
from tests.methods.planted import markers


def task_of(sizes, n_features, shift):
    X, y = markers(sizes, n_features, shift)
    return Task((X - X.mean(axis=0)).astype(np.float32), Design.of(y))


def test_training_in_the_span_takes_the_steps_that_all_features_do():
    task, widths = task_of([15, 10, 5], 400, 2), []
    task.X[1] = task.X[0]

    def fit(X, start):
        widths.append(X.shape[1])
        return Trainer(X, task.outcome.loss(), start, Penalty(None, 0.01, 0.01)).run(12).network

    start = task.start(400, 6)
    np.testing.assert_allclose(task.fitted(start, fit).theta, fit(task.X, start).theta, atol=1e-4)
    assert widths[0] <= 30


@pytest.mark.parametrize("sizes, n_features", [([30, 20], 200), ([200, 90], 6), ([90, 60, 40], 5)])
def test_the_svm_is_libsvms_in_the_dual_and_in_the_primal(sizes, n_features):
    task = task_of(sizes, n_features, 1)
    ours = train_svm(task)
    theirs = SVC(kernel="linear", class_weight="balanced", tol=1e-6).fit(task.X, task.y)
    sign = -1 if len(sizes) == 2 else 1
    # The dual stops at libsvm's default tolerance, 1e-3 on the margins.
    np.testing.assert_allclose(sign * ours.W, theirs.coef_, atol=5e-3)
    np.testing.assert_allclose(sign * ours.b, theirs.intercept_, atol=5e-3)
    fresh = np.random.default_rng(1).standard_normal((300, n_features))
    assert np.mean(ours.predict(fresh) == theirs.predict(fresh)) > 0.99


@pytest.mark.parametrize("kind", ["classes", "unequal classes", "value", "tied values"])
def test_signs_lose_hardly_a_pair_that_the_exact_test_finds(kind, monkeypatch):
    rng, n = np.random.default_rng(0), 210
    contrast = {"value": np.arange(n), "unequal classes": np.arange(n) < 50}.get(
        kind, np.arange(n) % 2
    )
    contrast = contrast - contrast.mean()
    Z = rng.uniform(-1, 1, (700, n))
    Z[1:400:2] += 0.7 * Z[:400:2] * contrast / contrast.std()  # 200 pairs, near the bar
    Z = np.maximum(Z, 0.2) if kind == "tied values" else Z.argsort(axis=1).argsort(axis=1)
    Z = ((Z - Z.mean(axis=1, keepdims=True)) / Z.std(axis=1, keepdims=True)).astype(np.float32)
    bar = chdtri(1, 1e-5 if kind == "tied values" else 1e-9)
    quick = {hit[1:] for hit in pairs.pair_hits(Z, contrast, bar)}
    monkeypatch.setattr(pairs, "EXACT", len(Z))
    exact = {hit[1:] for hit in pairs.pair_hits(Z, contrast, bar)}
    assert len(exact) > 50 and quick <= exact and len(quick) >= 0.98 * len(exact)


def test_counted_ranks_are_scipys_with_ties_and_in_any_rows_and_columns():
    rng = np.random.default_rng(0)
    X = rng.integers(-8, 9, (70, 50)).astype(np.float32) / 4
    rows, columns = rng.permutation(70)[:61], rng.permutation(50)[:37]
    expected = (2 * rankdata(X[rows][:, columns], axis=0).T - 62) * 3**0.5 / 61
    np.testing.assert_allclose(ranks_of_columns(X, rows, columns), expected, atol=1e-6)


@pytest.mark.parametrize("n_samples", [7, 37, 500])
def test_with_no_bar_for_signs_each_row_gets_its_best_exact_product(n_samples):
    rng = np.random.default_rng(0)
    Z = rng.standard_normal((300, n_samples), np.float32)
    contrast = np.where(np.arange(n_samples) % 2, 1, -1).astype(np.float32) / n_samples**0.5
    best = np.zeros(len(Z), np.float32)
    for start in range(0, len(Z), pairs.RUN):
        pairs.best_products(Z, contrast, pairs._signs(Z, contrast)[0], -1.0, start, best)
    chi2 = (Z * contrast @ Z.T) ** 2 / np.maximum((Z * contrast) ** 2 @ Z.T**2, 1)
    np.fill_diagonal(chi2, 0)
    np.testing.assert_allclose(best, chi2.max(axis=1), rtol=1e-4)
