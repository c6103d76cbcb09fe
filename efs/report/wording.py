"""What the pages and the report say about a study, in the same words. All of it is plain text."""

from collections.abc import Iterable, Mapping

import numpy as np
from scipy.special import expit, logit

from efs.methods.registry import PAPER, RECOMMENDED
from efs.outcomes import Outcome
from efs.outcomes.survival import Survival
from efs.study.external.predictor import Predictor
from efs.study.fingerprint import FEATURES
from efs.study.markers.pathways import PathwaySummary
from efs.study.scoring.comparison import Comparison
from efs.study.scoring.diagnosis import Diagnosis
from efs.study.scoring.evaluation import SIGNIFICANCE
from efs.study.scoring.forecasts import Forecasts
from efs.study.scoring.held_out import HeldOut, comparable
from efs.study.scoring.validation import Validation
from efs.study.scoring.words import error_in_words
from efs.study.study import Study
from efs.study.views.class_tables import roc_curve
from efs.study.views.effects import MAX_NAMED_ROWS, MOST_IN_A_FOREST
from efs.study.views.methods_section import adjusted_for, paper_values
from efs.study.views.verdict import correction
from efs.wording import counted, listed, points, quoted, sentences

STAR = 0.01  # the ROC curve touches the threshold's star if it passes as close as this
PRIVACY = (
    "For each sample, study.zip holds its name, outcome, covariates, site and predictions; which "
    "subject, fold and tables it belongs to; its values of the panel's features and of their "
    f"alternatives; and where it lies among the quartiles of {FEATURES} more features of each "
    "table. A validation adds the same for its own samples, with their subgroups, and a bridge "
    "adds its samples' names and values. The zip also holds Table 1, which sums up further "
    "columns; those quartiles; any mean profile used to normalise; the names, descriptions and "
    "ranks of all features; the files' names; and your settings and the warnings, which may name "
    "samples that were left out. The report shows a part of this."
)
SIGNATURES = (
    "The panel and published signatures on the same samples. Any random lists have weights fitted "
    "to these data, and are drawn as their median and middle 95%. A sum of standardised values "
    "only approximates a commercial test."
)
EXPLANATIONS = (
    "Each variable in grey goes with the outcome, and may be what the panel measures. So the whole "
    "selection was repeated on the same folds, allowing for it."
)
MEASURES = {
    "classes": "Balanced accuracy is the mean, over the classes, of the share of samples "
    "classified rightly.",
    "value": "R² is the share of the outcome's variance that is predicted: 0 is no better than "
    "the mean, and 1 is perfect.",
    "survival": "The C-index is the share of pairs in which the one with the higher predicted "
    "risk had the event first.",
}
DECOYS = (
    "This errs on the high side. It is the number of shuffled copies of the features that rank as "
    "high as the panel, or the number of markers without evidence of their own (q of 0.1 or "
    "more; others count in part), whichever is larger."
)
PANEL = (
    "q is the false discovery rate at which a marker is found, among all features. A marker that "
    "acts with another has the pair's q, and may show nothing alone. Chosen by folds is the share "
    "of the training sets whose panel had the marker, or a near copy of it."
)
CURVES = (
    "Reading the best point off a curve overestimates it: that point is partly luck. The verdict "
    "on the panel allows for this."
)
BANDS = "Bands are one standard error, allowing for the overlap between folds."
OVERLAP = (
    "The share of their best features that two methods have in common. The diagonal compares one "
    "method's folds with each other: the higher it is, the steadier the list."
)
PINS = "Every method and every fold was given the pinned features, so they agree on those."
VALIDATION = (
    "The new cohort's outcomes played no part in the model or in any adjustment. Intervals are "
    "from 1,000 draws of its subjects; a share's is widened to Wilson's where that is wider."
)
MISCLASSIFIED = (
    "Wrong in at least half of their tests. Check their labels and quality, but do not drop a "
    "sample only because it is listed here."
)
NONE_MISCLASSIFIED = "No sample was wrong in half of its tests or more."
IN_SAMPLE = "These samples chose the features, so new samples will be less well apart."


