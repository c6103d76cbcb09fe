"""New samples' markers, brought to the study's scale. Their outcomes play no part in this."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from efs.data.dataset import Dataset
from efs.data.names import label, labels_of
from efs.data.preparation.depth import MedianRatio, ReferenceGenes
from efs.data.preparation.fitted import Preparation
from efs.data.preparation.scaling import Scaling
from efs.data.sample import Sample
from efs.data.taxa import other_ranks
from efs.errors import InputError
from efs.study.external.matching import ambiguity, match_features
from efs.study.external.overlap import seen_before
from efs.study.external.predictor import Predictor
from efs.study.external.reading import refuse_idle_options
from efs.study.external.rescaling import own_preparation, rescaled
from efs.study.external.subjects import differences_for, in_their_places, sites_for
from efs.study.fitting.model import Model
from efs.study.scoring.validation import MarkerMatch
from efs.study.source import Source
from efs.wording import counted, listed, quoted

NO_CHANGE = "it is a baseline, or has none"
LONE = "it takes another sample of the same subject"
NO_REFERENCE = "no reference gene has a value"
LITTLE_MATERIAL = "the reference genes are over 100 times scarcer than usual"
LEAST_REFERENCE = -np.log2(100)
FEWEST_TAXA = 50  # that may be a whole profile
MIN_PROFILE = 0.9  # share of the expressed genes that a library size needs
MIN_REFERENCE = 0.5  # and of the features that a median ratio goes by


@dataclass(frozen=True, eq=False)
class Alignment:
    predictor: Predictor  # refitted, if markers are absent
    markers: list[MarkerMatch]  # in the model's order
    found: np.ndarray  # the places of those that are not absent
    given: np.ndarray  # samples × those: prepared, but not rescaled
    values: np.ndarray  # the same on the study's scale; all NaN for a sample that gets no answer
    undetected: list[str]  # markers whose every value is a gap, and was filled
    seen: np.ndarray  # which samples the panel was trained on
    adjustments: list[str]
    cycles: bool  # rescaling took a higher value to mean less
    unanswered: np.ndarray  # for each sample, why it has no values; or ""
    sites: np.ndarray | None  # each sample's, if they are the study's
    # Where they are rescaled: how they were prepared, and the line to the study's scale.
    preparation: Preparation | None = None
    slope: np.ndarray | None = None
    intercept: np.ndarray | None = None

    @property
    def model(self) -> Model:
        """As it reads the values that were given."""
        if self.preparation is None or self.slope is None or self.intercept is None:
            return self.predictor.model
        return self.predictor.model.reading(self.preparation, self.slope, self.intercept)


class Choices(NamedTuple):
    """What the user says of new samples."""

    rescale: bool = False
    drop_absent: bool = False
    same_sites: bool = False


def align(predictor: Predictor, dataset: Dataset, choices: Choices) -> Alignment:
    rescale, drop_absent, same_sites = choices
    if not rescale:
        refuse_idle_options(predictor, dataset)
    source = predictor.source
    features = predictor.model.preparation.columns
    places, ways = match_features(source, dataset, features)
    own = own_preparation(dataset) if rescale else None
    usable = _usable(predictor.model.preparation, places[features], dataset, own)
    markers = [
        MarkerMatch(source.features[i], source.symbols[i], dataset.features[places[i]], ways[i])
        if is_usable
        else MarkerMatch(source.features[i], source.symbols[i], "", "absent")
        for i, is_usable in zip(features, usable, strict=True)
    ]
    _require_markers(markers, source, dataset, drop_absent, rescale)

    found = np.flatnonzero(usable)
    names = [markers[i].name for i in found]
    columns = places[features[found]]
    adjustments = _matches(markers, dataset)
    if absent := [marker.name for marker in markers if marker.by == "absent"]:
        predictor = predictor.refitted(found)
        adjustments.append(
            f"The model was refitted on the study's stored values without {listed(absent, 50)}, "
            f"to the {counted(len(found), 'marker')} left. The study's estimate, calibration "
            "and any threshold are those of the whole panel."
        )
    preparation = predictor.model.preparation
    raw = _raw_values(dataset, columns, preparation)
    differences = differences_for(predictor, dataset)
    try:
        given = preparation.unscaled(raw, _depths(predictor, preparation, dataset, places)).copy()
    except InputError:
        if not own:
            raise
        given = np.full_like(raw, np.nan)
    unanswered = np.full(len(raw), "", object)
    if not own:
        unanswered = _without_reference(preparation, dataset, places)
    if differences is not None:
        given = in_their_places(differences, _without_failures(predictor, raw, given, dataset))
    elif dataset.beyond is not None:
        _place_beyond_the_range(given, dataset.beyond[:, columns], predictor)

    seen = seen_before(predictor, dataset, places, given)
    # The study's own samples show by their values which of two namesakes is which.
    named = np.isin(dataset.samples, source.samples)
    if not (named.any() and seen[named].all()) and (error := ambiguity(names, source, dataset)):
        raise error

    values = given
    cycles = False
    used = slope = intercept = None
    if own:
        used = own.take(np.searchsorted(own.columns, columns))
        given = used.unscaled(dataset.values[:, columns], used.depths(dataset.values)).copy()
        if differences is not None:
            given = in_their_places(differences, given)
            used = replace(used, scaling=Scaling.of(given[~np.isnan(given).all(axis=1)]))
        slope, intercept, cycles, said = rescaled(used, preparation, dataset)
        values = given * slope + intercept
        adjustments.append(said)
    if differences is not None:
        lone = NO_CHANGE if source.options.baseline else LONE
        unanswered[np.isnan(given).all(axis=1)] = lone
    unanswered[_unmeasured(predictor, raw, given, dataset)] = "every panel value is missing"
    given[unanswered != ""] = np.nan
    values[unanswered != ""] = np.nan
    undetected = np.array(names)[np.isnan(raw).all(axis=0)].tolist()
    sites = sites_for(predictor, dataset, differences) if same_sites else None
    return Alignment(
        predictor,
        markers,
        found,
        given,
        values,
        undetected,
        seen,
        adjustments,
        cycles,
        unanswered,
        sites,
        used,
        slope,
        intercept,
    )


def _without_reference(
    preparation: Preparation, dataset: Dataset, places: np.ndarray
) -> np.ndarray:
    """For each sample, why its reference genes allow no answer; or ""."""
    reasons = np.full(len(dataset.samples), "", object)
    for block, _ in preparation.parts():
        if isinstance(block.depth, ReferenceGenes):
            profiles = dataset.values.take(places, axis=1)
            has = block.recipe.was_measured(profiles)
            more = block.depth.levels(profiles) - block.depth.profile.mean()
            reasons[block.recipe.direction * more < LEAST_REFERENCE] = LITTLE_MATERIAL
            reasons[has & ~(profiles[:, block.depth.columns] > 0).any(axis=1)] = NO_REFERENCE
    return reasons


def _without_failures(
    predictor: Predictor, raw: np.ndarray, given: np.ndarray, dataset: Dataset
) -> np.ndarray:
    return np.where(_unmeasured(predictor, raw, given, dataset)[:, None], np.float32(np.nan), given)


def _usable(
    preparation: Preparation, columns: np.ndarray, dataset: Dataset, own: Preparation | None
) -> np.ndarray:
    """A marker whose whole column is empty is absent, unless the study's gaps mean not detected."""
    if own:
        return np.isin(columns, own.columns)
    usable = ~np.isnan(dataset.values[:, columns]).all(axis=0)
    if dataset.beyond is not None:
        usable |= dataset.beyond[:, columns].any(axis=0)
    for block, at in preparation.parts():
        usable[at] |= block.recipe.missing == "low"
    return usable & (columns >= 0)


