"""An evaluation in plain words."""

from collections.abc import Iterator

from efs.data.design import Design
from efs.outcomes import Outcome
from efs.study.evaluation import Evaluation, Gain
from efs.wording import counted, listed, points


def verdict(found: Evaluation, design: Design, size: int, p_value: float | None) -> Iterator[str]:
    outcome = design.outcome
    figure = f"{outcome.in_words(found.estimate)} ({interval_in_words(outcome, found.interval)})"
    if found.baseline and design.covariates:
        yield _of_the_gain(found, found.baseline, design, size, figure)
    else:
        claim = f"{outcome.claim(size)} with"
        claim = claim if found.signal else "Nothing here beats chance: selecting features gave"
        yield f"{claim} {figure}; chance is {outcome.shown(found.chance)}."
    if points(found.estimate) < points(found.uncorrected):
        yield (
            f"The {'accuracy ' * outcome.percent}curve shows {outcome.shown(found.uncorrected)} at "
            f"{counted(size, 'feature')}; the estimate is lower to allow for having picked the "
            "best size."
        )
    if found.rule == "permutations":
        yield f"With so few subjects, a permutation test decides: p = {p_value:.2g}."


def interval_in_words(outcome: Outcome, interval: tuple[float, float]) -> str:
    return "95% interval {} to {}".format(*(outcome.shown(end, unit=False) for end in interval))


def _of_the_gain(found: Evaluation, gain: Gain, design: Design, size: int, figure: str) -> str:
    assert design.covariates
    outcome, names = design.outcome, listed(design.covariates.levels)
    # From the rounded figures, so that they add up.
    added = (points(found.estimate) - points(gain.estimate)) / 100
    amount = outcome.shown(added, unit=False) + " points" * outcome.percent
    claim = f"{'This feature adds' if size == 1 else f'These {size:,} features add'} to {names}"
    return (
        f"{claim if found.signal else f'No panel clearly adds to {names}'}. The covariates alone "
        f"give {outcome.in_words(gain.estimate)}, and with "
        f"{'the panel' if found.signal else 'selected features'} "
        f"{figure}: a gain of {amount} ({interval_in_words(outcome, gain.gain_interval)})."
    )
