"""An evaluation in plain words."""

from efs.data.design import Design
from efs.outcomes import Values
from efs.study.results import Results
from efs.study.scoring.evaluation import Evaluation, Gain
from efs.study.scoring.words import interval_in_words, percent, rounded_gain
from efs.study.settings import Settings
from efs.wording import counted, listed, points, quoted, sentences


def verdict(study: Results) -> str:
    """With the warnings that go wherever it goes."""
    return sentences(
        _claim(study),
        study.sites and _of_the_sites(study),
        _of_the_correction(study),
        study.evaluation.rule == "permutations"
        and f"With so few subjects, a permutation test decides: p = {study.p_value:.2g}.",
        _of_the_threshold(study),
        *study.caveats,
    )


def _claim(study: Results) -> str:
    found = study.evaluation
    outcome = study.design.outcome
    figure = f"{outcome.in_words(found.estimate)} ({interval_in_words(outcome, found.interval)})"
    if found.baseline:
        return _of_the_gain(found, found.baseline, study.design, study.panel.size, figure)
    claim = "Nothing here beats chance: selecting features gave"
    if found.signal:
        claim = f"{outcome.claim(study.panel.size)} with"
    return f"{claim} {figure}; chance is {outcome.shown(found.chance)}."


def _of_the_sites(study: Results) -> str:
    scores = [site.score for site in study.sites if site.counts]
    shown = study.design.outcome.shown
    return sentences(
        f"That is over {counted(len(scores), 'site')} in {quoted(str(study.source.site_column))}, "
        f"each left out in turn, which scored from {shown(min(scores))} to {shown(max(scores))}.",
        not study.evaluation.signal and "If ordinary folds show a signal, it may be the sites'.",
    )


def _of_the_correction(study: Results) -> str:
    found = study.evaluation
    outcome = study.design.outcome
    if points(found.estimate) >= points(found.uncorrected):
        return ""
    return (
        f"The {'accuracy curve' if outcome.percent else 'curve'} shows "
        f"{outcome.shown(found.uncorrected)} at {counted(study.panel.size, 'feature')}; the "
        "estimate is lower to allow for having picked the best size."
    )


def _of_the_threshold(study: Results) -> str:
    test = study.diagnosis
    if not test or test.threshold is None or not study.evaluation.signal:
        return ""
    wanted = "specificity" if study.settings.specificity else "sensitivity"
    return (
        f"With the threshold set for {100 * study.settings.test[wanted]:g}% {wanted} instead "
        f"of even odds, the test has sensitivity {percent(test.sensitivity)} and specificity "
        f"{percent(test.specificity)} for {quoted(test.positive)}."
    )


def _of_the_gain(found: Evaluation, gain: Gain, design: Design, size: int, figure: str) -> str:
    assert design.covariates
    outcome = design.outcome
    names = listed(design.covariates.levels)
    names += f" in predicting {outcome.title}" if isinstance(outcome, Values) else ""
    amount = outcome.shown(rounded_gain(found, gain), unit=False)
    if outcome.percent:
        amount += " points"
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
