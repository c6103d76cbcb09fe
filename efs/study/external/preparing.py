"""New samples' markers, prepared as the study's were. The calculator has the same rules."""

import numpy as np

from efs.data.dataset import Dataset
from efs.data.preparation.depth import MedianRatio, ReferenceGenes
from efs.data.preparation.fitted import Preparation
from efs.data.sample import Sample
from efs.data.taxa import other_ranks
from efs.errors import InputError
from efs.study.external.predictor import Predictor
from efs.study.external.rescaling import other_scale_advice
from efs.wording import listed

NO_VALUES = "every panel value is missing"
MOST_MISSING = "most markers are missing"
NO_REFERENCE = "no reference gene has a value"
LITTLE_MATERIAL = "the reference genes are over 100 times scarcer than usual"
LEAST_REFERENCE = -np.log2(100)
FEWEST_TAXA = 50  # that may be a whole profile
MIN_PROFILE = 0.9  # share of the expressed genes that a library size needs
MIN_REFERENCE = 0.5  # and of the features that a median ratio goes by


def prepared(
    predictor: Predictor, dataset: Dataset, places: np.ndarray, raw: np.ndarray
) -> np.ndarray:
    """Take the markers' `raw` values through the study's steps, short of the scaling."""
    preparation = predictor.model.preparation
    values = preparation.unscaled(raw, _depths(predictor, preparation, dataset, places)).copy()
    if dataset.beyond is None or predictor.is_of_differences:
        return values
    # "<LOD" is low and ">ULOQ" is high, even where the study had only unknown gaps.
    beyond = dataset.beyond[:, places[preparation.columns]]
    ranges = predictor.ranges
    ends = np.where(beyond * preparation.directions > 0, ranges.most, ranges.least)
    return np.where((beyond > 0) | ((beyond < 0) & np.isnan(values)), ends, values)


def without_reference(preparation: Preparation, dataset: Dataset, places: np.ndarray) -> np.ndarray:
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


def raw_values(dataset: Dataset, columns: np.ndarray, preparation: Preparation) -> np.ndarray:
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


def lacking_markers(
    predictor: Predictor, raw: np.ndarray, given: np.ndarray, dataset: Dataset
) -> np.ndarray:
    """For each sample, why its gaps allow no answer; or ""."""
    empty = np.isnan(raw).all(axis=1)
    blocks = [block for block, _ in predictor.model.preparation.parts()]
    if predictor.knows_empty_samples or any(block.recipe.missing == "mean" for block in blocks):
        empty &= np.isnan(given).all(axis=1)
    # Beside many other features, a sample with nothing at all has failed.
    if len(dataset.features) > 2 * predictor.size + 5:
        empty |= ~(np.nan_to_num(dataset.values) != 0).any(axis=1)
    reasons = np.full(len(raw), "", object)
    reasons[np.isnan(given).mean(axis=1) > 0.5] = MOST_MISSING
    reasons[empty] = NO_VALUES
    return reasons


def profile_note(predictor: Predictor) -> str:
    if any(
        block.recipe.kind in ("counts", "proportions")
        for block, _ in predictor.model.preparation.parts()
    ):
        return (
            "This panel allows for sequencing depth, so it needs raw counts of the whole profile."
        )
    return "This panel normalises each sample by its median, so it needs the whole profile."


def _depths(
    predictor: Predictor, preparation: Preparation, dataset: Dataset, places: np.ndarray
) -> list[np.ndarray | None]:
    """Refuses a table that lacks the profile for them."""
    features = predictor.source.features

    def refusal(cause: str, remedy: str) -> InputError:
        advice, option = other_scale_advice(len(dataset.samples), remedy)
        return InputError(f"{cause} {advice}", option)

    if not any(block.depth or block.recipe.is_one_of_several for block, _ in preparation.parts()):
        return [None for _ in preparation.parts()]
    profiles = dataset.values.take(places, axis=1)
    profiles[:, places < 0] = np.nan
    for block, _ in preparation.parts():
        if not block.depth:
            continue
        if block.recipe.reference:
            if lacking := [features[i] for i in block.recipe.reference if places[i] < 0]:
                raise refusal(
                    f"This panel is normalised by reference genes, and {dataset.name} lacks "
                    f"{listed(lacking)}.",
                    "Add them",
                )
            continue
        needed = np.arange(len(features)) if predictor.settings.candidates else predictor.ranking
        needed = needed[block.recipe.holds(needed)]
        share = MIN_PROFILE
        if isinstance(block.depth, MedianRatio):
            needed = block.depth.columns
            share = MIN_REFERENCE
        if (present := (places[needed] >= 0).sum()) < share * len(needed):
            raise refusal(
                f"{profile_note(predictor)} {dataset.name} has {present:,} of the {len(needed):,} "
                "features that this takes.",
                "Give the full table",
            )
        # Normalising would hide it from the check of each marker's range.
        own = profiles[:, slice(*block.recipe.span)]
        if block.recipe.kind != "none" and Sample.of(own).looks_logged:
            raise refusal(
                f"The values in {dataset.name} look logged, but the study's were not.",
                "Give them as they were before the log",
            )
    return preparation.depths(profiles)
