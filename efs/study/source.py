"""What a study remembers of its data: names and labels, but no measurements."""

from dataclasses import dataclass, replace

import numpy as np

from efs.data.audit import Audit
from efs.data.dataset import Dataset
from efs.data.design import Design
from efs.data.options import ReadOptions
from efs.study.cohort import Cohort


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

    @classmethod
    def of(cls, dataset: Dataset, audited: Audit, cohort: Cohort) -> "Source":
        return cls(
            name=dataset.name,
            files=dataset.files,
            options=replace(dataset.options, prepare=dataset.preparation),
            checksum=dataset.checksum,
            label_name=dataset.label_name,
            samples=[dataset.samples[row] for row in cohort.rows],
            subject_column=audited.subject_column,
            features=dataset.features,
            descriptions=dataset.descriptions,
        )

    def is_of(self, dataset: Dataset, audited: Audit, design: Design) -> bool:
        """Whether this is the study's data, to be prepared and grouped in the same way."""
        return (
            dataset.checksum == self.checksum
            and dataset.preparation == self.options.prepare
            and set(dataset.options.restore) == set(self.options.restore)
            and np.array_equal(audited.subjects[audited.rows], design.subjects)
        )
