"""A fitted preparation: a block for each table, any sites' offsets, and then the scaling."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from efs.data.design import Design
from efs.data.differences import Differences
from efs.data.preparation.depth import Depth, MedianRatio
from efs.data.preparation.gaps import LowFill
from efs.data.preparation.recipe import Recipe
from efs.data.preparation.scaling import Scaling
from efs.data.preparation.sites import SiteOffsets
from efs.data.preparation.step import Samples, Step
from efs.errors import InputError
from efs.runtime.batches import batches, take_columns


@dataclass(frozen=True)
class Record:
    """What the fit of one table did. It stays whole when only some columns are taken."""

    steps: tuple[str, ...] = ()  # a sentence for each
    dropped: Counter[str] = field(default_factory=Counter)  # features, each by its first fault
    kept: int = 0


@dataclass(frozen=True, eq=False)
class Block:
    """The steps of one table, with an entry for each of the preparation's columns in it."""

    recipe: Recipe
    depth: Depth | None
    steps: tuple[Step, ...]
    # A saved study has only the methods that were written from it.
    record: Record = field(default_factory=Record, compare=False)

    def take(self, positions: np.ndarray) -> "Block":
        return replace(self, steps=tuple(step.take(positions) for step in self.steps))

    def depths(self, profiles: np.ndarray) -> np.ndarray | None:
        """Among several tables, NaN for a sample that lacks this one."""
        depths = self.depth.of(profiles) if self.depth else None
        if not self.recipe.is_one_of_several:
            return depths
        has = self.recipe.was_measured(profiles)
        return np.where(has, 1 if depths is None else depths, np.nan).astype(np.float32)

    def apply(self, values: np.ndarray, depths: np.ndarray | None) -> np.ndarray:
        for step in self.steps:
            values = step.apply(values, Samples(depths=depths))
        if self.steps and depths is not None and (lacks := np.isnan(depths)).any():
            values = np.where(lacks[:, None], np.float32(np.nan), values)  # unknown, and not low
        return values


@dataclass(frozen=True, eq=False)
class Preparation:
    columns: np.ndarray  # of the data set; the arrays go with these
    blocks: tuple[Block, ...]
    scaling: Scaling
    sites: SiteOffsets | None = None

    @property
    def needs_profile(self) -> bool:
        """Whether it takes more of a sample than the markers and any reference genes."""
        return any(block.depth and not block.recipe.reference for block, _ in self.parts())

    @property
    def reference(self) -> list[int]:
        return [column for block, _ in self.parts() for column in block.recipe.reference]

    @property
    def directions(self) -> np.ndarray:
        """What each column is multiplied by, so that higher means more."""
        directions = np.ones(len(self.columns), np.float32)
        for block, positions in self.parts():
            directions[positions] = block.recipe.direction
        return directions

    @property
    def scaled_directions(self) -> np.ndarray:
        """Give the same for scaled values, which a bridge to Ct values has turned round already."""
        return self.directions * np.sign(self.scaling.scale)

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
        sites = self.sites and self.sites.take(positions)
        return Preparation(
            self.columns[positions], tuple(blocks), self.scaling.take(positions), sites
        )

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

    def is_filled(self, unscaled: np.ndarray) -> np.ndarray:
        """Which of these values stand in for one that was not detected."""
        filled = np.zeros(unscaled.shape, bool)
        for block, at in self.parts():
            if block.steps and isinstance(last := block.steps[-1], LowFill):
                filled[:, at] = unscaled[:, at] == last.fill
        return filled

    def adjusted(self, unscaled: np.ndarray, sites: np.ndarray | None) -> np.ndarray:
        return self.sites.apply(unscaled, sites) if self.sites and sites is not None else unscaled

    def scaled(self, unscaled: np.ndarray, sites: np.ndarray | None) -> np.ndarray:
        return self.scaling.apply(self.adjusted(unscaled, sites))

    def values_of(self, values: np.ndarray, rows: np.ndarray | Differences) -> np.ndarray:
        """Unscaled, from a matrix that has all the data set's columns."""
        measured = rows.rows if isinstance(rows, Differences) else rows
        result = np.empty((len(measured), len(self.columns)), np.float32)
        for part in batches(len(measured), values.shape[1]):
            profiles = values[measured[part]]
            result[part] = self.unscaled(
                take_columns(profiles, self.columns), self.depths(profiles)
            )
        if not isinstance(rows, Differences):
            return result
        return np.hstack([rows.of(result[:, part]) for part in batches(*result.shape[::-1])])

    def apply(
        self, values: np.ndarray, rows: np.ndarray | Differences, sites: np.ndarray | None = None
    ) -> np.ndarray:
        """The same, scaled. `sites` are those samples'."""
        result = self.values_of(values, rows)
        for part in batches(*result.shape):
            result[part] = self.scaled(result[part], None if sites is None else sites[part])
        return result


