"""Figures with their intervals, in words."""

from efs.outcomes import Outcome
from efs.study.scoring.diagnosis import Diagnosis, Estimate
from efs.study.scoring.evaluation import Evaluation, Gain
from efs.wording import points, quoted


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


def p_in_words(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def added_in_words(outcome: Outcome, gain: Gain) -> str:
    if gain.p_value is None:
        return ""
    if gain.ratio is None:
        return p_in_words(gain.p_value)
    ratio, low, high = (f"{each:.2f}" if each < 100 else "over 100" for each in gain.ratio)
    return (
        f"the adjusted {'hazard' if outcome.kind == 'survival' else 'odds'} ratio is {ratio} for "
        f"each standard deviation of the score (95% interval {low} to {high}, "
        f"{p_in_words(gain.p_value)})"
    )
