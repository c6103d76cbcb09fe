"""A sheet of cells, each held both as text and as a number."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from efs.data.names import unescaped
from efs.data.options import DecimalMark
from efs.data.reading.limits import check_shape
from efs.data.reading.parsing import cells
from efs.runtime.cancel import Progress

Chunk = tuple[pa.Array, np.ndarray]  # the cells of some rows end to end, and each row's length
DECIMAL_SAMPLE = 50_000


@dataclass(frozen=True)
class Grid:
    numbers: np.ndarray  # float32; NaN where a cell holds no number
    kinds: np.ndarray  # as in `cells`
    lengths: np.ndarray  # of each row as written: short ones are padded with empty cells
    texts: list[pa.Array]
    flipped: bool = False  # rows and columns are swapped against `texts`
    decimal: DecimalMark = "point"

    @classmethod
    def of_numbers(cls, numbers: np.ndarray) -> "Grid":
        """A grid without text, for formats that store a bare matrix."""
        with np.errstate(over="ignore"):
            numbers = np.asarray(numbers, np.float32)
        kinds = np.full(numbers.shape, cells.NUMBER, np.uint8)
        infinite = np.isinf(numbers)
        numbers[infinite] = np.nan
        kinds[infinite] = cells.UNMEASURED
        return cls(numbers, kinds, np.full(len(numbers), numbers.shape[1]), [])

    def transposed(self) -> "Grid":
        return replace(self, numbers=self.numbers.T, kinds=self.kinds.T, flipped=not self.flipped)

    def only(self, rows: slice) -> "Grid":
        """With the other rows blanked, so that messages still give the file's row numbers."""
        kinds = np.full_like(self.kinds, cells.EMPTY)
        kinds[rows] = self.kinds[rows]
        return replace(self, kinds=kinds)

    def row(self, row: int) -> np.ndarray:
        return self.text(row, np.arange(self.kinds.shape[1]))

    def column(self, column: int) -> np.ndarray:
        return self.text(np.arange(len(self.kinds)), column)

    def cell(self, row: int, column: int) -> str:
        return self.text([row], [column])[0]

    def text(self, rows: ArrayLike, columns: ArrayLike) -> np.ndarray:
        """The cells at the pairs (row, column), trimmed. Either may be one number."""
        rows, columns = np.broadcast_arrays(np.asarray(rows, int), np.asarray(columns, int))
        if not self.texts:
            return texts_of(self.numbers[rows, columns])
        if self.flipped:
            rows, columns = columns, rows
        places = (np.cumsum(self.lengths) - self.lengths)[rows] + columns
        starts = np.cumsum([0, *map(len, self.texts)])
        owners = np.searchsorted(starts, places, side="right") - 1
        written = columns < self.lengths[rows]
        found = np.full(len(places), "", object)
        for owner in np.unique(owners[written]):
            own = written & (owners == owner)
            taken = self.texts[owner].take(places[own] - starts[owner]).to_pylist()
            found[own] = [_tidied(text) for text in taken]
        return found


def make_grid(
    chunks: Iterable[Chunk],
    decimal: DecimalMark | None,
    separator: str = "",
    progress: Progress = lambda share: None,
) -> Grid:
    texts = []
    row_lengths = []
    height = 0
    width = 0
    for text, lengths in chunks:
        height = height + len(lengths)
        width = max(width, int(lengths.max(initial=0)))
        check_shape(height, width)
        texts.append(text)
        row_lengths.append(lengths)
    decimal = decimal or cells.find_decimal_mark(_sample(texts), separator)

    numbers = np.full((height, width), np.nan, np.float32)
    kinds = np.full((height, width), cells.EMPTY, np.uint8)
    top = 0
    for text, lengths in zip(texts, row_lengths, strict=True):
        rows = slice(top, top + len(lengths))
        written = np.arange(width) < lengths[:, None]
        numbers[rows][written], kinds[rows][written] = cells.parse(text, decimal)
        top = rows.stop
        progress(top / max(height, 1))
    lengths = np.concatenate([np.zeros(0, int), *row_lengths])
    return Grid(numbers, kinds, lengths, texts, decimal=decimal)


def decimal_of(texts: pa.Array, decimal: DecimalMark | None) -> DecimalMark:
    """For formats with typed cells, where only numbers stored as text have a mark to doubt."""
    return decimal or cells.find_decimal_mark(_sample([texts]), "")


def chunk_of(rows: Sequence[Sequence[str]]) -> Chunk:
    flat = pa.array(list(chain.from_iterable(rows)), pa.string())
    return flat, np.array([len(row) for row in rows], int)


def texts_of(values: Iterable[object]) -> np.ndarray:
    """Values of any type as text: 1.0 is "1", and NaN is blank."""

    def text(value: object) -> str:
        if isinstance(value, bytes):
            return value.decode(errors="replace").strip()
        if isinstance(value, float | np.floating):
            return "" if np.isnan(value) else str(value).removesuffix(".0")
        return str(value).strip()

    return np.array([v.strip() if type(v) is str else text(v) for v in values], object)


def _tidied(text: str) -> str:
    if text.isascii() and text.isalnum():
        return text
    text = text.replace("\0", "").strip().lstrip("\ufeff")
    return unescaped(unicodedata.normalize("NFC", text))


def _sample(texts: list[pa.Array]) -> pa.Array:
    rng = np.random.default_rng(0)
    each = DECIMAL_SAMPLE // max(len(texts), 1) + 1
    parts = [t if len(t) <= each else t.take(rng.integers(len(t), size=each)) for t in texts]
    return pa.concat_arrays([pa.array([], pa.string()), *parts])