def _raw_values(dataset: Dataset, columns: np.ndarray, preparation: Preparation) -> np.ndarray:
    """A zero means what it meant in the study."""
    raw = dataset.values.take(columns, axis=1)
    for block, at in preparation.parts():
        if block.recipe.zero_is_missing:
            raw[:, at] = np.where(raw[:, at] == 0, np.nan, raw[:, at])
        if block.recipe.whole:
            raw[:, at] *= _to_shares(dataset, columns[at[0]], block.recipe.whole)[:, None]
    return raw


def _to_shares(dataset: Dataset, column: int, whole: float) -> np.ndarray:
    """Each sample's factor, from a whole profile of percentages, fractions or counts."""
    factors = np.ones(len(dataset.samples), np.float32)
    recipe = dataset.recipe_of(column)
    values = dataset.values[:, slice(*recipe.span)]
    if recipe.kind != "proportions" or values.shape[1] < FEWEST_TAXA:
        return factors
    if recipe.normalise == "total":
        parts = values[:, ~other_ranks(dataset.bare_features[slice(*recipe.span)])]
        return whole / np.maximum(np.nansum(parts, axis=1), 1)
    # Part of a table of percentages may also sum to under 1.
    is_whole = np.median(np.nansum(values, axis=1)) > 0.9 * recipe.whole > 0
    return factors * whole / recipe.whole if is_whole else factors


def _place_beyond_the_range(values: np.ndarray, beyond: np.ndarray, predictor: Predictor) -> None:
    """In place. "<LOD" is low and ">ULOQ" is high, even where the study had only unknown gaps."""
    for block, at in predictor.model.preparation.parts():
        if block.recipe.zero_is_missing:  # the study has said what such a gap is
            beyond[:, at] = np.maximum(beyond[:, at], 0)
        beyond[:, at] *= block.recipe.direction
    lowest = np.fmin(predictor.ranges.least, values)
    highest = np.fmax(predictor.ranges.most, values)
    is_gap = np.isnan(values)
    values[:] = np.select([is_gap & (beyond < 0), beyond > 0], [lowest, highest], values)


