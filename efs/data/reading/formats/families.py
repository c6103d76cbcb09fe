"""Several columns a sample, as search engines and array software write them.

A heading such as "S1 MaxLFQ Intensity" is a sample's name and a quantity. Columns of one quantity
are a family, of which one is read. The usual quantities are known by name, and any other by its
values.
"""

import re
from collections import defaultdict

import numpy as np

from efs.data.options import NeedsChoice, ReadOptions, choose_worksheet
from efs.data.reading.formats import kinds
from efs.data.reading.formats.kinds import Families
from efs.data.reading.parsing.block import cut_block
from efs.data.reading.parsing.cells import NUMBER, TEXT
from efs.data.reading.parsing.grid import Grid, texts_of
from efs.data.reading.parsing.margins import add_banners, covering_rows
from efs.data.reading.parsing.rows import filled_rows
from efs.data.reading.parsing.table import FULL_HEADING, Table
from efs.data.vocabulary import (
    ACCESSION,
    CLASS_LIKE,
    DESCRIPTION,
    FEATURE_FACT,
    FEATURE_ID,
    SAMPLE_ID,
    SUBJECT,
    SUMMARY,
    SYMBOL,
    Meaning,
    find_heading,
    words,
)
from efs.wording import counted

_INTENSITY = r"intensit(?:y|ies)|abundances?|quantity|area|height|ibaq|lfq"
_ABOUT_VALUES = (
    r"score|peptides|psms|coverage|[pq].?val(?:ue)?|detection|stderr|cov|stdev|n?beads|narrays"
)
_QUANTITY = (
    rf"{_INTENSITY}|signal|avg.beta|counts?|reads|tpm|[fr]pkm|ratio(?:.[HM].[LM])?|{_ABOUT_VALUES}"
)
_BEFORE = (
    r"(?:max)?lfq|reporter|unique|razor|total|combined|spectral|ms|peak|avg|min|max|normali[sz]ed"
    r"|norm|raw|pg|number|of|sequence|bead|array|log2?|detection"
)
_AFTER = (
    r"corrected|normali[sz]ed|grouped|scaled|counts?|peptides|ratio|cv|variability|iso.count|type"
)
_PHRASE = rf"(?:(?:{_BEFORE})[\W_]+){{0,4}}(?:{_QUANTITY})(?:[\W_]+(?:{_AFTER})){{0,2}}"
HEADINGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?P<quantity>{_PHRASE})\W*(?P<sample>)",
        rf"(?P<quantity>{_PHRASE})(?:[ .]\W%\W)?[)\]]*[ ._:-]+(?P<sample>.+?)(?:\W+Sample)?",
        rf"(?P<sample>.+?)[ ._:(-]+(?P<quantity>{_PHRASE})\W*",
    )
]
ANY_QUANTITY = re.compile(_QUANTITY)
NO_VALUES = re.compile(
    rf"{_ABOUT_VALUES}|ratio(?! [hm] [lm]( normali[sz]ed)?$)|cv|grouped"
    rf"|({_INTENSITY}) count|(min|max) signal"
)
BEST_FIRST = (
    "beta",
    "ratio.*norm",
    "ratio",
    "lfq",
    "norm",
    "corrected",
    "ibaq",
    "intensit|abundance|quantity|area",
    "height",
    "signal",
    "count|reads",
)
IDS = (
    "protein ids",
    "majority protein ids",
    "protein id",
    "accession",
    "protein group",
    "annotated sequence",
    "modified sequence",
    "peptide sequence",
    "sequence",
    "id",
)
FLAGS = ("reverse", "decoy", "potential contaminant", "contaminant", "only identified by site")
NAMES = Meaning.any_of(ACCESSION, FEATURE_ID, SYMBOL, Meaning("sequence"))
KEPT = Meaning.any_of(NAMES, DESCRIPTION, FEATURE_FACT, Meaning("contaminant"))
OF_SAMPLES = Meaning.any_of(CLASS_LIKE, SAMPLE_ID, SUBJECT)
SEARCHED_ROWS = 30
JUDGED_ROWS = 5000


