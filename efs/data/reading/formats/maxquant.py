"""MaxQuant's proteinGroups.txt: one family of intensity columns among a great many others."""

import numpy as np

from efs.data.options import ReadOptions, choose_worksheet
from efs.data.reading.parsing.block import cut_block, filled_rows
from efs.data.reading.parsing.grid import Grid, texts_of
from efs.data.reading.parsing.table import Table
from efs.data.vocabulary import words
from efs.wording import counted

ID_COLUMNS = ("protein ids", "majority protein ids")
NAME_COLUMNS = (*ID_COLUMNS, "gene names", "protein names")
FAMILIES = ("LFQ intensity", "Reporter intensity corrected", "iBAQ", "Intensity")  # best first
FLAGS = ("reverse", "potential contaminant", "contaminant", "only identified by site")


def read(grid: Grid, options: ReadOptions) -> Table | None:
    header = int(filled_rows(grid, 0)[0])
    headings = grid.row(header)
    # By their words, since R turns the spaces into dots.
    plain = [words(heading) for heading in headings] if _has_ids(headings) else []
    families = {name: _members(headings, name) for name in FAMILIES if plain}
    families = {name: members for name, members in families.items() if members.any()}
    if not families:
        return None
    family = choose_worksheet(dict.fromkeys(families, 0), options.worksheet)

    body = filled_rows(grid, header + 1)
    flagged = np.zeros(len(body), bool)
    for column in (column for column, name in enumerate(plain) if name in FLAGS):
        flagged |= grid.text(body, column) == "+"
    ids = headings[next(plain.index(name) for name in ID_COLUMNS if name in plain)]
    kept = families[family] | np.isin(plain, NAME_COLUMNS) | (headings == options.id_column)
    table = cut_block(grid, headings, body[~flagged], options, ~families[family], ids, ~kept)
    table.columns.names = texts_of(name[len(family) + 1 :] for name in table.columns.names)
    if flagged.any():
        table.warn(
            "maxquant",
            f"Left out {counted(flagged.sum(), 'protein group')} that MaxQuant marks as reverse, "
            "contaminant or only identified by site.",
        )
    table.format, table.samples_in, table.only_values = "MaxQuant", "columns", True
    table.worksheet, table.worksheets = family, tuple(families)
    table.preparation, table.zero_is_missing = "log", True
    return table


def _has_ids(headings: np.ndarray) -> bool:
    return any(words(heading) in ID_COLUMNS for heading in headings[:1000])


def _members(headings: np.ndarray, family: str) -> np.ndarray:
    start = words(family) + " "
    spelled = map(words, headings)
    return np.array([name.startswith(start) and name != "ibaq peptides" for name in spelled])
