"""How the score grows with the samples, and how many a validation needs."""

from dataclasses import dataclass, replace
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from efs.data.design import Design
from efs.methods.folds import Split, stratified_holdout
from efs.runtime.cancel import Progress, part_of
from efs.runtime.parallel import Workers
from efs.study.fitting.plan import Plan
from efs.study.scoring.diagnosis import Diagnosis
from efs.study.scoring.evaluation import Evaluation, Score, evaluate
from efs.study.scoring.secondary import held_out_of

SHARES = (1 / 3, 1 / 2, 0.7)  # of each training fold; the study itself is the last point
FEWEST_SUBJECTS = 3  # in the smallest class


class Point(NamedTuple):
    samples: int
    estimate: Score


@dataclass(frozen=True)
class LearningCurve:
    points: list[Point]  # by the samples trained on
    forecast: Point | None  # for a study of twice the samples


def learning_curve(
    plan: Plan, study: Evaluation, progress: Progress, workers: Workers
) -> LearningCurve | None:
    """Score the panel's size on fewer samples, if that is wanted.

    Each point is corrected for the choice of the size.
    """
    if not plan.settings.learning_curve:
        return None
    cohort, settings, splits = plan.cohort, plan.settings, plan.splits
    design = cohort.design
    optimism = study.uncorrected - study.estimate
    points = []
    for done, share in enumerate(SHARES):
        if fewer := _thinned(design, splits, share, settings.seed):
            part = part_of(progress, done / len(SHARES), (done + 1) / len(SHARES))
            held = held_out_of(
                cohort, replace(settings, methods=()), fewer, study.sizes[:1], part, workers
            )
            found = evaluate(held)
            points.append(Point(_trained_on(fewer), found.uncorrected - optimism))
    points.append(Point(_trained_on(splits), study.estimate))
    if not study.signal or len(points) < 3:
        return LearningCurve(points, None)
    samples, scores = np.array(points).T
    slope = np.polyfit(samples**-0.5, scores, 1)[0]
    gain = slope * ((2 * samples[-1]) ** -0.5 - samples[-1] ** -0.5)
    return LearningCurve(
        points, Point(2 * len(design), min(study.estimate + max(float(gain), 0), 1.0))
    )


def _trained_on(splits: list[Split]) -> int:
    return round(float(np.mean([len(rows) for rows, _ in splits])))


def _thinned(design: Design, splits: list[Split], share: float, seed: int) -> list[Split] | None:
    """Keep this share of each training set, or return None if that is too little to learn from."""
    fewer = []
    for number, (rows, test) in enumerate(splits):
        found = stratified_holdout(design.take(rows), 1 - share, seed + number)
        if not found or design.take(rows[found[0][0]]).limiting_group[1] < FEWEST_SUBJECTS:
            return None
        fewer.append((rows[found[0][0]], test))
    return fewer


def cohort_size(test: Diagnosis, prevalence: float, within: float) -> int:
    """Count the subjects that give sensitivity and specificity to ± `within` (Buderer 1996).

    The intervals are 95%. A share near 1 is taken as 0.95, since the formula would ask for nobody.
    """
    sizes = []
    for share, among in (
        (test.sensitivity.value, prevalence),
        (test.specificity.value, 1 - prevalence),
    ):
        share = min(max(share, 0.05), 0.95)
        sizes.append(ndtri(0.975) ** 2 * share * (1 - share) / within**2 / among)
    return ceil(max(sizes))
