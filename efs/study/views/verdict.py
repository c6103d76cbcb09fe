"""An evaluation in plain words."""

import numpy as np

from efs.outcomes import Outcome, Values
from efs.outcomes.base import subject_of
from efs.study.fitting.procedure import TOGETHER
from efs.study.results import Results
from efs.study.scoring.evaluation import SIGNIFICANCE, Evaluation
from efs.study.scoring.explanations import Explanation
from efs.study.scoring.secondary import FEWEST_SITES, Performance
from efs.study.scoring.suspects import LEVEL
from efs.study.scoring.words import (
    added_in_words,
    interval_in_words,
    p_in_words,
    percent,
    rounded_gain,
    subgroups_in_words,
)
from efs.study.settings import Settings
from efs.wording import counted, listed, points, quoted, sentences


def verdict(study: Results) -> str:
    """Give the headline, with its qualifications and the warnings that go with it."""
    return sentences(headline(study), *qualifications(study), *study.caveats)


def headline(study: Results) -> str:
    found = study.evaluation
    outcome = study.design.outcome
    figure = _figure(outcome, found)
    if other := study.explained_by:
        text = f"The panel gives {figure}, but cannot be told apart from "
        text += f"{alone_in_words(study, other)}."
    elif found.over_covariates:
        text = _beside_covariates(study, figure)
    elif found.signal:
        text = (
            f"{outcome.claim(study.panel.size)} with {figure}; chance is "
            f"{outcome.shown(found.chance)}."
        )
    else:
        text = (
            f"Nothing here beats chance: selecting features gave {figure}; chance is "
            f"{outcome.shown(found.chance)}."
        )
    lead = ""
    if study.settings.paired:
        lead = "Among one subject's samples"
    elif baseline := study.source.options.baseline:
        lead = f"By the change from {quoted(baseline)}"
    elif "within_subjects" in study.secondary:
        lead = "From a lone sample"
    if study.source.options.only:
        subset = study.source.options.subset_in_words
        lead = f"{lead}, {subset}" if lead else f"In the samples {subset}"
    return f"{lead}, {text[0].lower()}{text[1:]}" if lead else text


def qualifications(study: Results) -> list[str]:
    texts = (
        _of_the_sites(study),  # first, since it speaks of the headline's figure
        _of_the_covariates(study),
        _of_other_explanations(study),
        _of_the_tables(study),
        _of_the_pairs(study),
        *(subgroups_in_words(study.design.outcome, each) for each in study.subgroups),
        _without_covariates(study),
        _of_the_test(study),
        _of_the_threshold(study),
    )
    return list(filter(None, texts))


def _figure(outcome: Outcome, found: Evaluation | Performance) -> str:
    return f"{outcome.in_words(found.estimate)} ({interval_in_words(outcome, found.interval)})"


def alone_in_words(study: Results, other: Explanation) -> str:
    how = "with the covariates" if study.design.covariates else "alone"
    verb = "gives" if len(other.names) == 1 else "give"
    return (
        f"{other.in_words}, which {how} {verb} {study.design.outcome.shown(other.alone.estimate)}"
    )


def _of_other_explanations(study: Results) -> str:
    """Say what the panel survives. Facts that were also tried together are named only so."""
    survived = [each for each in study.explanations if each.panel_adds and not study.explained_by]
    return sentences(
        *(
            _survived(study, each)
            for each in survived
            if not any({*each.names} < {*other.names} for other in survived)
        )
    )


def _survived(study: Results, other: Explanation) -> str:
    score = study.design.outcome.shown(other.with_panel.estimate)
    if LEVEL in other.derived:
        return f"Allowing for {alone_in_words(study, other)}, a panel still gives {score}."
    beyond = f"Beyond {alone_in_words(study, other)}, a panel"
    if round(other.with_panel.estimate, 2) <= round(other.alone.estimate, 2):
        return (
            f"{beyond} still goes with the outcome, but predicts no better: one that is chosen "
            f"with that in the model gives {score}."
        )
    return f"{beyond} still adds: one that is chosen with that in the model gives {score}."


def _of_the_sites(study: Results) -> str:
    outcome = study.design.outcome
    column = quoted(str(study.source.site_column))
    if scores := [site.score for site in study.sites if site.counts]:
        return (
            f"That is over {counted(len(scores), 'site')} in {column}, each left out in turn, "
            f"which scored from {outcome.shown(min(scores))} to {outcome.shown(max(scores))}."
        )
    if not study.panel.model.preparation.sites:
        return ""
    text = f"That is within the {len(study.design.site_rows):,} sites or batches of {column}"
    if new := study.secondary.get("new_site"):
        return f"{text}; at a new one, expect {_figure(outcome, new)}."
    if len(study.design.site_rows) < FEWEST_SITES:
        return f"{text}, which are too few to say how it does at a new one."
    if not study.is_finished:
        return f"{text}; how it does at a new one is not yet estimated."
    return f"{text}; too few can be left out by themselves, to say how it does at a new one."


