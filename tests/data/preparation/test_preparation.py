import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from efs.data.preparation.fitted import fit_preparation
from efs.data.preparation.recipe import Recipe
from efs.errors import InputError

TRAIN, TEST = np.arange(20), np.arange(20, 30)


def fitted(values, kind, strata=None, **steps):
    return fit_preparation(
        values, TRAIN, np.arange(values.shape[1]), [Recipe(kind, **steps)], strata
    )


def test_imputing_and_scaling_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    values = rng.normal(50, 4, (30, 40)).astype(np.float32)
    values[rng.random(values.shape) < 0.1] = np.nan
    expected = make_pipeline(SimpleImputer(), StandardScaler()).fit(values[TRAIN])
    prepared = fitted(values, "none").apply(values, TEST)
    np.testing.assert_allclose(prepared, expected.transform(values[TEST]), atol=1e-4)


def test_counts_become_log_counts_per_million_without_the_hardly_read():
    counts = np.random.default_rng(0).poisson([500, 80, 0.5, 3000], (30, 4)).astype(np.float32)
    logged = np.log2(1e6 * counts / counts.sum(axis=1, keepdims=True) + 1)[:, [0, 1, 3]]
    expected = StandardScaler().fit(logged[TRAIN]).transform(logged[TEST])
    preparation = fitted(counts, "counts")
    np.testing.assert_allclose(preparation.apply(counts, TEST), expected, atol=1e-3)
    np.testing.assert_allclose(preparation.apply(7 * counts, TEST), expected, atol=1e-3)


def test_the_log_takes_zeros_and_negatives_and_does_not_depend_on_units():
    values = np.random.default_rng(0).lognormal(0, 1, (30, 5)).astype(np.float32)
    values[::7, 0], values[::5, 1] = 0, -3
    large = values * 1e9
    np.testing.assert_allclose(
        fitted(values, "log").apply(values, TEST),
        fitted(large, "log").apply(large, TEST),
        atol=1e-4,
    )


@pytest.mark.parametrize("kind", ["none", "log", "counts"])
def test_nothing_is_learned_from_test_rows(kind):
    values = np.random.default_rng(0).poisson(50, (30, 6)).astype(np.float32)
    values[TRAIN, 0], values[:11, 1] = 3, np.nan
    spoiled = values.copy()
    spoiled[TEST] *= 1000
    honest, other = fitted(values, kind), fitted(spoiled, kind)
    assert honest.columns.tolist() == other.columns.tolist() == [2, 3, 4, 5]
    assert np.array_equal(honest.apply(values, TEST), other.apply(values, TEST))


def test_a_table_of_constants_is_refused():
    with pytest.raises(InputError, match="3 with the same value"):
        fitted(np.ones((30, 3), np.float32), "none")
