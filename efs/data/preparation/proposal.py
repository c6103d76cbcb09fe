"""Which preparation suits the values."""

import numpy as np

from efs.data.options import PreparationKind
from efs.data.order import row_order

SAMPLED = 500_000
FEWEST_GENES = 50  # fewer cannot stand for a library's size
LARGEST_LOG = 40


def propose_preparation(
    values: np.ndarray, format_name: str, by_format: PreparationKind | None = None
) -> tuple[PreparationKind, str]:
    """The kind, and one sentence on why. It looks at no labels."""
    # The same cells whatever the order of the samples and features.
    step = values.size // SAMPLED
    seen = (values[row_order(values)[::step]] if step > 1 else values).ravel()
    seen = seen[~np.isnan(seen)]
    positive = seen[seen > 0]
    if not len(positive):
        return "none", "No value is positive, so there is nothing to take the log of."
    negative, whole = (seen < 0).mean(), not (seen % 1).any()
    middle, high, highest = np.quantile(positive, [0.5, 0.99, 0.999])
    if by_format == "counts" and not negative:
        return "counts", f"A {format_name} file holds sequencing counts."
    if by_format == "log" and highest > LARGEST_LOG:
        return "log", f"A {format_name} file holds raw intensities, with 0 for a missing one."
    skewed = high > 5 * middle
    has_low_counts = (seen == 0).mean() > 0.001 and (positive <= 5).mean() > 0.002
    if whole and not negative and skewed and has_low_counts and values.shape[1] >= FEWEST_GENES:
        return "counts", "Whole numbers, with zeros and a long tail, look like sequencing counts."
    if skewed and highest > LARGEST_LOG and negative < 0.4 and _negatives_are_noise(seen, high):
        return "log", "The values span orders of magnitude, as raw intensities do."
    if highest > LARGEST_LOG:
        return "none", "The values do not have the long tail of raw counts or intensities."
    return "none", "The values are small, as they are once logged or standardised."


def _negatives_are_noise(seen: np.ndarray, high: float) -> bool:
    """Background subtraction leaves small negative values; signed measurements have large ones."""
    return bool(-np.quantile(seen, 0.01) < high / 5)
