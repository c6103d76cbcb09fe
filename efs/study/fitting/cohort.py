"""A data set as the methods see it: class numbers, subjects, and what the audit let through."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from efs.data.audit import Audit
from efs.data.dataset import Dataset
from efs.data.design import Design
from efs.data.preparation.fitted import Preparation, fit_preparation
from efs.data.preparation.recipe import Recipe
from efs.errors import InputError
from efs.methods.baseline import Baseline
from efs.methods.task import NetworkSettings, Task
from efs.outcomes import Classes
from efs.wording import listed


@dataclass(frozen=True, eq=False)
class Cohort:
    """Rows are counted among the analysed samples; columns are always those of the data set."""

    values: np.ndarray  # the data set's own matrix, never copied
    rows: np.ndarray  # where in it each analysed sample is
    columns: np.ndarray  # the features that may be chosen
    recipes: tuple[Recipe, ...]
    design: Design
    excluded: tuple[int, ...] = ()  # usable features that the user does not want
    pinned: tuple[int, ...] = ()  # features that the user wants in the panel, and that are usable

    @classmethod
    def of(cls, dataset: Dataset, audited: Audit) -> "Cohort":
        if dataset.outcome is None:
            raise InputError(f"{dataset.name} has no classes. Name the label column.")
        rows = audited.rows
        design = replace(dataset.design, subjects=audited.subjects).take(rows)
        design = replace(design, outcome=design.outcome.present())
        if design.outcome.kind == "classes" and design.outcome.n_outputs < 2:
            raise InputError(f"{dataset.name} needs two classes with two or more samples each.")
        audited.require_features()
        return cls(dataset.values, rows, audited.columns, dataset.recipes, design)

    def steered(self, dataset: Dataset, pinned: Sequence[str], excluded: Sequence[str]) -> "Cohort":
        column = {name: i for i, name in enumerate(dataset.features)}
        if unknown := [name for name in (*pinned, *excluded) if name not in column]:
            raise InputError(f"{dataset.name} has no feature {listed(unknown)} to pin or exclude.")
        columns = np.setdiff1d(self.columns, [column[name] for name in excluded])
        if not columns.size:
            raise InputError("No feature is left to analyse: all that can be used are excluded.")
        left_out = tuple(np.setdiff1d(self.columns, columns).tolist())
        cohort = replace(self, columns=columns, excluded=left_out)
        if not pinned:
            return cohort
        pins = np.intersect1d(cohort.usable(), [column[name] for name in pinned])
        return replace(cohort, pinned=tuple(map(int, pins)))

    def unsteered(self) -> "Cohort":
        columns = np.union1d(self.columns, self.excluded).astype(int)
        return replace(self, columns=columns, excluded=(), pinned=())

    def usable(self) -> np.ndarray:
        """The columns that the final fit, to all samples, can rank."""
        return self.preparation_of(self.everyone).columns

    def is_pinned(self, preparation: Preparation) -> np.ndarray:
        return np.isin(preparation.columns, self.pinned)

    @property
    def everyone(self) -> np.ndarray:
        return np.arange(len(self.rows))

    def prepare(self, training: np.ndarray, seed: int, settings: NetworkSettings) -> "Prepared":
        """Learn the preparation, and the covariates' part, from these rows."""
        preparation = self.preparation_of(training)
        X = preparation.apply(self.values, self.rows[training])
        task, order = Task.arranged(X, self.design.take(training), seed, settings)
        baseline = Baseline.fit(X, task.design) if task.design.covariates else None
        if baseline:
            task = replace(task, design=baseline.applied(X, task.design))
        return Prepared(self, task, preparation.take(order), baseline)

    def preparation_of(self, rows: np.ndarray) -> Preparation:
        strata = self.design.outcome.strata[rows]
        return fit_preparation(self.values, self.rows[rows], self.columns, self.recipes, strata)


@dataclass(frozen=True, eq=False)
class Prepared:
    """Training rows as a task. The preparation's `columns` say which the task's columns are."""

    cohort: Cohort
    task: Task
    preparation: Preparation
    baseline: Baseline | None

    def unseen(self, rows: np.ndarray) -> Task:
        """Other rows of the cohort, on the same terms."""
        X = self.preparation.apply(self.cohort.values, self.cohort.rows[rows])
        design = self.cohort.design.take(rows)
        if isinstance(design.outcome, Classes):
            design = replace(
                design, outcome=design.outcome.in_order(self.task.outcome.categories.names)
            )
        return Task(X, self.baseline.applied(X, design) if self.baseline else design)
