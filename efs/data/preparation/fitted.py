"""A fitted preparation: a block for each table of measurements, and then the scaling."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from efs.data.preparation.depth import Depth
from efs.data.preparation.recipe import Recipe
from efs.data.preparation.scaling import Scaling
from efs.data.preparation.step import Samples, Step
from efs.errors import InputError
from efs.runtime.batches import batches, take_columns


@dataclass(frozen=True, eq=False)
class Block:
    """The steps of one table, with an entry for each of the preparation's columns in it."""

    recipe: Recipe
    depth: Depth | None
    steps: tuple[Step, ...]

    def take(self, positions: np.ndarray) -> "Block":
        return replace(self, steps=tuple(step.take(positions) for step in self.steps))

    def depths(self, profiles: np.ndarray) -> np.ndarray | None:
        return self.depth.of(profiles) if self.depth else None

    def apply(self, values: np.ndarray, depths: np.ndarray | None) -> np.ndarray:
        for step in self.steps:
            values = step.apply(values, Samples(depths=depths))
        return values


@dataclass(frozen=True, eq=False)
class Preparation:
    columns: np.ndarray  # of the data set; the arrays go with these
    blocks: tuple[Block, ...]
    scaling: Scaling

    @property
    def needs_profile(self) -> bool:
        return any(block.depth for block, _ in self.parts())

    def parts(self) -> Iterator[tuple[Block, np.ndarray]]:
        """Each block that has any of the columns, with their positions among all."""
        for block in self.blocks:
            if (positions := np.flatnonzero(block.recipe.holds(self.columns))).size:
                yield block, positions

    def recipe_of(self, column: int) -> Recipe:
        return next(block.recipe for block in self.blocks if block.recipe.holds(column))

    def take(self, positions: np.ndarray) -> "Preparation":
        blocks = []
        for block in self.blocks:
            own = block.recipe.holds(self.columns)
            blocks.append(block.take((np.cumsum(own) - 1)[positions[own[positions]]]))
        return Preparation(self.columns[positions], tuple(blocks), self.scaling.take(positions))

    def depths(self, profiles: np.ndarray) -> list[np.ndarray | None]:
        """For each of `parts`. `profiles` have all the data set's columns."""
        return [block.depths(profiles) for block, _ in self.parts()]

    def unscaled(self, raw: np.ndarray, depths: list[np.ndarray | None]) -> np.ndarray:
        """`raw` holds this preparation's columns. Gaps that get the mean stay."""
        parts = list(self.parts())
        if len(parts) == 1:
            return parts[0][0].apply(raw, depths[0])
        result = np.empty_like(raw)
        for (block, positions), own in zip(parts, depths, strict=True):
            result[:, positions] = block.apply(raw[:, positions], own)
        return result

    def apply(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Prepare some rows of a matrix that has all the data set's columns."""
        result = np.empty((len(rows), len(self.columns)), np.float32)
        for part in batches(len(rows), values.shape[1]):
            profiles = values[rows[part]]
            raw = take_columns(profiles, self.columns)
            result[part] = self.scaling.apply(self.unscaled(raw, self.depths(profiles)))
        return result


def fit_preparation(
    values: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    recipes: Sequence[Recipe],
    strata: np.ndarray | None = None,
) -> Preparation:
    """Learn from `rows`, whose classes are the `strata`. Useless columns are left out."""
    strata = np.zeros(len(rows)) if strata is None else strata
    faults = Counter[str]()
    blocks, scalings, usable = zip(
        *(
            _fit_block(values, rows, own, recipe, strata, faults)
            for recipe in recipes
            if (own := columns[recipe.holds(columns)]).size
        ),
        strict=True,
    )
    if not (kept := np.flatnonzero(np.concatenate(usable))).size:
        raise no_feature_left(faults)
    return Preparation(columns, blocks, Scaling.joined(list(scalings))).take(kept)


def _fit_block(
    values: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    recipe: Recipe,
    strata: np.ndarray,
    faults: Counter[str],
) -> tuple[Block, Scaling, np.ndarray]:
    """With the columns' scaling, and a mask of the usable ones. `faults` counts the others."""
    smallest = min(Counter(strata).values())
    depth = recipe.fit_depth(values, rows, columns)
    samples = Samples(strata, depth.of(values)[rows] if depth else None)
    fitted: dict[type[Step], list[Step]] = {step: [] for step in recipe.steps}
    scalings = []
    usable = np.ones(len(columns), bool)
    for part in batches(len(columns), len(rows)):
        span = slice(columns[part].min(), columns[part].max() + 1)
        batch = take_columns(values[rows, span], columns[part] - span.start)
        for fault, found in recipe.faults(batch, columns[part], smallest).items():
            faults[fault] += (found & usable[part]).sum()
            usable[part] &= ~found
        for step, parts in fitted.items():
            parts.append(step.fit(batch, samples))
            batch = parts[-1].apply(batch, samples)
        scalings.append(Scaling.fit(batch))
        usable[part] &= scalings[-1].scale > 0
    steps = tuple(step.joined(parts) for step, parts in fitted.items())
    return Block(recipe, depth, steps), Scaling.joined(scalings), usable


def no_feature_left(faults: Counter[str]) -> InputError:
    causes = "; ".join(f"{count:,} {fault}" for fault, count in faults.most_common() if count)
    return InputError(
        f"No feature is left to analyse: {causes or 'the preparation makes each constant'}. "
        "Check the file, or change the preparation."
    )
