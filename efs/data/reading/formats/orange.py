"""Orange: each column's type and role, in two rows under the header or as a prefix like "cD#"."""

import re

import numpy as np

from efs.data.options import ReadOptions
from efs.data.reading.parsing.block import cut_block
from efs.data.reading.parsing.cells import NUMBER
from efs.data.reading.parsing.grid import Grid, texts_of
from efs.data.reading.parsing.rows import filled_rows
from efs.data.reading.parsing.table import Table

TYPES = {"c", "continuous", "d", "discrete", "s", "string", "text", "t", "time"}
NO_NUMBERS = {"s", "string", "text"}
ROLES = {"class": "c", "meta": "m", "ignore": "i", "weight": "w"}
PREFIX = re.compile(r"([cmi][CDST]?|[CDST][cmi]?)#(.+)")
TELLING_PREFIX = re.compile(r"([cmi][CDST]?|[CDST][cmi]|D)#[^\W\d]")  # T#1 and C#1 are samples
FLAG = re.compile(r"(?:\\.|\S)+")  # a backslash keeps a space


def read(grid: Grid, options: ReadOptions) -> Table | None:
    if len(grid.kinds) < 4:
        return None
    headings = grid.row(0)
    if _has_three_header_rows(grid):
        roles = [{ROLES.get(flag, flag) for flag in FLAG.findall(flags)} for flags in grid.row(2)]
        for role, kind in zip(roles, grid.row(1), strict=True):
            if kind in NO_NUMBERS:
                role.add("m")
        body = filled_rows(grid, 3)
    elif any(TELLING_PREFIX.match(heading) for heading in headings):
        prefixes = [PREFIX.fullmatch(heading) for heading in headings]
        roles = [set(prefix[1]) if prefix else set() for prefix in prefixes]
        headings = texts_of(p[2] if p else name for p, name in zip(prefixes, headings, strict=True))
        body = filled_rows(grid, 1)
    else:
        return None
    annotations = np.array([not role.isdisjoint([*ROLES.values(), "S"]) for role in roles])
    table = cut_block(grid, headings, body, options, annotations)
    table.label = next((name for name, r in zip(headings, roles, strict=True) if "c" in r), None)
    table.format = "Orange"
    table.declares_roles = True
    table.samples_in = "rows"
    return table


def _has_three_header_rows(grid: Grid) -> bool:
    if (grid.kinds[1:3] == NUMBER).any():
        return False
    # A discrete column may list its values instead of a type.
    types = [kind for kind in grid.row(1) if kind and " " not in kind]
    flags = [flag for cell in grid.row(2) for flag in FLAG.findall(cell) if "=" not in flag]
    return bool(types) and set(types) <= TYPES and set(flags) <= {*ROLES, *ROLES.values()}
