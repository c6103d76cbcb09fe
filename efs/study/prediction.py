"""A panel's answer for new samples."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from efs.data.dataset import Dataset
from efs.errors import InputError
from efs.outcomes import Classes
from efs.study.panel import Panel
from efs.study.source import Source
from efs.wording import listed

MIN_PROFILE = 0.9  # share of the expressed genes that a library size needs
FAR = 3  # standard deviations beyond the training range
SHIFTED = 2  # standard deviations between the training mean and the new samples'
MIN_FOR_SHIFT = 10  # fewer samples may well be of one class, which shifts every marker


@dataclass(frozen=True, eq=False)
class Prediction:
    table: pd.DataFrame  # sample, predicted, then a probability for each class
    warnings: tuple[str, ...]
    labels: np.ndarray | None  # as the new file has them
    scored: int  # samples whose label is one of the study's classes
    balanced_accuracy: float | None  # on those


def predict(
    panel: Panel, source: Source, classes: list[str], dataset: Dataset, signal: bool
) -> Prediction:
    position = {name: i for i, name in enumerate(dataset.features)}
    names = [source.features[i] for i in panel.preparation.columns]
    if absent := [name for name in names if name not in position]:
        raise InputError(
            f"{dataset.name} lacks {len(absent)} of the panel's {len(names)} features: "
            f"{listed(absent, most=50)}. Add them under these names, or run a study without them."
        )
    warnings = [] if signal else ["This study did not beat chance, so do not rely on its answers."]
    profiles = dataset.values
    if panel.preparation.needs_profile:
        profiles = _profiles(panel, source, dataset, position)
        warnings.append(
            "This panel works on counts per million, so it needs raw counts of the whole profile. "
            "Library sizes were summed over the genes that the study's data had."
        )
    raw = dataset.values.take([position[name] for name in names], axis=1)
    values = panel.preparation.unscaled(raw, profiles)
    warnings += _gaps(values, names, dataset) + _out_of_range(values, names, panel, dataset)

    probabilities = panel.model.probabilities(panel.preparation.scaling.apply(values))
    predicted = probabilities.argmax(axis=1)
    answers = pd.DataFrame({"sample": dataset.samples, "predicted": np.array(classes)[predicted]})
    table = pd.concat([answers, pd.DataFrame(probabilities, columns=classes)], axis=1)

    labels = np.array([]) if dataset.labels is None else dataset.labels
    y = pd.Index(classes).get_indexer(labels)
    if unknown := sorted({str(label) for label in labels[y < 0] if label}):
        warnings.append(f"The study has no class {listed(unknown)}; those samples are not scored.")
    known = np.flatnonzero(y >= 0)
    score = Classes(classes, y[known]).score(predicted[known]) if known.size else None
    warnings += _seen_before(values, panel, source, dataset)
    return Prediction(table, tuple(warnings), dataset.labels, len(known), score)


def _profiles(
    panel: Panel, source: Source, dataset: Dataset, position: dict[str, int]
) -> np.ndarray:
    present = sum(source.features[i] in position for i in panel.ranking)
    if present < MIN_PROFILE * len(panel.ranking):
        raise InputError(
            "This panel works on counts per million, and library sizes need the whole profile: "
            f"{dataset.name} has {present:,} of the {len(panel.ranking):,} genes that the study "
            "analysed. Give the full table of raw counts."
        )
    shared = [position[name] for name in source.features if name in position]
    return dataset.values.take(shared, axis=1)


def _gaps(values: np.ndarray, names: list[str], dataset: Dataset) -> list[str]:
    missing = np.isnan(values)
    if empty := [name for name, column in zip(names, missing.T, strict=True) if column.all()]:
        return [f"No new sample has a value for {listed(empty)}; the training mean stands in."]
    gappy = [dataset.samples[row] for row in np.flatnonzero(missing.any(axis=1))]
    if not gappy:
        return []
    return [f"Panel values are missing in {listed(gappy)}; the training mean stands in for them."]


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
    scaled = panel.preparation.scaling.apply(values)
    if len(values) >= MIN_FOR_SHIFT:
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


def _seen_before(values: np.ndarray, panel: Panel, source: Source, dataset: Dataset) -> list[str]:
    """The same name and the same values: names such as S1 recur by chance, as do a few counts."""
    known = {
        (name, row.tobytes())
        for name, row in zip(source.samples, _training_values(panel), strict=True)
    }
    seen = sum(
        (name, row.tobytes()) in known for name, row in zip(dataset.samples, values, strict=True)
    )
    if not seen:
        return []
    return [
        f"The panel was trained on {seen:,} of these {len(values):,} samples, so a score on them "
        "is flattering. The study's own estimate is the honest one."
    ]
