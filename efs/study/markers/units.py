"""What a test counts: one value for each subject or, in a paired design, for each of its states."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from efs.data.design import Design
from efs.data.preparation.scaling import Scaling
from efs.outcomes import Classes, Outcome, Values

FEWEST_PAIRS = 5  # that are worth more than any number of single samples of one class


@dataclass(frozen=True, eq=False)
class Units:
    members: csr_array  # units × the design's rows, of 0 and 1
    outcome: Outcome
    covariates: np.ndarray  # standardised, with gaps at the mean
    blocks: np.ndarray  # units are compared within one: a subject if paired, else all are one
    paired: bool
    left_out: int  # rows

    @classmethod
    def of(cls, design: Design) -> Self:
        outcome = design.outcome
        subjects = design.subjects
        states = np.unique(outcome.numbers, axis=0, return_inverse=True)[1].ravel()
        cells = pd.factorize(subjects * len(design) + states)[0]
        first = np.unique(cells, return_index=True)[1]
        if paired := _is_paired(outcome.take(first), subjects[first]):
            kept = np.flatnonzero(np.bincount(subjects[first])[subjects[first]] > 1)
        else:
            kept = _one_each(subjects[first], outcome.strata[first])
        rows = np.flatnonzero(np.isin(cells, kept))
        entries = np.ones(len(rows), np.float32), (np.searchsorted(kept, cells[rows]), rows)
        members = csr_array(entries, shape=(len(kept), len(design)))
        first = first[kept]
        covariates = np.zeros((len(kept), 0))
        if design.covariates:
            scaled = Scaling.of(design.covariates.values).apply(design.covariates.values)
            covariates = members @ scaled.astype(float) / members.sum(axis=1)[:, None]
        blocks = pd.factorize(subjects[first] * paired)[0]
        return cls(
            members, outcome.take(first), covariates, blocks, paired, len(design) - len(rows)
        )

    def __len__(self) -> int:
        return len(self.blocks)

    def means(self, values: np.ndarray) -> np.ndarray:
        """From rows × features to units × features. A unit without any value has a gap."""
        if self.members.shape[0] == self.members.shape[1]:
            return values
        seen = ~np.isnan(values)
        counts = self.members @ seen.astype(np.float32)
        return self.members @ np.where(seen, values, 0) / np.where(counts, counts, np.nan)


def _is_paired(outcome: Outcome, subjects: np.ndarray) -> bool:
    """Whether subjects, taken one by one, hold most of what there is to compare."""
    if isinstance(outcome, Values):
        means = pd.Series(outcome.y).groupby(subjects).transform("mean")
        return bool(np.var(outcome.y - means) > outcome.y.var() / 3)
    if not isinstance(outcome, Classes):
        return False
    states = np.bincount(subjects)
    singles = np.bincount(outcome.y[states[subjects] == 1], minlength=outcome.n_outputs)
    if np.sum(states > 1) < min(max(singles.min(), FEWEST_PAIRS), len(states) / 2):
        return False
    within = outcome.members - pd.DataFrame(outcome.members).groupby(subjects).transform("mean")
    return bool(np.linalg.matrix_rank(within, 1e-3) == outcome.n_outputs - 1)


def _one_each(subjects: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """A subject with several states gives the one that is scarcest so far."""
    single = np.bincount(subjects)[subjects] == 1
    kept = [*np.flatnonzero(single)]
    counts = np.bincount(strata[single], minlength=strata.max() + 1)
    for subject in pd.unique(subjects[~single]):
        kept.append(min(np.flatnonzero(subjects == subject), key=lambda k: counts[strata[k]]))
        counts[strata[kept[-1]]] += 1
    return np.sort(kept)
