"""How much of each sample was measured: its sequencing depth, or its loading."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from efs.data.options import PreparationKind
from efs.data.preparation.step import Step, column_sums
from efs.runtime.batches import batches

REFERENCE_FEATURES = 2000


class LibrarySize:
    """Each sample's total count, in millions. It depends on no other sample."""

    def of(self, profiles: np.ndarray) -> np.ndarray:
        totals = [np.nansum(profiles[at], axis=1, dtype=float) for at in batches(*profiles.shape)]
        return (np.maximum(np.concatenate(totals), 1) / 1e6).astype(np.float32)


@dataclass(frozen=True, eq=False)
class MedianRatio:
    """Each sample's median ratio to the training samples' profile; a difference, for logs."""

    columns: np.ndarray
    profile: np.ndarray  # on the log2 scale
    logged: bool  # the values are on that scale already

    @classmethod
    def fit(
        cls, values: np.ndarray, rows: np.ndarray, columns: np.ndarray, kind: PreparationKind
    ) -> Self:
        logged = kind == "none"
        sums = []
        for part in batches(len(columns), len(rows)):
            logs = _logs(values[np.ix_(rows, columns[part])], logged)
            sums.append((column_sums(logs)[0], (~np.isnan(logs)).sum(axis=0)))
        totals, seen = np.hstack(sums)
        profile = totals / np.maximum(seen, 1)
        # Features near the limit of detection are seen only when they happen to be high.
        best = np.lexsort((-profile, -seen))[:REFERENCE_FEATURES]
        best = best[seen[best] >= np.median(seen[best])]
        if kind == "counts":
            profile -= np.log2(LibrarySize().of(values)[rows]).mean()
        return cls(columns[best], profile[best].astype(np.float32), logged)

    def levels(self, profiles: np.ndarray) -> np.ndarray:
        gaps = _logs(profiles.take(self.columns, axis=1), self.logged) - self.profile
        return pd.DataFrame(gaps.T).median().fillna(0).to_numpy(np.float32)

    def of(self, profiles: np.ndarray) -> np.ndarray:
        return self.levels(profiles) if self.logged else np.exp2(self.levels(profiles))


class Divide(Step):
    def apply(self, values: np.ndarray, depths: np.ndarray | None = None) -> np.ndarray:
        assert depths is not None
        return values / depths[:, None]


class Subtract(Step):
    def apply(self, values: np.ndarray, depths: np.ndarray | None = None) -> np.ndarray:
        assert depths is not None
        return values - depths[:, None]


def _logs(values: np.ndarray, logged: bool) -> np.ndarray:
    return values if logged else np.log2(np.where(values > 0, values, np.nan))