def answers_note(predictor: Predictor) -> str:
    """How to read the predictions."""
    if predictor.outcome.kind == "value":
        return "Predictions are in the study's units, and lean towards its mean."
    if predictor.risk and isinstance(outcome := predictor.outcome, Survival):
        return sentences(
            f"The risk is that of the event {outcome.by(predictor.risk.horizon)}, among "
            "patients like the study's.",
            predictor.risk.competing and "It allows for competing events.",
            "A score of 0 is the study's median.",
        )
    if not predictor.classes:
        return (
            "A higher score means that the event is expected sooner; 0 is the study's median. It "
            "orders samples, and is no probability."
        )
    text = "The probabilities take all classes to be equally common, so they are no patient's risk."
    if (test := predictor.diagnosis) and predictor.prevalence:
        whose = "the stated" if predictor.settings.prevalence else "the study's own"
        text = (
            f"The probabilities are for samples of which {100 * predictor.prevalence:.3g}% are "
            f"{quoted(test.positive)}, {whose} prevalence."
        )
    elif shares := predictor.class_shares:
        mix = ", ".join(f"{100 * share:.3g}% {quoted(name)}" for name, share in shares.items())
        text = (
            f"The probabilities are for the study's own mix of classes: {mix}. A sample is called "
            "the class whose probability is the most times its share."
        )
    if predictor.model.inverse_temperature is None:
        text += " In this older study they are not calibrated."
    return sentences(text, threshold_note(test, predictor.prevalence), _borderline_note(predictor))


def _borderline_note(predictor: Predictor) -> str:
    if not predictor.margin:
        return ""
    if not (test := predictor.diagnosis):
        odds = np.exp(predictor.margin)
        return f"A call is borderline unless it leads the next class by a factor of {odds:.2g}."
    middle = logit(test.threshold_at(predictor.prevalence))
    low, high = 100 * expit(middle + np.array([-1, 1]) * predictor.margin)
    return f"From {low:.3g}% to {high:.3g}%, the call is borderline."


def threshold_note(test: Diagnosis | None, prevalence: float | None) -> str:
    if not test:
        return ""
    return (
        f"A sample is called {quoted(test.positive)} if that has a probability over "
        f"{100 * test.threshold_at(prevalence):.3g}%."
    )


def _picked(held: HeldOut, test: Diagnosis | None) -> str:
    """Name what was chosen on these samples, which the reported figures allow for."""
    choices = {
        "the size": len(held.sizes) > 1,
        "the threshold": test and test.threshold is not None,
    }
    return "" if held.external else " and ".join(name for name, was in choices.items() if was)


def _groups(held: HeldOut) -> str:
    """Name the blocks within which samples are compared."""
    return "sites" if held.design.missing_tables is None else "groups of comparable samples"


def roc_caption(held: HeldOut, test: Diagnosis | None) -> str:
    """Describe the curve, and say why the reported sensitivity is not on it, if it is not."""
    are_several = len(held.parts) > 1
    text = "ROC curve" if held.external else "ROC curve of the held-out predictions"
    text += "" if test else ", for each class against the rest"
    text += f", averaged over the {_groups(held)}" if are_several else ""
    text += ", allowing for having picked the size." if _picked(held, None) else "."
    if not test:
        return text
    text += " The star is the reported sensitivity and specificity."
    if _is_on_the_curve(held, test):
        return text
    if are_several:
        return f"{text} It is off the curve, as it has one threshold for all {_groups(held)}."
    if test.threshold is not None:
        return f"{text} It is off the curve, as it also allows for having picked the threshold."
    return f"{text} It is off the curve, which averages the sizes at equal specificity instead."


def _is_on_the_curve(held: HeldOut, test: Diagnosis) -> bool:
    curve = roc_curve(held, held.design.outcome.categories.names.index(test.positive))
    if not curve.false_rate.size:
        return True
    near = 1 - test.specificity.value + np.array([-STAR, STAR])
    low, high = np.interp(near, curve.false_rate, curve.true_rate)
    return bool(low - STAR <= test.sensitivity.value <= high + STAR)


def confusion_caption(held: HeldOut, test: Diagnosis | None) -> str:
    are_several = len(held.parts) > 1
    text = f"Numbers of {'' if held.external else 'held-out '}samples by true and predicted class."
    if not held.external and (are_several or _picked(held, test)):
        rates = "sensitivity and specificity" if test else "balanced accuracy"
        text = f"Expected numbers of samples by true and predicted class, at the reported {rates}."
    elif are_several:
        text += f" Unlike the reported rates, they pool the {_groups(held)}."
    elif len(held.rows) > len(held.tested):
        text += " They are means over each sample's repeated tests."
    if not held.of_covariates:
        return text
    untuned = ", whose threshold was not tuned" if test and test.threshold is not None else ""
    return f"{text} Those in square brackets are of the covariates alone{untuned}."


def sites_caption(study: Study) -> str:
    return sentences(
        "Each site is predicted by a panel that was chosen and trained on the others"
        f"{', with the covariates' if study.design.covariates else ''}.",
        correction(study) and "Only the overall score is lowered for having picked the size.",
        "The overall interval holds for these sites; their spread shows what another might give.",
    )


