"""From values as read to scaled values, by steps learned from the training samples alone."""

from dataclasses import dataclass

import numpy as np

from efs.core.batches import batches
from efs.data.options import PreparationKind
from efs.data.preparation.counts import LogPerMillion, library_sizes
from efs.data.preparation.log import Log
from efs.data.preparation.scaling import Scaling
from efs.data.preparation.step import Step
from efs.errors import InputError

MIN_PRESENT = 0.5  # share of the samples in which a feature must have a value
# What comes before scaling.
STEPS: dict[str, tuple[type[Step], ...]] = {"counts": (LogPerMillion,), "log": (Log,), "none": ()}


@dataclass(frozen=True, eq=False)
class Preparation:
    kind: PreparationKind
    columns: np.ndarray  # of the data set; the steps' arrays go with these
    steps: tuple[Step, ...]
    scaling: Scaling

    @property
    def needs_profile(self) -> bool:
        return any(step.needs_profile for step in self.steps)

    def take(self, positions: np.ndarray) -> "Preparation":
        steps = tuple(step.take(positions) for step in self.steps)
        return Preparation(self.kind, self.columns[positions], steps, self.scaling.take(positions))

    def unscaled(self, raw: np.ndarray, profiles: np.ndarray) -> np.ndarray:
        """`raw` holds this preparation's columns of `profiles`. Missing values stay missing."""
        libraries = library_sizes(profiles) if self.needs_profile else None
        for step in self.steps:
            raw = step.apply(raw, libraries)
        return raw

    def apply(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Prepare some rows of a matrix that has all the data set's columns."""
        result = np.empty((len(rows), len(self.columns)), np.float32)
        for part in batches(len(rows), values.shape[1]):
            profiles = values[rows[part]]
            raw = profiles.take(self.columns, axis=1)
            result[part] = self.scaling.apply(self.unscaled(raw, profiles))
        return result


def fit_preparation(
    values: np.ndarray, rows: np.ndarray, columns: np.ndarray, kind: PreparationKind
) -> Preparation:
    """Learn from `rows`, leaving out columns that are constant, mostly missing or hardly read."""
    needs_profile = any(step.needs_profile for step in STEPS[kind])
    libraries = library_sizes(values)[rows] if needs_profile else None
    fitted: dict[type[Step], list[Step]] = {step: [] for step in STEPS[kind]}
    scalings, usable = [], np.empty(len(columns), bool)
    for part in batches(len(columns), len(rows)):
        span = slice(columns[part].min(), columns[part].max() + 1)
        block = values[rows, span].take(columns[part] - span.start, axis=1)
        usable[part] = (~np.isnan(block)).mean(axis=0) >= MIN_PRESENT
        usable[part] &= np.fmax.reduce(block) > np.fmin.reduce(block)
        for step, parts in fitted.items():
            parts.append(step.fit(block))
            usable[part] &= parts[-1].keeps(block)
            block = parts[-1].apply(block, libraries)
        scalings.append(Scaling.fit(block))
        usable[part] &= scalings[-1].keeps(block)
    if not usable.any():
        raise InputError(
            "No feature is left to analyse: each is constant, mostly missing or, for counts, "
            "hardly read. Check the file, or choose another preparation."
        )
    steps = tuple(step.joined(parts) for step, parts in fitted.items())
    return Preparation(kind, columns, steps, Scaling.joined(scalings)).take(np.flatnonzero(usable))
