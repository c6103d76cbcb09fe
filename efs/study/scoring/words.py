"""Figures with their intervals, in words."""

from collections.abc import Mapping

from efs.outcomes import Outcome, Values
from efs.study.scoring.diagnosis import Diagnosis, Estimate
from efs.study.scoring.evaluation import SIGNIFICANCE, Evaluation, Gain
from efs.study.scoring.held_out import HeldOut
from efs.study.scoring.subgroups import Subgroups
from efs.study.scoring.typical_error import typical_error
from efs.wording import listed, points, quoted, sentences

MOST_LISTED = 5  # subgroups; of more, the lowest and the highest are named


def percent(found: tuple[float, float, float]) -> str:
    return "{}% ({} to {})".format(*map(points, found))


def decimal(found: Estimate) -> str:
    return "{:.2f} ({:.2f} to {:.2f})".format(*(points(each) / 100 for each in found))


def diagnosis_in_words(test: Diagnosis) -> str:
    return (
        f"For {quoted(test.positive)}, the AUC is {decimal(test.auc)}, with sensitivity "
        f"{percent(test.sensitivity)} and specificity {percent(test.specificity)}."
    ) + covariates_auc(test.covariates_auc)


def covariates_auc(auc: Estimate | None) -> str:
    return f" The covariates alone have an AUC of {decimal(auc)}." if auc else ""


def error_in_words(held: HeldOut, units: Mapping[str, str]) -> str:
    """Say how far off a predicted value typically is. `units` are those of the study's columns."""
    if not (found := typical_error(held)):
        return ""
    outcome = held.design.outcome
    assert isinstance(outcome, Values)

    def amount(error: float) -> str:
        return f"{error:.3g}" if error < 100 else f"{error:,.0f}"

    own = f"{amount(found.error)} {units.get(outcome.name, '')}".strip()
    if outcome.logged:
        own = f"a factor of {amount(found.error)}"
    others = f"{amount(found.without_a_model)} with no model"
    if found.covariates_alone is not None:
        others = f"{amount(found.covariates_alone)} by the covariates alone and {others}"
    return (
        f"{'Within a site, the' if found.within_sites else 'The'} typical (mean absolute) error in "
        f"{quoted(outcome.name)} is {own}, against {others}."
    )


def interval_in_words(outcome: Outcome, interval: tuple[float, float]) -> str:
    return "95% interval {} to {}".format(*(outcome.shown(end, unit=False) for end in interval))


def rounded_gain(found: Evaluation, gain: Gain) -> float:
    """Take the gain from the rounded scores, so that the figures shown add up."""
    return (points(found.estimate) - points(gain.estimate)) / 100


def p_in_words(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def ratio_in_words(ratio: float) -> str:
    if ratio >= 100:
        return "over 100"
    return f"{ratio:.2f}" if ratio >= 0.01 else f"{ratio:.1g}"


def added_in_words(outcome: Outcome, gain: Gain) -> str:
    if gain.p_value is None:
        return ""
    if gain.ratio is None:
        return f"the test of the panel's score gives {p_in_words(gain.p_value)}"
    ratio, low, high = map(ratio_in_words, gain.ratio)
    return (
        f"the adjusted {'hazard' if outcome.kind == 'survival' else 'odds'} ratio is {ratio} for "
        f"each standard deviation of the score (95% interval {low} to {high}, "
        f"{p_in_words(gain.p_value)})"
    )


def subgroups_in_words(outcome: Outcome, found: Subgroups) -> str:
    by_score = sorted(found.scored, key=lambda each: each.estimate)
    parts = [
        "{} ({} to {}) in {}".format(
            outcome.shown(each.estimate),
            *(outcome.shown(end, unit=False) for end in each.interval),
            quoted(each.level),
        )
        for each in (found.scored if len(by_score) <= MOST_LISTED else (by_score[0], by_score[-1]))
    ]
    scores = " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
    if len(by_score) > MOST_LISTED:
        scores = f"from {parts[0]} to {parts[1]}"
    differ = ""
    if found.p_value is not None:
        differ = (
            "; those differ" if found.p_value < SIGNIFICANCE else "; those do not clearly differ"
        )
        differ += f" ({p_in_words(found.p_value)})"
    column = quoted(found.column)
    return sentences(
        parts and f"By {column}, the score is {scores}{differ}.",
        found.unscored
        and f"In {column}, {listed(found.unscored)} cannot be scored, for too few subjects or only "
        "one outcome.",
    )
