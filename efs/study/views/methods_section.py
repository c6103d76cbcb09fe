"""What a study did, as the paragraphs of a methods section."""

from collections import Counter, defaultdict

import numpy as np

from efs.data.audit.subjects import DUPLICATES
from efs.data.dataset import Dataset
from efs.data.design import Design
from efs.data.preparation.fitted import Record
from efs.data.preparation.scaling import Scaling
from efs.data.samples import Assay
from efs.methods.gated.paper import TUNING_FOLDS
from efs.methods.registry import NAMES, PAPER
from efs.methods.task import NetworkSettings
from efs.methods.weighted_sum import RIDGE
from efs.outcomes import Survival, Values
from efs.study.fitting.plan import Plan
from efs.study.fitting.procedure import TOGETHER, shortlist
from efs.study.markers.pathways import SIZES
from efs.study.results import MethodsSection, Results
from efs.study.scoring.held_out import DRAWS, SIZE_PENALTY, having
from efs.study.scoring.signature_words import signature_methods
from efs.study.scoring.suspects import LEVEL, MISSING, searched
from efs.study.settings import Settings
from efs.wording import counted, joined, listed, quoted, sentences

_LOSSES = {
    "classes": "squared error",
    "value": "squared error",
    "survival": "Cox's partial likelihood (with Breslow's rule for ties)",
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
    "resampling was done within sites."
)
_WITHIN_SITES = "Folds were stratified by site, and samples were compared only within their site."
_CALIBRATION = (
    " Classes were weighted equally in training, and probabilities were calibrated by temperature "
    "scaling of the held-out outputs."
)
_PATHWAYS = (
    "Hallmark (Liberzon and others 2015) and Reactome (Milacic and others 2024) gene sets with "
    f"{SIZES[0]} to {SIZES[1]} measured genes were tested twice, once with samples and once with "
    "genes as the units, against all the measured genes. The larger p-value was kept, and q-values "
    "were taken over all sets."
)
_RIVALS = {
    "svm-rfe": "SVM-RFE (Guyon and others 2002)",
    "elastic-net": "an elastic net",
    "forest": "a random forest",
}


def methods_section_of(study: Results, plan: Plan) -> MethodsSection:
    tables = (_table(study, plan, assay) for assay in plan.dataset.assays)
    preparation = sentences(_species(plan.dataset), *tables)
    estimate = sentences(_estimate(study), _explanations(study, plan))
    return methods_section_with(study, preparation, _size(study), estimate)


def methods_section_with(study: Results, tables: str, size: str, estimate: str) -> MethodsSection:
    """Describe the study, with these sentences on its tables, its size and its estimate."""
    paragraphs = [
        (_data(study), tables, _preparation(study)),
        (_selection(study), _covariates(study), size, _tables(study), _constraints(study)),
        (_validation(study), _unscored(study), estimate, _secondary(study)),
        (_markers(study), study.pathways and _PATHWAYS, _rivals(study)),
        (signature_methods(study.signatures),),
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
        and "Performance at a new site was estimated by leaving whole sites out, with a prediction "
        "interval from the spread of their scores.",
        "within_subjects" in study.secondary
        and "The procedure was repeated on values centred within each subject.",
        "without_covariates" in study.secondary
        and "The procedure was repeated without the covariates.",
        study.subgroups
        and f"The held-out predictions were also scored within the subgroups of "
        f"{listed(each.column for each in study.subgroups)}, which were compared by a Wald test on "
        "the same bootstrap draws.",
        study.learning
        and "For a learning curve, the procedure was repeated at the panel's size on 33%, 50% and "
        "70% of each training set.",
    )


def adjusted_for(design: Design) -> str:
    """Name what each marker's own test and effect allow for."""
    terms = {
        "the covariates": design.covariates,
        "site": design.sites is not None,
        "subject": design.is_paired,
    }
    return joined([name for name, is_in in terms.items() if is_in])


def _markers(study: Results) -> str:
    if not study.evaluation.signal or study.expected_false is None:
        return ""
    is_survival = study.design.outcome.kind == "survival"
    test = "Cox regression" if is_survival else "a moderated linear model (Smyth 2004)"
    if adjusted := adjusted_for(study.design):
        test += f", adjusted for {adjusted}"
    together = "difference" if study.panel.model.kind == "ratios" else "product"
    return sentences(
        f"Each feature was tested by {test}, with q-values over all features (Benjamini and "
        "Hochberg 1995).",
        bool(study.panel.pairs)
        and f"A pair was tested by the {together} of its standardised values, with Bonferroni's "
        "correction for all pairs, and its markers took that value if it was below their own q.",
        "The number of markers expected by chance was the larger of two counts: permuted copies of "
        "the features that were ranked before as many real features as the panel has (the mean of "
        "five permutations), and the markers, each weighed by min(q / 0.1, 1).",
    )


