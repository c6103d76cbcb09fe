"""Whether new samples' markers look like the study's."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from efs.data.design import Design
from efs.errors import Finding
from efs.study.external.rescaling import FEWEST_TO_RESCALE
from efs.study.external.transfer import Transfer
from efs.study.fitting.panel import Panel
from efs.wording import listed

FAR = 3  # standard deviations beyond the training range
SHIFTED = 0.5  # standard deviations beyond what any mix of the study's outcomes would give
MANY = 0.1  # share of the markers
STRETCHED = 3  # ratio of two spreads


def range_findings(
    new: Transfer, panel: Panel, design: Design, samples: np.ndarray
) -> Iterator[Finding]:
    names = np.array([m.name for m in new.markers])[new.found]
    scale = panel.model.preparation.scaling.scale
    known = pd.DataFrame(panel.training_values / scale)
    values = pd.DataFrame(new.values / scale)
    far = (values.lt(known.min() - FAR) | values.gt(known.max() + FAR)).to_numpy()
    odd = far.any(axis=0)
    counts = values.count()
    groups = known.groupby(design.outcome.categories.y)
    # Values in smaller units, or logged, can sit inside the range and still be all alike.
    slack = np.maximum(SHIFTED, 3 * np.sqrt(1 / counts + 1 / groups.size().min()))
    means = values.mean()
    spreads = values.std()
    shifted = (means < groups.mean().min() - slack) | (means > groups.mean().max() + slack)
    stretched = (spreads > STRETCHED) | (spreads < groups.std().min() / STRETCHED)
    differs = ((shifted | stretched) & (counts >= FEWEST_TO_RESCALE)).to_numpy()
    if differs.mean() >= MANY or far.any(axis=1).mean() > 0.5:
        yield Finding(
            "scale",
            f"The scales differ: values of {listed(names[odd | differs])} lie far from the "
            "training range, or are shifted or spread otherwise. As they stand, the predictions "
            "may mean little. Give the study's units, or rescale within the new cohort.",
            "rescale",
        )
    elif odd.any():
        yield Finding(
            "far",
            f"Values of {listed(names[odd])} lie far from the training range in "
            f"{listed(samples[far.any(axis=1)])}. Check that the units, platform and normalisation "
            "are the same; if not, these predictions mean little.",
        )
    yield from (Finding("gaps", text) for text in _gaps(new, names, samples))


def _gaps(new: Transfer, names: np.ndarray, samples: np.ndarray) -> Iterator[str]:
    missing = np.isnan(new.values)
    if new.undetected and len(samples) >= FEWEST_TO_RESCALE:
        yield (
            f"No new sample has a value for {listed(new.undetected)}. As in the study, that counts "
            "as not detected; if it was not measured, the answers mean little."
        )
    if (blank := missing.all(axis=1)).any():
        yield f"No answer is given for {listed(samples[blank])}: every panel value is missing."
    if not blank.all() and (empty := names[missing.all(axis=0)].tolist()):
        yield f"No new sample has a value for {listed(empty)}; the training mean stands in."
    elif gappy := samples[missing.any(axis=1) & ~blank].tolist():
        yield f"Panel values are missing in {listed(gappy)}; the training mean stands in."