def diagnosis_note(study: Study) -> str:
    test = study.diagnosis
    picked = _picked(study.held_out, test)
    return sentences(
        f"For {quoted(test.positive)}, on" if test else "On",
        "held-out samples, with 95% intervals.",
        picked and f"They allow for having picked {picked}.",
        study.design.covariates
        and f"Unless marked, they are of the panel with {listed(study.design.covariates.levels)}.",
        threshold_note(test, study.prevalence),
    )


def forecast_captions(
    forecasts: Forecasts, prevalence: float | None, is_risk: bool
) -> dict[str, str]:
    share = f"{100 * forecasts.share:.3g}%"
    at = f"At the {'stated' if prevalence else 'sample’s own'} prevalence, {share}."
    if is_risk:
        at = f"Allowing for censoring, {share} had {forecasts.event}."
    return _forecast_captions(forecasts, at)


def validation_captions(validation: Validation) -> dict[str, str]:
    within = "Whatever a list needed fitted was cross-validated within this cohort."
    return _calibration_captions(validation) | {"signatures": f"{SIGNATURES} {within}"}


def _calibration_captions(validation: Validation) -> dict[str, str]:
    if not (found := validation.forecasts):
        return {}
    if not (validation.diagnosis and validation.as_given):
        return forecast_captions(found, validation.prevalence, bool(validation.risk))
    return _forecast_captions(
        found,
        f"The probabilities are for a prevalence of {100 * (validation.prevalence or 0.5):.3g}%, "
        f"and this cohort's is {100 * found.share:.3g}%.",
    )


def _forecast_captions(forecasts: Forecasts, at: str) -> dict[str, str]:
    helps = "the panel helps where its line is the highest"
    if forecasts.covariates_alone:
        helps = "the panel adds to the covariates only where its line is the highest"
    return {
        "calibration": "Calibration in groups of equal size, with 95% intervals; on the dotted "
        f"line, it is exact. {at}",
        "decision-curve": f"Decision curve: {helps}. {at}",
    }


def often_wrong(samples: Iterable[str]) -> str:
    return f"Misclassified in at least half of their tests: {listed(samples)}."


def method_names(outcome: Outcome) -> str:
    text = "MLPs are neural networks, EFS is their embedded feature selection, "
    if outcome.kind != "classes":
        return f"{text}and the filter judges each feature alone, by its {outcome.filter_name}."
    return (
        f"{text}the Fisher ratio judges each feature alone, and SVM-RFE eliminates features "
        "with a support vector machine."
    )


def forest_caption(study: Study) -> str:
    return sentences(
        "Each marker's effect, with its 95% interval. These samples chose the markers, so the "
        "effects are overestimates.",
        adjusted_for(study.design) and f"They are adjusted for {adjusted_for(study.design)}.",
        study.panel.size > MOST_IN_A_FOREST and f"These are the first {MOST_IN_A_FOREST}.",
    )


def no_panel(study: Study) -> str:
    if other := study.explained_by:
        way_out = "you need samples in which it does not differ with the outcome"
        if not other.facts:
            way_out = "measure the samples again, in a random order"
        return (
            "No panel is shown, since its features may only be measuring that. To settle it, "
            f"{way_out}."
        )
    if (own := study.secondary.get("without_covariates")) and own.beats_chance:
        return "No panel is shown, since its features may only be measuring the covariates."
    if any(each.code == "rival-wins" for each in study.caveats):
        return "No panel is shown, since the one that was found could be noise."
    return (
        "No panel is shown: any list of features from these samples could be noise. More samples "
        "or another preparation may help, but trying many until one works also finds "
        "signals that are not there."
    )


def pathways_note(pathways: PathwaySummary) -> str:
    return sentences(
        "The tests use all measured genes, and not only the panel.",
        pathways.coverage,
        pathways.found > len(pathways.best) and f"The table has the best {len(pathways.best)}.",
        pathways.best and "Names in capitals are Hallmark's, and others Reactome's.",
        pathways.best and pathways.meaning,
    )


def tables_note(study: Study) -> str:
    compared = comparable(study.design)
    who = "all samples" if compared is None else f"the {compared.sum():,} samples with every table"
    return (
        f"Each assay's best panel, on the same folds and {who}. The reported estimate also "
        "allows for having picked among them."
    )


def held_out_title(outcome: Outcome) -> str:
    if not isinstance(outcome, Survival):
        return "Predictions"
    return "Kaplan–Meier curves" if outcome.competing is None else "Cumulative incidence curves"


def risk_groups_note(held: HeldOut) -> str:
    outcome = held.design.outcome
    cut = (
        f"the median score in each of the {_groups(held)}"
        if held.blocks
        else "the median score in training"
    )
    competes = isinstance(outcome, Survival) and outcome.competing is not None
    return sentences(
        f"{held_out_title(outcome)} with 95% bands, cut at {cut}.",
        competes and "They are Aalen–Johansen estimates, which allow for competing events.",
        f"Ticks mark where follow-up ended without {'either' if competes else 'the'} event.",
    )


