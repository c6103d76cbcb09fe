"""A published list of markers, with any weights or directions, and its features in a data set."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from efs.biology.genes import species_of
from efs.biology.species import RODENTS, Species
from efs.data.candidates import LINES_TRIED, match_file
from efs.data.dataset import Dataset
from efs.data.facts.arranging import AS_TEXT, named_in_errors
from efs.data.finder import Finder
from efs.data.reading.files import File, file_name
from efs.data.reading.formats import read_grids
from efs.data.reading.parsing.grid import Grid
from efs.data.vocabulary import BLANKS, FEATURE_ID, SYMBOL, Meaning
from efs.errors import InputError
from efs.wording import listed, quoted

WIDEST = 40  # columns that are looked at
_WEIGHT = Meaning(
    r"(.* )?(weights?|coef|coeff|coefficients?|betas?)|direction|sign"
    r"|(.* )?(log ?2?|ln) ?(fc|fold change|hr|or|hazard ratio|odds ratio)"
)
_RATIO = Meaning(r"hr|or|(hazard|odds) ratio|fc|fold change")
_DIRECTIONS = {
    **dict.fromkeys(("+", "↑", "up", "upregulated", "up-regulated", "high", "higher"), 1.0),
    **dict.fromkeys(("-", "↓", "down", "downregulated", "down-regulated", "low", "lower"), -1.0),
}


@dataclass(frozen=True)
class Signature:
    """A marker with a positive weight is higher in the positive class, or at a higher risk."""

    name: str
    markers: tuple[str, ...]
    weights: tuple[float | None, ...] = ()  # a marker without one, such as a reference, is unused

    def __post_init__(self) -> None:
        if not self.markers or len(self.weights) not in (0, len(self.markers)):
            raise InputError("A signature needs markers, and a weight for each of them or for none")
        if not all(math.isfinite(weight or 0) for weight in self.weights):
            raise InputError("A signature's weights must be finite numbers")

    @property
    def weighted(self) -> dict[str, float]:
        """Give each marker that counts its weight, or the mean of its weights, or else 1."""
        given = defaultdict(list)
        for name, weight in zip(self.markers, self.weights or [1] * len(self.markers), strict=True):
            if weight:
                given[name.strip()].append(weight)
        return {name: fmean(weights) for name, weights in given.items()}

    @property
    def unweighted(self) -> tuple[str, ...]:
        weighted = self.weighted
        return tuple(dict.fromkeys(name for name in self.markers if name.strip() not in weighted))


class Located(NamedTuple):
    """A signature's features in one data set, with one feature for each gene."""

    columns: np.ndarray
    weights: np.ndarray
    absent: tuple[str, ...]
    ambiguous: tuple[str, ...]
    unusable: tuple[str, ...]  # constant, mostly missing or filtered out
    across: tuple[str, str] | None  # whose genes it lists and whose were measured, if those differ
    renamings: str  # the names that were found under another, in words


def locate(signature: Signature, dataset: Dataset, spread: dict[int, float]) -> Located:
    """Find each gene's most variable feature. `spread` is that of every usable column.

    A gene that several tables measure is taken from the table with most of the signature.
    """
    weighted = signature.weighted
    matches = Finder(dataset).match(weighted)
    usable = {name: [i for i in at if i in spread] for name, at in matches.found.items()}
    in_table = {
        recipe.span: sum(bool(recipe.holds(np.array(at)).any()) for at in usable.values() if at)
        for recipe in dataset.recipes
    }

    def merit(column: int) -> tuple[int, float]:
        return in_table[dataset.recipe_of(column).span], spread[column]

    by_gene = defaultdict(list)
    for name, at in usable.items():
        if at:
            column = max(at, key=merit)
            by_gene[dataset.genes[column] or column].append((column, weighted[name]))
    columns = [max((i for i, _ in each), key=merit) for each in by_gene.values()]
    return Located(
        columns=np.array(columns, int),
        weights=np.array([fmean(weight for _, weight in each) for each in by_gene.values()]),
        absent=tuple(matches.absent),
        ambiguous=tuple(matches.ambiguous),
        unusable=tuple(name for name, at in usable.items() if not at),
        across=_across(species_of([*weighted]), {*map(dataset.species_of, columns)}),
        renamings=matches.renamings,
    )


def _across(of_list: Species, measured: set[Species]) -> tuple[str, str] | None:
    """Symbols seldom tell a mouse's genes from a rat's, so such a list is only called rodent."""
    if of_list == "human":
        return next((("human", each) for each in RODENTS if each in measured), None)
    return ("rodent", "human") if of_list in RODENTS and "human" in measured else None


