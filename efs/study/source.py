"""What a study remembers of its data: names, but no measurements."""

from dataclasses import dataclass, replace

import numpy as np

from efs.biology.genes import species_of
from efs.biology.species import Species
from efs.data.audit import Audit
from efs.data.audit.controls import causes_of
from efs.data.dataset import Dataset
from efs.data.design import Design
from efs.data.facts.sites import CROSSED
from efs.data.facts.units import DATE
from efs.data.names import bare, label
from efs.data.options import ReadOptions
from efs.data.participants import Participants, describable, participants_of
from efs.errors import InputError
from efs.study.settings import Settings
from efs.wording import listed, quoted


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    files: dict[str, str]
    options: ReadOptions  # with the preparation that was used
    checksum: str
    label_name: str
    samples: list[str]  # those analysed
    subject_column: str | None
    features: list[str]  # all of the data set's
    descriptions: list[str]
    repeated: tuple[str, ...]  # feature names that the file had more than once
    symbols: list[str]  # one a feature, or empty
    site_column: str | None
    units: dict[str, str]  # of the outcome's and the covariates' columns, where they have one
    tables: dict[str, tuple[int, int]]  # of several, each one's span among the features
    participants: Participants | None  # older studies have none

    def identity(self, design: Design) -> tuple:
        """Gather all that any result depends on, of the data and how they were read."""
        return self.checksum, self.options.for_analysis, self.samples, design.checksum

    def label_of(self, feature: int) -> str:
        return label(self.features[feature], self.symbols[feature], bool(self.tables))

    def description_of(self, feature: int) -> str:
        """Give the feature's description, unless that only repeats its symbol."""
        text = self.descriptions[feature]
        return "" if text == self.symbols[feature] else text

    def tables_of(self, features: np.ndarray) -> list[str]:
        """Name the tables that hold these features, if the study has several."""
        spans = self.tables.items()
        return [name for name, (low, end) in spans if ((features >= low) & (features < end)).any()]

    def alone(self, table: str) -> "Source":
        """Describe the source as if this table were its only one."""
        span = slice(*self.tables[table])
        return replace(
            self,
            features=list(map(bare, self.features[span])),
            symbols=self.symbols[span],
            repeated=tuple(bare(n) for n in self.repeated if n.startswith(f"{table}:")),
            tables={},
            options=self.options.of_table(table, table == next(iter(self.tables))),
        )

    @property
    def table_species(self) -> tuple[Species, ...]:
        """Older studies did not record whose genes a table has, so their names are judged."""
        parts = [self.alone(table) for table in self.tables] or [self]
        return tuple(
            part.options.species or species_of(part.features, part.symbols) for part in parts
        )

    @property
    def known_names(self) -> set[str]:
        """A table of new samples may have the features under these names."""
        return {*self.features, *self.symbols, *map(bare, self.features if self.tables else ())} - {
            ""
        }

    @property
    def site_headings(self) -> list[str]:
        return self.site_column.split(CROSSED) if self.site_column else []

    @property
    def headings(self) -> list[str]:
        """New samples may have these columns of facts."""
        named = self.label_name, self.subject_column, *self.site_headings, *self.options.headings()
        return [heading for heading in named if heading]

    @classmethod
    def of(
        cls, dataset: Dataset, audited: Audit, rows: np.ndarray, design: Design, settings: Settings
    ) -> "Source":
        """Record a data set, of which `rows` were analysed with this design."""
        within = "baselines or samples without one"
        if not dataset.options.baseline:
            within = "unpaired, or averaged with a replicate"
        checked = causes_of(dataset, np.isin(np.arange(len(dataset.samples)), audited.rows))
        left_out = {**dataset.left_out, **checked, within: len(audited.rows) - len(rows)}
        return cls(
            name=dataset.name,
            files=dataset.files,
            options=dataset.options_used,
            checksum=dataset.checksum,
            label_name=dataset.label_name,
            samples=[dataset.samples[row] for row in rows],
            subject_column=audited.subject_column,
            features=dataset.features,
            descriptions=dataset.descriptions,
            repeated=dataset.repeated,
            symbols=dataset.symbols,
            site_column=dataset.site_column,
            tables=dataset.tables,
            participants=described(dataset, rows, design, settings, left_out),
            units={
                fact.heading: fact.unit if fact.is_numeric else DATE
                for role in ("outcome", "covariate")
                for fact in dataset.facts.having(role)
                if (fact.is_numeric and fact.unit)
                or (role == "covariate" and fact.is_written_as_dates)
            },
        )


def described(
    dataset: Dataset,
    rows: np.ndarray,
    design: Design,
    settings: Settings,
    left_out: dict[str, int] | None = None,
) -> Participants:
    """Make Table 1 of these rows, with the facts that the study uses and those that were picked."""
    named = facts_to_describe(dataset.options, settings)
    facts = dataset.with_facts_named((*settings.by, *settings.describe)).facts
    for heading in settings.describe:
        fact = facts.find(heading)
        if not fact or fact.kind not in ("number", "category"):
            others = listed(describable(facts), most=20) or "no others"
            raise InputError(
                f"Table 1 cannot describe {quoted(heading)}, which is no column of numbers or "
                f"categories. The data have {others}: change 'describe' in the settings."
            )
    return participants_of(design, facts.take(rows), left_out, named)


def facts_to_describe(options: ReadOptions, settings: Settings) -> list[str]:
    return [*settings.by, *settings.describe, *(each.heading for each in options.conditions)]
