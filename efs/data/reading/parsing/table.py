"""A block of numbers and the annotations around it: what every format is read into."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from efs.data.options import Orientation, PreparationKind
from efs.data.reading.parsing.grid import Grid, texts_of
from efs.errors import Finding

FULL_HEADING = "column heading"  # the note that keeps a heading of which only part is the name
Notes = dict[str, np.ndarray]  # annotations by heading, one text for each row or column


@dataclass
class Side:
    """The rows of the block, or its columns."""

    positions: np.ndarray  # in the grid
    names: np.ndarray
    notes: Notes = field(default_factory=dict)
    named: bool = True  # by the file; otherwise the names are only a count
    note_positions: dict[str, int] = field(default_factory=dict)  # of notes taken from the grid

    @classmethod
    def numbered(cls, positions: np.ndarray, word: str) -> "Side":
        names = texts_of(f"{word} {number + 1}" for number in range(len(positions)))
        return cls(positions, names, named=False)

    def __len__(self) -> int:
        return len(self.positions)

    def keep(self, which: np.ndarray) -> None:
        self.positions = self.positions[which]
        self.names = self.names[which]
        self.notes = {heading: note[which] for heading, note in self.notes.items()}

    def add_note(self, heading: str, note: np.ndarray) -> None:
        free = heading
        repeat = 1
        while free in self.notes:
            repeat += 1
            free = f"{heading}__{repeat}"
        self.notes[free] = note

    def among(self, names: Iterable[str]) -> np.ndarray:
        wanted = set(names)
        return np.array([name in wanted for name in self.names], bool)


@dataclass
class Table:
    grid: Grid
    rows: Side
    columns: Side
    format: str = "table"
    id_column: str | None = None  # the heading of the column that names the file's rows
    id_choices: tuple[str, ...] = ()
    not_features: tuple[str, ...] = ()  # numbers that were taken to describe the samples
    doubtful: tuple[str, ...] = ()  # those of them that may as well be measurements
    worksheet: str | None = None
    worksheets: tuple[str, ...] = ()
    other_grids: list[Grid] = field(default_factory=list)  # one may be a sample sheet
    warnings: list[Finding] = field(default_factory=list)
    # For each column that came from a sample sheet, the ids that it gives several values.
    sheet_clashes: dict[str, list[str]] = field(default_factory=dict)
    has_sheet: bool = False
    unmatched: Notes = field(default_factory=dict)  # the sheet's rows that found no sample
    control_probes: int = 0  # that were taken out of the block
    # What the format itself says:
    samples_in: Orientation | None = None
    label: str | None = None
    preparation: PreparationKind | None = None
    zero_is_missing: bool = False
    ct: bool = False  # the values are qPCR cycles
    only_values: bool = False  # no row or column of the block is an annotation
    declares_roles: bool = False  # where a column stands says nothing

    def warn(self, code: str, text: str) -> None:
        self.warnings.append(Finding(code, text))

    def transpose(self) -> None:
        self.grid, self.rows, self.columns = self.grid.transposed(), self.columns, self.rows

    def columns_to_notes(self, which: np.ndarray) -> None:
        """Take columns out of the block, and keep them as annotations of the rows."""
        for name, at in zip(self.columns.names[which], self.columns.positions[which], strict=True):
            self.rows.add_note(name, self.grid.text(self.rows.positions, at))
            self.rows.note_positions.setdefault(name, at)
        self.columns.keep(~which)

    def rows_to_notes(self, which: np.ndarray) -> None:
        self.transpose()
        self.columns_to_notes(which)
        self.transpose()

    def column_numbers(self, column: int) -> np.ndarray:
        numbers = self.grid.numbers[self.rows.positions, self.columns.positions[column]]
        return numbers[~np.isnan(numbers)]

    def cut(self, array: np.ndarray) -> np.ndarray:
        """The block's part of the grid's `numbers` or `kinds`."""
        rows = self.rows.positions
        columns = self.columns.positions
        if all(len(places) and (np.diff(places) == 1).all() for places in (rows, columns)):
            return array[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].copy()
        block = np.empty((len(rows), len(columns)), array.dtype)
        # Tiles keep a transposed grid in the cache.
        for top in range(0, len(rows), 256):
            for left in range(0, len(columns), 2048):
                down = slice(top, top + 256)
                across = slice(left, left + 2048)
                block[down, across] = array[np.ix_(rows[down], columns[across])]
        return block
