"""The rankings as scikit-learn estimators. All expect scaled inputs.

Fitted: `ranking_` (1 is best, no ties), `scores_` (higher is better) and `support_` (a mask of
the `n_features` best). Constant features come last.
"""

import warnings
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from efs.data.preparation.scaling import Scaling
from efs.methods.estimator_inputs import checked_samples, task_of
from efs.methods.registry import METHODS, PAPER, RECOMMENDED
from efs.methods.task import NetworkSettings, Ranking, Task, places
from efs.typecheck import Count, checked

STRATEGIES = {"auto": RECOMMENDED, "paper": PAPER}
DEFAULT_SIZE = 10


class _Ranker(BaseEstimator):
    _method: str

    def __init__(self, n_features: int = DEFAULT_SIZE) -> None:
        self.n_features = n_features

    def fit(self, X: Any, y: Any) -> Self:
        self._rank(*task_of(self, X, y, NetworkSettings()), self._method)
        return self

    def _rank(self, task: Task, columns: np.ndarray, method: str) -> Ranking:
        checked("n_features", self.n_features, Count)
        n = self.n_features_in_
        if self.n_features > n:
            message = f"n_features={self.n_features}, but there are only {n}: all are kept."
            warnings.warn(message, stacklevel=3)
        ranking = METHODS[method].rank(task)
        order, self.scores_ = ranking.among(columns, n)
        self.ranking_ = places(order) + 1
        self.support_ = self.ranking_ <= self.n_features
        return ranking

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class _Selector(SelectorMixin):
    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_


class FisherSelector(_Selector, _Ranker):
    """Keeps the features with the highest Fisher ratio (equation 6).

    Parameters
    ----------
    n_features : int
        How many to keep.
    """

    _method = "fisher"


class SVMRFESelector(_Selector, _Ranker):
    """Keeps the features that recursive elimination with a linear SVM drops last.

    Parameters
    ----------
    n_features : int
        How many to keep.
    """

    _method = "svm-rfe"


class _EFSRanker(_Ranker):
    def __init__(
        self,
        n_features: int = DEFAULT_SIZE,
        strategy: str = "auto",
        lambda1: float | None = None,
        lambda2: float = NetworkSettings.lambda2,
        hidden_units: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_features = n_features
        self.strategy = strategy
        self.lambda1 = lambda1
        self.lambda2 = lambda2
        self.hidden_units = hidden_units
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rows with the same value in `groups` stay together in inner folds."""
        checked("strategy", self.strategy, Literal[*STRATEGIES])
        settings = NetworkSettings(self.lambda1, self.lambda2, self.hidden_units)
        task, columns = task_of(self, X, y, settings, groups)
        # The recommended strategy's constants presume unit variance; equation 5 takes X as it is.
        scaling = Scaling.of(task.X) if self.strategy == "auto" else Scaling.none(len(columns))
        task = replace(task, X=scaling.apply(task.X))
        ranking = self._rank(task, columns, STRATEGIES[self.strategy])
        self.explanation_ = ranking.explanation
        self.pairs_ = [(int(columns[i]), int(columns[j])) for i, j in ranking.pairs]
        if ranking.collapsed:
            warnings.warn(ranking.explanation, stacklevel=2)
        self._retrain(task, ranking, scaling, columns)
        return self

    def _retrain(self, task: Task, ranking: Ranking, scaling: Scaling, columns: np.ndarray) -> None:
        """Only a model goes on after ranking."""


class EFSSelector(_Selector, _EFSRanker):
    """Keeps the features that the network's scaling factors favour.

    Parameters
    ----------
    n_features : int
        How many to keep.
    strategy : {"auto", "paper"}
        "auto" needs no tuning and also finds features that act only together; it sets its own
        weight decay. "paper" ranks by α² after training on equation 5.
    lambda1, hidden_units : optional
        For "paper", which chooses them by ten-fold cross-validation where they are None.
    lambda2 : float
        For "paper".
    random_state : int or RandomState

    Attributes
    ----------
    ranking_ : ndarray
        1 is best, with no ties.
    scores_ : ndarray
        Higher is better.
    support_ : ndarray
        A mask of the features kept.
    explanation_ : str
        A sentence on what was done.
    pairs_ : list of tuple
        The column numbers of features found to act together.
    """


class _EFSModel(_EFSRanker):
    def _retrain(self, task: Task, ranking: Ranking, scaling: Scaling, columns: np.ndarray) -> None:
        kept = ranking.top(self.n_features)
        self._scaling = scaling.take(kept)
        self._columns = columns[kept]
        self._network = ranking.retrain(task.columns(kept))
        if task.classes:
            self._network = self._network.with_outputs(task.classes.positions(self.classes_))

    def _outputs(self, X: Any) -> np.ndarray:
        X = checked_samples(self, X)
        return self._network.probabilities(self._scaling.apply(X.take(self._columns, axis=1)))


class EFSClassifier(ClassifierMixin, _EFSModel):
    """The paper's EFS+MLPs: select features, then retrain on those alone.

    Parameters
    ----------
    n_features, strategy, lambda1, lambda2, hidden_units, random_state
        As in `EFSSelector`, whose attributes it has too.
    """

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._outputs(X)

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]


class EFSRegressor(RegressorMixin, _EFSModel):
    """`EFSClassifier` for a continuous outcome: one linear output, and squared error.

    Parameters
    ----------
    n_features, strategy, lambda1, lambda2, hidden_units, random_state
        As in `EFSSelector`, whose attributes it has too.
    """

    def predict(self, X: Any) -> np.ndarray:
        return self._outputs(X)[:, 0]
