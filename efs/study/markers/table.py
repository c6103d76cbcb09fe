"""One table of effects, directions and q-values, for Explore, Panel and the report alike."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self, assert_never

import numpy as np
import pandas as pd
from scipy.special import fdtrc, ndtri

from efs.data.dataset import Dataset
from efs.data.design import Design
from efs.data.preparation.counts import LogPerMillion
from efs.data.preparation.fitted import Preparation
from efs.data.preparation.log import Log
from efs.data.sample import Sample
from efs.outcomes import Classes, Outcome, Survival, Values
from efs.runtime.batches import batches, take_columns
from efs.runtime.cancel import Progress
from efs.study.fitting.cohort import Cohort
from efs.study.markers.cox import cox_tests
from efs.study.markers.linear import LinearFit, fit, moderated_test, q_values
from efs.study.markers.units import Units

DISCOVERY = 0.05  # of q
SLIGHT = 0.2  # Cohen's d
CLEAR = 0.05  # p, under which a direction is named
COLUMNS = ("effect", "low", "high", "size", "highest", "p", "q")
EffectScale = Literal["fold change", "difference", "standardised", "correlation", "hazard ratio"]
_Z = float(ndtri(0.975))


@dataclass(frozen=True, eq=False)
class Markers:
    """Higher always means more of a feature, though in qPCR that is a lower value."""

    # A row for each tested column of the data set. `low` and `high` are the effect's 95% interval.
    # Of two classes, the effect is the second's against the first; `size` is Cohen's d.
    figures: pd.DataFrame
    scale: EffectScale
    design: Design

    @property
    def outcome(self) -> Outcome:
        return self.design.outcome

    @property
    def measure(self) -> str:
        """Name the effect on a value or a survival time by what it allows for."""
        is_adjusted = self.design.covariates or self.design.sites is not None
        if isinstance(self.outcome, Survival):
            return "Adjusted hazard ratio" if is_adjusted else "Hazard ratio"
        if self.design.is_paired:
            return "Within-subject correlation"
        return "Partial correlation" if is_adjusted else "Correlation"

    def of(self, features: np.ndarray) -> "Markers":
        return replace(self, figures=self.figures.reindex(features))

    def table(self, positive: str | None = None) -> pd.DataFrame:
        """Give the figures. Classes add `higher_in`, which is empty without a clear direction."""
        table = self.figures.drop(columns="highest")
        if not isinstance(self.outcome, Classes):
            return table
        if positive == self.outcome.names[0]:
            table[["effect", "low", "high"]] = -table[["effect", "high", "low"]].to_numpy()
        names = np.array(self.outcome.names)[self.figures["highest"].fillna(0).astype(int)]
        is_clear = (table["p"] < CLEAR) & (table["size"] >= SLIGHT)
        return table.assign(higher_in=np.where(is_clear, names, ""))

    def title(self, positive: str | None = None) -> str:
        """Say what the effect is."""
        match self.outcome:
            case Survival():
                return f"log2 {self.measure.lower()} for one standard deviation"
            case Values():
                return f"{self.measure} with {self.outcome.title}"
            case Classes():
                return self._difference_title(self.outcome.names, positive)
        assert_never(self.outcome)

    def _difference_title(self, classes: list[str], positive: str | None) -> str:
        contrast = "highest class against lowest"
        if positive:
            other = next(name for name in classes if name != positive)
            contrast = f"{positive} against {other}"
        titles = {
            "fold change": "log2 fold change",
            "difference": "Difference in mean value",
            "standardised": "Difference in standard deviations",
        }
        return f"{titles[self.scale]}: {contrast}"


@dataclass(frozen=True, eq=False)
class Unscaled:
    """Any features' values in the analysed samples, after any log. The outcome has no part."""

    cohort: Cohort
    preparation: Preparation
    rows: np.ndarray  # the measured samples
    depths: dict[int, np.ndarray | None]  # theirs, by the first column of each table

    @classmethod
    def of(cls, cohort: Cohort) -> Self:
        preparation = cohort.preparation_of(cohort.everyone, for_tests=True)
        rows = cohort.differences.rows if cohort.differences else cohort.rows
        depths = {}
        for block in preparation.blocks:
            own = block.depths(cohort.values)
            depths[block.recipe.span[0]] = None if own is None else own[rows]
        return cls(cohort, preparation, rows, depths)

    def as_read(self, columns: np.ndarray) -> np.ndarray:
        """Take the values of these columns, which ascend, as they were read."""
        span = slice(columns[0], columns[-1] + 1)
        if span.stop - span.start < 4 * len(columns):
            return take_columns(self.cohort.values[self.rows, span], columns - span.start)
        return self.cohort.values[np.ix_(self.rows, columns)]

    def at(self, places: np.ndarray) -> np.ndarray:
        """Prepare the values at these places among the preparation's columns. The places ascend."""
        some = self.preparation.take(places)
        depths = [self.depths[block.recipe.span[0]] for block, _ in some.parts()]
        values = some.unscaled(self.as_read(some.columns), depths)
        return self.cohort.differences.of(values) if self.cohort.differences else values


