"""A panel's answer for new samples."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from efs.data.dataset import Dataset
from efs.data.design import Design
from efs.data.preparation.depth import MedianRatio
from efs.data.proposal import Sample
from efs.errors import InputError
from efs.outcomes import Classes, Outcome, Survival, Values
from efs.study.new_facts import new_covariates, new_outcome
from efs.study.panel import Panel
from efs.study.source import Source
from efs.wording import listed, quoted

MIN_PROFILE = 0.9  # share of the expressed genes that a library size needs
MIN_REFERENCE = 0.5  # and of the features that a median ratio goes by
FAR = 3  # standard deviations beyond the training range
SHIFTED = 2  # standard deviations between the training mean and the new samples'
MIN_FOR_SHIFT = 10  # fewer samples may well be of one class, which shifts every marker


@dataclass(frozen=True, eq=False)
class Prediction:
    table: pd.DataFrame  # sample, predicted, then any classes' probabilities
    warnings: tuple[str, ...]
    labels: np.ndarray | None  # the new file's, with the study's merges
    scored: int  # samples with an answer, whose label is one of the study's classes
    balanced_accuracy: float | None  # on those, if they are of two classes or more
    score: float | None = None  # in the study's measure, whichever that is
    truth: Outcome | None = None  # of the samples scored, if it is no class
    outputs: np.ndarray | None = None  # the model's for those samples


def predict(panel: Panel, source: Source, design: Design, dataset: Dataset) -> Prediction:
    position = {name: i for i, name in enumerate(dataset.features)}
    position |= {
        name: position[f"{name}__1"] for name in source.repeated if f"{name}__1" in position
    }
    names = [source.features[i] for i in panel.preparation.columns]
    if absent := [name for name in names if name not in position]:
        raise _ambiguity(absent, source, dataset) or InputError(
            f"{dataset.name} lacks {len(absent)} of the panel's {len(names)} features: "
            f"{listed(absent, most=50)}. Add them under these names, or run a study without them."
        )
    warnings, profiles = [], dataset.values
    raw = dataset.values.take([position[name] for name in names], axis=1)
    if panel.preparation.needs_profile:
        profiles = _profiles(panel, source, dataset, position)
        # Normalising would hide it from the check of each marker's range.
        if panel.preparation.recipe.kind != "none" and Sample.of(profiles).looks_logged:
            raise InputError(
                f"The values in {dataset.name} look logged, but the study's were not. Give them "
                "as they were before the log."
            )
    low = panel.preparation.recipe.missing == "low"
    # A marker that is not detected tells something, unless nothing else was detected either.
    blank = np.isnan(dataset.values if low else raw).all(axis=1)
    if panel.preparation.recipe.kind == "counts":
        blank |= ~(profiles > 0).any(axis=1)
    values = panel.preparation.unscaled(raw, profiles)
    values[blank] = np.nan
    seen = _seen_before(values, panel, source, dataset)
    # The study's own samples show by their values which of two namesakes is which.
    if not (seen and all(seen)) and (error := _ambiguity(names, source, dataset)):
        raise error
    if low and (undetected := np.isnan(raw).all(axis=0)).any() and len(raw) >= MIN_FOR_SHIFT:
        warnings.append(
            f"No new sample has a value for {listed(np.array(names)[undetected])}. As in the "
            "study, that counts as not detected; if it was not measured, the answers mean little."
        )
    warnings += _gaps(values, blank, names, dataset) + _out_of_range(values, names, panel, dataset)

    X, offset = panel.preparation.scaling.apply(values), None
    if panel.baseline and design.covariates:
        covariates, remarks = new_covariates(design.covariates, dataset)
        panel.baseline.adjust(X, covariates)
        offset, warnings = panel.baseline.offset(covariates), warnings + remarks
    outputs = panel.model.probabilities(X, offset)
    outputs[blank] = np.nan
    if any(seen):
        warnings.append(
            f"The panel was trained on {sum(seen):,} of these {len(values):,} samples, so a score "
            "on them is flattering. The study's own estimate is the honest one."
        )
    if isinstance(design.outcome, Classes):
        return _of_classes(outputs, design.outcome.names, source, dataset, warnings)
    return _of_one_output(outputs[:, 0], design.outcome, source, dataset, warnings)


def _of_classes(
    probabilities: np.ndarray,
    classes: list[str],
    source: Source,
    dataset: Dataset,
    warnings: list[str],
) -> Prediction:
    predicted = np.array(classes)[probabilities.argmax(axis=1)]
    predicted[np.isnan(probabilities[:, 0])] = ""
    answers = pd.DataFrame({"sample": dataset.samples, "predicted": predicted})
    table = pd.concat([answers, pd.DataFrame(probabilities, columns=classes)], axis=1)
    labels = dataset.labels
    if labels is not None and dataset.options.classes != source.options.classes:
        labels = np.array([source.options.classes.get(label) or label for label in labels])
    scored, score, remarks = _score(labels, predicted, classes)
    return Prediction(table, (*warnings, *remarks), labels, scored, score, score)


def _of_one_output(
    outputs: np.ndarray,
    outcome: Values | Survival,
    source: Source,
    dataset: Dataset,
    warnings: list[str],
) -> Prediction:
    predicted = outcome.as_read(outputs) if isinstance(outcome, Values) else outputs
    table = pd.DataFrame({"sample": dataset.samples, "predicted": predicted})
    try:
        known, truth = new_outcome(source.options, dataset)
    except InputError as error:
        known, truth, warnings = (
            np.zeros(1, bool),
            None,
            [*warnings, f"No score is given. {error.message}"],
        )
    rows = np.flatnonzero(known & ~np.isnan(outputs))
    if truth is None or len(rows) < 3 or truth.take(rows).scarce()[1] < 1:
        return Prediction(table, tuple(warnings), None, 0, None)
    truth = truth.take(rows)
    return Prediction(
        table,
        tuple(warnings),
        None,
        len(rows),
        None,
        truth.score(outputs[rows]),
        truth,
        outputs[rows],
    )


def profile_note(panel: Panel) -> str:
    if panel.preparation.recipe.kind == "counts":
        return (
            "This panel works on counts per million, so it needs raw counts of the whole profile."
        )
    return "This panel normalises each sample by its median, so it needs the whole profile."


def _ambiguity(names: list[str], source: Source, dataset: Dataset) -> InputError | None:
    """Columns with one name can only be told apart by their place, which proves nothing."""
    has = set(dataset.features)
    unclear = {*dataset.repeated} | {
        name for name in source.repeated if name in has and f"{name}__2" not in has
    }
    stems = (stem for name in names for stem in (name, re.sub(r"__\d+$", "", name)))
    if (name := next((stem for stem in stems if stem in unclear), None)) is None:
        return None
    if name not in source.repeated:
        return InputError(
            f"{dataset.name} has more than one feature called {quoted(name)}, which is in the "
            "panel. Keep the one that the study measured, and remove or rename the others."
        )
    return InputError(
        f"The study's data had more than one feature called {quoted(name)}, and it is not clear "
        f"which is which in {dataset.name}. Name them {quoted(name + '__1')}, "
        f"{quoted(name + '__2')} and so on, in the order that the study's file had."
    )


def _score(
    labels: np.ndarray | None, predicted: np.ndarray, classes: list[str]
) -> tuple[int, float | None, list[str]]:
    if labels is None:
        return 0, None, []
    known, remarks = np.isin(labels, classes), []
    if unknown := sorted({str(label) for label in labels[~known] if label}):
        remarks.append(f"The study has no class {listed(unknown)}; those samples are not scored.")
    labels, predicted = (each[known & (predicted != "")] for each in (labels, predicted))
    truth = Classes.of(labels)
    if truth.n_outputs == 1:
        remarks.append(
            f"There is no balanced accuracy, as all {len(labels):,} samples with a known class are "
            f"{quoted(labels[0])}. Of them, {np.sum(labels == predicted):,} were called so."
        )
    if truth.n_outputs < 2:
        return len(labels), None, remarks
    if absent := sorted(set(classes) - set(truth.names)):
        remarks.append(
            f"No sample is of class {listed(absent, last='or')}; the score is of the rest."
        )
    return len(labels), truth.score(pd.Index(truth.names).get_indexer(predicted)), remarks


def _profiles(
    panel: Panel, source: Source, dataset: Dataset, position: dict[str, int]
) -> np.ndarray:
    """The new samples, with the study's columns."""
    depth, needed, share = panel.preparation.depth, panel.ranking, MIN_PROFILE
    if isinstance(depth, MedianRatio):
        needed, share = depth.columns, MIN_REFERENCE
    places = np.array([position.get(name, -1) for name in source.features])
    if (present := (places[needed] >= 0).sum()) < share * len(needed):
        raise InputError(
            f"{profile_note(panel)} {dataset.name} has {present:,} of the {len(needed):,} features "
            "that this takes. Give the full table."
        )
    profiles = dataset.values.take(places, axis=1)
    profiles[:, places < 0] = np.nan
    return profiles