def _explanations(study: Results, plan: Plan) -> str:
    """Describe the search for other explanations, which only a panel that beats chance gets."""
    if not (study.evaluation.signal or study.explanations):
        return ""
    facts, derived = searched(plan.dataset, plan.cohort, study.panel)
    tested = [listed(facts, most=30)] if facts else []
    tested += ["each sample's share of missing values"] if MISSING in derived else []
    tried = dict.fromkeys(each.in_words for each in study.explanations)
    found = f"The procedure was then repeated, allowing in turn for {joined([*tried])}."
    return sentences(
        tested
        and f"As other explanations of the score, we tested {', and '.join(tested)} for "
        "association with the outcome (p < 0.01) and, given the outcome, with the held-out score "
        "(one-sided p < 0.05).",
        LEVEL in derived
        and "As a check on loading, we looked for a shift of all features alike with the outcome.",
        found if tried else (facts or derived) and "No other explanation of the score was found.",
        not facts and "No further variable was recorded that could be tested as a confounder.",
        study.settings.consequence
        and f"We took {listed(study.settings.consequence)} to follow from the outcome.",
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
        sites = len(study.design.site_rows)
        which = "each" if len(tested) == sites else f"{len(tested):,}"
        return f"leaving out {which} of the {sites:,} sites in {column} in turn"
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
    options = source.options
    outcome = study.design.outcome
    text = f"We analysed {len(source.samples):,} samples"
    if isinstance(outcome, Survival):
        event = quoted(str(options.event))
        if options.event_code:
            event = f"{quoted(options.event_code)} in {event}"
        text += f", with {counted(outcome.events.sum(), 'event')} ({event})."
        if outcome.competing is not None:
            text += (
                f" Another {outcome.competing.sum():,} had a competing event, which the selection "
                "of features, the C-index and the hazard ratios took as censored; curves were "
                "cumulative incidences (Aalen and Johansen 1978)."
            )
        text += f" Time was counted in {outcome.unit}." if outcome.unit else ""
    elif isinstance(outcome, Values):
        scale = ", on the log10 scale" if outcome.logged else ""
        text += f", in which the outcome was {quoted(outcome.name)}{scale}."
    else:
        counts = zip(outcome.names, np.bincount(outcome.y), strict=True)
        text += f" ({'; '.join(f'{name}, n = {n:,}' for name, n in counts)})."
    flow = source.participants.flow if source.participants else []
    return sentences(text, *(f"We left out {count:,} {cause}." for cause, count in flow[1:-1]))


def _species(dataset: Dataset) -> str:
    tables = defaultdict(list)
    for assay, species in zip(dataset.assays, dataset.table_species, strict=True):
        tables[species].append(assay.name)
    return sentences(
        *(
            f"The species{f' in {listed(names, 50)}' if len(tables) > 1 else ''} was taken to be "
            f"{species}."
            for species, names in tables.items()
            if species != "none"
        )
    )


def _table(study: Results, plan: Plan, assay: Assay) -> str:
    """Account for each of a table's features, and give the steps that were fitted to it."""
    if assay.name not in plan.audit.set_aside:
        return f"The table {quoted(assay.name)} was left out, as too few samples had it."
    blocks = study.panel.model.preparation.blocks
    record = next((b.record for b in blocks if b.recipe.span == assay.recipe.span), Record())
    probes = assay.stated.control_probes
    total = len(study.source.features[assay.columns]) + probes
    causes = Counter({"control probe" + "s" * (probes > 1): probes})
    causes += plan.audit.set_aside[assay.name] + record.dropped
    why = "that we excluded" + " or that were not candidates" * bool(study.settings.candidates)
    causes += Counter({why: total - causes.total() - record.kept})
    features = counted(total, "feature") + (f" of {quoted(assay.name)}" if assay.name else "")
    text = f"All {features} were ranked."
    if causes:
        left_out = joined([f"{count:,} {cause}" for cause, count in causes.items()])
        text = f"Of the {features}, we ranked {record.kept:,} and left out {left_out}."
    references = [study.source.label_of(column) for column in assay.recipe.reference]
    steps = sentences(
        assay.stated.zero_is_missing and "Zeros were taken as not detected.",
        references and f"The reference genes were {listed(references, 50)}.",
        *record.steps,
    )
    if steps and assay.name and not steps.startswith("In "):
        steps = f"In that table, {steps[0].lower()}{steps[1:]}"
    return sentences(text, steps)


def _preparation(study: Results) -> str:
    baseline = study.source.options.baseline
    scaled = Scaling.words
    return sentences(
        study.settings.paired
        and "A subject's samples of one outcome were averaged, and centred on its mean.",
        baseline and f"Each sample was taken as its change from {quoted(baseline)}.",
        (sites := study.panel.model.preparation.sites) and sites.words(study.settings.by_sites),
        f"In every table, {scaled[0].lower()}{scaled[1:]}" if study.source.tables else scaled,
        "These steps are described as they were fitted to all samples, for the final model.",
    )


def _filter_name(study: Results) -> str:
    kind = study.design.outcome.kind
    if kind == "classes" and study.design.covariates:
        return "the Fisher ratio, taken as a correlation with what the covariates leave unexplained"
    return _FILTER_NAMES[kind]


def _selection(study: Results) -> str:
    ranking = (
        "Features were ranked by gradual elimination in multi-layer perceptrons with embedded "
        f"feature selection (after Bo, Wang and Jiao), combined with {_filter_name(study)}."
    )
    is_linear = study.settings.model == "linear"
    screened = (
        f"{'Ratios of two features' if is_linear else 'Interactions and ratios of two features'} "
        "were screened for where the data allowed, and used if they predicted better in inner "
        "folds."
    )
    explanation = study.panel.explanation
    final = explanation and f"In the final fit, {explanation[0].lower()}{explanation[1:]}"
    return sentences(ranking, screened, final, _model(study))


def _model(study: Results) -> str:
    kind = study.design.outcome.kind
    network = study.panel.model.network
    inputs = "the best features" + ", each transformed as 2 tanh(z/2)" * network.softens
    regression = f"The model was a {_REGRESSIONS[kind]} ridge regression"
    if study.panel.model.kind == "ratios":
        return sentences(
            f"{regression} on {inputs}. The penalty on a ratio's two features was chosen by the "
            "leave-one-out error, and any other feature had a strong one.",
            network.bound is not None
            and "Its weighted sum was kept within the largest size that it had in training.",
        )
    if network.activation == "linear":
        return f"{regression} (penalty {RIDGE[kind]:g}) on {inputs}."
    return sentences(
        f"The model was a network with one hidden layer of {len(network.W)} {network.activation} "
        f"units, fitted with weight decay by {_LOSSES[kind]} to {inputs}.",
        study.panel.model.kind == "interactions"
        and "Features with less evidence in the screen were penalised more.",
    )


def _covariates(study: Results) -> str:
    if not (covariates := study.design.covariates):
        return ""
    several = len(covariates.levels) > 1
    gaps = ", with missing values at their means" if np.isnan(covariates.values).any() else ""
    model = study.panel.model.covariate_model
    assert model
    ends = np.cumsum([block.shape[1] for block in covariates.blocks().values()])
    weights = zip(covariates.levels, np.hsplit(model.weights[:, 1:], ends[:-1]), strict=True)
    unused = [name for name, own in weights if not own.any()]
    return sentences(
        f"In each training set a {_REGRESSIONS[study.design.outcome.kind]} regression was fitted "
        f"to the covariate{'s' * several} {listed(covariates.levels, most=50)}{gaps}.",
        "A ridge penalty shrank each covariate more the weaker its own association was"
        + (f", and in the final model left no weight on {listed(unused, 50)}." if unused else "."),
        "That regression was an offset in every model, and the covariates' linear part was taken "
        "out of each feature, so that features were chosen for what they add.",
    )


def _size(study: Results) -> str:
    candidates = study.evaluation.candidates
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
        f"The panel's size, {size}, was the best of {joined([*map(str, candidates)])} on the "
        f"held-out samples, with a penalty of {_penalty(study, 1)} for each doubling."
    )


