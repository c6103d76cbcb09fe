"""What a study will do, worked out and checked before any long work."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

from efs.data.audit import Audit, audit
from efs.data.dataset import Dataset
from efs.methods.folds import Split
from efs.study.fitting.cohort import Cohort
from efs.study.fitting.cost import fold_seconds
from efs.study.fitting.procedure import Sizes
from efs.study.fitting.splits import rounds
from efs.study.settings import Settings
from efs.study.source import Source


@dataclass(frozen=True, eq=False)
class Plan:
    dataset: Dataset
    audit: Audit
    cohort: Cohort
    settings: Settings
    rounds: list[list[Split]]  # the splits of each repeat
    sizes: Sizes
    source: Source

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings) -> Self:
        settings = settings.for_features(dataset)
        audited = audit(dataset, settings.pinned)
        cohort = Cohort.of(dataset, audited)
        if settings.paired:
            cohort = cohort.paired()
        cohort = cohort.constrained(dataset, settings)
        settings = settings.for_outcome(cohort.design.outcome)
        splits = rounds(cohort.design, settings)
        sizes = Sizes.of(cohort, settings)
        source = Source.of(dataset, audited, cohort.rows, cohort.design, settings)
        return cls(dataset, audited, cohort, settings, splits, sizes, source)

    @property
    def splits(self) -> list[Split]:
        return list(chain(*self.rounds))

    @property
    def without_rivals(self) -> Self:
        return replace(self, settings=replace(self.settings, methods=()))

    def seconds(self, methods: Sequence[str]) -> float:
        """Estimate how long one fold of these methods takes on one core."""
        design = self.cohort.design
        shape = len(design), self.sizes.curve[-1]
        return fold_seconds(shape, design.outcome.n_outputs, methods, self.settings.network)
