"""Samples as differences within their subjects: from a baseline, or from the subject's mean."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Differences:
    """Each analysed sample is a mean of measured ones, less a mean of its subject's references."""

    rows: np.ndarray  # the measured samples, in the data set
    own: csr_array  # this and the next are analysed × measured
    reference: csr_array

    @classmethod
    def from_mean(cls, rows: np.ndarray, subjects: np.ndarray, cells: np.ndarray) -> Self:
        """One for each of the `cells`, from 0, against the mean of its subject's cells."""
        own = _members(cells)
        of_cells = _members(subjects[np.unique(cells, return_index=True)[1]])
        return cls(rows, own, of_cells.T @ of_cells @ (own / own.sum(axis=1)[:, None]))

    @classmethod
    def from_baseline(cls, rows: np.ndarray, subjects: np.ndarray, is_baseline: np.ndarray) -> Self:
        """One for each later sample whose subject has a baseline."""
        later = np.flatnonzero(~is_baseline & np.isin(subjects, subjects[is_baseline]))
        own = _members(np.arange(len(rows)))[later]
        return cls(rows, own, csr_array(_members(subjects)[subjects[later]] * is_baseline))

    def __len__(self) -> int:
        return self.own.shape[0]

    @property
    def places(self) -> np.ndarray:
        """For each analysed sample, the place in `rows` of the measured one that names it."""
        return np.asarray(self.own.argmax(axis=1)) if len(self) else np.zeros(0, int)

    @property
    def owners(self) -> np.ndarray:
        """For each measured sample, an analysed one that it is part of."""
        return np.asarray((2 * self.own + self.reference.sign()).argmax(axis=0))

    def take(self, analysed: np.ndarray) -> "Differences":
        own = self.own[analysed]
        reference = self.reference[analysed]
        used = np.flatnonzero((own + reference).sum(axis=0))
        return Differences(self.rows[used], own[:, used], reference[:, used])

    def of(self, values: np.ndarray) -> np.ndarray:
        """From measured × features to analysed × features. It takes two values to differ."""
        result = means_by(self.own, values) - means_by(self.reference, values)
        if (missing := np.isnan(values)).any():
            others = self.reference - self.reference * self.own.sign()
            result[others @ (~missing).astype(np.float32) == 0] = np.nan
        return result.astype(np.float32)

    def sites_among(self, sites: np.ndarray) -> np.ndarray:
        """From the measured samples' sites. A difference between two sites is a site of its own."""
        names = []
        for place, others in zip(self.places, self.reference.tolil().rows, strict=True):
            rest = sorted({*sites[others]} - {sites[place]})
            names.append(" against ".join([sites[place], *rest]))
        return np.array(names)

    def missing_tables_among(self, missing_tables: np.ndarray) -> np.ndarray:
        """A difference lacks each table that any of its samples lacks."""
        used = (self.own + self.reference).tolil().rows
        return np.array([np.bitwise_or.reduce(missing_tables[rows]) for rows in used], int)


def means_by(weights: csr_array, values: np.ndarray) -> np.ndarray:
    """Weighted means of rows, over the values that are present."""
    seen = ~np.isnan(values)
    totals = weights @ seen.astype(np.float32)
    return weights @ np.where(seen, values, 0) / np.where(totals, totals, np.nan)


def _members(groups: np.ndarray) -> csr_array:
    """Groups × samples, of 0 and 1."""
    return csr_array((np.ones(len(groups), np.float32), (groups, np.arange(len(groups)))))
