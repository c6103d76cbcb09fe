"""What a study did, as the sentences of a methods paragraph."""

import numpy as np

from efs.data.preparation.filters import MOST_RSD, OVER_BLANK
from efs.data.preparation.scaling import Scaling
from efs.data.preparation.sites import SiteOffsets
from efs.methods.gated.paper import TUNING_FOLDS
from efs.methods.registry import NAMES, PAPER
from efs.methods.task import NetworkSettings
from efs.methods.weighted_sum import RIDGE
from efs.outcomes import Survival, Values
from efs.study.results import Account, Results
from efs.study.scoring.held_out import DRAWS
from efs.wording import counted, listed, quoted, sentences

_LOSSES = {
    "classes": "",
    "value": ", by squared error",
    "survival": ", by Cox's partial likelihood with Breslow's rule for ties",
}
_FILTER_NAMES = {
    "classes": "the Fisher ratio",
    "value": "each feature's correlation with the outcome",
    "survival": "Cox's score test",
}
_REGRESSIONS = {"classes": "logistic", "value": "linear", "survival": "Cox"}
_POOLING = {
    "classes": "Each sample's correctness was averaged over its tests.",
    "value": "Squared errors were set against those of each training set's mean.",
    "survival": "Pairs of samples were compared only within a fold (Harrell's C).",
}
_BY_SITES = (
    "Each site was scored by itself, and the scores of those whose outcome varied were averaged; "
    "draws and shuffles were made within sites."
)
_WITHIN_SITES = "Folds were stratified by site, and samples were compared only within their site."
_CALIBRATION = (
    " Classes were weighed equally in training, and probabilities were calibrated by one "
    "temperature, fitted likewise to the held-out outputs."
)
_FILTERS = {
    "pools": f"Features with a relative standard deviation over {MOST_RSD:.0%} in the QC pools "
    "were left out. ",
    "blanks": f"Features under {OVER_BLANK} times their mean in the blanks were left out. ",
}


def account_of(study: Results) -> Account:
    candidates = list(study.evaluation.candidates)
    return account_with(study, _size(study, candidates), _estimate(study, candidates))


def account_with(study: Results, size: str, estimate: str) -> Account:
    """With these sentences on the choice of size, and on the estimate."""
    before = (
        _data(study),
        _preparation(study),
        _selection(study),
        _covariates(study),
        size,
        _steering(study),
    )
    parts = (*before, _validation(study), estimate, _rivals(study))
    return Account(_splits(study), " ".join(filter(None, parts)))


def _splits(study: Results) -> str:
    """Such as "stratified 5-fold cross-validation, run 3 times"."""
    settings = study.settings
    comparison = study.comparison
    tested = [len(fold.test) for fold in comparison.folds]
    everyone = len(comparison.outcome)
    if settings.splits == "own":
        return f"the data's own split ({everyone - tested[0]:,} training, {tested[0]:,} test)"
    if settings.splits == "sites":
        column = quoted(str(study.source.site_column))
        return f"leaving out each of the {len(tested):,} sites in {column} in turn"
    if settings.splits == "random":
        splits = counted(len(tested), "stratified random split")
        return f"{splits}, holding out {np.mean(tested) / everyone:.0%} of the samples"
    folds = min(settings.folds, study.design.limiting_group[1])
    text = f"stratified {folds}-fold cross-validation"
    text += ", run " + {1: "once", 2: "twice"}.get(settings.repeats, f"{settings.repeats:,} times")
    if len(tested) < folds * settings.repeats:
        text += f" (only {counted(len(tested), 'fold')} left every class in training)"
    return text


def paper_values(network: NetworkSettings) -> str:
    values = {"λ1": network.lambda1, "λ2": network.lambda2, "h": network.hidden_units}
    text = ", ".join(
        f"{name} = {np.format_float_positional(value, trim='-')}"
        for name, value in values.items()
        if value is not None
    )
    if tuned := " and ".join(name for name, value in values.items() if value is None):
        text += f", with {tuned} chosen in up to {TUNING_FOLDS} folds of each training set"
    return text


def _data(study: Results) -> str:
    source = study.source
    outcome = study.design.outcome
    if isinstance(outcome, Survival):
        classes = (
            f"{outcome.title}, with {outcome.events.sum():,} events by '{source.options.event}'"
        )
        if code := source.options.event_code:
            classes += f" = '{code}'"
    elif isinstance(outcome, Values):
        classes = f"outcome {outcome.title}"
    else:
        counts = zip(outcome.names, np.bincount(outcome.y), strict=True)
        classes = "; ".join(f"{name}, n = {n:,}" for name, n in counts)
    return (
        f"We analysed {len(source.samples):,} samples ({classes}) and "
        f"{counted(len(source.features), 'feature')}, of which {len(study.panel.ranking):,} "
        "entered the final ranking."
        + "".join(f" {text}" for text in study.warnings if text.code == "controls-left-out")
    )


def _preparation(study: Results) -> str:
    blocks = [block for block, _ in study.panel.model.preparation.parts()]
    unusable = "constant or mostly missing"
    if any(block.recipe.missing == "low" for block in blocks):
        unusable = "constant, or seen in under half as many samples as the smallest class has,"
    if any(block.recipe.kind == "counts" for block in blocks):
        unusable = "constant, mostly missing or hardly read"
    return sentences(
        *(_FILTERS[which] for which in study.source.options.filters),
        *(step.words for block in blocks for step in block.steps),
        f"Features that were {unusable} were left out.",
        study.settings.paired
        and "A subject's samples of one outcome were averaged, and centred on its mean.",
        study.source.options.baseline
        and f"Each sample was taken as its change from {quoted(study.source.options.baseline)}.",
        study.panel.model.preparation.sites and SiteOffsets.words,
        Scaling.words,
        "All of this was learned from the training samples alone.",
    )


