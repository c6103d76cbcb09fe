"""The permutation test: the whole selection again and again, on shuffled labels."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from efs.data.design import Design
from efs.runtime.cancel import Progress, part_of
from efs.runtime.parallel import Workers, results_of
from efs.study.fitting.cohort import Cohort
from efs.study.fitting.fold import evaluate_fold
from efs.study.fitting.procedure import Sizes
from efs.study.fitting.splits import split
from efs.study.scoring.comparison import SIGNIFICANCE
from efs.study.scoring.evaluation import evaluate
from efs.study.scoring.held_out import HeldOut
from efs.study.settings import Settings

DEFAULT_PERMUTATIONS = 99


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
    cohort: Cohort,
    settings: Settings,
    count: int,
    progress: Progress,
    workers: Workers,
    at_once: int = 1000,
) -> Iterator[float]:
    """Computed `at_once` at a time, as they are asked for."""
    sizes = Sizes.of(cohort, settings).candidates
    known: dict[bytes, float] = {}
    for start in range(0, count, at_once):
        numbers = range(start, min(start + at_once, count))
        designs = [_shuffled(cohort.design, settings, number) for number in numbers]
        # Few samples can be divided in few ways, and each way has one estimate.
        ways = [_way(design) for design in designs]
        new = {way: design for way, design in zip(ways, designs, strict=True) if way not in known}
        fits = [partial(_estimate, design=d, settings=settings, sizes=sizes) for d in new.values()]
        share = part_of(progress, start / count, numbers.stop / count)
        known |= zip(new, results_of(fits, cohort, share, workers), strict=True)
        yield from (known[way] for way in ways)


def deciding_shuffles(
    cohort: Cohort, settings: Settings, statistic: float, progress: Progress, workers: Workers
) -> np.ndarray:
    """Stops once p cannot be small (Besag and Clifford), or halfway if no shuffle did as well.

    On noise, that gives a signal in 4.1% of studies at most.
    """
    permuted = []
    enough = SIGNIFICANCE * (DEFAULT_PERMUTATIONS + 1) - 1
    for estimate in shuffled_estimates(
        cohort, settings, DEFAULT_PERMUTATIONS, progress, workers, 10
    ):
        permuted.append(estimate)
        as_good = sum(each >= statistic for each in permuted)
        if as_good >= enough or (not as_good and len(permuted) == DEFAULT_PERMUTATIONS // 2):
            break
    return np.array(permuted)