def _penalty(study: Results, times: int) -> str:
    if study.design.outcome.percent:
        return counted(times, "percentage point")
    return f"{times * SIZE_PENALTY:g}"


def _tables(study: Results) -> str:
    if not study.tables:
        return ""
    alone = [name for name in study.tables if name != TOGETHER]
    count = shortlist(study.settings, len(_pins(study)))
    together = f"a joint ranking of the best features of each table, up to {count:,} from each"
    text = f"The panel came from {together}."
    if alone:
        penalty = _penalty(study, max(len(alone) - 1, 1))
        chosen = quoted(study.evaluation.table) if study.evaluation.table else "the joint ranking"
        text = (
            f"The panel could come from {listed(alone, 50, 'or')} alone, or from {together}. That "
            f"choice was made with the size, at a penalty of {penalty} for the joint ranking, and "
            f"fell on {chosen}."
        )
    return sentences(
        text,
        study.design.missing_tables is not None
        and "A sample without a table had unknown values, and was compared only with samples that "
        "had the same tables.",
    )


def _pins(study: Results) -> list[str]:
    return [name for name in study.settings.pinned if name in study.panel_names]


def _constraints(study: Results) -> str:
    settings = study.settings
    pinned = _pins(study)
    return sentences(
        pinned and f"We required {listed(pinned, most=50)} in every panel.",
        settings.excluded and f"We excluded {listed(settings.excluded, most=50)}.",
        settings.candidates and "The choice was limited to a list of candidates.",
    )


