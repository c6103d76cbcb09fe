"""Sequencing counts become log2(counts per million + 1)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from efs.data.preparation.step import NOTHING_KNOWN, Samples, Step, if_number

MIN_COUNT = 10  # reads that a gene must reach in enough samples
UNEVEN = 1.5  # ratio of two classes' depths


@dataclass(frozen=True, eq=False)
class LogPerMillion(Step):
    offset: np.ndarray

    name = "log-per-million"
    words = "Counts were converted to log2(counts per million + 1)."
    positive = ("offset",)

    @classmethod
    def fit(cls, values: np.ndarray, samples: Samples = NOTHING_KNOWN) -> Self:
        """A shallow class has more zeros, which give it away unless a few reads are added."""
        assert samples.strata is not None and samples.depths is not None
        depths = [np.median(samples.depths[samples.strata == k]) for k in set(samples.strata)]
        offset = MIN_COUNT / min(depths) if max(depths) > UNEVEN * min(depths) else 1
        return cls(np.full(values.shape[1], max(offset, 1), np.float32))

    def described(self) -> str:
        if (offset := self.offset.max(initial=1)) == 1:
            return self.words
        return (
            f"Counts were converted to log2(counts per million + {offset:,.1f}). As depth differed "
            f"with the outcome, that offset was {MIN_COUNT} reads in the shallowest group."
        )

    def apply(self, values: np.ndarray, samples: Samples = NOTHING_KNOWN) -> np.ndarray:
        assert samples.depths is not None
        return np.log2(np.maximum(values / samples.depths[:, None], 0) + self.offset)

    def formula(self, x: str, depth: str, learned: dict[str, str]) -> str:
        return if_number(x, f"LOG(MAX({x}/{depth},0)+{learned['offset']},2)")
