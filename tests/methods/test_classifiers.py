import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale

from efs import MLPEFSClassifier, SCGClassifier, make_xor1


@pytest.fixture(scope="module")
def wide():
    X = np.random.default_rng(0).standard_normal((45, 400))
    y = np.arange(45) % 3
    X[:, :3] += 3 * np.eye(3)[y]
    return scale(X), y


def test_the_last_loss_is_equation_5_of_the_returned_weights(wide):
    X, y = wide
    model = MLPEFSClassifier(lambda1=0.1, lambda2=0.01).fit(X, y)
    (W, V), (b, b_out), gates = model.coefs_, model.intercepts_, model.scaling_factors_
    outputs = expit(np.tanh((X * gates) @ W + b) @ V + b_out)
    expected = np.mean((outputs - np.eye(3)[y]) ** 2) + 0.1 * gates.mean() + 0.01 * np.mean(W**2)
    assert np.count_nonzero(gates) < 200, "closed gates should have been dropped on the way"
    assert model.loss_curve_[-1] == pytest.approx(expected, rel=1e-3)
    assert np.all(np.diff(model.loss_curve_) <= 0)
    np.testing.assert_array_equal(model.predict(X), outputs.argmax(axis=1))


@pytest.mark.parametrize("kind", [MLPEFSClassifier, SCGClassifier])
def test_fewer_steps_give_the_start_of_the_same_run(wide, kind):
    short, long = (kind(max_iter=steps, tol=0).fit(*wide) for steps in (137, 250))
    assert (short.n_iter_, long.n_iter_) == (137, 250)
    assert short.loss_curve_ == long.loss_curve_[:137]
    assert kind(tol=1e-2).fit(*wide).n_iter_ < 137


def test_the_papers_initial_weights_are_wider(wide):
    paper, default = (SCGClassifier(init=i, max_iter=1).fit(*wide) for i in ("paper", "scaled"))
    assert np.median(np.abs(paper.coefs_[0])) == pytest.approx(0.5 / 10**0.5, rel=0.2)
    assert np.median(np.abs(default.coefs_[0])) < 0.05


def test_a_grid_search_on_a_data_frame_avoids_the_lambda_that_shuts_every_gate():
    X, y = make_xor1(600, 0)
    frame = pd.DataFrame(X).add_prefix("x")
    search = GridSearchCV(
        make_pipeline(StandardScaler(), MLPEFSClassifier()),
        {"mlpefsclassifier__lambda1": [5, 0.03]},
        cv=2,
    ).fit(frame, y)
    assert search.best_params_ == {"mlpefsclassifier__lambda1": 0.03}
    assert search.best_score_ > 0.85


@pytest.mark.parametrize(
    "bad",
    [{"lambda1": -1}, {"lambda2": np.nan}, {"hidden_units": 0}, {"activation": "relu"}],
)
def test_a_bad_setting_is_named(wide, bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        MLPEFSClassifier(**bad).fit(*wide)
