"""The permutation test: the whole selection again and again, on shuffled labels."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from efs.data.audit import audit
from efs.data.dataset import Dataset
from efs.errors import InputError
from efs.methods.task import require_number
from efs.study.cohort import Cohort
from efs.study.parallel import run_all
from efs.study.selection import select
from efs.study.settings import Settings
from efs.study.splits import split
from efs.study.study import Study
from efs.study.verdict import OutOfFold, Verdict, judge

DEFAULT_PERMUTATIONS = 99


def shuffle_labels(y: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Within a subject whose rows differ in label (a paired design), else between subjects."""
    shuffled, uniform = y.copy(), []
    for subject in np.unique(groups):
        rows = np.flatnonzero(groups == subject)
        if np.ptp(y[rows]):
            shuffled[rows] = rng.permutation(y[rows])
        else:
            uniform.append(rows)
    for rows, label in zip(uniform, rng.permutation([y[rows[0]] for rows in uniform]), strict=True):
        shuffled[rows] = label
    return shuffled


def shuffled_verdict(
    cohort: Cohort, number: int, settings: Settings, test_mask: np.ndarray | None
) -> Verdict:
    rng = np.random.default_rng([settings.seed, number])
    y = cohort.y.copy()
    # The data's own split is kept, so each side keeps its mix of classes.
    sides = (
        [test_mask[cohort.rows] == side for side in (0, 1)] if test_mask is not None else [y >= 0]
    )
    for side in sides:
        y[side] = shuffle_labels(y[side], cohort.groups[side], rng)
    cohort = replace(cohort, y=y)
    splits = split(cohort, settings, test_mask)
    answers = [select(cohort, rows, settings).probabilities(test) for rows, test in splits]
    return judge(OutOfFold.of([test for _, test in splits], answers), y, cohort.groups)


def require_count(count: int) -> None:
    require_number("The number of permutations", count, 1, whole=True, high=100_000)


def run_permutations(
    study: Study,
    dataset: Dataset,
    count: int = DEFAULT_PERMUTATIONS,
    progress: Callable[[float], None] = lambda share: None,
    scheduler: str | None = None,
) -> Study:
    """The study with its `permuted` filled in. `dataset` must be the one it was run on."""
    require_count(count)
    settings, findings = study.settings, audit(dataset)
    if not study.source.is_of(dataset, findings):
        raise InputError(
            f"This needs the study's own data, {study.source.name}, read and prepared as it was "
            "then. Load it, or run a new study."
        )
    cohort = Cohort.of(dataset, findings).steered(dataset, settings.pinned, settings.excluded)
    test_mask = dataset.test_mask if settings.splits == "own" else None
    shuffle = partial(shuffled_verdict, settings=settings, test_mask=test_mask)
    jobs = [partial(shuffle, number=number) for number in range(count)]
    verdicts = run_all(jobs, cohort, lambda done: progress(len(done) / count), scheduler)
    return replace(study, permuted=np.array([verdict.balanced_accuracy for verdict in verdicts]))