def _validation(study: Results) -> str:
    outcome = study.design.outcome
    text = (
        f"The {outcome.measure_in_words} was estimated by {_splits(study)}, with preparation, "
        "ranking and training all redone on each training set alone. "
    )
    if study.design.sites is not None and study.comparison.blocks:
        text += _BY_SITES if study.comparison.by_site else _WITHIN_SITES
    elif outcome.kind != "classes" or len(study.held_out.rows) > len(study.held_out.tested):
        text += _POOLING[outcome.kind]
    text = text.strip()
    text += "" if study.panel.model.inverse_temperature is None else _CALIBRATION
    if (subjects := study.design.n_subjects) < len(study.design):
        has_copies = study.source.subject_column == DUPLICATES
        copies = ", with duplicates taken as one subject" if has_copies else ""
        text += f" Samples of one subject stayed together{copies} ({subjects:,} subjects)."
    return text


def _unscored(study: Results) -> str:
    """Name the samples that were trained on, but have no part in the score."""
    design = study.design
    held = study.held_out
    if not study.comparison.blocks:
        return ""
    rest = np.ones(len(design), bool)
    rest[np.unique(held.rows)] = held.weights == 0
    if not study.settings.by_sites:
        rest &= np.isin(np.arange(len(design)), held.rows)
    scored = _sites_of(held.scored)
    texts = []
    if (has := having(design, held.table)) is not None and (lacking := rest & ~has).any():
        texts.append(f"{counted(lacking.sum(), 'sample')} without {quoted(str(held.table))}")
        rest &= has
    sites = [rows for rows in design.site_rows if rest[rows].any()]
    if sites := [rows for rows in sites if not _sites_of(design.take(rows)) & scored]:
        names = listed(sorted(_sites_of(design.take(np.concatenate(sites)))), most=50)
        count = sum(rest[rows].sum() for rows in sites)
        texts.append(f"{counted(count, 'sample')} of {names}, where outcomes could not be compared")
        rest[np.concatenate(sites)] = False
    if rest.any():
        texts.append(f"{counted(rest.sum(), 'sample')} with no other outcome to be compared with")
    return f"The score leaves out {joined(texts)}." if texts else ""


def _sites_of(design: Design) -> set[str]:
    return set() if design.sites is None else {*design.sites}


def _estimate(study: Results) -> str:
    units = "subjects" if study.design.n_subjects < len(study.design) else "samples"
    text = (
        f"The {units} were drawn with replacement within "
        f"{'classes' if study.classes else 'strata of the outcome'} {DRAWS:,} times, and "
    )
    if len(study.held_out.sizes) > 1:
        chosen = "a size and its tables" if study.tables else "a size"
        text += (
            f"each draw chose {chosen} by the same rule and was scored on those left out "
            "(Tsamardinos, Greasidou and Borboudakis 2018). The estimate is the mean of those "
            "scores, or the uncorrected score if that is lower. "
        )
    else:
        text += "the panel was scored on those left out. "
    rule = "the interval lay above chance"
    if study.design.covariates:
        rule += (
            ", and the held-out score added to the covariates in a pre-validated score test "
            "(Tibshirani and Efron 2002)"
        )
    alike = ""
    if study.classes and len(study.held_out.sizes) > 1:
        alike = "ROC curves and the confusion matrix were corrected with the same draws. "
    wider = ""
    if len(study.comparison.folds) > 1:
        wider += ", enlarged for overlapping training sets (Nadeau and Bengio 2003)"
    if study.classes:
        wider += ", and is never narrower than Wilson's (Wilson 1927)"
    if study.evaluation.rule == "permutations":
        rule = f"a permutation test gave p < 0.05, as the {units} were too few for the bootstrap"
    return (
        f"{text}The 95% interval spans the 2.5th to 97.5th percentile of those scores{wider}. "
        f"{alike}A signal was claimed only if {rule}."
    )


def _rivals(study: Results) -> str:
    rivals = rivals_reported(study)
    if not rivals:
        return ""
    test = ""
    if len(study.comparison.folds) > 1:
        test = ", using the corrected resampled t-test (Nadeau and Bengio 2003)"
    names = NAMES | _RIVALS | {"fisher": f"a univariate filter ({_filter_name(study)})"}
    text = (
        f"On the same splits and at the same size, the panel was compared with selection by "
        f"{joined([names[rival] for rival in rivals])}{test}."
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
