"""New samples' markers, brought to the study's scale. Their outcomes play no part in this."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd
from scipy.special import stdtr

from efs.data.dataset import Dataset
from efs.data.options import NeedsChoice
from efs.data.preparation import Preparation, fit_preparation
from efs.data.preparation.depth import MedianRatio
from efs.data.proposal import Sample, as_proposed
from efs.errors import InputError
from efs.study.external.matching import Marker, Way, ambiguity, match_features
from efs.study.fitting.panel import Panel
from efs.study.source import Source
from efs.wording import counted, listed, quoted

MIN_PROFILE = 0.9  # share of the expressed genes that a library size needs
MIN_REFERENCE = 0.5  # and of the features that a median ratio goes by
FEWEST_TO_RESCALE = 10
ENOUGH_TO_RESCALE = 20
CYCLES = (15, 40)
MOST_ASSAYS = 400  # a typical Ct, and the size of a qPCR panel
RESCALING = (
    "That assumes that the cohort has much the same mix of outcomes as the study had, and some "
    f"{ENOUGH_TO_RESCALE} samples or more. If it has not, rescaling does harm."
)
_STEPS = {"counts": "as log counts per million", "log": "after a log", "none": "as given"}


@dataclass(frozen=True, eq=False)
class Transfer:
    markers: list[Marker]  # in the model's order
    found: np.ndarray  # the places of those that are not absent
    given: np.ndarray  # samples × those: prepared, but not rescaled
    values: np.ndarray  # the same on the study's scale; all NaN for a sample that gets no answer
    undetected: list[str]  # markers whose every value is a gap, and was filled
    seen: np.ndarray  # which samples the panel was trained on
    adjustments: list[str]
    cycles: bool  # rescaling took a higher value to mean less


def transfer(
    panel: Panel, source: Source, dataset: Dataset, rescale: bool, drop_absent: bool
) -> Transfer:
    places, ways = match_features(source, dataset)
    features = panel.preparation.columns
    own = None
    if rescale:
        own = _own_preparation(dataset)
        places = np.where(np.isin(places, own.columns), places, -1)
    markers = markers_of(panel, source, dataset, places, ways)
    found = np.flatnonzero(places[features] >= 0)
    if absent := [marker.name for marker in markers if marker.by == "absent"]:
        if error := ambiguity(absent, source, dataset):
            raise error
        if not (drop_absent and found.size):
            raise _refusal(absent, markers, dataset, rescale)
    names = [markers[i].name for i in found]
    columns = places[features[found]]
    study_way = panel.preparation.take(found)
    raw = dataset.values.take(columns, axis=1)
    try:
        as_in_study = study_way.unscaled(raw, _profiles(panel, dataset, places))
    except InputError:
        if not own:
            raise
        as_in_study = np.full_like(raw, np.nan)
    seen = _seen_before(as_in_study, panel.training_values[:, found], source, dataset)
    # The study's own samples show by their values which of two namesakes is which.
    named = np.isin(dataset.samples, source.samples)
    if not (named.any() and seen[named].all()) and (error := ambiguity(names, source, dataset)):
        raise error

    used = own.take(np.searchsorted(own.columns, columns)) if own else study_way
    given = used.unscaled(raw, dataset.values).copy() if own else as_in_study.copy()
    low = used.recipe.missing == "low"
    # A marker that is not detected tells something, unless nothing else was detected either.
    blank = np.isnan(dataset.values if low else raw).all(axis=1)
    if used.recipe.kind == "counts":
        blank |= ~(dataset.values > 0).any(axis=1)
    given[blank] = np.nan
    values = given
    adjustments = _matches(markers, dataset)
    cycles = None
    if own:
        cycles = _are_cycles(used, study_way, dataset)
        values, said = _rescaled(given, used, study_way, cycles, dataset.name)
        adjustments.append(said)
    undetected = np.array(names)[np.isnan(raw).all(axis=0) & low].tolist()
    return Transfer(markers, found, given, values, undetected, seen, adjustments, bool(cycles))


def markers_of(
    panel: Panel, source: Source, dataset: Dataset, places: np.ndarray, ways: list[Way]
) -> list[Marker]:
    return [
        Marker(source.features[i], source.symbols[i], dataset.features[places[i]], ways[i])
        if places[i] >= 0
        else Marker(source.features[i], source.symbols[i], "", "absent")
        for i in panel.preparation.columns
    ]


def profile_note(panel: Panel) -> str:
    if panel.preparation.recipe.kind == "counts":
        return (
            "This panel works on counts per million, so it needs raw counts of the whole profile."
        )
    return "This panel normalises each sample by its median, so it needs the whole profile."


def _may_be_cycles(dataset: Dataset) -> bool:
    sample = Sample.of(dataset.values)
    in_range = CYCLES[0] < sample.middle < CYCLES[1] and sample.seen.min() > 0 and sample.high <= 45
    return bool(in_range) and len(dataset.features) <= MOST_ASSAYS


def _refusal(
    absent: list[str], markers: list[Marker], dataset: Dataset, rescale: bool
) -> InputError:
    text = (
        f"{dataset.name} lacks {'usable values of ' * rescale}{len(absent):,} of the panel's "
        f"{counted(len(markers), 'feature')}: {listed(absent, most=50)}."
    )
    if len(absent) < len(markers):
        way_out = "Add them, or let the model be refitted without them."
        return InputError(f"{text} {way_out}", "drop_absent")
    if any(marker.symbol for marker in markers) or any(dataset.symbols):
        text += " Neither an id nor a symbol matches."
    return InputError(
        f"{text} If the ids are another platform's, the study and the new table each need an "
        "id-to-symbol table.",
        "symbols",
    )


def _matches(markers: list[Marker], dataset: Dataset) -> list[str]:
    ways = {"spelling": "under a slightly different id", "symbol": "by symbol"}
    return [
        f"Found in {dataset.name} {words}: {', '.join(pairs[:12])}"
        + (f" and {len(pairs) - 12:,} more." if pairs[12:] else ".")
        + " Of several features for one symbol, the most variable is taken." * (way == "symbol")
        for way, words in ways.items()
        if (pairs := [f"{quoted(m.name)} as {quoted(m.found_as)}" for m in markers if m.by == way])
    ]


def _own_preparation(dataset: Dataset) -> Preparation:
    rows = np.flatnonzero((dataset.control_kinds == "") & ~np.isnan(dataset.values).all(axis=1))
    if len(rows) < FEWEST_TO_RESCALE:
        raise InputError(
            f"Rescaling takes {FEWEST_TO_RESCALE} samples at least, and {dataset.name} has "
            f"{len(rows)}. Give more samples, or values in the study's units.",
            "rescale",
        )
    if dataset.decisions:  # its proposal may have looked at the outcome
        dataset = as_proposed(replace(dataset, labels=None, outcome=None))
    return fit_preparation(dataset.values, rows, np.arange(len(dataset.features)), dataset.recipe)


def _rescaled(
    given: np.ndarray, own: Preparation, study: Preparation, cycles: bool | None, name: str
) -> tuple[np.ndarray, str]:
    sign = 1 if cycles in (None, study.recipe.ct) else -1
    standard = sign * (given - own.scaling.mean) / own.scaling.scale
    steps = "as qPCR cycles, where higher means less" if cycles else _STEPS[own.recipe.kind]
    steps += ", normalised by the median" * (own.recipe.normalise == "median")
    steps += ", with gaps as not detected" * (own.recipe.missing == "low")
    return standard * study.scaling.scale + study.scaling.mean, (
        f"Each marker was taken {steps}, and rescaled to the study's mean and spread within the "
        f"{counted(len(given), 'sample')} of {name}. {RESCALING}"
    )


def _are_cycles(own: Preparation, study: Preparation, dataset: Dataset) -> bool | None:
    """None if they are on the study's kind of scale, whichever that is."""
    if dataset.options.ct or own.recipe.ct:
        return own.recipe.ct
    if own.recipe.kind != "none" or not _may_be_cycles(dataset):
        return False
    if study.recipe.kind == "none" and CYCLES[0] < np.median(study.scaling.mean) < CYCLES[1]:
        return None
    # Markers that are plentiful in the study take few cycles.
    levels = pd.DataFrame({"own": own.scaling.mean, "study": study.scaling.mean})
    r = np.clip(levels.corr().iloc[0, 1], -0.9999, 0.9999)
    freedom = len(levels) - 2
    if freedom > 0 and stdtr(freedom, -abs(r) * np.sqrt(freedom / (1 - r * r))) < 0.01:
        return bool(r < 0) != study.recipe.ct
    question = f"The values in {dataset.name} could be qPCR cycles (Ct), where higher means less"
    raise NeedsChoice(f"{question}. Say whether they are", "ct", ["yes", "no"])


