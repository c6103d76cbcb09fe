"""Whether more samples would help, and how many a validation takes."""

from efs.study.results import Results
from efs.study.scoring.learning import cohort_size
from efs.wording import points, quoted

USUAL_PRECISION = 0.1


def forecast_in_words(study: Results) -> str:
    if not (curve := study.learning):
        return ""
    if not curve.forecast:
        why = "the samples are too few" if study.evaluation.signal else "there is no signal"
        return f"There is no forecast, as {why}."
    outcome = study.design.outcome
    samples, estimate = curve.forecast
    if points(estimate) <= points(study.evaluation.estimate):
        return f"The curve is flat: {samples:,} samples would hardly raise the score at this size."
    return f"As a rough forecast, {samples:,} samples would give {outcome.in_words(estimate)}."


def prevalence_of(study: Results) -> float:
    """Give the study's prevalence, or else the positive class's share of its samples."""
    assert study.diagnosis
    labels = study.design.outcome.categories.labels
    return study.prevalence or float((labels == study.diagnosis.positive).mean())


def cohort_in_words(study: Results, within: float = USUAL_PRECISION) -> str:
    if not study.diagnosis or not study.evaluation.signal:
        return ""
    share = prevalence_of(study)
    return (
        f"To know sensitivity and specificity to ±{100 * within:g} points, a validation takes "
        f"about {cohort_size(study.diagnosis, share, within):,} subjects, if "
        f"{100 * share:.3g}% are {quoted(study.diagnosis.positive)}."
    )
