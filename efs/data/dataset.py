"""The samples that a question keeps, with its outcome: what everything else works on."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from efs.data.design import Design
from efs.data.facts.column import Fact
from efs.data.facts.controls import kinds_by_type, kinds_of
from efs.data.facts.covariates import Covariates
from efs.data.facts.facts import Facts
from efs.data.facts.non_classes import control_classes
from efs.data.facts.roles import with_roles
from efs.data.facts.sites import CROSSED, allowed_for, crossed
from efs.data.facts.structure import Structure
from efs.data.facts.subjects import subject_numbers
from efs.data.options import NO_GROUP, ReadOptions
from efs.data.samples import Assay, SampleSet
from efs.outcomes import Classes, Outcome
from efs.wording import counted

FEWEST_WITH_TABLE = 3  # samples of each outcome


@dataclass(frozen=True, eq=False, repr=False)
class Dataset(SampleSet):
    """Measurements as read, with what is known about the samples. Nothing is scaled or filled in.

    Attributes
    ----------
    values : ndarray of float32, samples × features
        NaN is a missing value.
    samples, features : list of str
        Their names, each of which comes once.
    labels : ndarray of str, or None
        Each sample's class; None for another outcome, or none at all.
    warnings : tuple of str
        What was met on reading.
    """

    outcome: Outcome | None = None
    everyone: SampleSet | None = None  # of whom the question was asked; None if made in memory
    causes: np.ndarray | None = None  # for each of those, why it was left out; "" if it was kept

    @classmethod
    def of(
        cls,
        everyone: SampleSet,
        causes: np.ndarray,
        options: ReadOptions,
        outcome: Outcome | None = None,
    ) -> "Dataset":
        """Keep the samples that have no cause to be left out."""
        kept = everyone.take(np.flatnonzero(causes == ""))
        read = {each.name: getattr(kept, each.name) for each in fields(SampleSet)}
        read["options"] = options
        return cls(**read, outcome=outcome, everyone=everyone, causes=causes)

    def __repr__(self) -> str:
        size = f"{counted(len(self.samples), 'sample')} × {counted(len(self.features), 'feature')}"
        outcome = "none" if self.outcome is None else f"{self.outcome.name} ({self.outcome.kind})"
        return f"<Dataset {self.name!r}: {size}; outcome: {outcome}>"

    @property
    def labels(self) -> np.ndarray | None:
        return self.outcome.labels if isinstance(self.outcome, Classes) else None

    @property
    def label_name(self) -> str:
        """The heading of the outcome."""
        return "class" if self.outcome is None else self.outcome.name

    @property
    def classes_as_read(self) -> dict[str, int]:
        """Each class has its size here as in the file, before any was merged or dropped."""
        facts = (self.everyone or self).facts
        return {} if self.labels is None else Counter(filter(None, facts[self.label_name].labels))

    @property
    def left_out(self) -> dict[str, int]:
        """The files' other samples are counted by their cause."""
        return Counter(filter(None, () if self.causes is None else self.causes))

    def take(self, rows: np.ndarray) -> Self:
        outcome = None if self.outcome is None else self.outcome.take(rows).present()
        return replace(super().take(rows), outcome=outcome)

    def only_table(self, number: int) -> Self:
        """View one of several tables as if it were the only one, with the samples that have it."""
        if not self.tables:
            return self
        everyone = self.everyone and self.everyone.only_table(number)
        part = replace(super().only_table(number), everyone=everyone)
        return part.take(np.flatnonzero(self.has_table[:, number]))

    @cached_property
    def usable_tables(self) -> np.ndarray:
        """Whether each was measured in some samples of every outcome."""
        is_sample = self.control_kinds == ""
        counts = pd.DataFrame(self.has_table[is_sample]).groupby(self.categories[is_sample])
        is_enough = counts.sum().ge(FEWEST_WITH_TABLE)[counts.size() >= FEWEST_WITH_TABLE]
        return is_enough.all().to_numpy()

    @property
    def subject_column(self) -> str | None:
        return subject.heading if (subject := self.facts.first("subject")) else None

    @cached_property
    def site_facts(self) -> list[Fact]:
        """The columns of sites and batches that are allowed for."""
        batches = self.facts.having("site")[: 1 if self.options.site else None]
        return allowed_for(batches, self.categories)

    @property
    def site_column(self) -> str | None:
        return CROSSED.join(fact.heading for fact in self.site_facts) or None

    @cached_property
    def control_kinds(self) -> np.ndarray:
        """For each sample that is a QC pool, a blank or a calibrator, which; for the rest, ""."""
        kinds = _control_kinds(self, self.categories)
        return np.where(
            kinds == "", control_classes(self.categories, self.values, self.facts), kinds
        )

    def control_values(self, kind: str) -> np.ndarray:
        """Gather the QC pools or the blanks, with those that were left out for lack of a class."""
        values = self.values[self.control_kinds == kind]
        if self.everyone is None:
            return values
        kinds = _control_kinds(self.everyone, self.everyone.samples)
        return np.vstack([values, self.everyone.values[(kinds == kind) & (self.causes != "")]])

    @property
    def options_used(self) -> ReadOptions:
        """With each preparation, species and any visits spelt out, proposed or not."""
        visit = self.facts.first("visit") if self.options.baseline else None
        first, *others = self.assays
        options = replace(
            self.options,
            **self._spelt_out(first),
            visit=visit.heading if visit else self.options.visit,
        )
        by_table = {
            each.name: options.by_table.get(each.name, {}) | self._spelt_out(each)
            for each in others
        }
        return replace(options, by_table=by_table)

    def _spelt_out(self, assay: Assay) -> dict[Any, Any]:
        recipe = assay.recipe
        return {
            "species": self.table_species[self.assays.index(assay)],
            "prepare": recipe.kind,
            "missing": recipe.missing,
            "normalise": recipe.normalise,
            "reference": [self.bare_features[column] for column in recipe.reference],
        }

    @cached_property
    def design(self) -> Design:
        """As the files state it; the audit also joins duplicates. No outcome is one blank class."""
        n = len(self.samples)
        subject = self.facts.first("subject")
        grouped = subject and self.options.group != NO_GROUP
        covariates = self.facts.having("covariate")
        return Design(
            outcome=Classes.of(np.full(n, "")) if self.outcome is None else self.outcome,
            subjects=subject_numbers(subject) if subject and grouped else np.arange(n),
            test_mask=self._test_mask(),
            covariates=Covariates.of(covariates) if covariates else None,
            sites=crossed(self.site_facts) if self.site_facts else None,
            tables=tuple(self.tables),
            missing_tables=self._missing_tables(),
        )

    def _missing_tables(self) -> np.ndarray | None:
        if not self.tables:
            return None
        missing_tables = (~self.has_table & self.usable_tables) @ 2 ** np.arange(len(self.assays))
        return missing_tables if missing_tables.any() else None

    def _test_mask(self) -> np.ndarray | None:
        if not (split := self.facts.first("split")):
            return None
        mask = np.array([text.lower() == "test" for text in split.written])
        return mask if 0 < mask.sum() < len(mask) else None

    @property
    def categories(self) -> np.ndarray:
        """Each sample's class or, for another outcome, the part of its range that it is in."""
        return (
            np.full(len(self.samples), "")
            if self.outcome is None
            else self.outcome.categories.labels
        )

    @cached_property
    def checksum(self) -> str:
        """SHA-256 of the values, names and design, whatever the format and the order of samples."""
        rows = np.argsort(self.samples)
        names = [sorted(self.samples), self.features, self.design.take(rows).checksum]
        return self._digest(names, rows)

    @cached_property
    def checksum_of_format_1(self) -> str:
        labels = None if self.labels is None else self.labels.tolist()
        return self._digest([self.samples, self.features, labels], range(len(self.samples)))

    def _digest(self, names: list, rows: Iterable[int]) -> str:
        digest = hashlib.sha256(json.dumps(names).encode())
        for row in rows:
            digest.update(self.values[row].tobytes())
        return digest.hexdigest()


def _control_kinds(samples: SampleSet, names: Iterable[str]) -> np.ndarray:
    """Go by a column such as "Sample type", or else by these classes or names."""
    notes = {heading: fact.written for heading, fact in samples.facts.items()}
    by_type = kinds_by_type(notes, len(samples.samples))
    return np.where(by_type == "", kinds_of(names), by_type)


def with_facts(dataset: Dataset, facts: Facts, asks: bool = False) -> Dataset:
    """With these facts, each in the role that the data set's options and values give it."""
    outcome = dataset.outcome
    options = dataset.options
    structure = None if outcome is None else Structure(dataset.values, dataset.samples, outcome)
    decided = dataset.layout
    if decided and options.group == decided.id_column and not facts.find(options.group):
        options = replace(options, group=NO_GROUP)  # each sample is a subject of its own
    numbers = decided.not_features if decided else ()
    return replace(dataset, facts=with_roles(facts, options, structure, numbers, asks))
