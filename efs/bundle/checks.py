"""Taking an array from a file only if it is what the format says."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from efs.data.reading.limits import MAX_LINES
from efs.errors import InputError

Shape = tuple[int | None, ...]  # None is any length but 0


def misfit(what: str) -> InputError:
    return InputError(f"Its '{what}' does not fit the rest.")


def require(holds: object, what: str) -> None:
    if not holds:
        raise misfit(what)


def distinct(items: Sequence[Any] | np.ndarray) -> bool:
    return len(set(items)) == len(items)


def positions(value: Any, limit: int, what: str, shape: Shape = (None,)) -> np.ndarray:
    """Check that the value holds whole numbers from 0 and below `limit`."""
    array = _shaped(np.asarray(value), "i", shape, what)
    require(array.min() >= 0 and array.max() < limit, what)
    return array


def selection(value: Any, limit: int, what: str) -> np.ndarray:
    """Check that the value holds positions, of which none comes twice."""
    array = positions(value, limit, what)
    require(distinct(array), what)
    return array


@dataclass(frozen=True)
class Arrays:
    """The file's arrays, by name."""

    load: Callable[[str, int], np.ndarray]  # refuses, unread, one with more numbers than that

    def positions(self, name: str, limit: int, shape: Shape) -> np.ndarray:
        return positions(self.load(name, _most(shape)), limit, name, shape)

    def selection(self, name: str, limit: int) -> np.ndarray:
        return selection(self.load(name, limit), limit, name)

    def numbers(self, name: str, shape: Shape, finite: bool = True) -> np.ndarray:
        array = _shaped(self.load(name, _most(shape)), "f", shape, name)
        require(array.itemsize in (4, 8) and (not finite or np.isfinite(array).all()), name)
        return array

    def shares(self, name: str, shape: Shape) -> np.ndarray:
        array = self.numbers(name, shape)
        require(array.min() >= 0 and array.max() <= 1, name)
        return array


def _most(shape: Shape) -> int:
    return math.prod(MAX_LINES if length is None else length for length in shape)


def _shaped(array: np.ndarray, kind: str, shape: Shape, what: str) -> np.ndarray:
    require(array.dtype.kind == kind and array.ndim == len(shape) and array.size, what)
    require(all(want in (None, got) for want, got in zip(shape, array.shape, strict=True)), what)
    return array.astype(array.dtype.newbyteorder("="), copy=False)