def fit_preparation(
    values: np.ndarray,
    rows: np.ndarray | Differences,
    columns: np.ndarray,
    recipes: Sequence[Recipe],
    design: Design | None = None,
    for_tests: bool = False,
    profile: np.ndarray | None = None,
) -> Preparation:
    """Learn from `rows`, which have this design. Useless columns are left out.

    `for_tests` on these same samples, no gap's fill may depend on the outcome. `profile` are the
    columns that show a sample's depth, if those are more than may be chosen.
    """
    design = design or Design.of(np.zeros(len(rows)))
    profile = columns if profile is None else profile
    parts = [
        _fit_block(values, rows, own, profile[recipe.holds(profile)], recipe, design, for_tests)
        for recipe in recipes
        if (own := columns[recipe.holds(columns)]).size
    ]
    blocks = tuple(part.blocks[0] for part in parts)
    scaling = Scaling.joined([part.scaling for part in parts])
    sites = [part.sites for part in parts if part.sites]
    whole = Preparation(columns, blocks, scaling, SiteOffsets.joined(sites) if sites else None)
    if not (kept := np.flatnonzero(scaling.scale > 0)).size:
        raise no_feature_left(sum((block.record.dropped for block in blocks), Counter[str]()))
    return whole.take(kept)


def _fit_block(
    values: np.ndarray,
    rows: np.ndarray | Differences,
    columns: np.ndarray,
    profile: np.ndarray,
    recipe: Recipe,
    design: Design,
    for_tests: bool,
) -> Preparation:
    """From the samples that have the table. A useless column gets the scale 0, and is counted."""
    everyone = rows.rows if isinstance(rows, Differences) else rows
    has = _having(recipe, values, everyone)
    measured = everyone[has]
    strata = design.outcome.strata
    strata = (strata[rows.owners] if isinstance(rows, Differences) else strata)[has]
    smallest = min(Counter(strata).values())
    depth = recipe.fit_depth(values, measured, profile)
    depths = depth.of(values)[measured] if depth else None
    samples = Samples(strata, depths, for_tests)
    fitted: dict[type[Step], list[Step]] = {step: [] for step in recipe.steps}
    offsets = []
    scalings = []
    faults = Counter[str]()
    gaps = 0
    for part in batches(len(columns), len(measured)):
        span = slice(columns[part].min(), columns[part].max() + 1)
        batch = take_columns(values[measured, span], columns[part] - span.start)
        usable = np.ones(batch.shape[1], bool)
        for fault, found in recipe.faults(batch, columns[part], smallest).items():
            faults[fault] += int((found & usable).sum())
            usable &= ~found
        gaps += int(np.count_nonzero(np.isnan(batch) & usable))
        for step, parts in fitted.items():
            parts.append(step.fit(batch, samples))
            batch = parts[-1].apply(batch, samples)
        if not has.all():
            batch = np.where(has[:, None], batch[np.cumsum(has) - 1], np.float32(np.nan))
        if isinstance(rows, Differences):
            batch = rows.of(batch)
        if design.sites is not None and not for_tests:
            offsets.append(SiteOffsets.fit(batch, design))
            batch = offsets[-1].apply(batch, design.sites)
        counted = has[rows.places] if isinstance(rows, Differences) else has
        scaling = Scaling.fit(batch if counted.all() or not counted.any() else batch[counted])
        faults["that the preparation made constant"] += int((usable & ~(scaling.scale > 0)).sum())
        scalings.append(replace(scaling, scale=scaling.scale * usable))
    steps = tuple(step.joined(parts) for step, parts in fitted.items())
    block = Block(recipe, depth, steps)
    kept = len(columns) - faults.total()
    record = Record(described(block, gaps / max(kept * len(measured), 1)), +faults, kept)
    sites = SiteOffsets.joined(offsets) if offsets else None
    return Preparation(columns, (replace(block, record=record),), Scaling.joined(scalings), sites)


def described(block: Block, gaps: float) -> tuple[str, ...]:
    """Put a table's fitted steps in words. `gaps` is the share of its values that were missing."""
    recipe = block.recipe
    by_ratios = recipe.kind == "counts" and type(block.depth) is MedianRatio
    share = f"{100 * gaps:.2g}%" if gaps >= 0.001 else "under 0.1%"
    words = [
        recipe.ct and "Values were qPCR cycles.",
        gaps and f"In the features that were kept, {share} of the values were missing.",
        *(step.described() for step in block.steps if gaps or not isinstance(step, LowFill)),
        by_ratios
        and "Library sizes were median ratios to the training profile (Anders and Huber 2010).",
        gaps and recipe.missing == "mean" and "Missing values were set to the feature's mean.",
    ]
    return tuple(each for each in words if isinstance(each, str))


def _having(recipe: Recipe, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Which of the rows have this table. If none has, all count, and no column is of use."""
    if recipe.is_one_of_several and (has := recipe.was_measured(values)[rows]).any():
        return has
    return np.ones(len(rows), bool)


def no_feature_left(faults: Counter[str]) -> InputError:
    causes = "; ".join(f"{count:,} {fault}" for fault, count in faults.most_common())
    return InputError(
        f"No feature is left to analyse: {causes}. Check the file, or change the preparation."
    )