def held_out_note(study: Study) -> str:
    caption = "Each sample's mean held-out prediction; on the line, it is exact."
    if isinstance(study.design.outcome, Survival):
        caption = sentences(
            risk_groups_note(study.held_out),
            "The scores are held-out ones.",
            _picked(study.held_out, None)
            and "Unlike the C-index, the hazard ratio does not allow for having picked the size.",
        )
    return sentences(caption, what_predicts(study.held_out, study.source.units))


def what_predicts(held: HeldOut, units: Mapping[str, str]) -> str:
    """Say what is in the prediction of a time or a value, and how far off a value typically is."""
    covariates = held.design.covariates
    text = covariates and f"The panel predicts together with {listed(covariates.levels)}."
    if covariates and held.of_covariates and held.design.outcome.kind == "survival":
        text = (
            f"The bold curves are of the panel together with {listed(covariates.levels)}, and the "
            "dotted ones of the covariates alone, cut at their own median. Samples with equal "
            "scores stay together, so those two groups can differ in size."
        )
    return sentences(text, error_in_words(held, units))


def heat_map_caption(study: Study) -> str:
    unnamed = study.panel.size > MAX_NAMED_ROWS
    return sentences(
        "Each feature is scaled by itself.", unnamed and "Point at a cell for its names."
    )


def estimate_note(study: Study) -> str:
    pins = len({*study.settings.pinned} & {*study.panel_names})
    how = "the features chosen afresh without them"
    if pins == study.panel.size:
        how = "the same features in every fold, as all were pinned"
    elif pins:
        how = f"{counted(pins, 'pinned feature')} in every fold and the rest chosen without them"
    text = (
        f"{MEASURES[study.design.outcome.kind]} It comes from held-out samples, with {how}. "
        f"Tested by {study.methods_section.splits}."
    )
    if study.evaluation.rule == "first release" and set(study.evaluation.sizes) != {
        study.panel.size
    }:
        text += (
            " In this older study each fold chose a size of its own, so the verdict and the "
            "rivals' scores are not the curves' at the panel's size. Run it again to have them so."
        )
    return text


def rival_rule(study: Study) -> str:
    sizes = set(study.evaluation.sizes)
    methods = study.settings.methods
    kept = (
        counted(max(sizes), "feature")
        if len(sizes) == 1
        else "as many features as each fold's panel"
    )
    rule = f"Each rival keeps {kept}, on the same samples."
    if points(study.evaluation.estimate) < points(study.evaluation.uncorrected):
        curve = study.design.outcome.shown(study.evaluation.uncorrected)
        rule += (
            f" Only the panel's score is lowered, from {curve} on the curve, since the size was "
            "picked to suit it."
        )
    if study.settings.pinned:
        rule += f" {PINS}"
    if len(study.comparison.folds) > 1:
        rule += f" A difference is clear at p < {SIGNIFICANCE}, allowing for overlapping folds."
    if PAPER in methods:
        rule += f" The paper's method had {paper_values(study.settings.network)}."
    return rule


def standing(comparison: Comparison, balanced: bool = True) -> str:
    """Who leads, on average over the curve. Empty if the recommended method has no rival."""
    scores = comparison.curves(balanced).pivot(index="size", columns="method", values="accuracy")
    curves = scores[comparison.methods].dropna().mean()
    means = {method: points(curves[method]) for method in comparison.methods}
    ours = means.pop(RECOMMENDED)
    if not means:
        return ""
    best = max(means, key=means.__getitem__)
    place = "ahead of" if ours > means[best] else "behind" if ours < means[best] else "level with"
    shown = comparison.outcome.shown
    names = comparison.names
    return (
        f"Averaged over its sizes, {names[RECOMMENDED]} scores {shown(ours / 100)}, {place} its "
        f"best rival here, {names[best]}, at {shown(means[best] / 100)}."
    )


def permutation(study: Study) -> str:
    assert study.permuted is not None and study.p_value is not None
    count = len(study.permuted)
    as_good = round(study.p_value * (count + 1)) - 1
    floor = f", the least that {counted(count, 'shuffle')} can give" if not as_good else ""
    if count < study.fewest_shuffles:
        floor += ". The test stopped there, as its answer was clear"
    return (
        f"With the outcomes shuffled and the whole selection repeated, {as_good:,} of "
        f"{counted(count, 'run')} did as well as the real ones: p = {study.p_value:.2g}{floor}."
    )


BY_SITE = (
    "Each marker's effect within each of the largest sites. One that holds in another cohort is "
    "likely to lie on the same side of zero in all."
)
