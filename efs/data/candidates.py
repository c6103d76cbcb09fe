"""The features that a list, or another table, names."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from efs.data.dataset import Dataset
from efs.data.facts.arranging import AS_TEXT, named_in_errors
from efs.data.finder import Finder, Matches
from efs.data.preparation.recipe import Recipe
from efs.data.reading.files import File, file_name
from efs.data.reading.formats import read_grids, read_matrix
from efs.data.vocabulary import FEATURE_ID, SYMBOL
from efs.errors import InputError
from efs.wording import listed, quoted

LINES_TRIED = 12  # rows and columns, from the top left
LARGEST_BLOCK = 5000  # cells of a list that is wrapped over several lines


def features_named(dataset: Dataset, names: Sequence[str], verb: str) -> tuple[str, ...]:
    """Find the features to pin or exclude. A pinned gene is its most variable feature."""
    others = sorted({*names} - {*dataset.features})
    matches = Finder(dataset).match(others)
    if matches.absent:
        raise InputError(f"{dataset.name} has no feature {listed(matches.absent)} to {verb}.")
    if matches.ambiguous:
        raise InputError(matches.problems)
    for name, columns in matches.found.items():
        if verb == "pin" and len({dataset.recipe_of(column).span for column in columns}) > 1:
            choices = listed([dataset.features[column] for column in columns], 20, "or")
            raise InputError(f"Several features measure {quoted(name)}. Pin {choices}.")
    found = {
        name: [
            dataset.features[i] for i in ([_most_variable(dataset, at)] if verb == "pin" else at)
        ]
        for name, at in matches.found.items()
    }
    return tuple(dict.fromkeys(each for name in names for each in found.get(name.strip(), [name])))


def spread_of(values: np.ndarray, recipe: Recipe) -> np.ndarray:
    """Measure how much each column varies. Of a gene's probes, the most variable is taken."""
    values = values if recipe.kind == "none" else np.log1p(np.maximum(values, 0))
    frame = pd.DataFrame(values, copy=False)
    return (frame.var() * frame.count()).fillna(-1).to_numpy()


def _most_variable(dataset: Dataset, columns: list[int]) -> int:
    return columns[spread_of(dataset.values[:, columns], dataset.recipe_of(columns[0])).argmax()]


def columns_named(dataset: Dataset, names: Iterable[str]) -> list[int]:
    """Find these names' columns. A feature's exact id stands for that feature alone."""
    names = set(names)
    others = Finder(dataset).match(sorted(names - {*dataset.features})).columns
    return sorted({*others, *(i for i, name in enumerate(dataset.features) if name in names)})


def read_candidates(file: File, dataset: Dataset) -> list[str]:
    """List the data set's features that the file names."""
    return [dataset.features[column] for column in match_file(file, dataset).columns]


def match_file(file: File, dataset: Dataset) -> Matches:
    """Look up the names in whichever row or column of the file names most features.

    A small file that holds little but names is taken whole.
    """
    with named_in_errors(file) as opened:
        if table := read_matrix(opened, AS_TEXT):
            lines = [table.columns.names, *table.columns.notes.values()]
            blocks = []
        else:
            grids = [*read_grids(opened, AS_TEXT).values()]
            blocks = [
                [cell for at in range(len(grid.kinds)) for cell in grid.row(at)]
                for grid in grids
                if grid.kinds.size <= LARGEST_BLOCK
            ]
            grids += [grid.transposed() for grid in grids]
            lines = [g.row(at) for g in grids for at in range(min(len(g.kinds), LINES_TRIED))]
    finder = Finder(dataset)
    tried = [finder.match(finder.split(_without_heading(line))) for line in lines]
    whole = (finder.match(finder.split(_without_heading(block))) for block in blocks)
    tried += [each for each in whole if len(each.found) > len(each.absent)]
    matches = max(tried, key=lambda each: len(each.columns), default=Matches())
    if not matches.found:
        raise InputError(
            f"{file_name(file)} names none of the features, such as {listed(dataset.features, 3)}. "
            "If it has another platform's probes, give its table of ids and symbols instead.",
            "candidates",
        )
    return matches


def _without_heading(line: Iterable[str]) -> str:
    first, *others = *line, ""
    return "\n".join(others if first in SYMBOL or first in FEATURE_ID else [first, *others])
