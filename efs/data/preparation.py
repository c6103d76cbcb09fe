"""From values as read to scaled values, by steps learned from the training samples alone.

In order: counts per million, log, fill in what is missing, centre and scale.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from efs.core.batches import batches
from efs.data.options import PreparationKind
from efs.errors import InputError

MIN_PRESENT = 0.5  # share of the samples in which a feature must have a value
MIN_COUNT = 10  # reads that a gene must reach …
MIN_COUNTED = 0.1  # … in this share of the samples
LOG_OFFSET = 0.1  # times a feature's mean size, added before the log so that zeros stay near
_LEARNED = ("offset", "mean", "scale")


@dataclass(frozen=True, eq=False)
class Preparation:
    kind: PreparationKind
    columns: np.ndarray  # of the data set; the arrays below go with these
    offset: np.ndarray
    mean: np.ndarray  # also stands in for missing values
    scale: np.ndarray

    @classmethod
    def none(cls, n_features: int) -> "Preparation":
        """Leaves every value as it is."""
        zeros, ones = np.zeros(n_features, np.float32), np.ones(n_features, np.float32)
        return cls("none", np.arange(n_features), ones, zeros, ones)

    def take(self, positions: np.ndarray | slice) -> "Preparation":
        learned = {name: getattr(self, name)[positions] for name in _LEARNED}
        return replace(self, columns=self.columns[positions], **learned)

    def unscaled(self, raw: np.ndarray, libraries: np.ndarray | None) -> np.ndarray:
        """`raw` holds just this preparation's columns. Missing values stay missing."""
        return _to_log(raw, self.kind, self.offset, libraries)

    def scaled(self, unscaled: np.ndarray) -> np.ndarray:
        result = ((unscaled - self.mean) / self.scale).astype(np.float32, copy=False)
        result[np.isnan(result)] = 0
        return result

    def apply(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Prepare some rows of a matrix that has all the data set's columns."""
        result = np.empty((len(rows), len(self.columns)), np.float32)
        for part in batches(len(rows), values.shape[1]):
            profiles = values[rows[part]]
            raw = profiles.take(self.columns, axis=1)
            result[part] = self.scaled(self.unscaled(raw, library_sizes(profiles, self.kind)))
        return result

    def to_json(self) -> dict[str, Any]:
        arrays = {name: getattr(self, name).tolist() for name in ("columns", *_LEARNED)}
        return {"kind": self.kind, **arrays}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Preparation":
        learned = {name: np.array(saved[name], np.float32) for name in _LEARNED}
        return cls(saved["kind"], np.array(saved["columns"], int), **learned)


def library_sizes(values: np.ndarray, kind: PreparationKind) -> np.ndarray | None:
    """Each sample's total count, in millions. It depends on no other sample."""
    if kind != "counts":
        return None
    totals = [np.nansum(values[rows], axis=1, dtype=float) for rows in batches(*values.shape)]
    return (np.maximum(np.concatenate(totals), 1) / 1e6).astype(np.float32)


def _to_log(
    raw: np.ndarray, kind: PreparationKind, offset: np.ndarray, libraries: np.ndarray | None
) -> np.ndarray:
    if kind == "none":
        return raw
    return np.log2(np.maximum(raw if libraries is None else raw / libraries[:, None], 0) + offset)


def fit_preparation(
    values: np.ndarray, rows: np.ndarray, columns: np.ndarray, kind: PreparationKind
) -> Preparation:
    """Learn from `rows`, leaving out columns that are constant, mostly missing or hardly read."""
    libraries = library_sizes(values, kind)
    libraries = None if libraries is None else libraries[rows]
    offset, mean, scale = np.ones((3, len(columns)), np.float32)
    usable = np.empty(len(columns), bool)
    for part in batches(len(columns), len(rows)):
        span = slice(columns[part].min(), columns[part].max() + 1)
        raw = values[rows, span].take(columns[part] - span.start, axis=1)
        missing = np.isnan(raw)
        present = len(rows) - missing.sum(axis=0)
        usable[part] = (present >= MIN_PRESENT * len(rows)) & (
            np.fmax.reduce(raw) > np.fmin.reduce(raw)
        )
        if kind == "counts":
            usable[part] &= (raw >= MIN_COUNT).mean(axis=0) >= MIN_COUNTED
        if kind == "log":
            offset[part] = np.maximum(LOG_OFFSET * _mean(np.abs(raw), missing, present), 1e-30)
        logged = _to_log(raw, kind, offset[part], libraries)
        mean[part] = _mean(logged, missing, present)
        squares = np.square(logged - mean[part], dtype=float)
        scale[part] = np.sqrt(_mean(squares, missing, np.array(len(rows))))
    usable &= scale > 0
    if not usable.any():
        raise InputError(
            "No feature is left to analyse: each is constant, mostly missing or, for counts, "
            "hardly read. Check the file, or choose another preparation."
        )
    return Preparation(kind, columns, offset, mean, scale).take(np.flatnonzero(usable))


def fit_scaling(X: np.ndarray) -> Preparation:
    """Centring and scaling alone, of a complete matrix, keeping every column."""
    result = Preparation.none(X.shape[1])
    for part in batches(X.shape[1], len(X)):
        block = X[:, part].astype(float)
        result.mean[part], result.scale[part] = block.mean(axis=0), block.std(axis=0)
    result.scale[result.scale == 0] = 1
    return result


def _mean(block: np.ndarray, missing: np.ndarray, count: np.ndarray) -> np.ndarray:
    block = np.where(missing, 0, block) if missing.any() else block
    return block.sum(axis=0, dtype=float) / np.maximum(count, 1)