def read_signature(file: File, dataset: Dataset) -> Signature:
    """Read a published list of markers, with any weights or directions beside their names.

    Parameters
    ----------
    file : path or binary file
        Names alone, or a table with a marker in each row.
    dataset : Dataset
        Its features show which column of the file holds the names.

    Returns
    -------
    Signature
        For the `signatures` of `run_study` or `Study.validate`.
    """
    name = Path(file_name(file).removesuffix(".gz")).stem
    finder = Finder(dataset)
    with named_in_errors(file) as opened:
        grids = read_grids(opened, AS_TEXT).values()
        tables = [_table(each, finder) for grid in grids for each in (grid, grid.transposed())]
        table = max(tables, key=lambda each: each.found)
        weights = _weights(table) if table.found else ()
    if table.found and (weights or any(heading in SYMBOL for heading in table.headings)):
        return Signature(name, table.names, weights)
    try:
        matches = match_file(file, dataset)
    except InputError as error:
        raise InputError(
            f"{file_name(file)} names none of the features, such as {listed(dataset.features, 3)}. "
            "Give one marker on each line, with any weight after it. If it lists genes and the "
            "data have probes, add the data's table of ids and symbols.",
            "symbols",
        ) from error
    return Signature(name, (*matches.found, *matches.ambiguous, *matches.absent))


class _Table(NamedTuple):
    names: tuple[str, ...] = ()
    found: int = 0  # of those names
    headings: Sequence[str] = ()  # blank if there are none
    columns: Sequence[Sequence[str]] = ()  # but for that of the names, which is empty


def _table(grid: Grid, finder: Finder) -> _Table:
    """Take a marker from each row. Symbols are preferred, since they hold on other platforms."""
    cells = [list(grid.column(at)) for at in range(min(grid.kinds.shape[1], WIDEST))]
    if not (rows := [row for row in zip(*cells, strict=True) if any(row)]):
        return _Table()
    top = _top(rows, finder)
    headings = rows[top - 1] if top else [""] * len(cells)
    if not (rows := rows[top:]):
        return _Table()
    found = [len(finder.match(column).found) for column in zip(*rows, strict=True)]
    order = sorted(
        np.flatnonzero(found).tolist(), key=lambda at: (headings[at] not in SYMBOL, -found[at])
    ) or [0]
    named = {
        number: next((row[at] for at in (*order, 0) if row[at].lower() not in BLANKS), "")
        for number, row in enumerate(rows)
    }
    kept = [rows[number] for number, name in named.items() if name]
    columns = [[] if at == order[0] else [row[at] for row in kept] for at in range(len(cells))]
    return _Table(tuple(filter(None, named.values())), found[order[0]], headings, columns)


def _top(rows: Sequence[Sequence[str]], finder: Finder) -> int:
    """Count the rows of titles and headings. Such a row has no feature and no weight."""
    top = 0
    for number, row in enumerate(rows[:LINES_TRIED], 1):
        if finder.match(row).found or any(_number(cell) is not None for cell in row):
            break
        is_known = any(cell in each for cell in row for each in (SYMBOL, FEATURE_ID, _WEIGHT))
        if is_known or (not top and len(row) > 1 and all(row[1:])):
            top = number
    return top


def _weights(table: _Table) -> tuple[float | None, ...]:
    """Find the weights by their heading, or else by their values. Directions give them a sign."""
    headed, ratios, signed, directions = [], [], [], []
    for heading, cells in zip(table.headings, table.columns, strict=True):
        numbers = [_number(cell) for cell in cells]
        known = [number for number in numbers if number is not None]
        others = [
            cell
            for cell, number in zip(cells, numbers, strict=True)
            if number is None and cell.lower() not in BLANKS
        ]
        is_meant = heading in _WEIGHT or heading in _RATIO
        if others and (is_meant or (not heading and len(known) > len(others))):
            raise InputError(
                f"{quoted(others[0])} is no weight. Write a number, 'up' or 'down', or leave the "
                "cell empty."
            )
        if others or not known:
            continue
        if any(_plain(cell) in _DIRECTIONS.keys() - {"-"} for cell in cells):
            directions.append(numbers)
            continue
        # Among numbers, a dash is a blank.
        numbers = [None if _plain(c) == "-" else n for c, n in zip(cells, numbers, strict=True)]
        known = [number for number in numbers if number is not None]
        if not known:
            continue
        if heading in _RATIO and min(known) > 0:
            ratios.append([number and math.log(number) for number in numbers])
        elif is_meant and {*known} == {-1, 1}:
            directions.append(numbers)
        elif is_meant:
            headed.append(numbers)
        elif min(known) < 0 or (not heading and any(number % 1 for number in known)):
            signed.append(numbers)
    if not (headed or ratios or directions) and len(signed) > 1:
        raise InputError("Several columns could be the weights. Head the right one 'weight'.")
    weights = next(iter(headed or ratios or directions or signed), [])
    if (headed or ratios) and directions and all((weight or 0) >= 0 for weight in weights):
        weights = [w and sign and w * sign for w, sign in zip(weights, directions[0], strict=True)]
    return tuple(weights)


def _plain(cell: str) -> str:
    return cell.lower().replace("−", "-").replace("–", "-").replace(",", ".")


def _number(cell: str) -> float | None:
    try:
        number = _DIRECTIONS.get(_plain(cell)) or float(_plain(cell))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