@dataclass(frozen=True, eq=False)
class MarkerTests:
    """Each feature's test, with the values that it was made on."""

    dataset: Dataset
    prepared: Unscaled
    units: Units
    markers: Markers
    positive: str | None

    @cached_property
    def table(self) -> pd.DataFrame:
        """Give a row for each of the data set's features."""
        return self.markers.table(self.positive).reindex(range(len(self.dataset.features)))


def markers_of(cohort: Cohort, progress: Progress = lambda _: None) -> Markers:
    """Test all usable features, since an exclusion must not lower the others' q."""
    cohort = cohort.origin or cohort
    prepared = Unscaled.of(cohort)
    recipes = [block.recipe for block, _ in prepared.preparation.parts()]
    scale: EffectScale = "standardised"
    if all(recipe.kind != "none" or recipe.ct for recipe in recipes):
        scale = "difference" if cohort.differences else "fold change"
    elif Sample.of(cohort.values).looks_logged:
        scale = "difference"
    return tested(prepared.at, prepared.preparation, cohort.design, scale, progress)


def tested(
    values_at: Callable[[np.ndarray], np.ndarray],
    preparation: Preparation,
    design: Design,
    scale: EffectScale,
    progress: Progress = lambda _: None,
) -> Markers:
    """Test each of the preparation's features against the outcome.

    `values_at` gives the unscaled values of some columns. The `scale` applies only to classes.
    """
    units = Units.of(design)
    outcome = units.outcome
    n = len(preparation.columns)
    direction = preparation.directions
    parts = []
    for part in batches(n, len(design)):
        progress(part.start / n)
        Y = direction[part] * units.means(values_at(np.arange(part.start, part.stop)))
        parts.append(_fitted(Y, units))
    found = np.hstack(parts)

    match outcome:
        case Survival():
            effect, error, p = found
            margin = _Z * error
            figures = {"effect": effect, "low": effect - margin, "high": effect + margin, "p": p}
            scale = "hazard ratio"
        case Values():
            figures = _correlations(LinearFit(*found[:5]), found[5], preparation)
            scale = "correlation"
        case Classes():
            figures = _differences(found, preparation, scale)
        case _:
            assert_never(outcome)
    table = pd.DataFrame(figures | {"q": q_values(figures["p"])}, preparation.columns, COLUMNS)
    return Markers(table.astype(float).dropna(subset="p"), scale, design)


def _fitted(Y: np.ndarray, units: Units) -> np.ndarray:
    """Fit each feature, and give its figures as a column.

    A linear fit's rows are followed by the slope; or by the classes' levels, their counts, and the
    variance of the reported difference as a multiple of the residual variance.
    """
    match outcome := units.outcome:
        case Survival():
            return cox_tests(units.within_sites(Y), units.covariates, outcome)
        case Values():
            found, slopes = fit(Y, units.covariates, outcome.residuals.T, units.blocks)
            return np.vstack([*found, slopes.values])
        case Classes():
            found, slopes = fit(Y, units.covariates, outcome.members[:, 1:], units.blocks)
            levels = np.vstack([0 * found.mean, slopes.values])
            seen = outcome.members.T @ ~np.isnan(Y)
            levels += found.mean - (seen * levels).sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
            levels = np.where(seen, levels, np.nan)
            upper, lower = _contrasted(levels)
            root = np.concatenate([0 * slopes.root[:1], slopes.root])
            every = np.arange(Y.shape[1])
            variance = np.square(root[upper, :, every] - root[lower, :, every]).sum(axis=1)
            return np.vstack([*found, levels, seen, variance])
    assert_never(outcome)


