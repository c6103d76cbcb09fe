"""What files are for: each by its content, and then between them."""

import io
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from efs.data.facts.arranging import AS_TEXT, Expected, arrange
from efs.data.facts.block import ABOUT_SAMPLES
from efs.data.facts.facts import Facts
from efs.data.facts.follow_up import survival_choices
from efs.data.facts.matching import match_ids
from efs.data.options import NeedsChoice, ReadOptions
from efs.data.reading.files import File, OpenFile, open_file
from efs.data.reading.formats import cls, geo, read_grids, read_table
from efs.data.reading.parsing.cells import NUMBER
from efs.data.reading.parsing.table import Table
from efs.data.vocabulary import (
    CLASS_LIKE,
    DESCRIPTION,
    FEATURE_ID,
    SAMPLE_FACT,
    SAMPLE_ID,
    SUBJECT,
    SYMBOL,
    Mention,
)
from efs.errors import InputError

FileRole = Literal["data", "labels", "symbols"]
READ_WHOLE = 1_000_000  # bytes; of a larger file, only the first lines are looked at
MANY_MEASUREMENTS = 100  # so many make a table, however many facts stand beside them
FEWEST_IN_AN_ASSAY = 5
MOST_STATISTICS = 16  # columns of a table of results
COMPARED_IDS = 200
MOST_WORDS = 3  # in a name

_SEQUENCES = re.compile(rb"@[^\n]*\n[ACGTUN.]+\r?\n\+|>[^\n]*\n[A-Z*]{20}|@HD\t|BAM\x01")
_P_VALUE = Mention(r"\b(p ?adj|adj p|[pq] ?val(ue)?s?|fdr)\b")
_CHANGE = Mention(r"\b(log ?2? ?)?(fc|fold ?change)|\blfc|\bcoef|\bestimate|\beffect")


@dataclass(frozen=True, eq=False)
class Guess:
    role: FileRole | None  # None for a file that is of no use
    note: str = ""  # what the user should know of it
    measurements: int = MANY_MEASUREMENTS  # this and the next count its columns
    facts: int = 0
    has_outcome: bool | None = None  # None where that cannot be seen quickly
    axes: tuple[np.ndarray, ...] = ()  # the names along a table's sides, the shorter first

    @property
    def may_be_sheet(self) -> bool:
        """Beside another table, so few numbers among facts are facts too."""
        few = self.measurements < max(FEWEST_IN_AN_ASSAY, 2 * self.facts)
        return self.role == "data" and self.facts > 0 and few

    def shared_axes(self, other: "Guess") -> list[tuple[int, int]]:
        return [
            (ours, theirs)
            for ours, names in enumerate(self.axes)
            for theirs, others in enumerate(other.axes)
            if _overlap(names, others)
        ]

    def complements(self, other: "Guess", features: Collection[str] = ()) -> bool:
        """Tell whether two tables surely share their samples, and not their features."""
        shared = self.shared_axes(other)
        if len(shared) != 1:
            return False
        if features:
            return {*self.axes[shared[0][0]]}.isdisjoint(features)
        return shared != [(1, 1)] or self.has_outcome != other.has_outcome


def roles_between(guesses: Sequence[Guess]) -> list[FileRole | None]:
    """Decide the roles of files that were given together. Only one can be the sheet."""
    roles = [guess.role for guess in guesses]
    doubtful = [at for at, guess in enumerate(guesses) if guess.may_be_sheet]
    if doubtful and "labels" not in roles and roles.count("data") > 1:
        roles[max(doubtful, key=lambda at: guesses[at].facts / guesses[at].measurements)] = "labels"
    return [
        None if role != "data" and role in roles[:at] else role for at, role in enumerate(roles)
    ]


def guess_role(file: File, features: Collection[str] = ()) -> Guess:
    """`features` are those that a study looks for. An odd layout passes for a table."""
    try:
        with open_file(file) as opened:
            if _SEQUENCES.match(opened.head):
                return Guess(
                    None,
                    "This file holds sequences. Count the reads, and give the table of counts.",
                )
            if opened.size <= READ_WHOLE:
                return _of_a_small_file(opened, features)
            if b"\0" in opened.head or opened.head.startswith(b"!"):
                return Guess("data")
            first_lines = io.BytesIO(opened.head.rpartition(b"\n")[0] or opened.head)
        with open_file(first_lines) as opened:
            guess = _as_a_table(opened, features)
            if guess.role and guess.measurements <= 2 and _share_of_numbers(opened) <= 0.3:
                return Guess(_side_table(opened))
            return replace(guess, measurements=MANY_MEASUREMENTS)
    except InputError as error:
        return Guess(None, error.message) if not error.option else Guess("data")


