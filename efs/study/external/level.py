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
FAR_FOR_SEVERAL = 3.0  # which most of three samples or more pass by chance still less often
MOST_FAILED = 0.02  # share of the study's samples; more are a kind of their own
GRID = 64  # steps from the first quartile to the third, at most
SHIFTED = "the batch's other features are unlike the study's"


@dataclass(frozen=True, eq=False)
class Level:
    """How high the study's samples lay in one table's features outside the panel.

    A sample has two means: of the quarters in which it lies, and of whether those are the outer
    ones. Each has a row in the last three arrays. No number here is one sample's.
    Where the preparation divides the level out, only a shift in both directions counts.
    """

    features: np.ndarray  # columns of the data set
    quartiles: np.ndarray  # 3 × those, rounded up
    usual: np.ndarray  # in each feature
    variances: np.ndarray  # between the samples, and within a sample
    limits: np.ndarray  # the lowest and highest mean, in standard deviations, rounded outwards
    is_normalised: bool

    @classmethod
    def of(cls, mark: Fingerprint, chosen: np.ndarray, is_normalised: bool) -> Self:
        quartiles = mark.quartiles[:, chosen].astype(float)
        # A power of two, since a share of the spread would give back a quartile beside a 0.
        spread = quartiles[2] - quartiles[0]
        step = np.ldexp(1.0 * (spread > 0), np.frexp(spread)[1]) / GRID
        # A quartile that many samples share must stay in its quarter, so none is rounded down.
        rounded = on_grid(quartiles, np.array(0), step, np.ceil)
        places = _without_failures(_places(mark.quarters[:, chosen], is_normalised))
        usual = places.mean(axis=1)
        gaps = places - usual[:, None]
        means = gaps.mean(axis=2)
        scores = means / np.maximum(means.std(axis=1, keepdims=True), 1e-12)
        low, high = np.floor(scores.min(axis=1)), np.ceil(scores.max(axis=1))
        return cls(
            features=mark.features[chosen],
            quartiles=np.where(step > 0, rounded, quartiles).astype(np.float32),
            usual=usual,
            variances=np.column_stack([means.var(axis=1), gaps.var(axis=2, ddof=1).mean(axis=1)]),
            limits=np.column_stack([low, high]),
            is_normalised=is_normalised,
        )

    def ordinary(self, found: np.ndarray, samples: int = 1) -> np.ndarray:
        """Give the lowest and highest ordinary value of each mean, over the features found."""
        between, within = self.variances.T
        spread = np.sqrt(between + within * (1 / found.sum() - 1 / len(found)))
        far = FAR if samples < 3 else FAR_FOR_SEVERAL
        limits = np.maximum(np.abs(self.limits), far) * [-1, 1]
        return self.usual[:, found].mean(axis=1, keepdims=True) + spread[:, None] * limits

    def shift(self, profiles: np.ndarray, places: np.ndarray) -> Finding | None:
        """Judge new samples, in whose `profiles` the study's features have these `places`."""
        found = places[self.features] >= 0
        if found.sum() < FEWEST_FEATURES:
            return None
        values = profiles.take(places[self.features[found]], axis=1)
        values = values[np.isnan(values).mean(axis=1) < 0.5]
        quarters = quarters_of(values, self.quartiles[:, found])
        levels, outer = _places(quarters, self.is_normalised).mean(axis=2)
        (low, high), (_, most_outer) = self.ordinary(found, len(values))
        lower, higher = np.sum(levels < low), np.sum(levels > high)
        if lower + higher > len(values) / 2:
            how = f"{'higher' if higher > lower else 'lower'} overall"
        elif np.sum(outer > most_outer) > len(values) / 2:
            how = "farther from their usual values"
        else:
            return None
        text = (
            f"In most of these samples, the features outside the panel are {how} than in the "
            "study. The same shift in the markers could pass for an outcome, so no call is ok. "
            "Check the loading and the normalisation."
        )
        return Finding("shifted-level", text)


def _places(quarters: np.ndarray, is_normalised: bool) -> np.ndarray:
    lowest, highest = quarters == 0, quarters == 3
    if not is_normalised:
        return np.array([quarters, lowest | highest])
    # Depth alone fills one outer quarter and empties the other, which lowers their shares' product.
    both = lowest * highest.mean(axis=1, keepdims=True)
    return np.array([np.zeros_like(both), both])


def _without_failures(places: np.ndarray) -> np.ndarray:
    """Leave out a few samples that lie far from all others, lest any batch pass for ordinary."""
    means = places.mean(axis=2)
    distances = np.abs(means - means.mean(axis=1, keepdims=True))
    is_far = (distances > FAR * means.std(axis=1, keepdims=True)).any(axis=0)
    return places[:, ~is_far] if is_far.mean() <= MOST_FAILED else places


def levels_of(mark: Fingerprint, preparation: Preparation) -> tuple[Level, ...]:
    """Describe each of the panel's tables that has enough other features."""
    is_other = ~np.isin(mark.features, preparation.columns)
    # A feature that is often 0 stays in its lowest quarter however deep a sample is.
    follows_depth = mark.quartiles[0] != 0
    levels = []
    for block, _ in preparation.parts():
        recipe = block.recipe
        chosen = recipe.holds(mark.features) & is_other & (recipe.keeps_level | follows_depth)
        if chosen.sum() >= FEWEST_FEATURES:
            levels.append(Level.of(mark, chosen, not recipe.keeps_level))
    return tuple(levels)
