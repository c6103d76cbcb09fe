"""A preparation that does not suit the values."""

from collections.abc import Iterator

import numpy as np

from efs.data.dataset import Dataset
from efs.data.depth import uneven_depth
from efs.data.preparation.filters import FEWEST
from efs.data.sample import Sample
from efs.errors import Finding
from efs.wording import listed


def preparation_findings(dataset: Dataset, rows: np.ndarray) -> Iterator[Finding]:
    kind = dataset.recipe.kind
    if kind in ("counts", "log") and Sample.of(dataset.values).looks_logged:
        yield Finding(
            "logged-twice",
            "The values look logged already, and this preparation logs them again. That "
            "squeezes their differences. Choose no log.",
            "prepare",
        )
    if dataset.recipe.signed:
        text = (
            "Some features are often negative. The log mirrors those values, to keep their order."
        )
        yield Finding("signed-log", text)
    if dataset.recipe.reference:
        genes = listed(dataset.features[column] for column in dataset.recipe.reference)
        yield Finding("reference", f"Each sample is normalised by {genes}.", "reference")
    if dataset.recipe.keeps_level and (uneven := uneven_depth(dataset, rows, kind)):
        yield Finding(
            "depth",
            f"{uneven}, and that was not divided out. If it comes from depth or loading, any "
            "feature will pass for a marker: normalise by the median to find out.",
            "normalise",
        )
    for which in dataset.options.filters:
        if len(dataset.control_values(which)) < FEWEST[which]:
            yield Finding("no-controls", f"There are too few {which} to filter features by them.")
