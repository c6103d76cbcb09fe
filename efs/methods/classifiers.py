"""The paper's two networks as scikit-learn classifiers. Both expect scaled inputs."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from efs.methods.estimator_inputs import checked_samples, task_of
from efs.methods.gated.paper import train
from efs.methods.task import DEFAULT_HIDDEN_UNITS, DEFAULT_LAMBDA1, NetworkSettings

_DEFAULT = NetworkSettings()


class _NetworkClassifier(ClassifierMixin, BaseEstimator):
    _gated: bool

    def fit(self, X: Any, y: Any) -> Self:
        parameters = self.get_params()
        del parameters["random_state"]
        task, columns = task_of(self, X, y, NetworkSettings(**parameters))
        fit = train(task, self._gated)
        network = fit.network.with_outputs(task.outcome.categories.positions(self.classes_))
        network = replace(network, features=columns[network.features])
        self._network = network = network.keep(np.argsort(network.features))

        W = np.zeros((self.n_features_in_, len(network.b)), np.float32)
        W[network.features] = network.W.T
        self.coefs_ = [W, network.V.T]
        self.intercepts_ = [network.b, network.b_out]
        self.loss_curve_ = fit.curve
        self.n_iter_ = len(fit.curve)
        if self._gated:
            self.scaling_factors_ = network.scaling_factors(self.n_features_in_)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        X = checked_samples(self, X)
        return self._network.probabilities(X)

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]


class MLPEFSClassifier(_NetworkClassifier):
    """The paper's MLPs-EFS: a perceptron whose inputs pass through learned scaling factors α².

    Parameters
    ----------
    lambda1 : float
        Pushes the scaling factors to 0 (equation 5).
    lambda2 : float
        Keeps W small.
    hidden_units : int
    activation, output_activation : {"logistic", "tanh", "linear"}
    init : str
        W starts within ±1/√n, or with "paper" within ±1/√h.
    max_iter : int
        The most steps of SCG.
    tol : float
        Training stops once 20 steps lower the objective by less.
    random_state : int or RandomState

    Attributes
    ----------
    scaling_factors_ : ndarray
        α², one for each feature.
    coefs_, intercepts_ : list of ndarray
        [W, V] and [b, b_out].
    loss_curve_ : ndarray
        Equation 5 after each step.
    n_iter_ : int
    """

    _gated = True

    def __init__(
        self,
        lambda1: float = DEFAULT_LAMBDA1,
        lambda2: float = _DEFAULT.lambda2,
        hidden_units: int = DEFAULT_HIDDEN_UNITS,
        activation: str = _DEFAULT.activation,
        output_activation: str = _DEFAULT.output_activation,
        init: str = _DEFAULT.init,
        max_iter: int = _DEFAULT.max_iter,
        tol: float = _DEFAULT.tol,
        random_state: Any = 0,
    ) -> None:
        self.lambda1 = lambda1
        self.lambda2 = lambda2
        self.hidden_units = hidden_units
        self.activation = activation
        self.output_activation = output_activation
        self.init = init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state


class SCGClassifier(_NetworkClassifier):
    """The paper's MLPs: the same perceptron without scaling factors.

    Parameters
    ----------
    lambda2, hidden_units, activation, output_activation, init, max_iter, tol, random_state
        As in `MLPEFSClassifier`, whose attributes it has too, but for `scaling_factors_`.
    """

    _gated = False

    def __init__(
        self,
        lambda2: float = _DEFAULT.lambda2,
        hidden_units: int = DEFAULT_HIDDEN_UNITS,
        activation: str = _DEFAULT.activation,
        output_activation: str = _DEFAULT.output_activation,
        init: str = _DEFAULT.init,
        max_iter: int = _DEFAULT.max_iter,
        tol: float = _DEFAULT.tol,
        random_state: Any = 0,
    ) -> None:
        self.lambda2 = lambda2
        self.hidden_units = hidden_units
        self.activation = activation
        self.output_activation = output_activation
        self.init = init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