def _unmeasured(
    predictor: Predictor, raw: np.ndarray, given: np.ndarray, dataset: Dataset
) -> np.ndarray:
    """The samples that get no answer. The calculator has the same rule."""
    empty = np.isnan(raw).all(axis=1)
    if any(block.recipe.missing == "mean" for block, _ in predictor.model.preparation.parts()):
        empty &= np.isnan(given).all(axis=1)
    elif predictor.knows_empty_samples:
        empty[:] = False
    # Beside many other features, a sample with nothing at all has failed.
    if len(dataset.features) > 2 * predictor.size + 5:
        empty |= ~(np.nan_to_num(dataset.values) != 0).any(axis=1)
    return empty


def profile_note(predictor: Predictor) -> str:
    if any(
        block.recipe.kind in ("counts", "proportions")
        for block, _ in predictor.model.preparation.parts()
    ):
        return (
            "This panel allows for sequencing depth, so it needs raw counts of the whole profile."
        )
    return "This panel normalises each sample by its median, so it needs the whole profile."


def _require_markers(
    markers: list[MarkerMatch], source: Source, dataset: Dataset, drop_absent: bool, rescale: bool
) -> None:
    absent = [marker.name for marker in markers if marker.by == "absent"]
    if error := ambiguity(absent, source, dataset):
        raise error
    if not absent or (drop_absent and len(absent) < len(markers)):
        return
    is_there = rescale or not {*absent}.isdisjoint(dataset.features)
    text = (
        f"{dataset.name} lacks {'usable values of ' if is_there else ''}{len(absent):,} of the "
        f"panel's {counted(len(markers), 'feature')}: {listed(absent, most=50)}."
    )
    found_in = {marker.name.partition(":")[0] for marker in markers if marker.by != "absent"}
    if lacking := [
        t for t in source.tables if t not in found_in and any(n.startswith(f"{t}:") for n in absent)
    ]:
        text += f" They take the table {listed(lacking)}."
    if len(absent) < len(markers):
        raise InputError(
            f"{text} Add them, or let the model be refitted without them.", "drop_absent"
        )
    if lacking and not is_there:
        raise InputError(f"{text} Add it.", "table")
    if {*absent} <= {*dataset.features}:
        raise InputError(f"{text} Fill in their values.")
    if any(marker.symbol for marker in markers) or any(dataset.symbols):
        text += " Neither an id nor a symbol matches."
    raise InputError(
        f"{text} If the ids are another platform's, the study and the new table each need an "
        "id-to-symbol table.",
        "symbols",
    )


def _matches(markers: list[MarkerMatch], dataset: Dataset) -> list[str]:
    texts = []
    for way, how in {"spelling": "under a slightly different id", "symbol": "by symbol"}.items():
        pairs = [f"{quoted(m.name)} as {quoted(m.found_as)}" for m in markers if m.by == way]
        more = f" and {len(pairs) - 12:,} more" if pairs[12:] else ""
        if pairs:
            texts.append(f"Found in {dataset.name} {how}: {', '.join(pairs[:12])}{more}.")
        if pairs and way == "symbol":
            texts[-1] += " Of several features for one symbol, the most variable is taken."
    if others := [m for m in markers if m.by == "orthologue"]:
        labels = labels_of(dataset.features, dataset.symbols)
        pairs = [
            f"{quoted(label(m.name, m.symbol))} as {quoted(labels.get(m.found_as, m.found_as))}"
            for m in others
        ]
        texts.append(
            f"Found in {dataset.name} as another species' orthologues: {', '.join(pairs)}."
        )
    return texts


def _depths(
    predictor: Predictor, preparation: Preparation, dataset: Dataset, places: np.ndarray
) -> list[np.ndarray | None]:
    """Refuses a table that lacks the profile for them."""
    features = predictor.source.features
    if not any(block.depth or block.recipe.is_one_of_several for block, _ in preparation.parts()):
        return [None for _ in preparation.parts()]
    profiles = dataset.values.take(places, axis=1)
    profiles[:, places < 0] = np.nan
    for block, _ in preparation.parts():
        if not block.depth:
            continue
        if block.recipe.reference:
            if lacking := [features[i] for i in block.recipe.reference if places[i] < 0]:
                raise InputError(
                    f"This panel is normalised by reference genes, and {dataset.name} lacks "
                    f"{listed(lacking)}. Add them, or rescale within the new cohort.",
                    "rescale",
                )
            continue
        needed = np.arange(len(features)) if predictor.settings.candidates else predictor.ranking
        needed = needed[block.recipe.holds(needed)]
        share = MIN_PROFILE
        if isinstance(block.depth, MedianRatio):
            needed = block.depth.columns
            share = MIN_REFERENCE
        if (present := (places[needed] >= 0).sum()) < share * len(needed):
            raise InputError(
                f"{profile_note(predictor)} {dataset.name} has {present:,} of the {len(needed):,} "
                "features that this takes. Give the full table, or rescale within the new cohort.",
                "rescale",
            )
        # Normalising would hide it from the check of each marker's range.
        own = profiles[:, slice(*block.recipe.span)]
        if block.recipe.kind != "none" and Sample.of(own).looks_logged:
            raise InputError(
                f"The values in {dataset.name} look logged, but the study's were not. Give them as "
                "they were before the log, or rescale within the new cohort.",
                "rescale",
            )
    return preparation.depths(profiles)
