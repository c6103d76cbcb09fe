"""What a study did, as the paragraphs of a methods section."""

import numpy as np

from efs.data.preparation.depth import MedianRatio
from efs.data.preparation.filters import MOST_RSD, OVER_BLANK
from efs.data.preparation.fitted import Block
from efs.data.preparation.scaling import Scaling
from efs.data.preparation.sites import SiteOffsets
from efs.methods.gated.paper import TUNING_FOLDS
from efs.methods.registry import NAMES, PAPER
from efs.methods.task import NetworkSettings
from efs.methods.weighted_sum import RIDGE
from efs.outcomes import Survival, Values
from efs.study.fitting.procedure import SHORTLIST
from efs.study.results import MethodsSection, Results
from efs.study.scoring.held_out import DRAWS
from efs.study.settings import Settings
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


def methods_section_of(study: Results) -> MethodsSection:
    candidates = list(study.evaluation.candidates)
    return methods_section_with(study, _size(study, candidates), _estimate(study, candidates))


def methods_section_with(study: Results, size: str, estimate: str) -> MethodsSection:
    """Describe the study, with these sentences on the choice of size and on the estimate."""
    paragraphs = [
        (_data(study), _preparation(study)),
        (_selection(study), _covariates(study), size, _tables(study), _constraints(study)),
        (_validation(study), estimate, _secondary(study)),
        (_markers(study), _rivals(study)),
    ]
    texts = (sentences(*parts) for parts in paragraphs)
    return MethodsSection(_splits(study), "\n\n".join(filter(None, texts)))


def rivals_reported(study: Results) -> list[str]:
    """List the rivals worth reporting. The paper's own method is one only if the user set it."""
    is_default = study.settings.network == Settings().network
    return [m for m in study.comparison.methods[1:] if m != PAPER or not is_default]


def _secondary(study: Results) -> str:
    return sentences(
        "new_site" in study.secondary
        and "Performance at a new site was estimated by leaving whole sites out.",
        "within_subjects" in study.secondary
        and "The procedure was repeated on values centred within each subject.",
        study.subgroups
        and f"The held-out predictions were also scored within the subgroups of "
        f"{listed(each.column for each in study.subgroups)}, which were compared by a Wald test on "
        "the same bootstrap draws.",
        study.learning and "A learning curve repeated it on 33%, 50% and 70% of each training set.",
    )


def _markers(study: Results) -> str:
    if not study.evaluation.signal or study.expected_false is None:
        return ""
    is_survival = study.design.outcome.kind == "survival"
    test = "Cox regression" if is_survival else "a moderated linear model (Smyth 2004)"
    return (
        f"Each feature was tested by {test}, with q-values over all features (Benjamini and "
        "Hochberg 1995). The number of markers expected by chance was the mean number of permuted "
        "copies of the features that were ranked before as many real features as the panel has, "
        "in five permutations."
    )


def _splits(study: Results) -> str:
    """Name the splits, such as "stratified 5-fold cross-validation, run 3 times"."""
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
    flow = source.participants.flow if source.participants else []
    return (
        f"We analysed {len(source.samples):,} samples ({classes}) and "
        f"{counted(len(source.features), 'feature')}, of which {len(study.panel.ranking):,} "
        "entered the final ranking."
        + "".join(f" We left out {count:,} {cause}." for cause, count in flow[1:-1])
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
        *(_steps(study, block, at) for block, at in study.panel.model.preparation.parts()),
        f"Features that were {unusable} were left out.",
        any(
            isinstance(block.depth, MedianRatio)
            and block.recipe.kind == "counts"
            and not block.recipe.reference
            for block in blocks
        )
        and "Library sizes were median ratios to the training profile (Anders and Huber 2010).",
        study.settings.paired
        and "A subject's samples of one outcome were averaged, and centred on its mean.",
        study.source.options.baseline
        and f"Each sample was taken as its change from {quoted(study.source.options.baseline)}.",
        study.panel.model.preparation.sites and SiteOffsets.words,
        Scaling.words,
        "All of this was learned from the training samples alone.",
    )


def _steps(study: Results, block: Block, at: np.ndarray) -> str:
    text = sentences(*(step.words for step in block.steps))
    tables = study.source.tables_of(study.panel.model.preparation.columns[at])
    return f"In {listed(tables)}, {text[0].lower()}{text[1:]}" if tables and text else text


def _selection(study: Results) -> str:
    kind = study.design.outcome.kind
    by_filter = _FILTER_NAMES["value" if kind == "classes" and study.design.covariates else kind]
    ranking = (
        "Features were ranked by gradual elimination in multi-layer perceptrons with embedded "
        f"feature selection (after Bo, Wang and Jiao), combined with {by_filter}."
    )
    if study.settings.model == "linear":
        return (
            f"{ranking} The model was a {_REGRESSIONS[kind]} ridge regression (penalty "
            f"{RIDGE[kind]:g}) on the best, each transformed as 2 tanh(z/2)."
        )
    final = "were" if study.panel.model.kind == "interactions" else "were not"
    return (
        f"{ranking} Interactions were screened for, and used if they predicted better in inner "
        f"folds; in the final fit they {final} used. A network was retrained on the best "
        f"features{_LOSSES[kind]}."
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
        how = "picked off the held-out curve" if study.settings.by_eye else "set"
        return f"The panel's size was {how} at {size}."
    if asked:
        cause = "usable" if asked > study.panel.size else "pinned"
        return f"The panel had the {size} that were {cause}."
    if len(candidates) == 1:
        return f"The panel's size was fixed at {size}."
    return (
        f"The panel's size, {size}, was the best of {', '.join(map(str, candidates))} "
        "on the held-out samples, with a penalty of one point for each doubling."
    )


def _tables(study: Results) -> str:
    if not study.tables:
        return ""
    return sentences(
        f"Each of the tables {listed(study.source.tables, 50)} was prepared by itself. Each table "
        f"alone was a candidate, and so were the best {SHORTLIST} features of each, taken "
        "together. The choice among them was made and corrected for with that of the size, with a "
        "penalty of one point for each further table.",
        study.design.missing_tables is not None
        and "A sample without a table had unknown values, and was compared only with samples that "
        "had the same tables.",
    )


def _constraints(study: Results) -> str:
    settings = study.settings
    pinned = [name for name in settings.pinned if name in study.panel_names]
    return sentences(
        pinned and f"We required {listed(pinned, most=50)} in every panel.",
        settings.excluded and f"We excluded {listed(settings.excluded, most=50)}.",
        settings.candidates
        and f"The choice was limited to {counted(len(settings.candidates), 'candidate')}.",
    )


def _validation(study: Results) -> str:
    outcome = study.design.outcome
    text = (
        f"{outcome.measure_title} was estimated by {_splits(study)}, with preparation, ranking and "
        "training all redone on each training set alone. "
    )
    if study.design.sites is not None and study.comparison.blocks:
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
    rivals = rivals_reported(study)
    if not rivals:
        return ""
    test = ""
    if len(study.comparison.folds) > 1:
        test = ", by the corrected resampled t-test (Nadeau and Bengio 2003)"
    text = (
        f"The panel was compared, on the same splits and at the same size{test}, with: "
        f"{', '.join(study.comparison.names[rival] for rival in rivals)}."
    ).replace("SVM-RFE", "SVM-RFE (Guyon and others 2002)")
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
