"""The permutation test: the whole selection again and again, on shuffled labels."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated

import numpy as np
from msgspec import Meta

from efs.data.audit import audit
from efs.data.dataset import Dataset
from efs.errors import InputError
from efs.study.cohort import Cohort
from efs.study.evaluation import OutOfFold, Verdict, judge
from efs.study.parallel import run_all
from efs.study.procedure import select
from efs.study.settings import Settings
from efs.study.splits import split
from efs.study.study import Study
from efs.validation import checked

DEFAULT_PERMUTATIONS = 99


def shuffle_labels(y: np.ndarray, subjects: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Within a subject whose rows differ in label (a paired design), else between subjects."""
    shuffled, uniform = y.copy(), []
    for subject in np.unique(subjects):
        rows = np.flatnonzero(subjects == subject)
        if np.ptp(y[rows]):
            shuffled[rows] = rng.permutation(y[rows])
        else:
            uniform.append(rows)
    for rows, label in zip(uniform, rng.permutation([y[rows[0]] for rows in uniform]), strict=True):
        shuffled[rows] = label
    return shuffled


def shuffled_verdict(cohort: Cohort, number: int, settings: Settings) -> Verdict:
    rng, design = np.random.default_rng([settings.seed, number]), cohort.design
    y, own = design.outcome.y.copy(), design.test_mask if settings.splits == "own" else None
    # The data's own split is kept, so each side keeps its mix of classes.
    for side in [y >= 0] if own is None else [~own, own]:
        y[side] = shuffle_labels(y[side], design.subjects[side], rng)
    cohort = replace(cohort, design=replace(design, outcome=replace(design.outcome, y=y)))
    splits = split(cohort.design, settings)
    answers = [select(cohort, rows, settings).probabilities(test) for rows, test in splits]
    return judge(OutOfFold.of([test for _, test in splits], answers), cohort.design)


def require_count(count: int) -> None:
    checked("The number of permutations", count, Annotated[int, Meta(ge=1, le=100_000)])


def run_permutations(
    study: Study,
    dataset: Dataset,
    count: int = DEFAULT_PERMUTATIONS,
    progress: Callable[[float], None] = lambda share: None,
    scheduler: str | None = None,
) -> Study:
    """The study with its `permuted` filled in. `dataset` must be the one it was run on."""
    require_count(count)
    settings, audited = study.settings, audit(dataset)
    if not study.source.is_of(dataset, audited, study.design):
        raise InputError(
            f"This needs the study's own data, {study.source.name}, read and prepared as it was "
            "then. Load it, or run a new study."
        )
    cohort = Cohort.of(dataset, audited).steered(dataset, settings.pinned, settings.excluded)
    shuffle = partial(shuffled_verdict, settings=settings)
    fits = [partial(shuffle, number=number) for number in range(count)]
    verdicts = run_all(fits, cohort, lambda done: progress(len(done) / count), scheduler)
    return replace(study, permuted=np.array([verdict.balanced_accuracy for verdict in verdicts]))
