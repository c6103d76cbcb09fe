"""What a test counts: one value for each subject or, in a paired design, for each of its states."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from efs.data.design import Design
from efs.data.differences import means_by
from efs.data.preparation.scaling import Scaling
from efs.outcomes import Outcome
from efs.outcomes.base import Blocks


@dataclass(frozen=True, eq=False)
class Units:
    members: csr_array  # units × the design's rows, of 0 and 1
    outcome: Outcome
    covariates: np.ndarray  # standardised, with gaps at the mean
    blocks: np.ndarray  # units are compared within one: a subject if paired, or else a site
    paired: bool
    left_out: int  # rows
    sites: np.ndarray | None = None  # of each unit, by number

    @classmethod
    def of(cls, design: Design) -> Self:
        outcome = design.outcome
        subjects = design.subjects
        first = np.unique(design.cells, return_index=True)[1]
        if design.is_paired:
            kept = np.flatnonzero(design.varies_within[first])
        else:
            kept = _one_each(subjects[first], outcome.strata[first])
        rows = np.flatnonzero(np.isin(design.cells, kept))
        entries = np.ones(len(rows), np.float32), (np.searchsorted(kept, design.cells[rows]), rows)
        members = csr_array(entries, shape=(len(kept), len(design)))
        first = first[kept]

        facts = design.covariates.values if design.covariates else np.zeros((len(design), 0))
        blocks = subjects if design.is_paired else np.zeros(len(design), int)
        if design.sites is not None:
            sites = pd.factorize(design.sites)[0]
            spans_sites = (
                sites[first][np.searchsorted(kept, design.cells[rows])] != sites[rows]
            ).any()
            if design.is_paired or spans_sites or outcome.kind == "survival":
                facts = np.hstack([facts, _where_they_matter(sites, blocks)])
            else:
                blocks = sites
        covariates = np.zeros((len(kept), 0))
        if facts.size:
            covariates = means_by(members, Scaling.of(facts).apply(facts).astype(float))
        blocks = pd.factorize(blocks[first])[0]
        left_out = len(design) - len(rows)
        at = None if design.sites is None else pd.factorize(design.sites[first])[0]
        return cls(members, outcome.take(first), covariates, blocks, design.is_paired, left_out, at)

    def __len__(self) -> int:
        return len(self.blocks)

    def means(self, values: np.ndarray) -> np.ndarray:
        """Average rows × features into units × features. A unit without any value has a gap."""
        return values if len(self) == len(values) else means_by(self.members, values)

    def within_sites(self, values: np.ndarray) -> np.ndarray:
        """Centre units × features on each site's mean, so that no shift counts as spread."""
        if self.sites is None:
            return values
        at_site = csr_array((np.ones(len(self), np.float32), (self.sites, np.arange(len(self)))))
        return values - means_by(at_site, values)[self.sites]


def _where_they_matter(sites: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    """Make a column of 0 and 1 for each site that the blocks do not hold apart already."""
    columns = np.eye(sites.max() + 1)[sites]
    return columns[:, Blocks(blocks).centred(columns).any(axis=0)]


def _one_each(subjects: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Keep one state of each subject. Of several, keep the one that is scarcest so far."""
    single = np.bincount(subjects)[subjects] == 1
    kept = [*np.flatnonzero(single)]
    counts = np.bincount(strata[single], minlength=strata.max() + 1)
    for subject in pd.unique(subjects[~single]):
        kept.append(min(np.flatnonzero(subjects == subject), key=lambda k: counts[strata[k]]))
        counts[strata[kept[-1]]] += 1
    return np.sort(kept)
