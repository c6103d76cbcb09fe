"""What a study remembers of its data: names and labels, but no measurements."""

from dataclasses import dataclass, replace

import numpy as np

from efs.data.audit import Audit
from efs.data.dataset import Dataset
from efs.data.options import ReadOptions
from efs.study.cohort import Cohort


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    files: dict[str, str]
    options: ReadOptions  # with the preparation that was used
    checksum: str
    label_name: str
    classes: list[str]
    samples: list[str]  # those analysed
    groups: np.ndarray
    group_name: str | None
    features: list[str]  # all of the data set's
    descriptions: list[str]

    @classmethod
    def of(cls, dataset: Dataset, findings: Audit, cohort: Cohort) -> "Source":
        return cls(
            name=dataset.name,
            files=dataset.files,
            options=replace(dataset.options, prepare=dataset.preparation),
            checksum=dataset.checksum,
            label_name=dataset.label_name,
            classes=cohort.classes,
            samples=[dataset.samples[row] for row in cohort.rows],
            groups=cohort.groups,
            group_name=findings.group_name,
            features=dataset.features,
            descriptions=dataset.descriptions,
        )

    def is_of(self, dataset: Dataset, findings: Audit) -> bool:
        """Whether this is the study's data, to be prepared and grouped in the same way."""
        return (
            dataset.checksum == self.checksum
            and dataset.preparation == self.options.prepare
            and set(dataset.options.restore) == set(self.options.restore)
            and np.array_equal(findings.groups[findings.rows], self.groups)
        )
