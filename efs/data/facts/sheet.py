"""Side tables, such as sample sheets: find their headings, and the column that holds the ids."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from efs.data.facts.long_sheet import pivoted
from efs.data.facts.matching import TCGA, match_ids
from efs.data.names import made_unique
from efs.data.reading.formats import geo
from efs.data.reading.limits import MAX_SAMPLES
from efs.data.reading.parsing.cells import EMPTY
from efs.data.reading.parsing.grid import Grid
from efs.data.reading.parsing.header import is_id_heading, lacks_corner
from efs.data.reading.parsing.table import Notes
from efs.data.vocabulary import CLASS_LIKE, OUTCOME, SAMPLE_ID, SUBJECT
from efs.errors import InputError
from efs.wording import quoted

MAX_COLUMNS = 1000
MAX_CELLS = 5_000_000
SEARCHED_ROWS = 500
TRIED_IDS = 100
ROW_NUMBER_WEIGHT = 0.51


@dataclass(frozen=True, eq=False)
class Sheet:
    """Columns of text from top to bottom, headings and titles included."""

    columns: list[np.ndarray]
    grid: Grid | None = None  # without one, the first row is known to hold the headings

    def read(self, id_column: int, first_match: int) -> tuple[np.ndarray, Notes]:
        """The ids and the other columns, given a row that is known to lie below the headings."""
        header = 0 if self.grid is None else self._find_header(self.grid, first_match)
        headings = [column[header] if header >= 0 else "" for column in self.columns]
        body = np.arange(first_match, len(self.columns[0]))
        if self.grid is not None and header >= 0 and lacks_corner(self.grid, header, body):
            headings = ["", *headings[:-1]]
        names = made_unique(name or f"column {at + 1}" for at, name in enumerate(headings))
        notes = {name: c[header + 1 :] for name, c in zip(names, self.columns, strict=True)}
        ids = notes.pop(names[id_column])
        return ids, {h: note for h, note in notes.items() if (note != "").any() or h in OUTCOME}

    def _find_header(self, grid: Grid, first_match: int) -> int:
        filled = (grid.kinds[: first_match + 1, : len(self.columns)] != EMPTY).sum(axis=1)
        times = [Counter(column) for column in self.columns[:50]]

        def merit(row: int) -> tuple[int, int]:
            cells = [(c[row], seen[c[row]]) for c, seen in zip(self.columns, times, strict=False)]
            once = [text for text, count in cells if text and count == 1]
            known = any(is_id_heading(t) or t in CLASS_LIKE or t in SUBJECT for t in once)
            fresh = all(count == 1 for text, count in cells if text)
            remark = cells[0][0].startswith(("#", "!"))
            return 2 * known + fresh + int(filled[row] >= filled[-1]) - 2 * remark, row

        rows = np.flatnonzero(filled[:-1] >= max(filled[-1] / 2, 1))[:SEARCHED_ROWS]
        return int(max(rows, key=merit, default=-1))


@dataclass(frozen=True)
class Match:
    sheet: Sheet
    column: int
    pairs: dict[str, str]
    score: float
    by_patient: bool  # its ids are patients', each of whom may have several samples

    def read(self) -> tuple[np.ndarray, Notes]:
        """The sheet's ids, and its other columns."""
        ids = self.sheet.columns[self.column]
        partners = set(self.pairs.values())
        first = next(row for row, name in enumerate(ids) if name in partners)
        return pivoted(*self.sheet.read(self.column, first))


