"""Reading one table, or several on the same samples."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from efs.data.facts.arranging import AS_TEXT, Expected, arrange, named_in_errors
from efs.data.facts.matching import TCGA, match_ids
from efs.data.facts.symbols import add_symbols
from efs.data.names import NUMBER, made_unique, repeated
from efs.data.options import ReadOptions, about_table
from efs.data.reading.files import file_name
from efs.data.reading.formats import read_grids, read_table
from efs.data.reading.limits import MAX_TABLES
from efs.data.reading.measurements import require_values
from efs.data.reading.objects import as_file, is_anndata, table_of_anndata
from efs.data.reading.parsing.grid import texts_of
from efs.data.reading.parsing.table import Notes, Side, Table
from efs.errors import InputError
from efs.runtime.cancel import Progress, part_of
from efs.wording import listed, quoted

TABLE = "table:"  # and its name: the role of a further table among the files
_ENDINGS = re.compile(r"(\.[A-Za-z][A-Za-z\d]{0,6}){1,2}$")


@dataclass
class Tables:
    samples: Table  # the first, with a row for each sample of any, and all that is known of them
    # Only of several: each table, with every sample's row in it, or −1.
    parts: dict[str, tuple[Table, np.ndarray]] = field(default_factory=dict)
    disputed: dict[str, list[str]] = field(default_factory=dict)  # heading → samples


def stem(name: str) -> str:
    return _ENDINGS.sub("", name).replace(":", " ").strip() or "data"


def short_stem(name: str, other: str) -> str:
    """Without the words that both files' names begin with: "protein" for study_protein.csv."""
    own = stem(name)
    ends = [gap.end() for gap in re.finditer(r"[_ .-]", own)]
    rest = own[max((end for end in ends if other.startswith(own[:end])), default=0) :]
    return rest if re.match(r"[^\W\d].", rest) else own


def tables_among(files: Mapping[str, Any]) -> dict[str, Any]:
    """By name. That of the role "data" is its file's stem."""
    named = [(role.removeprefix(TABLE), f) for role, f in files.items() if role.startswith(TABLE)]
    if files.get("data") is not None:
        named.insert(0, (stem(file_name(files["data"])), files["data"]))
    names = [name for name, _ in named]
    if not named or repeated(names) or any(":" in name or not name.strip() for name in names):
        raise InputError("Give each table a name of its own, without a colon.", "table")
    if len(named) > MAX_TABLES:
        raise InputError(
            f"There are {len(named):,} tables, and the limit is {MAX_TABLES}. Put those of one "
            "assay into one table.",
            "table",
        )
    return dict(named)


def title_of(files: Mapping[str, Any]) -> str:
    """Of several tables, with what their files' names have before the tables' own."""
    tables = tables_among(files)
    if len(tables) == 1:
        return file_name(*tables.values())
    first, second, *_ = map(file_name, tables.values())
    start = stem(first).removesuffix(short_stem(first, second)).rstrip("_ .-")
    names = " + ".join(tables)
    return f"{start}: {names}" if start and not names.startswith(start) else names


def read_tables(
    files: Mapping[str, Any], options: ReadOptions, expected: Expected, progress: Progress | None
) -> Tables:
    named = tables_among(files)
    sheet = as_file(files.get("labels"))
    if len(named) == 1:
        table = _arranged(next(iter(named.values())), sheet, options, expected, progress)
        _add_symbols([table], files.get("symbols"))
        require_values(table)
        return Tables(table)
    tables: dict[str, Table] = {}
    for number, (name, file) in enumerate(named.items()):
        share = progress and part_of(progress, number / len(named), (number + 1) / len(named))
        known = {_sample_of(each) for table in tables.values() for each in table.rows.names}
        with about_table(name, not number, options) as own:
            tables[name] = _arranged(file, sheet, own, expected, share, known)
            require_values(tables[name])
    _add_symbols(tables.values(), files.get("symbols"))
    return _joined(tables)


def _arranged(
    file: Any,
    sheet: Any,
    options: ReadOptions,
    expected: Expected,
    progress: Progress | None,
    samples: Collection[str] = (),
) -> Table:
    """`samples` are those of the tables before it."""
    if is_anndata(file):
        table = table_of_anndata(file, options)
    else:
        with named_in_errors(as_file(file), progress) as opened:
            table = read_table(opened, options)
    if samples and table.samples_in is None:
        down, across = (_share_among(side, samples) for side in (table.rows, table.columns))
        if min(down, across) == 0 < max(down, across) and table.rows.named and table.columns.named:
            table.samples_in = "rows" if down > across else "columns"
    arrange(table, options, sheet, expected)
    return table


