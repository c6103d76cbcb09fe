"""The permutation test: the whole selection again and again, on shuffled labels."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated

import numpy as np
from msgspec import Meta

from efs.data.audit import audit
from efs.data.dataset import Dataset
from efs.data.design import Design
from efs.errors import InputError
from efs.runtime.cancel import Progress
from efs.runtime.parallel import run_all
from efs.study.fitting.cohort import Cohort
from efs.study.fitting.fold import evaluate_fold
from efs.study.fitting.procedure import Sizes
from efs.study.fitting.splits import split
from efs.study.scoring.comparison import SIGNIFICANCE
from efs.study.scoring.evaluation import evaluate
from efs.study.scoring.held_out import HeldOut
from efs.study.settings import Settings
from efs.study.study import Study
from efs.typecheck import checked

DEFAULT_PERMUTATIONS = 99
FIRST_RELEASE = "This study chose its size in an earlier way. To test it, run it again first."
# Runs some fits, whose progress lies between two shares of the whole.
Runner = Callable[[Sequence[Callable[[Cohort], float]], float, float], list[float]]


def shuffle_labels(y: np.ndarray, subjects: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Within a subject whose rows differ in label (a paired design), else between subjects."""
    shuffled = y.copy()
    uniform = []
    for subject in np.unique(subjects):
        rows = np.flatnonzero(subjects == subject)
        if np.ptp(y[rows]):
            shuffled[rows] = rng.permutation(y[rows])
        else:
            uniform.append(rows)
    for rows, label in zip(uniform, rng.permutation([y[rows[0]] for rows in uniform]), strict=True):
        shuffled[rows] = label
    return shuffled


def _shuffled(design: Design, settings: Settings, number: int) -> Design:
    """Covariates go with their outcome, so that only what the features add is put to the test."""
    outcome = design.outcome
    covariates = design.covariates
    facts = np.column_stack([outcome.numbers, *([covariates.values] if covariates else [])])
    _, first, codes = np.unique(np.nan_to_num(facts, nan=np.inf), True, True, axis=0)
    rng = np.random.default_rng([settings.seed, number])
    codes = codes.ravel()
    # Each site, and each side of the data's own split, keeps its mix of classes.
    sides = [*split(design, settings)[0]] if settings.splits == "own" else [np.arange(len(codes))]
    for side in design.site_rows if settings.by_sites else sides:
        codes[side] = shuffle_labels(codes[side], design.subjects[side], rng)
    taken = design.take(first[codes])
    return replace(design, outcome=taken.outcome, covariates=taken.covariates)


def _way(design: Design) -> bytes:
    plain = design.outcome.kind == "classes" and not design.covariates
    return design.outcome.strata.tobytes() if plain else design.checksum.encode()


def _estimate(cohort: Cohort, design: Design, settings: Settings, sizes: list[int]) -> float:
    cohort = replace(cohort, design=design)
    settings = replace(settings, methods=())
    folds = [
        evaluate_fold(cohort, s, settings, Sizes(sizes, sizes)) for s in split(design, settings)
    ]
    return evaluate(HeldOut.of(folds, design, sizes, settings.seed, settings.by_sites)).statistic


def shuffled_estimates(
    cohort: Cohort, settings: Settings, count: int, run: Runner, at_once: int = 1000
) -> Iterator[float]:
    """Computed `at_once` at a time, as they are asked for."""
    sizes = Sizes.of(cohort, settings).candidates
    known = dict[bytes, float]()
    for start in range(0, count, at_once):
        numbers = range(start, min(start + at_once, count))
        designs = [_shuffled(cohort.design, settings, number) for number in numbers]
        # Few samples can be divided in few ways, and each way has one estimate.
        ways = [_way(design) for design in designs]
        new = {way: design for way, design in zip(ways, designs, strict=True) if way not in known}
        fits = [partial(_estimate, design=d, settings=settings, sizes=sizes) for d in new.values()]
        known |= zip(new, run(fits, start / count, numbers.stop / count), strict=True)
        yield from (known[way] for way in ways)


def decide_by_permutations(study: Study, cohort: Cohort, run: Runner) -> Study:
    """Stops once p cannot be small (Besag and Clifford), or halfway if no shuffle did as well.

    On noise, that gives a signal in 4.1% of studies at most.
    """
    permuted = []
    enough = SIGNIFICANCE * (DEFAULT_PERMUTATIONS + 1) - 1
    for estimate in shuffled_estimates(cohort, study.settings, DEFAULT_PERMUTATIONS, run, 10):
        permuted.append(estimate)
        as_good = sum(each >= study.evaluation.statistic for each in permuted)
        if as_good >= enough or (not as_good and len(permuted) == DEFAULT_PERMUTATIONS // 2):
            break
    return study.with_test(np.array(permuted))


def require_count(count: int) -> None:
    checked("The number of permutations", count, Annotated[int, Meta(ge=1, le=100_000)])


def run_permutations(
    study: Study,
    dataset: Dataset,
    count: int = DEFAULT_PERMUTATIONS,
    progress: Progress = lambda share: None,
    scheduler: str | None = None,
) -> Study:
    """The study with its `permuted` filled in. `dataset` must be the one it was run on."""
    require_count(count)
    settings = study.settings
    audited = audit(dataset, study.settings.pinned)
    if study.evaluation.rule == "first release":
        raise InputError(FIRST_RELEASE)
    if not study.is_of(dataset, audited):
        raise InputError(
            f"This needs the study's own data, {study.source.name}, read and prepared as it was "
            "then. Load it, or run a new study."
        )
    cohort = Cohort.of(dataset, audited).steered(dataset, settings.pinned, settings.excluded)
    run = runner(cohort, progress, scheduler)
    count = max(count, fewest_shuffles(study))
    return study.with_test(np.array([*shuffled_estimates(cohort, settings, count, run)]))


def fewest_shuffles(study: Study) -> int:
    """A test that decides the signal is never replaced by a weaker one."""
    return DEFAULT_PERMUTATIONS if study.evaluation.rule == "permutations" else 1


def runner(
    cohort: Cohort, progress: Progress, scheduler: str | None, threads: int | None = None
) -> Runner:
    def run(fits: Sequence[Callable[[Cohort], float]], begun: float, end: float) -> list[float]:
        done: dict[int, float] = {}

        def arrived(number: int, estimate: float) -> None:
            done[number] = estimate
            progress(begun + (end - begun) * len(done) / len(fits))

        run_all(fits, cohort, arrived, scheduler, threads)
        return [done[number] for number in range(len(fits))]

    return run
