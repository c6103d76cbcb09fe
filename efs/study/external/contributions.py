"""Why a sample got its answer: how far each marker moved it, and where it lies in the study."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import logit

from efs.study.external.prediction import Prediction
from efs.study.external.predictor import Predictor
from efs.study.fitting.model import calibrated
from efs.study.results import Results


@dataclass(frozen=True, eq=False)
class Contributions:
    """Scores are log odds, a value as it was modelled, or a log hazard."""

    predictor: Predictor
    targets: np.ndarray  # for each sample, the output that its score is of
    scores: np.ndarray
    parts: pd.DataFrame  # samples × markers, with a pair that acts together as one
    levels: pd.DataFrame  # the same for single markers, in the study's standard deviations

    def among_the_study(self, study: Results, row: int) -> np.ndarray:
        """Give the held-out score of each of the study's tested samples, as this one's is given."""
        outputs = study.held_out.by_sample(study.evaluation.probabilities)
        return _scores(self.predictor, outputs, np.full(len(outputs), self.targets[row]))

    def percentiles(self, study: Results) -> np.ndarray:
        """Give, for each sample, the percentage of the study's samples that score lower."""
        found = np.full(len(self.scores), np.nan)
        for target in np.unique(self.targets):
            rows = np.flatnonzero(self.targets == target)
            known = self.among_the_study(study, rows[0])
            found[rows] = 100 * np.mean(known < self.scores[rows, None], axis=1)
        return np.where(np.isnan(self.scores), np.nan, found)

    def table(self, study: Results | None) -> pd.DataFrame:
        """Give the columns that `efs predict --explain` adds. A pair shares its part evenly."""
        features = self.predictor.source.features
        groups = _groups(self.predictor)
        names = [[features[i] for i in group] for group in groups]
        names += [[name] for name in self.parts.columns[len(groups) :]]
        table = pd.DataFrame(
            {
                f"why:{name}": self.parts.iloc[:, place] / len(group)
                for place, group in enumerate(names)
                for name in group
            }
        )
        if study:
            table.insert(0, "percentile", self.percentiles(study))
        table.insert(0, "score", self.scores)
        return table


def contributions(prediction: Prediction) -> Contributions:
    """Take a marker's part to be the change in the score when it is put at the study's mean."""
    new = prediction.alignment
    predictor = new.predictor
    model = predictor.model
    covariates = prediction.covariates.values if prediction.covariates else None
    X = model.inputs(new.values, covariates, new.sites)
    offset = model.offset(covariates)
    targets = prediction.outputs.argmax(axis=1)
    if test := predictor.diagnosis:
        targets[:] = predictor.classes.index(test.positive)
    scores = _scores(predictor, prediction.outputs, targets)

    def change(X: np.ndarray, offset: np.ndarray | None) -> np.ndarray:
        outputs = calibrated(model.network.probabilities(X, offset), model.inverse_temperature)
        return scores - _scores(predictor, outputs, targets)

    columns = model.preparation.columns
    parts = {}
    levels = {}
    for group in _groups(predictor):
        name = " with ".join(map(predictor.source.label_of, group))
        is_in = np.isin(columns, group)
        parts[name] = change(np.where(is_in, np.float32(0), X), offset)
        if len(group) == 1:
            levels[name] = (X * model.preparation.scaled_directions)[:, is_in][:, 0]
    if model.covariate_model and offset is not None:
        average = np.broadcast_to(model.covariate_model.weights[:, 0], offset.shape)
        parts[" and ".join(predictor.covariates)] = change(X, average)
    return Contributions(predictor, targets, scores, pd.DataFrame(parts), pd.DataFrame(levels))


def _groups(predictor: Predictor) -> list[tuple[int, ...]]:
    """List the markers in their order, with the two of a pair at the place of the first."""
    found: dict[int, tuple[int, ...]] = {each: (each,) for each in predictor.features.tolist()}
    for pair in predictor.pairs:
        if all(len(found.get(feature, ())) == 1 for feature in pair):
            found |= dict.fromkeys(pair, tuple(pair))
    return list(dict.fromkeys(found.values()))


def _scores(predictor: Predictor, outputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
    if not predictor.classes:
        return outputs[:, 0].astype(float)
    chances = predictor.probabilities(outputs)
    return logit(chances[np.arange(len(chances)), targets].astype(float).clip(1e-12, 1 - 1e-12))
