from threading import Event

import numba
import numpy as np
import pytest

from efs.core.jit import compiled
from efs.core.network import Network
from efs.core.training import Penalty, Trainer
from efs.outcomes import Classes
from efs.runtime.cancel import Cancelled, cancellable
from tests.core.reference import Equation5, numpy_scg


def trainer_on(n_samples, n, loss=None):
    X = np.random.default_rng(0).standard_normal((n_samples, n), np.float32)
    y = np.digitize(X[:, 0] + X[:, 1], [-0.5, 0.5])
    start = Network.random((n, 4, 3), 0)
    return (
        Trainer(X, Classes.of(y).loss(False), start, loss or Penalty.of_paper(0.05, 0.1, n, 4)),
        X,
        y,
        start,
    )


@pytest.mark.parametrize("shape", [(120, 8), (30, 50)])
def test_the_solver_follows_numpy_scg(shape):
    trainer, X, y, start = trainer_on(*shape)
    expected = numpy_scg(Equation5(X, y, 4, 0.05, 0.1).value_and_gradient, start.theta, 400)
    curve = trainer.run(400).curve
    np.testing.assert_allclose(curve[:8], expected[:8], rtol=5e-3)  # float32 drifts by 1e-3
    assert curve[-1] == pytest.approx(expected[-1], rel=0.15)  # rounding parts the paths
    assert np.all(np.diff(curve) <= 0)


def test_splitting_the_steps_changes_nothing():
    whole, parts = trainer_on(60, 10)[0].run(30), trainer_on(60, 10)[0].run(1).run(9).run(20)
    assert whole.curve == parts.curve
    np.testing.assert_array_equal(whole.network.theta, parts.network.theta)


def test_dropping_inputs_is_shutting_their_gates():
    trainer, X, y, _ = trainer_on(60, 10)
    kept = np.array([0, 1, 7])
    foreseen = trainer.run(20).objective_with_only(kept)
    trainer.keep(kept)
    assert trainer.objective == pytest.approx(foreseen, rel=1e-5)
    assert np.mean(trainer.run(50).network.predict(X) == y) > 0.9


def test_a_plain_network_leaves_its_gates_open():
    trainer = trainer_on(60, 10, Penalty(None, 1e-3))[0].run(20)
    assert np.all(trainer.network.alpha == 1)


def test_training_far_past_convergence_stays_finite():
    trainer = trainer_on(12, 3, Penalty(10.0, 10.0, 10.0))[0].run(3000)
    assert np.isfinite(trainer.network.theta).all() and np.all(np.diff(trainer.curve) <= 0)


def test_a_fit_can_be_cancelled_midway():
    trainer, stop = trainer_on(60, 10)[0], Event()
    with cancellable(stop):
        trainer.run(5)
        stop.set()
        with pytest.raises(Cancelled):
            trainer.run(10**9)
    assert len(trainer.run(5).curve) == 10


def test_kernels_compile_where_nothing_can_be_cached(monkeypatch):
    monkeypatch.setattr(numba.core.caching.CacheImpl, "_locator_classes", [])
    assert compiled(lambda x: 2 * x)(21) == 42