def _contrasted(levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Set the second of two classes against the first, or else the highest against the lowest."""
    if len(levels) == 2:
        first = np.zeros(levels.shape[1], int)
        return first + 1, first
    return _highest(levels), _highest(-levels)


def _highest(levels: np.ndarray) -> np.ndarray:
    return np.nan_to_num(levels, nan=-np.inf).argmax(axis=0)


def plain_tests(Y: np.ndarray, units: Units) -> tuple[np.ndarray, np.ndarray]:
    """Test each score without moderation, and give its slope or highest class, and its p."""
    found = _fitted(Y, units)
    if isinstance(units.outcome, Survival):
        return found[0], found[2]
    explained, residual, tested, df_residual, _ = found[:5]
    ratio = explained * df_residual / np.maximum(residual * tested, 1e-300)
    p = np.nan_to_num(fdtrc(tested, df_residual, ratio), nan=1)
    if isinstance(units.outcome, Values):
        return found[5], p
    return _highest(np.split(found[5:-1], 2)[0]), p


def _moderated(fits: LinearFit, preparation: Preparation) -> tuple[np.ndarray, np.ndarray]:
    """Moderate the tests table by table, so that each borrows strength from its own features."""
    p, variances = np.empty((2, len(fits.mean)))
    for block, at in preparation.parts():
        own = LinearFit(*(each[at] for each in fits))
        p[at], variances[at] = moderated_test(own, trend=block.recipe.kind == "counts")
    return p, variances


def _correlations(fits: LinearFit, slopes: np.ndarray, preparation: Preparation) -> dict[str, Any]:
    share = fits.explained / np.maximum(fits.explained + fits.residual, 1e-300)
    r = np.sign(slopes) * np.sqrt(share)
    z = np.arctanh(np.clip(r, -1 + 1e-12, 1 - 1e-12))
    margin = _Z / np.sqrt(np.maximum(fits.df_residual - 1, 1))
    p = _moderated(fits, preparation)[0]
    return {"effect": r, "low": np.tanh(z - margin), "high": np.tanh(z + margin), "p": p}


def _differences(found: np.ndarray, preparation: Preparation, scale: EffectScale) -> dict[str, Any]:
    fits = LinearFit(*found[:5])
    levels, seen = np.split(found[5:-1], 2)
    p, variances = _moderated(fits, preparation)
    every = np.arange(len(p))
    highest = _highest(levels)
    upper, lower = _contrasted(levels)
    difference = levels[upper, every] - levels[lower, every]
    error = np.sqrt(variances * found[-1])

    effect = difference
    if scale == "fold change":
        plain = _without_offsets(levels, preparation)
        effect = plain[upper, every] - plain[lower, every]
    elif scale == "standardised":
        spread = np.sqrt(fits.residual / np.maximum(fits.df_residual, 1))
        effect = difference / np.maximum(spread, np.abs(difference) / 100 + 1e-300)
    margin = _Z * error * np.divide(effect, difference, out=np.ones(len(p)), where=effect != 0)
    figures = {"effect": effect, "low": effect - margin, "high": effect + margin, "p": p}
    return figures | {"size": _cohens_d(fits, levels, seen, highest), "highest": highest}


def _without_offsets(levels: np.ndarray, preparation: Preparation) -> np.ndarray:
    """Take out what was added before a log, since that would shrink a fold change."""
    levels = levels.copy()
    for block, at in preparation.parts():
        for step in block.steps:
            if type(step) in (Log, LogPerMillion):
                assert isinstance(step, Log | LogPerMillion)
                least = (
                    step.offset / 20 if isinstance(step, Log) else np.maximum(step.offset / 20, 1)
                )
                levels[:, at] = np.log2(np.maximum(2 ** levels[:, at] - step.offset, least))
    return levels


def _cohens_d(
    fits: LinearFit, levels: np.ndarray, seen: np.ndarray, highest: np.ndarray
) -> np.ndarray:
    """Give Cohen's d of the highest class against the other samples."""
    is_highest = np.arange(len(levels))[:, None] == highest
    levels = np.nan_to_num(levels)
    others = np.where(is_highest, 0, seen)
    rest = (others * levels).sum(axis=0) / np.maximum(others.sum(axis=0), 1)
    squares = fits.residual + (others * (levels - rest) ** 2).sum(axis=0)
    pooled = squares / np.maximum(fits.df_residual + fits.tested - 1, 1)
    return ((is_highest * levels).sum(axis=0) - rest) / np.sqrt(np.maximum(pooled, 1e-24))
