"""The features that a list, or another table, names."""

from collections.abc import Iterable

from efs.biology.genes import approved
from efs.data.dataset import Dataset
from efs.data.facts.arranging import AS_TEXT, named_in_errors
from efs.data.reading.files import File, file_name
from efs.data.reading.formats import read_grids, read_matrix
from efs.errors import InputError
from efs.wording import listed

LINES_TRIED = 12  # rows and columns, from the top left


def columns_named(dataset: Dataset, names: Iterable[str]) -> list[int]:
    """By id, symbol, previous symbol or alias."""
    names = {name.strip() for name in names} - {""}
    wanted = {name.casefold() for name in names}
    own = zip(dataset.features, dataset.bare_features, dataset.symbols, strict=True)
    found = {i for i, both in enumerate(own) if any(each.casefold() in wanted for each in both)}
    if (others := names - {*dataset.features}) and any(dataset.genes):
        genes = {approved(name) for name in others} - {""}
        found |= {i for i, gene in enumerate(dataset.genes) if gene in genes}
    return sorted(found)


def read_candidates(file: File, dataset: Dataset) -> list[str]:
    """The data set's features, by whichever row or column of the file names most."""
    with named_in_errors(file) as opened:
        if table := read_matrix(opened, AS_TEXT):
            lines = [table.columns.names, *table.columns.notes.values()]
        else:
            grids = [*read_grids(opened, AS_TEXT).values()]
            grids += [grid.transposed() for grid in grids]
            lines = [g.row(at) for g in grids for at in range(min(len(g.kinds), LINES_TRIED))]
    found = max((columns_named(dataset, line) for line in lines), key=len, default=[])
    if not found:
        raise InputError(
            f"{file_name(file)} names none of the features, such as {listed(dataset.features, 3)}. "
            "If it has another platform's probes, give its table of ids and symbols instead.",
            "candidates",
        )
    return [dataset.features[column] for column in found]
