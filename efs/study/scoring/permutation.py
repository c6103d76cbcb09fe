"""The permutation test: the whole selection again and again, on shuffled labels."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from efs.data.design import Design
from efs.runtime.cancel import Progress, part_of
from efs.runtime.parallel import Workers, results_of
from efs.study.fitting.cohort import Cohort
from efs.study.fitting.fold import evaluate_fold
from efs.study.fitting.procedure import Sizes
from efs.study.fitting.splits import blocks_for, split
from efs.study.scoring.evaluation import SIGNIFICANCE, evaluate
from efs.study.scoring.held_out import HeldOut
from efs.study.settings import Settings

DEFAULT_PERMUTATIONS = 99


def donors(design: Design, sides: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Choose, for each sample, the sample whose outcome it gets.

    Subjects trade outcomes with those that are like them, on the same one of the `sides`, and a
    subject's several outcomes are shuffled among its samples.
    """
    pools = defaultdict(list)
    for rows in pd.Series(design.subjects).groupby(design.subjects).indices.values():
        has_classes = design.varies_within[rows[0]] and design.outcome.kind == "classes"
        pools[sides[rows[0]], len(rows) if has_classes else 0].append(rows)
    result = np.arange(len(design))
    for pool in pools.values():
        for rows, other in zip(pool, rng.permutation(len(pool)), strict=True):
            result[rows] = np.resize(rng.permutation(pool[other]), len(rows))
    return result


def shuffled(design: Design, settings: Settings, number: int) -> Design:
    """Shuffle the outcomes with their covariates, so that only what the features add is tested."""
    # Each block, and each side of the data's own split, keeps its mix of outcomes.
    sides = design.blocks.codes * 2 if design.blocks else np.zeros(len(design), int)
    if settings.splits == "own":
        sides[split(design, settings)[0][1]] += 1
    taken = design.take(donors(design, sides, np.random.default_rng([settings.seed, number])))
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
    held = HeldOut.of(folds, design, sizes, settings.seed, blocks_for(design, settings))
    return evaluate(held).statistic


def shuffled_estimates(
    cohort: Cohort,
    settings: Settings,
    count: int,
    progress: Progress,
    workers: Workers,
    at_once: int = 1000,
) -> Iterator[float]:
    """Yield the estimate of each shuffle. They are computed `at_once` at a time, as needed."""
    sizes = Sizes.of(cohort, settings).candidates
    known: dict[bytes, float] = {}
    for start in range(0, count, at_once):
        numbers = range(start, min(start + at_once, count))
        designs = [shuffled(cohort.design, settings, number) for number in numbers]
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
    """Shuffle until p cannot be small (Besag and Clifford), or halfway if no shuffle did as well.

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
