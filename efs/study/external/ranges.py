"""Whether new samples' markers look like the study's. The calculator has the same rules."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from efs.data.design import Design
from efs.data.preparation.scaling import Scaling

FAR = 3  # standard deviations beyond the training range
TOO_MANY_FAR = 0.25  # share of a sample's markers
FAR_AS_A_WHOLE = 1.5  # standard deviations: the markers' median beyond any training sample's
SHIFTED = 0.5  # standard deviations beyond what any mix of the study's outcomes would give
STRETCHED = 3  # ratio of two spreads
FEWEST_TO_COMPARE = 10  # samples, for a cohort's mean and spread
OFF_SCALE = "no call: far from the study's scale"


@dataclass(frozen=True, eq=False)
class Ranges:
    """Of the training samples' prepared values, with an entry for each of the model's inputs."""

    least: np.ndarray
    most: np.ndarray
    mean: np.ndarray
    scale: np.ndarray
    # Among the groups of like outcome, in standard deviations.
    lowest_mean: np.ndarray
    highest_mean: np.ndarray
    least_spread: np.ndarray
    smallest_group: int
    typical: float  # the most that the median of a sample's markers may lie from their means

    @classmethod
    def of(cls, training: np.ndarray, design: Design) -> Self:
        scaling = Scaling.of(training)
        groups = pd.DataFrame(training / scaling.scale).groupby(design.outcome.categories.y)
        farthest = _median_distance((training - scaling.mean) / scaling.scale).max()
        # With one or two markers, that median says no more than their ranges.
        slack = max(FAR_AS_A_WHOLE, FAR / np.sqrt(training.shape[1]))
        return cls(
            least=np.nanmin(training, axis=0),
            most=np.nanmax(training, axis=0),
            mean=scaling.mean,
            scale=scaling.scale,
            lowest_mean=groups.mean().min().to_numpy(),
            highest_mean=groups.mean().max().to_numpy(),
            least_spread=groups.std().min().fillna(0).to_numpy(),
            smallest_group=int(groups.size().min()),
            typical=float(farthest + slack),
        )

    @property
    def low(self) -> np.ndarray:
        return self.least - FAR * self.scale

    @property
    def high(self) -> np.ndarray:
        return self.most + FAR * self.scale

    def far(self, values: np.ndarray) -> np.ndarray:
        """Samples × markers."""
        return (values < self.low) | (values > self.high)

    def off_scale(self, values: np.ndarray) -> np.ndarray:
        """The samples that get no call."""
        counts = (~np.isnan(values)).sum(axis=1)
        as_a_whole = _median_distance((values - self.mean) / self.scale) > self.typical
        return as_a_whole | (self.far(values).sum(axis=1) > TOO_MANY_FAR * counts)

    def shifted(self, values: np.ndarray) -> np.ndarray:
        """The markers whose mean or spread in a cohort no mix of the study's outcomes gives."""
        new = pd.DataFrame(values / self.scale)
        counts = new.count()
        # Values in smaller units, or logged, can sit inside the range and still be all alike.
        slack = np.maximum(SHIFTED, 3 * np.sqrt(1 / counts + 1 / self.smallest_group))
        means = new.mean()
        spreads = new.std()
        shifted = (means < self.lowest_mean - slack) | (means > self.highest_mean + slack)
        stretched = (spreads > STRETCHED) | (spreads < self.least_spread / STRETCHED)
        return ((shifted | stretched) & (counts >= FEWEST_TO_COMPARE)).to_numpy()


def _median_distance(scores: np.ndarray) -> np.ndarray:
    return pd.DataFrame(np.abs(scores).T).median().fillna(0).to_numpy()
