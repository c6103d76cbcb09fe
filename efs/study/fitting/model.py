"""A fitted model, from prepared values to its outputs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import log_softmax

from efs.core.network import Network, answers
from efs.data.design import Design
from efs.data.preparation.fitted import Preparation
from efs.data.preparation.scaling import Scaling
from efs.methods.covariate_model import CovariateModel
from efs.methods.gated.ratios import retrain_weakly
from efs.methods.gated.retraining import retrain, retrain_flexible
from efs.methods.task import Ranking, Task
from efs.methods.weighted_sum import fit_weighted_sum

# Strong weight decay; weak penalties, for features that act together; a weighted sum; or one
# under a weak ridge, for ratios.
ModelKind = Literal["network", "interactions", "linear", "ratios"]
TRAINERS: dict[ModelKind, Callable[[Task], Network]] = {
    "network": retrain,
    "interactions": retrain_flexible,
    "linear": fit_weighted_sum,
    "ratios": retrain_weakly,
}


@dataclass(frozen=True, eq=False)
class Model:
    kind: ModelKind
    preparation: Preparation  # of its inputs
    network: Network
    covariate_model: CovariateModel | None = None  # the covariates' part
    inverse_temperature: float | None = None  # calibrates classes' probabilities

    def outputs(
        self, values: np.ndarray, covariates: np.ndarray | None, sites: np.ndarray | None = None
    ) -> np.ndarray:
        """Predict from `values`, which are samples × inputs, prepared but not scaled.

        `sites` are among the study's own.
        """
        X = self.inputs(values, covariates, sites)
        outputs = self.network.probabilities(X, self.offset(covariates))
        return calibrated(outputs, self.inverse_temperature)

    def inputs(
        self, values: np.ndarray, covariates: np.ndarray | None, sites: np.ndarray | None
    ) -> np.ndarray:
        """Scale the values, and take the sites' and the covariates' part out of them."""
        X = self.preparation.scaled(values, sites)
        if self.covariate_model and covariates is not None:
            self.covariate_model.adjust(X, covariates)
        return X

    def offset(self, covariates: np.ndarray | None) -> np.ndarray | None:
        """Predict from the covariates alone."""
        return (
            self.covariate_model.offset(covariates)
            if self.covariate_model and covariates is not None
            else None
        )

    def gain(self, values: np.ndarray, design: Design) -> float:
        """Tell by how much the markers raise the score of these samples over none at all."""
        covariates = design.covariates.values if design.covariates else None
        X = self.inputs(values, covariates, design.sites)
        offset = self.offset(covariates)
        with_markers, without = (
            design.outcome.score(answers(self.network.probabilities(inputs, offset)))
            for inputs in (X, np.zeros_like(X))
        )
        return with_markers - without

    def reading(self, other: Preparation, slope: np.ndarray, intercept: np.ndarray) -> "Model":
        """Adapt the model to values that `other` prepares, and this line brings to its scale."""
        own = self.preparation.scaling
        mean = (own.mean - intercept) / slope
        scaling = Scaling(mean.astype(np.float32), (own.scale / slope).astype(np.float32))
        return replace(self, preparation=replace(other, scaling=scaling, sites=None))

    def refitted(self, kept: np.ndarray, values: np.ndarray, design: Design, seed: int) -> "Model":
        """Refit the model to the `kept` inputs. `values` are training samples × all inputs."""
        preparation = self.preparation.take(kept)
        covariate_model = self.covariate_model and self.covariate_model.take(kept)
        X = preparation.scaled(values[:, kept], design.sites)
        task = Task(X, covariate_model.applied(X, design) if covariate_model else design, seed)
        network = centred(TRAINERS[self.kind](task), task)
        return replace(
            self, preparation=preparation, network=network, covariate_model=covariate_model
        )


def kind_of(ranking: Ranking[Network]) -> ModelKind:
    return next(kind for kind, train in TRAINERS.items() if train is ranking.retrain)


def centred(network: Network, task: Task) -> Network:
    """Shift a survival network, so that a risk above 0 is above the training samples' median."""
    if task.outcome.kind != "survival":
        return network
    return replace(network, shift=-float(np.median(task.predict(network))))


def calibrated(outputs: np.ndarray, inverse_temperature: float | None) -> np.ndarray:
    if inverse_temperature is None:
        return outputs
    return np.exp(log_softmax(inverse_temperature * np.log(outputs), axis=-1))
