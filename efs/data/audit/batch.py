"""Batches and sites that follow the class."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from efs.data.dataset import Dataset
from efs.data.facts.sites import is_confounded, sites_of
from efs.errors import Finding
from efs.wording import quoted


def batch_tables(
    dataset: Dataset, rows: np.ndarray, subjects: np.ndarray
) -> dict[str, pd.DataFrame]:
    """Batches × classes, for each column of batches that can be checked."""
    labels = dataset.categories
    tables = {}
    for fact in dataset.facts.having("site"):
        heading = fact.heading
        batch = sites_of(fact)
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
        if fully or is_confounded(counts.to_numpy()):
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
