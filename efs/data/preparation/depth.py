"""How much of each sample was measured: its sequencing depth, or its loading."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from efs.data.preparation.step import NOTHING_KNOWN, Samples, Step, column_sums, if_number
from efs.runtime.batches import batches

REFERENCE_FEATURES = 2000
EVERY_COLUMN = (0, 2**31 - 1)


@dataclass(frozen=True)
class LibrarySize:
    """Each sample's total count, in millions. It depends on no other sample."""

    span: tuple[int, int] = EVERY_COLUMN  # the columns that are summed

    def of(self, profiles: np.ndarray) -> np.ndarray:
        counts = profiles[:, slice(*self.span)]
        totals = [np.nansum(counts[at], axis=1, dtype=float) for at in batches(*counts.shape)]
        return (np.maximum(np.concatenate(totals), 1) / 1e6).astype(np.float32)


@dataclass(frozen=True, eq=False)
class MedianRatio:
    """Each sample's median ratio to the training samples' profile; a difference, for logs."""

    columns: np.ndarray
    profile: np.ndarray  # on the log2 scale
    logged: bool  # the values are on that scale already

    @classmethod
    def fit(
        cls,
        values: np.ndarray,
        rows: np.ndarray,
        columns: np.ndarray,
        logged: bool,
        totals: LibrarySize | None = None,
    ) -> Self:
        """With `totals`, a typical sample's ratio is its total in millions."""
        sums = []
        for part in batches(len(columns), len(rows)):
            logs = _logs(values[np.ix_(rows, columns[part])], logged)
            sums.append((column_sums(logs)[0], (~np.isnan(logs)).sum(axis=0)))
        summed, seen = np.hstack(sums)
        profile = summed / np.maximum(seen, 1)
        # Features near the limit of detection are seen only when they happen to be high.
        best = np.lexsort((-profile, -seen))[:REFERENCE_FEATURES]
        best = best[seen[best] >= np.median(seen[best])]
        if totals:
            profile -= np.log2(totals.of(values)[rows]).mean()
        return cls(columns[best], profile[best].astype(np.float32), logged)

    def levels(self, profiles: np.ndarray) -> np.ndarray:
        gaps = _logs(profiles.take(self.columns, axis=1), self.logged) - self.profile
        if gaps.size and not np.isnan(gaps).any():  # several times as fast as pandas
            return np.median(gaps, axis=1).astype(np.float32)
        return pd.DataFrame(gaps.T).median().fillna(0).to_numpy(np.float32)

    def of(self, profiles: np.ndarray) -> np.ndarray:
        return self.levels(profiles) if self.logged else np.exp2(self.levels(profiles))


class ReferenceGenes(MedianRatio):
    """Each sample's mean of them. One that is missing is taken to stand as it does in training."""

    @classmethod
    def among(cls, values: np.ndarray, rows: np.ndarray, genes: np.ndarray, logged: bool) -> Self:
        profile = np.divide(*column_sums(_logs(values[np.ix_(rows, genes)], logged)))
        return cls(genes, profile.astype(np.float32), logged)

    def levels(self, profiles: np.ndarray) -> np.ndarray:
        gaps = _logs(profiles.take(self.columns, axis=1), self.logged) - self.profile
        return np.divide(*column_sums(gaps.T)).astype(np.float32) + self.profile.mean()


Depth = LibrarySize | MedianRatio


class Divide(Step):
    name = "divide"
    words = "Each sample was divided by its median ratio to the training samples' profile."

    def apply(self, values: np.ndarray, samples: Samples = NOTHING_KNOWN) -> np.ndarray:
        assert samples.depths is not None
        return values / samples.depths[:, None]

    def formula(self, x: str, depth: str, learned: dict[str, str]) -> str:
        return if_number(x, f"{x}/{depth}")


class Subtract(Step):
    name = "subtract"
    words = "Each sample's median difference from the training samples' profile was subtracted."

    def apply(self, values: np.ndarray, samples: Samples = NOTHING_KNOWN) -> np.ndarray:
        assert samples.depths is not None
        return values - samples.depths[:, None]

    def formula(self, x: str, depth: str, learned: dict[str, str]) -> str:
        return if_number(x, f"{x}-{depth}")


class DivideByTotal(Divide):
    words = "Counts were converted to parts per million of each sample's total."


class DivideByReference(Divide):
    words = "Each sample was divided by the geometric mean of its reference genes."


class SubtractReference(Subtract):
    words = "The mean of each sample's reference genes was subtracted."


def _logs(values: np.ndarray, logged: bool) -> np.ndarray:
    return values if logged else np.log2(np.where(values > 0, values, np.nan))