def _of_the_tables(study: Results) -> str:
    if not study.tables or not study.evaluation.signal:
        return ""
    used = study.source.tables_of(study.panel.features)
    text = f"The panel draws on {len(used)} assays: {listed(used)}."
    if len(used) == 1 and not study.settings.pinned:
        text = f"One assay is enough: the panel needs only {quoted(used[0])}."
    elif len(used) == 1:
        text = f"The panel needs only {quoted(used[0])}."
    elif single := _about_as_good(study):
        score = study.design.outcome.shown(study.tables[single].estimate)
        is_ahead = study.tables[single].estimate > study.evaluation.estimate
        how = "at least" if is_ahead else "about"
        text += f" But {quoted(single)} alone does {how} as well, with {score}."
    blocks = study.comparison.blocks
    if blocks and blocks.counted is not None and not blocks.counted.all():
        text += f" The score is of the {blocks.counted.sum():,} samples that have it."
    return text


def _about_as_good(study: Results) -> str | None:
    """Name the best single table, if it is within a standard error of all together."""
    together = study.tables[TOGETHER]
    best = max(filter(None, study.tables), key=lambda n: study.tables[n].estimate, default=None)
    error = np.ptp(together.interval) / 4
    return best if best and study.tables[best].estimate >= together.estimate - error else None


def _of_the_pairs(study: Results) -> str:
    if not (within := study.secondary.get("within_subjects")):
        return ""
    return (
        "Telling one subject's samples from each other is another question, for which a panel "
        f"gives {_figure(study.design.outcome, within)}."
    )


def _without_covariates(study: Results) -> str:
    if not (own := study.secondary.get("without_covariates")) or study.explained_by:
        return ""
    does = "does predict, with" if own.beats_chance else "does not beat chance either:"
    return f"By itself, a panel {does} {_figure(study.design.outcome, own)}."


def correction(study: Results) -> str:
    """Explain why the verdict is lower than the curve that is shown beside it."""
    found = study.evaluation
    outcome = study.design.outcome
    if points(found.estimate) >= points(found.uncorrected):
        return ""
    return (
        f"The curve shows {outcome.shown(found.uncorrected)} at "
        f"{counted(study.panel.size, 'feature')}; the reported estimate is lower to allow for "
        "having picked the best size."
    )


def _of_the_test(study: Results) -> str:
    if study.evaluation.rule != "permutations" or study.p_value is None:
        return ""
    return f"With so few subjects, a permutation test decides: p = {study.p_value:.2g}."


def _of_the_threshold(study: Results) -> str:
    test = study.diagnosis
    if not test or test.threshold is None or not study.evaluation.signal:
        return ""
    wanted = "specificity" if study.settings.specificity else "sensitivity"
    return (
        f"With the threshold set for {100 * study.settings.test[wanted]:g}% {wanted}, the test "
        f"has sensitivity {percent(test.sensitivity)} and specificity "
        f"{percent(test.specificity)} for {quoted(test.positive)}."
    )


def _beside_covariates(study: Results, figure: str) -> str:
    assert study.design.covariates
    names = listed(study.design.covariates.levels)
    if isinstance(outcome := study.design.outcome, Values):
        names += f" in predicting {outcome.title}"
    if study.evaluation.signal:
        return f"{subject_of(study.panel.size, 'add')} to {names}: together they give {figure}."
    return f"No panel clearly adds to {names}: with selected features, they give {figure}."


def _of_the_covariates(study: Results) -> str:
    found = study.evaluation
    outcome = study.design.outcome
    if not (gain := found.over_covariates) or study.explained_by:
        return ""
    amount = outcome.shown(rounded_gain(found, gain), unit=False)
    if outcome.percent:
        amount += " points"
    test = added_in_words(outcome, gain) if found.rule == "interval" else ""
    return sentences(
        f"The covariates alone give {outcome.in_words(gain.estimate)}: a gain of {amount} "
        f"({interval_in_words(outcome, gain.gain_interval)}).",
        test and f"Beside them, {test}.",
    )


def rival_tests(study: Results) -> list[str]:
    """Put each rival's test in words. Those with no clear difference share one line."""
    shown = study.design.outcome.shown
    ours = shown(study.evaluation.estimate)
    lines = []
    unclear = []
    for test in study.comparison.rival_tests(study.evaluation):
        rival = study.comparison.names[test.rival]
        figures = f"it scored {shown(test.accuracy)}, and the panel {ours}"
        if np.isnan(test.p_value):
            lines.append(
                f"Not tested against {rival}, as that needs more than one split: {figures}."
            )
        elif test.p_value < SIGNIFICANCE:
            lines.append(
                f"{test.result.capitalize()} than {rival}: {figures} ({p_in_words(test.p_value)})."
            )
        else:
            unclear.append(f"{rival}, {shown(test.accuracy)}")
    if unclear:
        lines.append(f"No clear difference from the panel's {ours}: {'; '.join(unclear)}.")
    return lines


def provisional(had: Settings, wanted: Settings) -> str:
    """Say what a study that is under way, or was stopped, still lacks."""
    if had.repeats == wanted.repeats:
        return "The verdict is final; the rest of the study is not finished."
    unit = "random splits" if had.splits == "random" else "rounds of folds"
    return f"Provisional, after {had.repeats:,} of {wanted.repeats:,} {unit}."
