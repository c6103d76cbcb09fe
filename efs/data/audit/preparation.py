"""A preparation that does not suit the values."""

from collections.abc import Iterator

import numpy as np

from efs.data.dataset import Dataset
from efs.data.depth import uneven_depth
from efs.data.preparation.filters import FEWEST
from efs.data.proposal import Sample
from efs.errors import Finding


def preparation_findings(dataset: Dataset, rows: np.ndarray) -> Iterator[Finding]:
    kind = dataset.preparation
    if kind != "none" and Sample.of(dataset.values).looks_logged:
        yield Finding(
            "logged-twice",
            "The values look logged already, and this preparation logs them again. That "
            "squeezes their differences, and makes all negative values alike. Choose no log.",
            "prepare",
        )
    divided = kind == "counts" or dataset.normalise == "median"
    if not divided and (uneven := uneven_depth(dataset, rows, kind)):
        yield Finding(
            "depth",
            f"{uneven}, and that was not divided out. If it comes from depth or loading, any "
            "feature will pass for a marker: normalise by the median to find out.",
            "normalise",
        )
    for which in dataset.options.filters:
        if len(dataset.control_values(which)) < FEWEST[which]:
            yield Finding("no-controls", f"There are too few {which} to filter features by them.")
