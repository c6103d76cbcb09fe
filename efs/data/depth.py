"""Whether the samples' overall level follows the class."""

import numpy as np
import pandas as pd
import scipy  # scipy.stats is slow to import, and so loads only when a file needs it

from efs.data.dataset import Dataset
from efs.data.options import PreparationKind
from efs.data.preparation.depth import MedianRatio
from efs.wording import quoted

FEWEST_FEATURES = 20
FALSE_ALARM = 0.01
STRONG = 0.2  # of a typical feature's standard deviation; less, no short panel can pick up
MOST_SAMPLES = 1000


def uneven_depth(
    dataset: Dataset, rows: np.ndarray, kind: PreparationKind, fewest: int = FEWEST_FEATURES
) -> str | None:
    """The difference in words, if there is one among these samples."""
    if len(dataset.features) < fewest or dataset.outcome is None:
        return None
    rows = np.array(sorted(rows, key=dataset.samples.__getitem__)[:: len(rows) // MOST_SAMPLES + 1])
    every = np.arange(len(dataset.features))
    ratio = MedianRatio.fit(dataset.values, rows, every, logged=kind == "none")
    levels = pd.Series(ratio.levels(dataset.values)[rows], dtype=float)
    if blocks := dataset.design.blocks:  # what goes with the sites is taken out with them
        levels = pd.Series(blocks.take(rows).centred(levels.to_numpy()))
    by_subject = levels.groupby([dataset.categories[rows], dataset.design.subjects[rows]]).mean()
    classes = {str(name): part for name, part in by_subject.groupby(level=0) if len(part) > 1}
    if len(classes) < 2:
        return None
    means = pd.Series({name: part.mean() for name, part in classes.items()})
    reference = pd.DataFrame(dataset.values[np.ix_(rows, ratio.columns)])
    logs = reference if ratio.logged else np.log2(reference.where(reference > 0))
    spread = logs.std().median()
    # Some true markers move each sample's median, but hardly the median of the differences.
    by_class = logs.groupby(dataset.categories[rows]).mean()
    typical = (by_class.loc[means.idxmax()] - by_class.loc[means.idxmin()]).median()
    gap = means.max() - means.min()
    # Of two classes, twice the deviation is their gap.
    if not min(2 * means.std(ddof=0), typical) > STRONG * spread:
        return None
    if any(part.std() for part in classes.values()) and not (
        scipy.stats.f_oneway(*classes.values()).pvalue < FALSE_ALARM
    ):
        return None
    much = f"{gap:.2g}" if ratio.logged else f"{2**gap - 1:.0%}"
    high = quoted(str(means.idxmax()))
    low = quoted(str(means.idxmin()))
    return f"A typical feature is {much} higher in {high} than in {low}"