def _profiles(panel: Panel, dataset: Dataset, places: np.ndarray) -> np.ndarray:
    """The new samples with the study's columns, if the preparation needs them."""
    depth = panel.preparation.depth
    needed = panel.ranking
    share = MIN_PROFILE
    if depth is None:
        return dataset.values
    if isinstance(depth, MedianRatio):
        needed = depth.columns
        share = MIN_REFERENCE
    if (present := (places[needed] >= 0).sum()) < share * len(needed):
        raise InputError(
            f"{profile_note(panel)} {dataset.name} has {present:,} of the {len(needed):,} features "
            "that this takes. Give the full table, or rescale within the new cohort.",
            "rescale",
        )
    profiles = dataset.values.take(places, axis=1)
    profiles[:, places < 0] = np.nan
    # Normalising would hide it from the check of each marker's range.
    if panel.preparation.recipe.kind != "none" and Sample.of(profiles).looks_logged:
        raise InputError(
            f"The values in {dataset.name} look logged, but the study's were not. Give them as "
            "they were before the log, or rescale within the new cohort.",
            "rescale",
        )
    return profiles


def _seen_before(
    values: np.ndarray, training: np.ndarray, source: Source, dataset: Dataset
) -> np.ndarray:
    """By name and values; or by values alone, where those could hardly agree by chance."""
    known, new = (
        [row.tobytes() for row in np.nan_to_num(x, nan=np.inf)] for x in (training, values)
    )
    distinct = sum(len(np.unique(column)) > len(column) / 2 for column in training.T)
    telling = (np.isfinite(training).sum(axis=1) >= 3) & (distinct >= 3)
    full = set(compress(known, telling))
    pairs = set(zip(source.samples, known, strict=True))
    return np.array([p in pairs or p[1] in full for p in zip(dataset.samples, new, strict=True)])