def _share_among(side: Side, samples: Collection[str]) -> float:
    some = [_sample_of(name) for name in side.names[:200]]
    return len(match_ids(some, samples)) / max(len(some), 1)


def _sample_of(name: str) -> str:
    """A TCGA bar code names the sample, and then the portion that went to one assay."""
    code = TCGA.match(name)
    return re.sub(r"[._]", "-", code[0].upper()) if code else name


def _add_symbols(tables: Collection[Table], file: Any) -> None:
    if file is None:
        for table in (each for each in tables if each.other_grids and not each.has_sheet):
            add_symbols(table, table.other_grids, required=False)
        return
    with named_in_errors(as_file(file)) as opened:
        grids = read_grids(opened, AS_TEXT).values()
        refusals = []
        for table in tables:
            try:
                add_symbols(table, grids)
            except InputError as error:
                refusals.append(error)
        if len(refusals) == len(tables):
            raise refusals[0]


def _joined(tables: dict[str, Table]) -> Tables:
    first = next(iter(tables.values()))
    names: list[str] = []
    notes: Notes = {}
    disputed: dict[str, list[str]] = {}
    places = {}
    for name, table in tables.items():
        ids = _ids(name, table)
        partners = _partners(ids, table, names, notes)
        if names and not partners:
            raise InputError(
                f"No sample of {quoted(name)}, such as {listed(ids, 3)}, is in the tables before "
                f"it, which have {listed(names, 3)}. Tables are joined by id: use the same ids."
            )
        new = [each for each in ids if each not in partners]
        place = partners | {each: at for at, each in enumerate(new, len(names))}
        places[name] = np.array([place[each] for each in ids])
        names = made_unique([*names, *new])
        notes = {h: np.append(note, [""] * len(new)).astype(object) for h, note in notes.items()}
        for heading, note in table.rows.notes.items():
            if (note != table.rows.names).any() or not partners:
                clashes = _merge(notes, heading, note, places[name], len(names), name)
                disputed.setdefault(heading, []).extend(names[at] for at in clashes)

    rows = {name: pd.Index(at).get_indexer(range(len(names))) for name, at in places.items()}
    positions = first.rows.positions[next(iter(rows.values()))]
    samples = replace(
        first,
        rows=Side(positions, texts_of(names), notes, note_positions=first.rows.note_positions),
        not_features=tuple(dict.fromkeys(n for t in tables.values() for n in t.not_features)),
        doubtful=tuple(dict.fromkeys(n for t in tables.values() for n in t.doubtful)),
        warnings=[],
        unmatched={},
        label=next((table.label for table in tables.values() if table.label), None),
    )
    return Tables(samples, {name: (tables[name], rows[name]) for name in tables}, disputed)


def _ids(name: str, table: Table) -> list[str]:
    if not table.rows.named:
        raise InputError(
            f"{quoted(name)} has no sample ids, and tables are joined by id. Add them."
        )
    return made_unique(map(_sample_of, table.rows.names))


def _partners(ids: list[str], table: Table, names: list[str], notes: Notes) -> dict[str, int]:
    """Each id's place among the samples so far. A sheet may have a column of ids for each table."""
    place = {name: at for at, name in enumerate(names)}
    found = [{ours: place[theirs] for ours, theirs in match_ids(ids, names).items()}]
    for heading, note in notes.items():
        if table.has_sheet and heading not in table.rows.notes and not repeated(filter(None, note)):
            place = {name: at for at, name in enumerate(note)}
            found.append({each: place[each] for each in ids if each in place})
    return max(found, key=len)


def _merge(
    notes: Notes, heading: str, note: np.ndarray, places: np.ndarray, n: int, table: str
) -> np.ndarray:
    """Gives the samples on which it differs. It is then a column of its own, as a batch is."""
    own = np.full(n, "", object)
    own[places] = note
    had = notes.get(heading, own)
    clashes = [
        at
        for at in np.flatnonzero((had != own) & (had != "") & (own != ""))
        if _differ(had[at], own[at])
    ]
    if clashes:
        notes[f"{heading} in {table}"] = own
    else:
        notes[heading] = np.where(had == "", own, had)
    return np.array(clashes, int)


def _differ(one: str, other: str) -> bool:
    if NUMBER.fullmatch(one) and NUMBER.fullmatch(other):
        return float(one) != float(other)
    return one.casefold() != other.casefold()
