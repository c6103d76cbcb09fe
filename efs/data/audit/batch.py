"""Batches and sites that follow the class."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import scipy  # scipy.stats is slow to import, and so loads only when a file needs it

from efs.data.dataset import Dataset
from efs.data.facts.sites import sites_of
from efs.errors import Finding
from efs.wording import quoted

FALSE_ALARM = 0.002  # the chance that one check cries wolf on a sound file
STRONG = 0.3  # Cramér's V
SHUFFLES = 1999


def batch_tables(
    dataset: Dataset, rows: np.ndarray, subjects: np.ndarray
) -> dict[str, pd.DataFrame]:
    """Batches × classes, for each column of batches that can be checked."""
    labels = dataset.groups
    tables = {}
    for heading in dataset.batch_columns:
        batch = sites_of(dataset.sample_annotations[heading])
        frame = pd.DataFrame({"batch": batch, "class": labels, "subject": subjects}).iloc[rows]
        # A subject's further samples in the same batch are no further evidence.
        known = frame.drop_duplicates()
        counts = pd.crosstab(known["batch"], known["class"])
        if min(counts.shape) > 1 and len(counts) <= max(len(known) / 2, counts.shape[1]):
            tables[heading] = counts
    return tables


def batch_findings(tables: dict[str, pd.DataFrame], word: str) -> Iterator[Finding]:
    for heading, counts in tables.items():
        total = counts.to_numpy().sum()
        fully = ((counts > 0).sum(axis=1) == 1).all()
        if fully or _are_associated(counts.to_numpy()):
            shares = counts.div(counts.sum(axis=1), axis=0)
            excess = (shares - counts.sum() / total).mul(np.sqrt(counts.sum(axis=1)), axis=0)
            level, name = excess.stack().idxmax()
            yield Finding(
                "batch",
                f"{quoted(heading)} follows the {word}{' exactly' if fully else ''}: "
                f"{shares.loc[level, name]:.0%} of {quoted(str(level))} is {quoted(str(name))}, "
                f"against {counts[name].sum() / total:.0%} overall. Any marker may be a "
                "batch effect, and the accuracy may not hold elsewhere. Nothing was corrected; "
                "confirm the panel on samples that were processed together.",
                "site",
            )


def _are_associated(counts: np.ndarray) -> bool:
    expected = scipy.stats.contingency.expected_freq(counts)

    def chi_square(tables: np.ndarray) -> np.ndarray:
        return ((tables - expected) ** 2 / expected).sum(axis=(-2, -1))

    if chi_square(counts) < STRONG**2 * counts.sum() * (min(counts.shape) - 1):
        return False
    if counts.size > 2000:
        return bool(scipy.stats.chi2_contingency(counts).pvalue < FALSE_ALARM)
    # Small classes make the usual approximation far too eager, so shuffle instead.
    shuffled = scipy.stats.random_table(counts.sum(axis=1), counts.sum(axis=0), seed=0).rvs(
        SHUFFLES
    )
    as_strong = (chi_square(shuffled) >= chi_square(counts) - 1e-9).sum()
    return bool((as_strong + 1) / (SHUFFLES + 1) <= 5 * FALSE_ALARM)
