"""Each site's offset in each feature."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from efs.data.design import Design
from efs.data.differences import means_by
from efs.data.preparation.scaling import Scaling
from efs.outcomes.base import Blocks

FEWEST_SHRUNK = 4  # sites, which the rule of James and Stein takes


@dataclass(frozen=True, eq=False)
class SiteOffsets:
    names: list[str]
    offsets: np.ndarray  # sites × features

    def words(self, are_left_out: bool) -> str:
        """Describe the step, in a study whose held-out samples may be whole sites."""
        shrunk = ", shrunk towards zero," if len(self.names) >= FEWEST_SHRUNK else ""
        unseen = "held-out samples got their site's offset from training"
        return (
            "Each feature was regressed on the sites with the outcome in the model, and the sites' "
            f"part{shrunk} was subtracted; "
            f"{'a site that was left out got no offset' if are_left_out else unseen}."
        )

    @classmethod
    def fit(cls, values: np.ndarray, design: Design) -> Self:
        """With the outcome in the model: centring alone would take part of its effect out too."""
        assert design.sites is not None
        codes, names = pd.factorize(design.sites)
        members = csr_array((np.ones(len(codes), np.float32), (codes, np.arange(len(codes)))))
        Z = design.outcome.residuals.T.astype(float)
        if design.covariates:
            Z = np.hstack([Z, Scaling.of(design.covariates.values).apply(design.covariates.values)])
        seen = ~np.isnan(values)
        within = np.nan_to_num(values - means_by(members, values)[codes])
        Z_within = Blocks(codes).centred(Z)
        slopes = np.linalg.pinv(Z_within, rcond=1e-5) @ within / np.maximum(seen.mean(axis=0), 0.1)

        counts = members @ seen.astype(np.float32)
        levels = np.nan_to_num(means_by(members, values - Z @ slopes))
        offsets = levels - (counts * levels).sum(axis=0) / np.maximum(counts.sum(axis=0), 1)
        offsets[counts == 0] = 0
        freedom = np.maximum(seen.sum(axis=0) - len(names), 1)
        variance = (np.square(within - Z_within @ slopes) * seen).sum(axis=0) / freedom
        return cls(names.tolist(), _shrunk(offsets, variance / np.maximum(counts, 1)))

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(parts[0].names, np.hstack([part.offsets for part in parts]))

    def take(self, positions: np.ndarray) -> Self:
        return replace(self, offsets=self.offsets[:, positions])

    def apply(self, values: np.ndarray, sites: np.ndarray) -> np.ndarray:
        """An unknown site has no offset."""
        places = pd.Index(self.names).get_indexer(sites)
        return values - np.where(places[:, None] < 0, np.float32(0), self.offsets[places])


def _shrunk(offsets: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """Shrink as James and Stein do, since a small site's own offset is mostly noise."""
    if len(offsets) >= FEWEST_SHRUNK:
        spread = np.square(offsets).sum(axis=0) / (len(offsets) - 3) - errors.mean(axis=0)
        spread = np.maximum(spread, 0)
        offsets = offsets * spread / np.maximum(spread + errors, 1e-30)
    return offsets.astype(np.float32)
