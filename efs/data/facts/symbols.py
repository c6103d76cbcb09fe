"""What is shown beside a feature's id: its symbol and description."""

import re
from collections.abc import Iterable
from itertools import product

import numpy as np

from efs.biology.genes import full_names, symbols_of_ids
from efs.biology.species import Species
from efs.data.facts.sheet import sheets_of
from efs.data.reading.parsing.grid import Grid, texts_of
from efs.data.reading.parsing.table import Notes, Side, Table
from efs.data.vocabulary import (
    ACCESSION,
    DESCRIPTION,
    FEATURE_ID,
    MASS,
    NAME,
    NAMELESS,
    RETENTION,
    SYMBOL,
)
from efs.errors import InputError
from efs.wording import listed


def add_symbols(table: Table, grids: Iterable[Grid], required: bool = True) -> None:
    """Annotate the features from an id-to-symbol table, ahead of the file's own notes."""
    features = table.columns
    ids = texts_of(map(_unversioned, features.names))
    ours = set(ids)
    hits = {
        (sheet, at): [_unversioned(name) in ours for name in column]
        for sheet in sheets_of(grids)
        for at, column in enumerate(sheet.columns)
    }
    if not required and max(map(sum, hits.values()), default=0) <= len(ours) / 2:
        return
    if not any(map(any, hits.values())):
        raise InputError(
            "The id-to-symbol table has none of the features' ids, such as "
            f"{listed(features.names[:3], last='or')}. It needs a column of these ids, and one of "
            "symbols or descriptions."
        )
    sheet, at = max(hits, key=lambda column: sum(hits[column]))
    their_ids, notes = sheet.read(at, hits[sheet, at].index(True))
    wanted = {h: note for h, note in notes.items() if h in SYMBOL or h in DESCRIPTION}
    if not required:  # another worksheet
        wanted = wanted or {h: note for h, note in notes.items() if h in NAME}
        if not wanted:
            return
    if not notes:
        raise InputError("The id-to-symbol table has ids only. Add a column of symbols.")
    rows = {_unversioned(name): row for row, name in reversed(list(enumerate(their_ids)))}
    rows |= {name: row for row, name in reversed(list(enumerate(their_ids)))}
    places = [
        rows.get(name, rows.get(key, -1)) for name, key in zip(features.names, ids, strict=True)
    ]
    earlier = features.notes
    features.notes = {}
    for heading, note in (wanted or {"symbol": next(iter(notes.values()))}).items():
        features.add_note(heading, np.append(note, "")[places])
    for heading, note in earlier.items():
        features.add_note(heading, note)


def described(features: Side) -> Notes:
    """The features' notes, with a "description" such as "ZYX: zyxin" where anything is known."""
    if not features.notes:
        return {}
    parts = []
    for meanings in ((SYMBOL,), (DESCRIPTION, NAME)):
        part = np.full(len(features), "", object)
        for meaning, (heading, note) in product(meanings, features.notes.items()):
            if heading.partition("__")[0] in meaning:
                useful = np.array([text.lower() not in NAMELESS for text in note])
                part = np.where((part == "") & useful & (note != features.names), note, part)
        parts.append(part)
    texts = texts_of(
        ": ".join(filter(None, dict.fromkeys(pair))) for pair in zip(*parts, strict=True)
    )
    if (texts == "").any():
        texts = np.where(texts == "", _positions(features), texts)
    return features.notes | ({"description": texts} if (texts != "").any() else {})


def _positions(features: Side) -> np.ndarray:
    """An unidentified peak goes by its mass and retention time."""
    known = {
        word: next((note for heading, note in features.notes.items() if heading in meaning), None)
        for word, meaning in (("m/z", MASS), ("RT", RETENTION))
    }
    return texts_of(
        ", ".join(
            f"{word} {note[at]}" for word, note in known.items() if note is not None and note[at]
        )
        for at in range(len(features))
    )


def _unversioned(name: str) -> str:
    return re.sub(r"^((?:ENS[A-Z]*|[NX][MPR]_)\d+)\.\d+$", r"\1", name)


def add_gene_names(table: Table, species: Species | None) -> None:
    """Add symbols from the shipped tables, where the features are gene ids that came without."""
    features = table.columns
    if any(heading in SYMBOL for heading in features.notes):
        return
    ids = {table.id_column or "": features.names}
    ids |= {h: note for h, note in features.notes.items() if h in FEATURE_ID or h in ACCESSION}
    for heading, names in ids.items():
        symbols, whose = symbols_of_ids(names.tolist(), species, "entrez" in heading.lower())
        if any(symbols):
            features.add_note("symbol", texts_of(symbols))
            if whose == "human":
                features.add_note("full name", texts_of(full_names(symbols)))
            return
