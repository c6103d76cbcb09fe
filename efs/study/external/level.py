"""A batch in which every feature is shifted, which the markers alone can take for an outcome."""

import numpy as np

from efs.data.dataset import Dataset
from efs.errors import Finding
from efs.study.external.predictor import Predictor
from efs.study.fingerprint import quarters_of

FEWEST_FEATURES = 20  # outside the panel
FAR = 4  # standard deviations of the training samples' levels
SHIFTED = "the batch's overall level is unlike the study's"


def shift_of_level(predictor: Predictor, dataset: Dataset, places: np.ndarray) -> Finding | None:
    """Compare the samples' mean quarter, among features outside the panel, with the study's."""
    mark = predictor.trained.fingerprint if predictor.trained else None
    if not mark or predictor.bridge or predictor.is_of_differences:
        return None
    for block, _ in predictor.model.preparation.parts():
        is_usable = block.recipe.holds(mark.features) & (places[mark.features] >= 0)
        others = np.flatnonzero(is_usable & ~np.isin(mark.features, predictor.features))
        if not block.recipe.keeps_level or len(others) < FEWEST_FEATURES:
            continue
        values = dataset.values.take(places[mark.features[others]], axis=1)
        values = values[np.isnan(values).mean(axis=1) < 0.5]
        known = mark.quarters[:, others].mean(axis=1)
        levels = quarters_of(values, mark.quartiles[:, others]).mean(axis=1)
        is_outside = (levels > known.max()) | (levels < known.min())
        is_far = is_outside & (np.abs(levels - known.mean()) > FAR * known.std())
        if is_far.sum() > len(levels) / 2:
            side = "higher" if levels[is_far].mean() > known.mean() else "lower"
            text = (
                f"In most of these samples, the features outside the panel are {side} overall than "
                "in any sample of the study. The same shift in the markers could pass for an "
                "outcome, so no call is ok. Check the loading and the normalisation."
            )
            return Finding("shifted-level", text)
    return None
