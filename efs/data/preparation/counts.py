"""Sequencing counts become log2(counts per million + 1)."""

import numpy as np

from efs.data.preparation.step import Step

MIN_COUNT = 10  # reads that a gene must reach in enough samples


class LogPerMillion(Step):
    def apply(self, values: np.ndarray, depths: np.ndarray | None = None) -> np.ndarray:
        assert depths is not None
        return np.log2(np.maximum(values / depths[:, None], 0) + 1)