def _of_a_small_file(opened: OpenFile, features: Collection[str]) -> Guess:
    if cls.read(opened):
        return Guess("labels")
    guess = _as_a_table(opened, features)
    if not guess.role or guess.measurements >= min(max(guess.facts, 2), MANY_MEASUREMENTS):
        return guess
    if _is_prose(opened):
        return Guess(None, "This file holds sentences, and no table of samples or measurements.")
    if opened.head.startswith(b"!") and any(
        map(geo.sample_sheet, read_grids(opened, AS_TEXT).values())
    ):
        return Guess(
            "labels",
            "This GEO series matrix has no values, but it describes the samples. Add the series' "
            "supplementary table, such as its counts.",
        )
    # An odd layout is still a table, whose cells the user can mark.
    if _share_of_numbers(opened) > 0.7 and not guess.facts:
        return guess
    return Guess(_side_table(opened))


def _as_a_table(opened: OpenFile, features: Collection[str]) -> Guess:
    """Say what the reader would find in the file, if it were the measurements."""
    try:
        table = read_table(opened, ReadOptions())
    except NeedsChoice:
        return Guess("data")
    except InputError:
        return Guess("data", measurements=0)
    if _holds_results(table):
        return Guess(
            None,
            "This is a table of results, with a fold change and a p-value for each feature. Give "
            "the table that they were computed from, with a value for each sample.",
        )
    guess = Guess("data", axes=tuple(sorted([table.rows.names, table.columns.names], key=len)))
    if {*table.rows.names, *table.columns.names} & {*features}:
        return guess
    is_wide = min(len(table.rows), len(table.columns)) >= 40
    try:
        arrange(table, ReadOptions(), None, Expected())
    except NeedsChoice:
        return replace(guess, measurements=len(table.columns), facts=len(table.rows.notes))
    except InputError:
        return replace(guess, measurements=0, facts=len(table.rows.notes))
    if len(table.rows) <= 2 and table.samples_in == "columns" and table.columns.notes:
        return replace(guess, measurements=0, facts=len(table.columns.notes))

    notes = {h: note for h, note in table.rows.notes.items() if (note != table.rows.names).any()}
    numeric_facts = sum(_is_a_fact(table, at) for at in range(min(len(table.columns), 200)))
    numeric_facts *= len(table.columns) < MANY_MEASUREMENTS and table.samples_in == "rows"
    is_headed = any(heading in CLASS_LIKE or heading == "value" for heading in notes)
    return replace(
        guess,
        measurements=len(table.columns) - numeric_facts,
        facts=0 if is_wide and table.samples_in == "columns" else len(notes) + numeric_facts,
        has_outcome=bool(table.label or is_headed or survival_choices(Facts.of(notes))),
    )


def _is_a_fact(table: Table, column: int) -> bool:
    name = table.columns.names[column]
    return name in SAMPLE_FACT or name in ABOUT_SAMPLES


def _holds_results(table: Table) -> bool:
    """A table of differential expression has a few statistics, one of which lies in 0 to 1."""
    names = table.columns.names
    if len(names) > MOST_STATISTICS or not any(name in _CHANGE for name in names):
        return False
    p_values = (table.column_numbers(at) for at, name in enumerate(names) if name in _P_VALUE)
    return any(((numbers >= 0) & (numbers <= 1)).all() for numbers in p_values)


def _overlap(ours: np.ndarray, theirs: np.ndarray) -> bool:
    fewer, more = sorted([ours, theirs], key=len)
    some = fewer[:COMPARED_IDS]
    found = {*some} & {*more} if len(more) > 10 * COMPARED_IDS else match_ids(some, more)
    return len(found) > len(some) / 3


def _share_of_numbers(opened: OpenFile) -> float:
    kinds = [grid.kinds[1:] for grid in read_grids(opened, AS_TEXT).values()]
    numbers = sum((each == NUMBER).sum() for each in kinds)
    return numbers / max(sum(map(np.count_nonzero, kinds)), 1)


def _is_prose(opened: OpenFile) -> bool:
    """Any table or sheet has a column in which most cells are a number, a name or an id."""
    for grid in read_grids(opened, AS_TEXT).values():
        for at in range(min(grid.kinds.shape[1], 50)):
            lengths = np.array([len(str(cell).split()) for cell in grid.column(at)])
            if np.mean((lengths > 0) & (lengths <= MOST_WORDS)) > 0.5:
                return False
    return not opened.head.startswith(b"!")


def _side_table(opened: OpenFile) -> FileRole:
    grid = next(iter(read_grids(opened, AS_TEXT).values()))
    height, width = grid.kinds.shape
    if min(height, width) < 2:
        return "data"
    headings = [grid.column(at)[0] for at in range(min(width, 50))]
    if any(heading in SAMPLE_ID or heading in SUBJECT for heading in headings):
        return "labels"
    of_samples = any(h in CLASS_LIKE or h in SAMPLE_FACT for h in headings)
    of_features = any(h in SYMBOL or (h in FEATURE_ID and not of_samples) for h in headings)
    is_described = width == 2 and headings[1] in DESCRIPTION
    # "Probe" is German for a sample, but no symbol comes as often as a class does.
    has_names = height < 10 or any(
        len({*grid.column(at)}) > height / 4
        for at in range(1, min(width, 50))
        if not (grid.kinds[1:, at] == NUMBER).all()
    )
    return "symbols" if has_names and (of_features or is_described or height > 5000) else "labels"
