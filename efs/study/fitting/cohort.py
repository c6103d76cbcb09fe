"""A data set as the methods see it: class numbers, subjects, and what the audit let through."""

from dataclasses import dataclass, field, replace

import numpy as np

from efs.data.audit import Audit
from efs.data.audit.batch import confounding
from efs.data.audit.visits import changes_from_baseline
from efs.data.candidates import columns_named
from efs.data.dataset import Dataset
from efs.data.design import Design
from efs.data.differences import Differences
from efs.data.preparation.fitted import Preparation, fit_preparation
from efs.data.preparation.recipe import Recipe
from efs.errors import InputError
from efs.methods.covariate_model import CovariateModel
from efs.methods.task import NetworkSettings, Task
from efs.runtime.memo import Memo
from efs.study.settings import Settings


@dataclass(frozen=True, eq=False)
class Cohort:
    """Rows are counted among the analysed samples; columns are always those of the data set."""

    values: np.ndarray  # the data set's own matrix, never copied
    rows: np.ndarray  # where in it each analysed sample is
    columns: np.ndarray  # the features that may be chosen
    recipes: tuple[Recipe, ...]
    design: Design
    differences: Differences | None = None  # if each sample is one, within its subject
    pinned: tuple[int, ...] = ()  # features that the user wants in the panel, and that are usable
    origin: "Cohort | None" = None  # as it was before any feature was excluded or sample paired
    _memo: Memo = field(default_factory=Memo, init=False)

    @classmethod
    def of(cls, dataset: Dataset, audited: Audit) -> "Cohort":
        if dataset.outcome is None:
            raise InputError(f"{dataset.name} has no classes. Name the label column.")
        design = audited.design
        cohort = cls(dataset.values, audited.rows, audited.columns, dataset.recipes, design)
        if changes := changes_from_baseline(dataset, audited.rows):
            cohort = cohort._of_differences(changes, design.take(changes.rows))
        else:
            cohort = replace(cohort, design=design.take(audited.rows))
        design = replace(cohort.design, outcome=cohort.design.outcome.present())
        if design.outcome.kind == "classes" and design.outcome.n_outputs < 2:
            raise InputError(f"{dataset.name} needs two classes with two or more samples each.")
        if design.is_confounded:
            raise confounding(dataset)
        audited.require_features()
        return replace(cohort, design=design)

    def _of_differences(self, differences: Differences, measured: Design) -> "Cohort":
        design = measured.take(differences.places)
        if measured.sites is not None:
            design = replace(design, sites=differences.sites_among(measured.sites))
        if measured.missing_tables is not None:
            design = replace(
                design, missing_tables=differences.missing_tables_among(measured.missing_tables)
            )
        rows = differences.rows[differences.places]
        return replace(self, rows=rows, design=design, differences=differences)

    def paired(self) -> "Cohort":
        """Make one sample for each of a subject's outcomes, and subtract the subject's mean."""
        if self.differences or not self.design.is_paired:
            raise InputError(
                "These data are not paired: that takes subjects who each have samples of several "
                "classes or values. If yours do, name the column of subjects.",
                "group",
            )
        kept = np.flatnonzero(self.design.varies_within)
        measured = self.design.take(kept)
        differences = Differences.from_mean(self.rows[kept], measured.subjects, measured.cells)
        cohort = self._of_differences(differences, measured)
        if cohort.design.is_confounded:
            raise InputError(
                "Within every subject, the samples' batches go with their outcomes, so a marker "
                "cannot be told from a difference between batches, and there can be no verdict."
            )
        return replace(cohort, design=cohort.design.within_subjects(), origin=self.origin or self)

    def constrained(self, dataset: Dataset, settings: Settings) -> "Cohort":
        """Apply the user's pins, exclusions and list of candidates."""
        settings = settings.for_features(dataset)
        pinned = settings.pinned
        excluded = settings.excluded
        column = {name: i for i, name in enumerate(dataset.features)}
        columns = np.setdiff1d(self.columns, [column[name] for name in excluded])
        if settings.candidates:
            if not (allowed := columns_named(dataset, settings.candidates)):
                raise InputError(f"{dataset.name} has none of the candidates.", "candidates")
            columns = np.intersect1d(columns, [*allowed, *(column[name] for name in pinned)])
        if not columns.size:
            raise InputError("No feature is left to analyse: all that can be used are excluded.")
        cohort = replace(self, columns=columns, origin=self.origin or self)
        if not pinned:
            return cohort
        pins = np.intersect1d(cohort.usable(), [column[name] for name in pinned])
        return replace(cohort, pinned=tuple(map(int, pins)))

    def usable(self) -> np.ndarray:
        """Find the columns that the final fit, to all samples, can rank."""
        return self.preparation_of(self.everyone).columns

    def tables_of(self, columns: np.ndarray) -> list[int]:
        return [number for number, recipe in enumerate(self.recipes) if recipe.holds(columns).any()]

    def is_pinned(self, preparation: Preparation) -> np.ndarray:
        return np.isin(preparation.columns, self.pinned)

    @property
    def tables(self) -> tuple[str, ...]:
        return self.design.tables

    @property
    def profile(self) -> np.ndarray:
        """These columns describe a sample, whether or not they may be chosen."""
        return (self.origin or self).columns

    @property
    def everyone(self) -> np.ndarray:
        return np.arange(len(self.rows))

    def measured(self, rows: np.ndarray) -> np.ndarray | Differences:
        """Find the rows of the data set, or the differences, that these analysed samples are."""
        return self.differences.take(rows) if self.differences else self.rows[rows]

    def matrix(self, preparation: Preparation, rows: np.ndarray) -> np.ndarray:
        return preparation.apply(self.values, self.measured(rows), self.design.take(rows).sites)

    def prepare(self, training: np.ndarray, seed: int, settings: NetworkSettings) -> "Prepared":
        """Learn the preparation, and the covariates' part, from these rows."""
        preparation = self.preparation_of(training)
        X = self.matrix(preparation, training)
        task, order = Task.arranged(X, self.design.take(training), seed, settings)
        covariate_model = CovariateModel.fit(X, task.design) if task.design.covariates else None
        if covariate_model:
            task = replace(task, design=covariate_model.applied(X, task.design))
        return Prepared(self, task, preparation.take(order), covariate_model)

    def preparation_of(self, rows: np.ndarray, for_tests: bool = False) -> Preparation:
        """Fit the preparation to these rows. That of all rows is needed often, and is kept."""

        def fit() -> Preparation:
            given = self.values, self.measured(rows), self.columns, self.recipes
            return fit_preparation(*given, self.design.take(rows), for_tests, self.profile)

        is_whole = np.array_equal(rows, self.everyone)
        return self._memo.get(f"for tests: {for_tests}", (), fit) if is_whole else fit()


@dataclass(frozen=True, eq=False)
class Prepared:
    """Training rows as a task. The preparation's `columns` say which the task's columns are."""

    cohort: Cohort
    task: Task
    preparation: Preparation
    covariate_model: CovariateModel | None

    def unseen(self, rows: np.ndarray) -> Task:
        """Prepare other rows of the cohort as the training rows were prepared."""
        X = self.cohort.matrix(self.preparation, rows)
        design = self.cohort.design.take(rows)
        design = replace(design, outcome=design.outcome.numbered_like(self.task.outcome))
        return Task(X, self.covariate_model.applied(X, design) if self.covariate_model else design)