def _gaps(values: np.ndarray, blank: np.ndarray, names: list[str], dataset: Dataset) -> list[str]:
    missing, samples, found = np.isnan(values), np.array(dataset.samples), []
    if blank.any():
        found.append(
            f"No answer is given for {listed(samples[blank])}: every panel value is missing."
        )
    if not blank.all() and (empty := np.array(names)[missing.all(axis=0)].tolist()):
        found.append(f"No new sample has a value for {listed(empty)}; the training mean stands in.")
    elif gappy := samples[missing.any(axis=1) & ~blank].tolist():
        found.append(f"Panel values are missing in {listed(gappy)}; the training mean stands in.")
    return found


def _training_values(panel: Panel) -> np.ndarray:
    return np.column_stack([panel.values_of(i) for i in panel.preparation.columns])


def _out_of_range(
    values: np.ndarray, names: list[str], panel: Panel, dataset: Dataset
) -> list[str]:
    known, margin = _training_values(panel), FAR * panel.preparation.scaling.scale
    far = (values < np.fmin.reduce(known) - margin) | (values > np.fmax.reduce(known) + margin)
    odd = far.any(axis=0)
    where = listed([dataset.samples[row] for row in np.flatnonzero(far.any(axis=1))])
    # Values in smaller units, or logged, can sit inside the range and still be all alike.
    scaled = panel.preparation.scaling.apply(values[~np.isnan(values).all(axis=1)])
    if len(scaled) >= MIN_FOR_SHIFT:
        shifted = (np.abs(scaled.mean(axis=0)) > SHIFTED) | (scaled.std(axis=0) < 0.02)
        if shifted.mean() >= 0.5:
            odd, where = odd | shifted, "most samples"
    if not odd.any():
        return []
    return [
        f"Values of {listed([names[i] for i in np.flatnonzero(odd)])} lie far from the training "
        f"range in {where}. Check that the units, platform and normalisation are the same; if "
        "not, these predictions mean little."
    ]


def _seen_before(values: np.ndarray, panel: Panel, source: Source, dataset: Dataset) -> list[bool]:
    """For each sample that has the name of a training sample, whether it also has its values."""
    known = dict(zip(source.samples, _training_values(panel), strict=True))
    rows = zip(dataset.samples, values, strict=True)
    return [np.array_equal(known[name], row, equal_nan=True) for name, row in rows if name in known]
