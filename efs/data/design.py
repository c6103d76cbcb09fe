"""The experiment behind a table: what is predicted, and which samples belong together."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from typing import Self

import numpy as np
import pandas as pd

from efs.data.facts.covariates import Covariates
from efs.data.question import Question
from efs.outcomes import Classes, Outcome, Survival, Values
from efs.outcomes.base import Blocks
from efs.wording import counted, listed, quoted

FEWEST_PAIRS = 5  # that are worth more than any number of single samples of one class


@dataclass(frozen=True, eq=False)
class Design:
    outcome: Outcome
    subjects: np.ndarray  # samples with the same number stay on one side of every split
    test_mask: np.ndarray | None = None  # the test samples of the data's own split
    covariates: Covariates | None = None
    sites: np.ndarray | None = None  # each sample's, by name
    tables: tuple[str, ...] = ()  # the names of several
    missing_tables: np.ndarray | None = None  # if any lacks one: bit k is set for lacking table k

    @classmethod
    def of(cls, labels: np.ndarray, subjects: np.ndarray | None = None) -> Self:
        return cls(Classes.of(labels), np.arange(len(labels)) if subjects is None else subjects)

    def __len__(self) -> int:
        return len(self.subjects)

    def take(self, rows: np.ndarray) -> "Design":
        test_mask = None if self.test_mask is None else self.test_mask[rows]
        covariates = self.covariates and self.covariates.take(rows)
        subjects = pd.factorize(self.subjects[rows])[0]
        sites = None if self.sites is None else self.sites[rows]
        missing_tables = None if self.missing_tables is None else self.missing_tables[rows]
        outcome = self.outcome.take(rows)
        return Design(outcome, subjects, test_mask, covariates, sites, self.tables, missing_tables)

    @property
    def site_rows(self) -> list[np.ndarray]:
        """In the order of their first samples, so that what sites are called plays no part."""
        if self.sites is None:
            return []
        return [np.flatnonzero(self.sites == site) for site in pd.unique(self.sites)]

    @cached_property
    def blocks(self) -> Blocks | None:
        """Within which samples are compared: those of one site that have the same tables."""
        keys = [
            pd.factorize(key)[0] for key in (self.sites, self.missing_tables) if key is not None
        ]
        if not keys:
            return None
        return Blocks(pd.factorize(keys[0] * len(self) + keys[-1])[0])

    def having(self, tables: Iterable[int]) -> np.ndarray:
        """Which samples have all of these tables, by their numbers."""
        if self.missing_tables is None:
            return np.ones(len(self), bool)
        return self.missing_tables & sum(2**number for number in tables) == 0

    @property
    def can_be_learned_from(self) -> bool:
        """With some subjects of every class."""
        if not len(self) or self.outcome.present().n_outputs < self.outcome.n_outputs:
            return False
        return self.outcome.varies and self.limiting_group[1] > 1

    @property
    def is_confounded(self) -> bool:
        """Whether no block's own outcomes differ, so that it cannot be told from the outcome."""
        return bool(self.blocks and not self.outcome.weights_in(self.blocks).any())

    @cached_property
    def cells(self) -> np.ndarray:
        """The same number for replicates: samples of one subject with one outcome."""
        states = np.unique(self.outcome.numbers, axis=0, return_inverse=True)[1].ravel()
        return pd.factorize(self.subjects * len(self) + states)[0]

    @cached_property
    def varies_within(self) -> np.ndarray:
        """For each sample, whether its subject has several outcomes."""
        return pd.Series(self.cells).groupby(self.subjects).transform("nunique").to_numpy() > 1

    @cached_property
    def is_paired(self) -> bool:
        """Whether subjects, taken one by one, hold most of what there is to compare."""
        first = np.unique(self.cells, return_index=True)[1]
        outcome = self.outcome.take(first)
        subjects = Blocks(self.subjects).take(first)
        if isinstance(outcome, Values):
            return bool(np.var(subjects.centred(outcome.y)) > outcome.y.var() / 3)
        if not isinstance(outcome, Classes):
            return False
        states = np.bincount(subjects.codes)
        singles = np.bincount(outcome.y[~self.varies_within[first]], minlength=outcome.n_outputs)
        if np.sum(states > 1) < max(min(max(singles.min(), FEWEST_PAIRS), len(states) / 2), 2):
            return False
        within = subjects.centred(outcome.members)
        return bool(np.linalg.matrix_rank(within, 1e-3) == outcome.n_outputs - 1)

    def within_subjects(self) -> "Design":
        """With a value as its difference from the subject's mean."""
        if not isinstance(self.outcome, Values):
            return self
        y = Blocks(self.subjects).centred(self.outcome.y)
        return replace(self, outcome=replace(self.outcome, y=y))

    @property
    def n_subjects(self) -> int:
        return len(np.unique(self.subjects))

    @property
    def subjects_per_stratum(self) -> np.ndarray:
        strata = self.outcome.strata
        return np.bincount(strata[self.independent_rows()], minlength=strata.max() + 1)

    def independent_rows(self, seed: int = 0) -> np.ndarray:
        """One of each subject in each class, at random: its others are no further evidence."""
        rows = np.random.default_rng(seed).permutation(len(self))
        cells = self.subjects * len(self) + self.outcome.strata * (self.outcome.kind == "classes")
        return np.sort(rows[np.unique(cells[rows], return_index=True)[1]])

    @property
    def checksum(self) -> str:
        tested = None if self.test_mask is None else self.test_mask.tolist()
        parts = [self.outcome.content, self.subjects.tolist(), tested]
        parts += [self.covariates.content] if self.covariates else []
        parts += [] if self.sites is None else [self.sites.tolist()]
        return sha256(json.dumps(parts).encode()).hexdigest()

    @property
    def limiting_group(self) -> tuple[str, int]:
        """What limits the folds, such as the smallest class, and how many subjects it has."""
        return self.outcome.take(self.independent_rows()).limiting_group()

    def subject_strata(self) -> tuple[np.ndarray, np.ndarray]:
        """Each sample's subject from 0, and each subject's rarest stratum, the rarest as 0."""
        subject = np.unique(self.subjects, return_inverse=True)[1]
        rarity = np.argsort(np.argsort(self.subjects_per_stratum, kind="stable"))
        stratum = np.full(subject.max() + 1, len(rarity))
        np.minimum.at(stratum, subject, rarity[self.outcome.strata])
        return subject, stratum


def question_of(design: Design, options: Question) -> str:
    """Put in one sentence what is asked of the samples."""
    outcome = design.outcome
    if isinstance(outcome, Classes):
        names = listed(outcome.names, last="or")
        what = names if outcome.n_outputs <= 4 else f"one of {outcome.n_outputs} classes"
    elif isinstance(outcome, Survival):
        code = options.event_code or ""
        event = quoted(code) if sum(map(str.isalpha, code)) > 3 else "the event"
        what = f"the time to {event} in {quoted(str(options.event))},"
    else:
        what = outcome.title
    text = f"Predict {what} in {counted(len(design), 'sample')}"
    if design.n_subjects < len(design):
        text += f" from {counted(design.n_subjects, 'subject')}"
    if design.sites is not None:
        text += f" at {counted(len(design.site_rows), 'site')}"
    if options.only:
        text += f" {options.subset_in_words}"
    if options.baseline:
        text += f", by the change from {quoted(options.baseline)}"
    if design.covariates:
        text += f", beyond {listed(design.covariates.levels)}"
    return f"{text}."
