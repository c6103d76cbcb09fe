"""Sequencing counts become log2(counts per million + 1)."""

import numpy as np

from efs.core.batches import batches
from efs.data.preparation.step import Step

MIN_COUNT = 10  # reads that a gene must reach …
MIN_COUNTED = 0.1  # … in this share of the samples


class LogPerMillion(Step):
    needs_profile = True

    def keeps(self, values: np.ndarray) -> np.ndarray:
        return (values >= MIN_COUNT).mean(axis=0) >= MIN_COUNTED

    def apply(self, values: np.ndarray, libraries: np.ndarray | None = None) -> np.ndarray:
        assert libraries is not None
        return np.log2(np.maximum(values / libraries[:, None], 0) + 1)


def library_sizes(profiles: np.ndarray) -> np.ndarray:
    """Each sample's total count, in millions. It depends on no other sample."""
    totals = [np.nansum(profiles[rows], axis=1, dtype=float) for rows in batches(*profiles.shape)]
    return (np.maximum(np.concatenate(totals), 1) / 1e6).astype(np.float32)