def _selection(study: Results) -> str:
    explanation = study.panel.explanation
    kind = study.design.outcome.kind
    by_filter = _FILTER_NAMES["value" if kind == "classes" and study.design.covariates else kind]
    if study.settings.model == "linear":
        return (
            "Features were ranked by multi-layer perceptrons with embedded feature selection "
            f"(after Bo, Wang and Jiao), by gradual elimination fused with {by_filter}. The model "
            f"was a {_REGRESSIONS[kind]} ridge regression (penalty {RIDGE[kind]:g}) on the best, "
            "each softened as 2 tanh(z/2)."
        )
    return (
        "Features were ranked by multi-layer perceptrons with embedded feature selection (after "
        "Bo, Wang and Jiao), using the recommended strategy of MLP-EFS, and a network was "
        f"retrained on the best{_LOSSES[kind]}. That strategy takes one of two routes in each "
        "fit: gradual "
        f"elimination fused with {by_filter}, or a screen for interactions followed by "
        f"elimination. In the final fit to all samples, {explanation[:1].lower()}{explanation[1:]}"
    )


def _covariates(study: Results) -> str:
    if not study.design.covariates:
        return ""
    return (
        f"In each training set a {_REGRESSIONS[study.design.outcome.kind]} regression was fitted "
        f"to the covariates {listed(study.design.covariates.levels, most=50)}, with missing values "
        "at their means. Their linear part was taken out of each feature, and that regression was "
        "an offset in every model, so that features were chosen for what they add."
    )


def _size(study: Results, candidates: list[int]) -> str:
    size = counted(study.panel.size, "feature")
    asked = study.settings.size
    if asked == study.panel.size:
        return f"The panel's size was set by the user, to {size}."
    if asked:
        cause = "usable" if asked > study.panel.size else "pinned"
        return f"The user asked for a size of {asked:,}, but the panel has the {size} {cause}."
    if len(candidates) == 1:
        return f"The panel's size was fixed at {size}."
    return (
        f"The panel's size, {size}, was the best of {', '.join(map(str, candidates))} "
        "on the held-out samples, after a charge of one point for each doubling."
    )


def _steering(study: Results) -> str:
    pinned = [name for name in study.settings.pinned if name in study.panel_names]
    unusable = [name for name in study.settings.pinned if name not in pinned]
    done = {"pinned": pinned, "excluded": study.settings.excluded}
    choices = [f"{verb} {listed(names, most=50)}" for verb, names in done.items() if names]
    return sentences(
        choices
        and f"The user {', and '.join(choices)}, in the folds too; if that choice followed a look "
        "at these samples, the estimate is optimistic.",
        unusable and f"Also pinned, but unusable and so left out: {listed(unusable, most=50)}.",
        study.settings.candidates and "The choice was limited to a list of candidates.",
        *study.caveats,
    )


def _validation(study: Results) -> str:
    outcome = study.design.outcome
    text = (
        f"{outcome.measure_title} was estimated by {_splits(study)}, with preparation, ranking and "
        "training all redone on each training set alone. "
    )
    if study.comparison.blocks:
        text += _BY_SITES if study.comparison.by_site else _WITHIN_SITES
    else:
        text += _POOLING[outcome.kind]
    text += "" if study.panel.model.inverse_temperature is None else _CALIBRATION
    if (subjects := study.design.n_subjects) < len(study.design):
        name = f", by {study.source.subject_column}" if study.source.subject_column else ""
        text += f" Samples of one subject stayed together ({subjects:,} subjects{name})."
    return text


def _estimate(study: Results, candidates: list[int]) -> str:
    units = "subjects" if study.design.n_subjects < len(study.design) else "samples"
    text = (
        f"The {units} were drawn with replacement within "
        f"{'classes' if study.classes else 'strata'} {DRAWS:,} times, and "
    )
    if len(candidates) > 1:
        text += (
            "each draw chose a size by the same rule, which was scored on those left out "
            "(Tsamardinos, Greasidou and Borboudakis 2018). The estimate is the mean of those "
            "scores, or the uncorrected score if that is lower. "
        )
    else:
        text += "the panel was scored on those left out. "
    rule = "it lay above chance"
    if study.design.covariates:
        rule += (
            ", and the held-out score added to the covariates in a pre-validated score test "
            "(Tibshirani and Efron 2002)"
        )
    wider = ""
    if len(study.comparison.folds) > 1:
        wider += ", enlarged for overlapping training sets (Nadeau and Bengio 2003)"
    if study.classes:
        wider += ", and widened to Wilson's interval where that is wider"
    if study.evaluation.rule == "permutations":
        rule = f"a permutation test gave p < 0.05, as the {units} were too few for the bootstrap"
    return (
        f"{text}The 95% interval spans the 2.5th to 97.5th percentile of those scores{wider}. "
        f"A signal was claimed only if {rule}."
    )


def _rivals(study: Results) -> str:
    rivals = study.comparison.methods[1:]
    if not rivals:
        return ""
    test = ""
    if len(study.comparison.folds) > 1:
        test = ", by Nadeau and Bengio's corrected resampled t-test"
    text = (
        f"The panel was compared, on the same splits and at the same size{test}, with: "
        f"{', '.join(study.comparison.names[rival] for rival in rivals)}."
    )
    if study.design.covariates or not study.classes:
        text += " Each rival's ranking was followed by a retrained network."
    if PAPER in rivals:
        network = study.settings.network
        output = "logistic" if study.design.covariates else network.output_activation
        output = output if study.classes else "linear"
        text += (
            f" {NAMES[PAPER]} used {network.activation} hidden and {output} "
            f"output units, at most {network.max_iter:,} steps, and {paper_values(network)}."
        )
    return text
