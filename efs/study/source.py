"""What a study remembers of its data: names, but no measurements."""

from dataclasses import dataclass

import numpy as np

from efs.data.audit import Audit
from efs.data.dataset import Dataset
from efs.data.facts.sites import CROSSED
from efs.data.names import label
from efs.data.options import ReadOptions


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

    def label_of(self, feature: int) -> str:
        return label(self.features[feature], self.symbols[feature])

    @property
    def site_headings(self) -> list[str]:
        return self.site_column.split(CROSSED) if self.site_column else []

    @classmethod
    def of(cls, dataset: Dataset, audited: Audit, rows: np.ndarray) -> "Source":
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
            units={
                fact.heading: fact.unit
                for role in ("outcome", "covariate")
                for fact in dataset.facts.having(role)
                if fact.is_numeric and fact.unit
            },
        )
