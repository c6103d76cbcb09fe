"""The methods paragraph, and the command that repeats the study."""

import shlex

import numpy as np

from efs.methods.folds import MIN_SUBJECTS_FOR_INNER_FOLDS
from efs.methods.gated.paper import TUNING_FOLDS
from efs.methods.registry import NAMES, PAPER
from efs.methods.task import NetworkSettings
from efs.study.procedure import INNER_FOLDS
from efs.study.study import Study
from efs.wording import counted, listed

_TRANSFORMS = {
    "counts": "Counts were converted to log2(counts per million + 1). ",
    "log": "Values were log2-transformed after adding a small offset for each feature, learned "
    "from the training samples. ",
    "none": "",
}


def methods_paragraph(study: Study) -> str:
    parts = (_data, _preparation, _selection, _size, _steering, _validation, _rivals, _software)
    return " ".join(filter(None, (part(study) for part in parts)))


def splits_used(study: Study) -> str:
    """Such as "stratified 5-fold cross-validation, run 3 times"."""
    settings, comparison = study.settings, study.comparison
    tested, everyone = [len(fold.test) for fold in comparison.folds], len(comparison.outcome.y)
    if settings.splits == "own":
        return f"the data's own split ({everyone - tested[0]:,} training, {tested[0]:,} test)"
    if settings.splits == "random":
        splits = counted(len(tested), "stratified random split")
        return f"{splits}, holding out {np.mean(tested) / everyone:.0%} of the samples"
    folds = min(settings.folds, study.design.subjects_per_stratum.min())
    text = f"stratified {folds}-fold cross-validation"
    if settings.repeats > 1:
        text += ", run twice" if settings.repeats == 2 else f", run {settings.repeats:,} times"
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


def rerun_command(study: Study) -> str:
    """Quoted for a POSIX shell. DATA stands for data that came from no file."""
    files = {
        role: f"./{name}" if name.startswith("-") else name
        for role, name in study.source.files.items()
    }
    words = ["efs", "run", files.get("data", "DATA")]
    for role in ("labels", "symbols"):
        words += [f"--{role}", files[role]] if role in files else []
    words += ["--settings", "settings.json"]
    if study.permuted is not None:
        words += ["--permutations", str(len(study.permuted))]
    return shlex.join([*words, "--out", "rerun.zip"])


def _data(study: Study) -> str:
    source, counts = study.source, np.bincount(study.design.outcome.y)
    classes = "; ".join(f"{name}, n = {n:,}" for name, n in zip(study.classes, counts, strict=True))
    return (
        f"We analysed {len(source.samples):,} samples ({classes}) and "
        f"{counted(len(source.features), 'feature')}, of which {len(study.panel.ranking):,} "
        "entered the final ranking."
    )


def _preparation(study: Study) -> str:
    kind = study.panel.preparation.kind
    unusable = "constant, mostly missing or hardly read"
    if kind != "counts":
        unusable = "constant or mostly missing"
    return (
        f"{_TRANSFORMS[kind]}Using the training samples alone, features that were {unusable} were "
        "left out, missing values were replaced by the mean, and each feature was scaled to zero "
        "mean and unit variance."
    )


def _selection(study: Study) -> str:
    explanation = study.panel.explanation
    return (
        "Features were ranked by multi-layer perceptrons with embedded feature selection (after "
        "Bo, Wang and Jiao), using the recommended strategy of MLP-EFS, and a network was "
        "retrained on the best. That strategy takes one of two routes in each fit: gradual "
        "elimination fused with the Fisher ratio, or a screen for interactions followed by "
        f"elimination. In the final fit to all samples, {explanation[:1].lower()}{explanation[1:]}"
    )


def _size(study: Study) -> str:
    settings, comparison, size = study.settings, study.comparison, study.panel.size
    if settings.size is not None:
        adjusted = f" ({settings.size:,} were asked for)" if size != settings.size else ""
        return f"The panel's size was set by the user, to {counted(size, 'feature')}{adjusted}."
    sizes = np.unique(np.clip(settings.sizes, len(set(settings.pinned)), comparison.sizes[-1]))
    if len(sizes) == 1 or not _has_inner_folds(study, np.array([], int)):
        reason = "" if len(sizes) == 1 else ", as a class had too few samples to choose it"
        return f"The panel's size was fixed at {counted(size, 'feature')}{reason}."
    rule = (
        f"The panel's size, {size:,}, was the smallest of {', '.join(map(str, sizes))} within one "
        f"standard error of the best balanced accuracy in {INNER_FOLDS} inner folds, each of which "
        "ranked afresh."
    )
    if fixed := sum(not _has_inner_folds(study, fold.test) for fold in comparison.folds):
        rule += (
            f" In {fixed:,} of {counted(len(comparison.folds), 'outer training set')} a class was "
            "too small for inner folds, and a fixed size was used."
        )
    return rule


def _has_inner_folds(study: Study, held_out: np.ndarray) -> bool:
    training = study.design.take(np.delete(np.arange(len(study.design)), held_out))
    return bool(training.subjects_per_stratum.min() >= MIN_SUBJECTS_FOR_INNER_FOLDS)


def _steering(study: Study) -> str:
    done = {"pinned": study.settings.pinned, "excluded": study.settings.excluded}
    choices = [f"{verb} {listed(names, most=50)}" for verb, names in done.items() if names]
    if not choices:
        return ""
    return (
        f"The user {', and '.join(choices)}, in every fold; if that choice followed a look at "
        "these samples, the estimate is optimistic."
    )


def _validation(study: Study) -> str:
    subjects = len(np.unique(study.design.subjects))
    grouped = subjects < len(study.source.samples)
    sentences = [
        f"Balanced accuracy was estimated by {splits_used(study)}, with preparation, ranking, any "
        "choice of size and training all redone on each training set alone."
    ]
    if grouped:
        name = f", by {study.source.subject_column}" if study.source.subject_column else ""
        sentences.append(f"Samples of one subject stayed together ({subjects:,} subjects{name}).")
    sentences.append(
        "Each sample's correctness was averaged over its tests. The 95% interval is a Wilson "
        f"interval on an effective number of {'subjects' if grouped else 'samples'}, c² / Σ(1/nₖ) "
        "for c classes with nₖ tested in each, widened above because the final panel was trained "
        "on all samples; a signal was claimed only if it lay above 1/c."
    )
    if study.permuted is not None:
        how = " (between subjects, or within those that have several classes)" if grouped else ""
        sentences.append(
            f"A permutation test repeated the whole procedure on "
            f"{counted(len(study.permuted), 'shuffle')} of the labels{how}."
        )
    return " ".join(sentences)


def _rivals(study: Study) -> str:
    rivals = study.comparison.methods[1:]
    if not rivals:
        return ""
    test = ", by Nadeau and Bengio's corrected resampled t-test" * (len(study.comparison.folds) > 1)
    text = (
        f"The panel was compared, on the same splits and at the same sizes{test}, with: "
        f"{', '.join(NAMES[rival] for rival in rivals)}."
    )
    if "fisher" in rivals:
        text += " FDR is the Fisher ratio."
    if PAPER in rivals:
        network = study.settings.network
        text += (
            f" {NAMES[PAPER]} used {network.activation} hidden and {network.output_activation} "
            f"output units, at most {network.max_iter:,} steps, and {paper_values(network)}."
        )
    return text


def _software(study: Study) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in study.versions.items())
    return (
        f"The seed was {study.settings.seed}. Software: {versions}. SHA-256 of the data as read "
        f"(values, names and labels): {study.source.checksum}."
    )
