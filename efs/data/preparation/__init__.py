"""From values as read to scaled values, by steps learned from the training samples alone."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from efs.data.preparation.counts import MIN_COUNT
from efs.data.preparation.depth import LibrarySize, MedianRatio
from efs.data.preparation.recipe import Recipe
from efs.data.preparation.scaling import Scaling
from efs.data.preparation.step import Samples, Step, column_sums
from efs.errors import InputError
from efs.runtime.batches import batches, take_columns

__all__ = ["Preparation", "Recipe", "fit_preparation"]


@dataclass(frozen=True, eq=False)
class Preparation:
    recipe: Recipe
    columns: np.ndarray  # of the data set; the steps' arrays go with these
    depth: LibrarySize | MedianRatio | None
    steps: tuple[Step, ...]
    scaling: Scaling

    @property
    def needs_profile(self) -> bool:
        return self.depth is not None

    def take(self, positions: np.ndarray) -> "Preparation":
        steps = tuple(s.take(positions) for s in self.steps)
        scaling = self.scaling.take(positions)
        return replace(self, columns=self.columns[positions], steps=steps, scaling=scaling)

    def unscaled(self, raw: np.ndarray, profiles: np.ndarray) -> np.ndarray:
        """`raw` holds this preparation's columns of `profiles`. Gaps that get the mean stay."""
        depths = self.depth.of(profiles) if self.depth else None
        for step in self.steps:
            raw = step.apply(raw, depths)
        return raw

    def apply(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Prepare some rows of a matrix that has all the data set's columns."""
        result = np.empty((len(rows), len(self.columns)), np.float32)
        for part in batches(len(rows), values.shape[1]):
            profiles = values[rows[part]]
            raw = take_columns(profiles, self.columns)
            result[part] = self.scaling.apply(self.unscaled(raw, profiles))
        return result


def fit_preparation(
    values: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    recipe: Recipe,
    strata: np.ndarray | None = None,
) -> Preparation:
    """Learn from `rows`, whose classes are the `strata`. Useless columns are left out."""
    strata = np.zeros(len(rows)) if strata is None else strata
    smallest = min(Counter(strata).values())
    depth: LibrarySize | MedianRatio | None = LibrarySize() if recipe.kind == "counts" else None
    if recipe.normalise == "median":
        depth = MedianRatio.fit(values, rows, columns, recipe.kind)
    depths = depth.of(values)[rows] if depth else None
    fitted: dict[type[Step], list[Step]] = {step: [] for step in recipe.steps}
    scalings = []
    usable = np.ones(len(columns), bool)
    faults = Counter[str]()
    for part in batches(len(columns), len(rows)):
        span = slice(columns[part].min(), columns[part].max() + 1)
        block = take_columns(values[rows, span], columns[part] - span.start)
        for fault, found in _faults(block, columns[part], recipe, smallest).items():
            faults[fault] += (found & usable[part]).sum()
            usable[part] &= ~found
        for step, parts in fitted.items():
            parts.append(step.fit(block, Samples(strata, depths)))
            block = parts[-1].apply(block, depths)
        scalings.append(Scaling.fit(block))
        usable[part] &= scalings[-1].scale > 0
    if not usable.any():
        raise no_feature_left(faults)
    steps = tuple(step.joined(parts) for step, parts in fitted.items())
    whole = Preparation(recipe, columns, depth, steps, Scaling.joined(scalings))
    return whole.take(np.flatnonzero(usable))


def no_feature_left(faults: Counter[str]) -> InputError:
    causes = "; ".join(f"{count:,} {fault}" for fault, count in faults.most_common() if count)
    return InputError(
        f"No feature is left to analyse: {causes or 'the preparation makes each constant'}. "
        "Check the file, or change the preparation."
    )


def _faults(
    block: np.ndarray, columns: np.ndarray, recipe: Recipe, smallest: int
) -> dict[str, np.ndarray]:
    missing = np.isnan(block)
    present = np.full(len(columns), len(block)) - (missing.any() and missing.sum(axis=0))
    faults = {
        "with too few values": present < recipe.fewest_present(len(block), smallest),
        "with the same value in every sample": ~(np.fmax.reduce(block) > np.fmin.reduce(block)),
    }
    if recipe.kind == "counts":
        counted = (block >= MIN_COUNT).sum(axis=0) / recipe.fewest_counted(len(block), smallest)
        faults[f"with under {MIN_COUNT} reads in nearly every sample, taken as counts"] = (
            counted < 1 - 1e-9
        )
    if recipe.floor is not None:
        mean = np.divide(*column_sums(block))
        faults["removed by the QC pools or blanks"] = mean < recipe.floor[columns]
    return faults
