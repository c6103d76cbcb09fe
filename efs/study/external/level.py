"""A batch in which every feature is shifted, which the markers alone can take for an outcome."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from efs.data.preparation.fitted import Preparation
from efs.data.preparation.step import on_grid
from efs.errors import Finding
from efs.study.fingerprint import Fingerprint, quarters_of

FEWEST_FEATURES = 20  # outside the panel
FAR = 4.0  # standard deviations of the training samples' levels
GRID = 32  # steps from the first quartile to the third
SHIFTED = "the batch's overall level is unlike the study's"


@dataclass(frozen=True, eq=False)
class Level:
    """How high the study's samples lay in one table's features outside the panel.

    A sample has two means: of the quarters in which it lies, and of whether those are the outer
    ones. Each has a row in the last three arrays. No number here is one sample's.
    """

    features: np.ndarray  # columns of the data set
    quartiles: np.ndarray  # 3 × those, rounded up
    usual: np.ndarray  # in each feature
    variances: np.ndarray  # between the samples, and within a sample
    limits: np.ndarray  # the lowest and highest ordinary mean, in standard deviations

    @classmethod
    def of(cls, mark: Fingerprint, chosen: np.ndarray) -> Self:
        quartiles = mark.quartiles[:, chosen].astype(float)
        step = (quartiles[2] - quartiles[0]) / GRID
        # A quartile that many samples share must stay in its quarter, so none is rounded down.
        rounded = on_grid(quartiles, np.array(0), step, np.ceil)
        places = _places(mark.quarters[:, chosen])
        usual = places.mean(axis=1)
        gaps = places - usual[:, None]
        means = gaps.mean(axis=2)
        scores = means / np.maximum(means.std(axis=1, keepdims=True), 1e-12)
        low = np.minimum(np.floor(scores.min(axis=1)), -FAR)
        high = np.maximum(np.ceil(scores.max(axis=1)), FAR)
        return cls(
            features=mark.features[chosen],
            quartiles=np.where(step > 0, rounded, quartiles).astype(np.float32),
            usual=usual,
            variances=np.column_stack([means.var(axis=1), gaps.var(axis=2, ddof=1).mean(axis=1)]),
            limits=np.column_stack([low, high]),
        )

    def ordinary(self, found: np.ndarray) -> np.ndarray:
        """Give the lowest and highest ordinary value of each mean, over the features found."""
        between, within = self.variances.T
        spread = np.sqrt(between + within * (1 / found.sum() - 1 / len(found)))
        return self.usual[:, found].mean(axis=1, keepdims=True) + spread[:, None] * self.limits

    def shift(self, profiles: np.ndarray, places: np.ndarray) -> Finding | None:
        """Judge new samples, in whose `profiles` the study's features have these `places`."""
        found = places[self.features] >= 0
        if found.sum() < FEWEST_FEATURES:
            return None
        values = profiles.take(places[self.features[found]], axis=1)
        values = values[np.isnan(values).mean(axis=1) < 0.5]
        levels, outer = _places(quarters_of(values, self.quartiles[:, found])).mean(axis=2)
        (low, high), (_, most_outer) = self.ordinary(found)
        lower, higher = np.sum(levels < low), np.sum(levels > high)
        if lower + higher > len(values) / 2:
            how = f"{'higher' if higher > lower else 'lower'} overall"
        elif np.sum(outer > most_outer) > len(values) / 2:
            how = "farther from their usual values"
        else:
            return None
        text = (
            f"In most of these samples, the features outside the panel are {how} than in any "
            "sample of the study. The same shift in the markers could pass for an outcome, so no "
            "call is ok. Check the loading and the normalisation."
        )
        return Finding("shifted-level", text)


def _places(quarters: np.ndarray) -> np.ndarray:
    return np.array([quarters, (quarters == 0) | (quarters == 3)])


def levels_of(mark: Fingerprint, preparation: Preparation) -> tuple[Level, ...]:
    """Describe each of the panel's tables whose loading nothing divides out."""
    is_other = ~np.isin(mark.features, preparation.columns)
    recipes = [block.recipe for block, _ in preparation.parts() if block.recipe.keeps_level]
    masks = [recipe.holds(mark.features) & is_other for recipe in recipes]
    return tuple(Level.of(mark, mask) for mask in masks if mask.sum() >= FEWEST_FEATURES)
