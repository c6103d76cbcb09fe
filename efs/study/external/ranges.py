"""Whether new samples' markers look like the study's. The calculator has the same rules."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from efs.data.design import Design
from efs.data.preparation.scaling import Scaling
from efs.errors import Finding
from efs.study.external.rescaling import FEWEST_TO_RESCALE
from efs.study.external.transfer import Transfer
from efs.wording import counted, listed

FAR = 3  # standard deviations beyond the training range
TOO_MANY_FAR = 0.25  # share of a sample's markers
FAR_AS_A_WHOLE = 1.5  # standard deviations: the markers' median beyond any training sample's
SHIFTED = 0.5  # standard deviations beyond what any mix of the study's outcomes would give
MANY = 0.1  # share of the markers
STRETCHED = 3  # ratio of two spreads
OFF_SCALE = "no call: far from the study's scale"


@dataclass(frozen=True, eq=False)
class Ranges:
    """Of the training samples' prepared values."""

    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray
    scale: np.ndarray
    typical: float  # the most that the median of a sample's markers may lie from their means

    @classmethod
    def of(cls, training: np.ndarray) -> Self:
        scaling = Scaling.of(training)
        reach = FAR * scaling.scale
        farthest = _median_distance((training - scaling.mean) / scaling.scale).max()
        low = np.nanmin(training, axis=0) - reach
        high = np.nanmax(training, axis=0) + reach
        # With one or two markers, that median says no more than their ranges.
        slack = max(FAR_AS_A_WHOLE, FAR / np.sqrt(training.shape[1]))
        return cls(low, high, scaling.mean, scaling.scale, float(farthest + slack))

    def far(self, values: np.ndarray) -> np.ndarray:
        """Samples × markers."""
        return (values < self.low) | (values > self.high)

    def off_scale(self, values: np.ndarray) -> np.ndarray:
        """The samples that get no call."""
        counts = (~np.isnan(values)).sum(axis=1)
        as_a_whole = _median_distance((values - self.mean) / self.scale) > self.typical
        return as_a_whole | (self.far(values).sum(axis=1) > TOO_MANY_FAR * counts)


def _median_distance(scores: np.ndarray) -> np.ndarray:
    return pd.DataFrame(np.abs(scores).T).median().fillna(0).to_numpy()


def shifted_markers(values: np.ndarray, training: np.ndarray, design: Design) -> np.ndarray:
    """Those whose mean or spread in the new cohort no mix of the study's outcomes would give."""
    scale = Scaling.of(training).scale
    new = pd.DataFrame(values / scale)
    groups = pd.DataFrame(training / scale).groupby(design.outcome.categories.y)
    counts = new.count()
    # Values in smaller units, or logged, can sit inside the range and still be all alike.
    slack = np.maximum(SHIFTED, 3 * np.sqrt(1 / counts + 1 / groups.size().min()))
    means = new.mean()
    spreads = new.std()
    shifted = (means < groups.mean().min() - slack) | (means > groups.mean().max() + slack)
    stretched = (spreads > STRETCHED) | (spreads < groups.std().min() / STRETCHED)
    return ((shifted | stretched) & (counts >= FEWEST_TO_RESCALE)).to_numpy()


def checks_of(
    new: Transfer, training: np.ndarray, design: Design, samples: np.ndarray
) -> tuple[np.ndarray, list[Finding]]:
    """For each sample "ok", a doubt, or "no call" and why. `training` is of the markers found."""
    names = np.array([m.name for m in new.markers])[new.found]
    ranges = Ranges.of(training)
    far = ranges.far(new.values)
    off_scale = ranges.off_scale(new.values)
    shifted = shifted_markers(new.values, training, design)
    gaps = np.isnan(new.values).sum(axis=1)

    checks = np.full(len(samples), "ok", object)
    checks[gaps > 0] = [f"{counted(count, 'marker')} missing" for count in gaps[gaps > 0]]
    findings = []
    if shifted.mean() >= MANY or off_scale.mean() > 0.5:
        checks[:] = "the cohort's scale differs from the study's"
        text = (
            f"The scales differ: values of {listed(names[shifted | far.any(axis=0)])} lie far from "
            "the training range, or are shifted or spread otherwise. Give the study's units, or "
            "rescale within the new cohort."
        )
        findings.append(Finding("scale", text, "rescale"))
    for row in np.flatnonzero(far.any(axis=1)):
        checks[row] = f"{listed(names[far[row]], 3)} far from the study's range"
    checks[off_scale] = OFF_SCALE
    if off_scale.any():
        text = (
            f"No call is made for {listed(samples[off_scale])}: the markers lie far from the "
            "training range. Check that the units, platform and normalisation are the study's."
        )
        findings.append(Finding("far", text))
    for reason in dict.fromkeys(filter(None, new.unanswered)):
        checks[new.unanswered == reason] = f"no call: {reason}"
        text = f"No answer is given for {listed(samples[new.unanswered == reason])}: {reason}."
        findings.append(Finding("gaps", text))
    return checks, [*findings, *(Finding("gaps", text) for text in _gaps(new, names, samples))]


def _gaps(new: Transfer, names: np.ndarray, samples: np.ndarray) -> Iterator[str]:
    missing = np.isnan(new.values)
    blank = missing.all(axis=1)
    if new.undetected and len(samples) >= FEWEST_TO_RESCALE:
        yield (
            f"No new sample has a value for {listed(new.undetected)}. As in the study, that counts "
            "as not detected; if it was not measured, the answers mean little."
        )
    if gappy := samples[missing.any(axis=1) & ~blank].tolist():
        yield f"Panel values are missing in {listed(gappy)}; the training mean takes their place."
