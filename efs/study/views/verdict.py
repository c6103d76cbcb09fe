"""An evaluation in plain words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from efs.data.design import Design
from efs.outcomes import Outcome, Values
from efs.study.scoring.diagnosis import Diagnosis, Estimate
from efs.study.scoring.evaluation import Evaluation, Gain
from efs.study.settings import Settings
from efs.wording import counted, listed, points, quoted

if TYPE_CHECKING:
    from efs.study.study import Study


def verdict(study: Study) -> Iterator[str]:
    found = study.evaluation
    design = study.design
    size = study.panel.size
    outcome = study.design.outcome
    figure = f"{outcome.in_words(found.estimate)} ({interval_in_words(outcome, found.interval)})"
    if found.baseline and design.covariates:
        yield _of_the_gain(found, found.baseline, design, size, figure)
    else:
        claim = f"{outcome.claim(size)} with"
        claim = claim if found.signal else "Nothing here beats chance: selecting features gave"
        yield f"{claim} {figure}; chance is {outcome.shown(found.chance)}."
    if scores := [site.score for site in study.sites if site.counts]:
        yield (
            f"That is over {counted(len(scores), 'site')} in "
            f"{quoted(str(study.source.site_column))}, each left out in turn, which scored from "
            f"{outcome.shown(min(scores))} to {outcome.shown(max(scores))}."
            + " If ordinary folds show a signal, it may be the sites'."
            * (not found.signal)
        )
    if points(found.estimate) < points(found.uncorrected):
        yield (
            f"The {'accuracy ' * outcome.percent}curve shows {outcome.shown(found.uncorrected)} at "
            f"{counted(size, 'feature')}; the estimate is lower to allow for having picked the "
            "best size."
        )
    if found.rule == "permutations":
        yield f"With so few subjects, a permutation test decides: p = {study.p_value:.2g}."
    if (test := study.diagnosis) and test.threshold is not None and found.signal:
        wanted = next(n for n in ("specificity", "sensitivity") if study.settings.test[n])
        yield (
            f"With the threshold set for {100 * study.settings.test[wanted]:g}% {wanted} instead "
            f"of even odds, the test has sensitivity {percent(test.sensitivity)} and specificity "
            f"{percent(test.specificity)} for {quoted(test.positive)}."
        )


def percent(found: Estimate) -> str:
    return "{}% ({} to {})".format(*map(points, found))


def decimal(found: Estimate) -> str:
    return "{:.2f} ({:.2f} to {:.2f})".format(*(points(each) / 100 for each in found))


def diagnosis_in_words(test: Diagnosis) -> str:
    return (
        f"For {quoted(test.positive)}, the AUC is {decimal(test.auc)}, with sensitivity "
        f"{percent(test.sensitivity)} and specificity {percent(test.specificity)}."
    )


def interval_in_words(outcome: Outcome, interval: tuple[float, float]) -> str:
    return "95% interval {} to {}".format(*(outcome.shown(end, unit=False) for end in interval))


def rounded_gain(found: Evaluation, gain: Gain) -> float:
    """From the rounded figures, so that they add up."""
    return (points(found.estimate) - points(gain.estimate)) / 100


def _of_the_gain(found: Evaluation, gain: Gain, design: Design, size: int, figure: str) -> str:
    assert design.covariates
    outcome = design.outcome
    names = listed(design.covariates.levels)
    names += f" in predicting {outcome.title}" if isinstance(outcome, Values) else ""
    amount = outcome.shown(rounded_gain(found, gain), unit=False) + " points" * outcome.percent
    claim = f"{'This feature adds' if size == 1 else f'These {size:,} features add'} to {names}"
    return (
        f"{claim if found.signal else f'No panel clearly adds to {names}'}. The covariates alone "
        f"give {outcome.in_words(gain.estimate)}, and with "
        f"{'the panel' if found.signal else 'selected features'} "
        f"{figure}: a gain of {amount} ({interval_in_words(outcome, gain.gain_interval)})."
    )


def provisional(had: Settings, wanted: Settings) -> str:
    """What a study that is under way, or was stopped, still lacks."""
    if had.repeats == wanted.repeats:
        return "The verdict is final; the rivals are not finished."
    unit = "random splits" if had.splits == "random" else "rounds of folds"
    return f"Provisional, after {had.repeats:,} of {wanted.repeats:,} {unit}."
