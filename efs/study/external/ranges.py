"""Whether new samples' markers look like the study's. The calculator has the same rules."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from efs.data.preparation.scaling import Scaling
from efs.data.preparation.step import bounds

FAR = 3  # standard deviations beyond the training range
TOO_MANY_FAR = 0.25  # share of a sample's markers
FAR_AS_A_WHOLE = 1.5  # standard deviations: the markers' median beyond any training sample's
INFLATED = 2  # times the spread that a marker has without one value
FEWEST_FOR_SLIP = 15  # different values
OFF_SCALE = "far from the study's scale"


@dataclass(frozen=True, eq=False)
class Ranges:
    """Of the training samples' prepared values, with an entry for each of the model's inputs."""

    least: np.ndarray
    most: np.ndarray
    mean: np.ndarray
    scale: np.ndarray
    typical: float  # the most that the median of a sample's markers may lie from their means

    @classmethod
    def of(cls, training: np.ndarray) -> Self:
        scaling = Scaling.of(training)
        farthest = _median_distance((training - scaling.mean) / scaling.scale).max()
        # With one or two markers, that median says no more than their ranges.
        slack = max(FAR_AS_A_WHOLE, FAR / np.sqrt(training.shape[1]))
        least, most = bounds(training)
        return cls(
            least=least,
            most=most,
            mean=scaling.mean,
            scale=scaling.scale,
            typical=float(np.ceil(4 * farthest) / 4 + slack),  # rounded, as it is one sample's
        )

    @property
    def low(self) -> np.ndarray:
        return self.least - FAR * self.scale

    @property
    def high(self) -> np.ndarray:
        return self.most + FAR * self.scale

    def scores(self, values: np.ndarray) -> np.ndarray:
        """Give the values in standard deviations from the study's means."""
        return (values - self.mean) / self.scale

    def far(self, values: np.ndarray) -> np.ndarray:
        """Samples × markers."""
        return (values < self.low) | (values > self.high)

    def off_scale(self, values: np.ndarray) -> np.ndarray:
        """The samples that get no call."""
        counts = (~np.isnan(values)).sum(axis=1)
        as_a_whole = _median_distance(self.scores(values)) > self.typical
        return as_a_whole | (self.far(values).sum(axis=1) > TOO_MANY_FAR * counts)


def without_slips(training: np.ndarray) -> np.ndarray:
    """Blank a value that by itself inflates its marker's spread, as a mistyped cell does."""
    frame = pd.DataFrame(training, dtype=float)
    distances = (frame - frame.median()).abs()
    is_farthest = distances.rank(method="first", ascending=False) == 1
    is_inflated = frame.std() > INFLATED * frame.mask(is_farthest).std()
    is_slip = is_farthest & (is_inflated & (frame.nunique() >= FEWEST_FOR_SLIP))
    return np.where(is_slip, np.nan, training)


def _median_distance(scores: np.ndarray) -> np.ndarray:
    return pd.DataFrame(np.abs(scores).T).median().fillna(0).to_numpy()