def sheets_of(grids: Iterable[Grid], flipped: bool = False) -> Iterator[Sheet]:
    for grid in grids:
        if not grid.kinds.size:
            continue
        if notes := geo.sample_sheet(grid):
            yield Sheet([np.append(np.array([h], object), note) for h, note in notes.items()])
            continue
        grid = grid.transposed() if flipped else grid
        height, width = grid.kinds.shape
        width = min(width, MAX_COLUMNS, max(MAX_CELLS // height, 3))
        yield Sheet([grid.column(column) for column in range(width)], grid)


def best_match(ids: np.ndarray, sheets: Sequence[Sheet]) -> Match | None:
    """Where any of the sheets has partners for most of the ids."""
    match = _best_column(ids, sheets, repeats=False)
    if match and match.score >= len(set(ids)):
        return match
    others = [_best_column(ids, [*_with_joined_ids(ids, sheets)], repeats=False)]
    if not match or not {*ids} & {*match.sheet.columns[match.column]}:
        others.append(_best_column(ids, sheets, repeats=True))
    return max(filter(None, [match, *others]), key=lambda each: each.score, default=None)


def _best_column(ids: np.ndarray, sheets: Sequence[Sheet], repeats: bool) -> Match | None:
    """With `repeats`, a patient may have several rows."""
    ours = set(ids) - {""}
    tried = sorted(ours)[:: len(ours) // TRIED_IDS + 1]
    columns = [(sheet, at) for sheet in sheets for at in range(len(sheet.columns))]
    if repeats:
        columns = [(sheet, at) for sheet, at in columns if lists_patients(sheet.columns[at], True)]
    exact = {(sheet, at): len(ours.intersection(sheet.columns[at])) for sheet, at in columns}
    best = None
    most = 0.0
    columns.sort(key=lambda column: (-exact[column], not _is_headed(column[0].columns[column[1]])))
    for sheet, at in columns:
        theirs = sheet.columns[at]
        weight = _trust(theirs)
        patients = lists_patients(theirs, repeats)
        if most >= weight * (len(ours) if patients else min(len(ours), len(set(theirs)))):
            continue
        near = len(match_ids(tried, theirs, patients)) * len(ours) / len(tried)
        if (found := weight * max(exact[sheet, at], near)) > most:
            best = sheet, at, patients
            most = found
    if best is None:
        return None
    sheet, at, patients = best
    if exact[sheet, at] > len(ours) / 2 and not _is_headed(sheet.columns[at]):
        as_good = [k for s, k in columns if s is sheet and exact[s, k] == exact[sheet, at]]
        _refuse_rivals(sheet.columns[at], [sheet.columns[k] for k in as_good])
    pairs = match_ids(ours, sheet.columns[at], patients)
    score = len(pairs) * (ROW_NUMBER_WEIGHT if is_count(ids) else 1)
    return Match(sheet, at, pairs, score, patients) if pairs else None


def _is_headed(column: np.ndarray) -> bool:
    return any(text in SAMPLE_ID or text.lower() == "id" for text in column[:5] if text)


def _refuse_rivals(ids: np.ndarray, as_good: list[np.ndarray]) -> None:
    """Such as a column that names each sample's matched control."""
    for other in as_good:
        if np.mean((other != ids) & np.isin(other, ids)) > 0.25 and not is_count(ids):
            raise InputError(
                f"Both {quoted(ids[0])} and {quoted(other[0])} in the sheet hold the samples' "
                f"ids, in different rows. Head the right one 'sample'."
            )


def _with_joined_ids(ids: np.ndarray, sheets: Sequence[Sheet]) -> Iterator[Sheet]:
    """With a column for each two that could make an id together, as a slide and a position do."""
    if len(ids) > MAX_SAMPLES:
        return
    some = "\n".join(ids[:: len(ids) // TRIED_IDS + 1]).casefold()
    for sheet in sheets:
        inside = [
            column
            for column in sheet.columns[:TRIED_IDS]
            if np.mean([bool(text) and text.casefold() in some for text in column[-TRIED_IDS:]])
            > 0.3
        ]
        joined = [
            np.where((first == "") | (second == ""), "", first + "_" + second)
            for first, second in permutations(inside[:4], 2)
        ]
        for column in joined:
            if len(set(column)) > max(len(set(part)) for part in inside):
                yield replace(sheet, columns=[*sheet.columns, column])


def lists_patients(column: np.ndarray, repeats: bool = False) -> bool:
    """One row each, unless it `repeats`: a column that does may be of a sheet of samples."""
    cells = [text for text in column[:1000] if text]
    headed = any(text in SUBJECT for text in cells[:10])
    by_code = bool(cells) and TCGA.fullmatch(cells[-1] + "-01") is not None
    return (headed or by_code) and (repeats or len(set(cells[1:])) == len(cells[1:]))


def _trust(column: np.ndarray) -> float:
    """Ages match numeric ids by chance, and row numbers would make it a join by position."""
    top = [text for text in column[:1000] if text]
    if not top or any(t in SAMPLE_ID or t in SUBJECT or t.lower() == "id" for t in top[:5]):
        return 1
    if is_count(column):
        return ROW_NUMBER_WEIGHT
    return len(set(top)) / len(top) if top[-1].isdecimal() else 1


def is_count(ids: np.ndarray) -> bool:
    numbers = [int(text) for text in ids[:1000] if text.isdecimal() and len(text) < 10]
    counts_up = bool((np.diff(numbers) == 1).all())
    return len(numbers) > len(ids[:1000]) / 2 and numbers[0] <= 1 and counts_up