def read(grid: Grid, options: ReadOptions) -> Table | None:
    rows = filled_rows(grid, 0, SEARCHED_ROWS)
    if options.samples_in == "rows" or not len(rows):
        return None
    texts = (grid.kinds[rows] == TEXT).sum(axis=1)
    for header in rows[texts > texts.max() / 2][:4]:
        headings = grid.row(header)
        families = _families(headings)
        table = _read_any_kinds(grid, header, headings, families, options)
        if table := table or (
            _read(grid, header, headings, families, options) if families else None
        ):
            return table
    return None


def _read_any_kinds(
    grid: Grid, header: int, headings: np.ndarray, known: Families, options: ReadOptions
) -> Table | None:
    """Read a table in which some of each sample's columns have no name that is `known`."""
    if len(headings) > kinds.MOST_COLUMNS or headings[0] in SAMPLE_ID or headings[0] in SUBJECT:
        return None
    body = filled_rows(grid, header + 1)
    cells = grid.kinds[body[:200]]
    numeric = (cells == NUMBER).sum(axis=0) >= (cells == TEXT).sum(axis=0)
    shared = kinds.shared_kinds(dict(zip(np.flatnonzero(numeric), headings[numeric], strict=True)))
    named = {column: quantity for quantity, members in known.items() for column in members}
    unknown = {
        kind: members for kind, members in shared.items() if named.keys().isdisjoint(members)
    }
    if unknown.keys() <= ({kinds.BARE} if known else set()):
        return None
    shared = {named.get(min(members), kind): members for kind, members in shared.items()}
    families = known | shared
    if not (wanted := find_heading(options.worksheet or "", families)):
        blocks = kinds.blocks_of(shared, grid.numbers[body[:: len(body) // JUDGED_ROWS + 1]])
        margin = headings[~numeric | (np.arange(len(headings)) == 0)]
        lists_features = any(heading in NAMES for heading in margin) or (
            not any(heading in OF_SAMPLES for heading in margin) and kinds.rows_are_features(blocks)
        )
        if not lists_features or not kinds.are_quantities(blocks):
            return None
    offered = _offered(families) or list(families)
    if options.worksheet:
        quantity = wanted or choose_worksheet(dict.fromkeys(offered, 0), options.worksheet)
    elif len(offered) == 1 or (offered[0] in known and re.search(_INTENSITY, offered[0].lower())):
        quantity = offered[0]
    elif found := kinds.measured_kind({k: blocks[k] for k in offered if k in blocks}):
        quantity = found
    else:
        question = "Each sample has several columns. Choose the kind that holds the values"
        raise NeedsChoice(question, "worksheet", offered)
    return _cut(grid, header, headings, families, quantity, options)


def _families(headings: np.ndarray) -> Families:
    families: Families = defaultdict(dict)
    for column, heading in enumerate(headings):
        if len(heading) < 300 and ANY_QUANTITY.search(heading.lower()):
            found = next(filter(None, (form.fullmatch(heading) for form in HEADINGS)), None)
            if found and found["sample"] not in SUMMARY:
                quantity = " ".join(re.findall(r"[^\W_]+", found["quantity"]))
                families[quantity][column] = found["sample"]
    for members in families.values():
        # Totals over all samples have no name; those over all plexes, only a channel's number.
        channels = {re.split(r"[ .]", name)[0] for name in members.values() if not name.isdecimal()}
        totals = {name for name in channels if name.isdecimal()} | {""} if channels - {""} else ()
        for column in [column for column, name in members.items() if name in totals]:
            del members[column]
    return {quantity: members for quantity, members in families.items() if len(members) > 1}


def _read(
    grid: Grid, header: int, headings: np.ndarray, families: Families, options: ReadOptions
) -> Table | None:
    body = filled_rows(grid, header + 1)
    columns = np.arange(len(headings))
    numeric = (grid.kinds[body[:200]] == NUMBER).any(axis=0)
    in_family = np.isin(columns, [column for members in families.values() for column in members])
    margin = headings[~in_family & (~numeric | (columns == 0))]
    names_features = any(heading in NAMES for heading in margin)
    if not names_features and any(heading in OF_SAMPLES for heading in margin):
        return None
    if headings[0] in SAMPLE_ID or headings[0] in SUBJECT:
        return None
    texts = (grid.text(body[:200], at) for at in np.flatnonzero(~in_family & ~numeric)[:10])
    if not names_features and any(1 < len(set(each)) <= len(each) / 2 for each in texts):
        return None  # its rows have classes, so they are the samples
    others = sum(h not in KEPT for h in headings[numeric & ~in_family])
    if not (offered := _offered(families)):
        # Each sample has a bare column, and beside it a detection p-value or the like.
        if not names_features or not 2 < others <= in_family.sum() + 2:
            return None
        table = cut_block(grid, headings, body, options, skipped=in_family)
        table.samples_in = "columns"
        return table
    quantity = choose_worksheet(dict.fromkeys(offered, 0), options.worksheet)
    members = families[quantity]
    samples = {*members.values()}
    alike = sum(
        len(samples & {*family.values()}) > len(samples) / 2 for family in families.values()
    )
    several = alike > 1 and (names_features or len(samples) > 3)
    beside_facts = names_features and (numeric & ~in_family).any() and others <= len(members)
    beside_facts &= not all(map(str.isdecimal, samples))  # Area_1 is a sample's whole name
    if not (several or beside_facts or _is_by_maxquant(headings)):
        return None
    return _cut(grid, header, headings, families, quantity, options)


def _is_by_maxquant(headings: np.ndarray) -> bool:
    return not {*IDS[:2]}.isdisjoint(map(words, headings))


def _cut(
    grid: Grid,
    header: int,
    headings: np.ndarray,
    families: Families,
    quantity: str,
    options: ReadOptions,
) -> Table:
    """Cut out the columns of one quantity, with the features' annotations."""
    body = filled_rows(grid, header + 1)
    columns = np.arange(len(headings))
    in_family = np.isin(columns, [column for members in families.values() for column in members])
    members = families[quantity]
    plain = [words(heading) for heading in headings]
    flagged = np.zeros(len(body), bool)
    for column in (column for column, name in enumerate(plain) if name in FLAGS):
        flagged |= grid.text(body, column) == "+"
    chosen = np.isin(columns, list(members))
    kept = np.array([h in KEPT or h in ("id", options.id_column) for h in headings]) & ~in_family
    kept[0] |= not in_family[0]
    named = [plain.index(name) for name in IDS if name in plain]
    ids = next(
        (headings[at] for at in named if len(set(grid.text(body, at))) > 0.9 * len(body)), None
    )
    table = cut_block(grid, headings, body[~flagged], options, ~chosen, ids, ~(kept | chosen))
    side = table.columns
    add_banners(
        table, covering_rows(grid, filled_rows(grid, 0, header), side.positions), min(members)
    )
    side.add_note(FULL_HEADING, side.names)
    side.names = texts_of(members[column] for column in side.positions)
    if flagged.any():
        table.warn(
            "flagged",
            f"Left out {counted(flagged.sum(), 'protein group')} that the file flags as a decoy, "
            "a contaminant or only identified by site.",
        )
    table.format = "MaxQuant" if _is_by_maxquant(headings) else f"the {quantity} columns"
    table.worksheet = quantity
    table.worksheets = tuple(dict.fromkeys([*_offered(families), quantity]))
    table.samples_in = "columns"
    table.only_values = True
    if re.search(_INTENSITY, quantity.lower()):
        table.preparation = "log"
        table.zero_is_missing = True
    elif re.search("count|reads", quantity.lower()):
        table.preparation = "counts"
    elif "ratio" in quantity.lower():
        table.preparation = "log"
    return table


def _offered(families: Families) -> list[str]:
    """The families that hold measurements, best first. One with few samples is of their plexes."""
    sizes = {
        quantity: len(members)
        for quantity, members in families.items()
        if not NO_VALUES.search(quantity.lower()) and any(members.values())
    }

    def place(quantity: str) -> tuple[bool, int, int]:
        fits = [bool(re.search(kind, quantity.lower())) for kind in BEST_FIRST]
        return sizes[quantity] < max(sizes.values()) / 3.9, [*fits, True].index(True), len(quantity)

    return sorted(sizes, key=place)
