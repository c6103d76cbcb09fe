"""The experiment behind a table: what is predicted, and which samples belong together."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from efs.outcomes import Classes, Outcome


@dataclass(frozen=True, eq=False)
class Design:
    outcome: Outcome
    subjects: np.ndarray  # samples with the same number stay on one side of every split
    test_mask: np.ndarray | None = None  # the test samples of the data's own split

    @classmethod
    def of(cls, labels: np.ndarray, subjects: np.ndarray | None = None) -> Self:
        return cls(Classes.of(labels), np.arange(len(labels)) if subjects is None else subjects)

    def __len__(self) -> int:
        return len(self.subjects)

    def take(self, rows: np.ndarray) -> "Design":
        test_mask = None if self.test_mask is None else self.test_mask[rows]
        return Design(self.outcome.take(rows), self.subjects[rows], test_mask)

    @property
    def n_subjects(self) -> int:
        return len(np.unique(self.subjects))

    @property
    def subjects_per_stratum(self) -> np.ndarray:
        strata = self.outcome.strata
        return np.bincount(strata[np.unique(self._cells, return_index=True)[1]])

    @property
    def _cells(self) -> np.ndarray:
        """The same number for the samples of one subject in one stratum."""
        return self.subjects * len(self) + self.outcome.strata

    @property
    def smallest_class(self) -> tuple[str, int]:
        """Its name, and how many subjects it has."""
        sizes = self.subjects_per_stratum[self.outcome.strata]
        return self.outcome.labels[sizes.argmin()], int(sizes.min())

    def subject_strata(self) -> tuple[np.ndarray, np.ndarray]:
        """Each sample's subject from 0, and each subject's rarest stratum, the rarest as 0."""
        subject = np.unique(self.subjects, return_inverse=True)[1]
        rarity = np.argsort(np.argsort(self.subjects_per_stratum, kind="stable"))
        stratum = np.full(subject.max() + 1, len(rarity))
        np.minimum.at(stratum, subject, rarity[self.outcome.strata])
        return subject, stratum
