"""One row a measurement, as Olink and qPCR instruments write them. It is pivoted."""

import numpy as np
import pandas as pd
import pyarrow as pa

from efs.data.names import made_unique
from efs.data.options import NeedsChoice, ReadOptions, choose_worksheet
from efs.data.quality import failed_by
from efs.data.reading.limits import check_shape
from efs.data.reading.parsing.cells import (
    EMPTY,
    FAILED_CT,
    MISSING,
    NUMBER,
    TEXT,
    TOO_LOW,
    UNMEASURED,
)
from efs.data.reading.parsing.grid import Grid
from efs.data.reading.parsing.rows import filled_rows, whole_rows
from efs.data.reading.parsing.table import Side, Table
from efs.data.vocabulary import (
    ACCESSION,
    BATCH,
    CLASS_LIKE,
    FEATURE_ID,
    SAMPLE_FACT,
    SAMPLE_ID,
    SUBJECT,
    SYMBOL,
    Meaning,
    find_heading,
)
from efs.wording import counted, listed, quoted

CYCLES = Meaning(r"c[tqpт]( value)?|crt")
# Headings of the three columns, each with the best first.
SAMPLES = (SAMPLE_ID, Meaning(r"(r )?(file|replicate) ?name|run"), SUBJECT)
FEATURES = (Meaning(r"(assay|target|detector|marker)( ?name)?|variable"), FEATURE_ID, SYMBOL)
VALUES = (
    Meaning("npx"),
    CYCLES,
    Meaning(r"(\w+ )?(max ?lfq|lfq)"),
    Meaning(
        r"(\w+ ){0,2}(npx|intensity|abundance|quantity|area|conc(entration)?|expression|counts?"
        r"|signal|tpm|result|level|(?<![pq] )value)( [pnµum]?[gm]( ?[md]?l)?)?"
    ),
)
OF_FEATURES = Meaning.any_of(
    *FEATURES, ACCESSION, Meaning(r"panel|(peptide )?sequence|precursor id")
)
REPLICATES = Meaning(r"well.*|pos(ition)?|rep(licate)?( .*)?|index|id|omit|flags?|.*qc.*|.* status")
WIDEST = 80
SEARCHED_ROWS = 200


def read(grid: Grid, options: ReadOptions) -> Table | None:
    rows = filled_rows(grid, 0, SEARCHED_ROWS)
    if grid.kinds.shape[1] > WIDEST or not len(rows):
        return None
    named = (row for row in rows if all(_best(grid.row(row), of) for of in (SAMPLES, FEATURES)))
    header = next(named, rows[(grid.kinds[rows] != EMPTY).sum(axis=1).argmax()])
    headings = grid.row(header)
    body = filled_rows(grid, header + 1)
    kinds = grid.kinds[body]
    at = {h: i for i, h in enumerate(made_unique(headings)) if headings[i]}
    numbers = (kinds == NUMBER).sum(axis=0)
    texts = (kinds == TEXT).sum(axis=0)
    numeric = [h for h, i in at.items() if numbers[i] > texts[i]]
    keys = [_best(list(at), meanings) for meanings in (SAMPLES, FEATURES)]
    known = all(keys)
    if not known:  # two columns of names and one of numbers can be nothing else
        keys = [h for h in at if h not in numeric and h not in CLASS_LIKE]
        if len(keys) != 2 or len(numeric) != 1:
            return None
    sample, feature = map(str, keys)
    body = body[(kinds[:, [at[sample], at[feature]]] != EMPTY).all(axis=1)]
    numeric = [heading for heading in numeric if heading not in keys]
    proposed = _best(numeric, VALUES)
    if not numeric or feature == find_heading(options.label or "", at):
        return None
    frame = pd.DataFrame({heading: grid.text(body, at[heading]) for heading in (sample, feature)})
    (n_samples, n_features) = frame.nunique()
    pairs = len(frame.drop_duplicates())
    if not pairs or pairs < 1.5 * max(n_samples, n_features * (n_samples > 1 or not proposed)):
        return None
    whole_rows(grid, body, headings != "")  # refuses rows whose cells have slipped
    frame = pd.DataFrame({heading: grid.text(body, column) for heading, column in at.items()})
    offered = [
        h for h in numeric if not any(_goes_with(frame, h, key) for key in (sample, feature))
    ]
    offered = offered or numeric
    # "Target" or "Gene" may just as well be a class, beside a few features.
    if len(offered) > 1 and n_features <= max(len(offered), 4) and not _best(offered, VALUES[:3]):
        return None
    if not (value := options.worksheet or proposed) and len(offered) > 1:
        question = "This table has one row a measurement. Choose the column that holds the values"
        raise NeedsChoice(question, "worksheet", offered)
    value = choose_worksheet(dict.fromkeys(numeric, 0), value or offered[0])
    numbers = grid.numbers[body, at[value]]
    kinds = grid.kinds[body, at[value]]
    failed = (numbers == FAILED_CT) & (value in CYCLES)
    if omit := find_heading("omit", at):  # the operator's verdict on a well
        failed |= frame[omit].str.lower().eq("true").to_numpy()
    numbers[failed] = np.nan
    kinds[failed] = TOO_LOW if value in CYCLES else UNMEASURED
    flagged = _flagged_measurements(frame, sample, feature, options)
    for wrong in flagged.values():
        numbers[wrong] = np.nan
        kinds[wrong] = MISSING
    table = _pivot(frame, sample, feature, value, numbers, kinds, numeric)
    for heading, wrong in flagged.items():
        table.warn(
            "failed-measurements",
            f"By {quoted(heading)}, {counted(wrong.sum(), 'measurement')} of "
            f"{listed(frame[sample][wrong].unique())} failed the maker's check, and count as "
            "missing. To use them, restore that column.",
        )
        table.not_features += (heading,)
    table.worksheet = value
    table.worksheets = tuple(dict.fromkeys([value, *offered]))
    table.format = f"one row a measurement of {value}"
    table.ct = value in CYCLES
    table.only_values = True
    table.samples_in = "rows" if known else None
    return table


def _flagged_measurements(
    frame: pd.DataFrame, sample: str, feature: str, options: ReadOptions
) -> dict[str, np.ndarray]:
    """By the flags that fail only part of a sample, such as one of its panels."""
    return {
        heading: failed
        for heading in frame
        if heading not in options.restore
        and (failed := failed_by(heading, frame[heading].to_numpy(object))).any()
        and not any(_goes_with(frame, heading, key) for key in (sample, feature))
    }


def _best(headings: np.ndarray | list[str], meanings: tuple[Meaning, ...]) -> str | None:
    return next(
        (heading for meaning in meanings for heading in headings if heading in meaning), None
    )


def _goes_with(frame: pd.DataFrame, heading: str, key: str | pd.Series) -> bool:
    return bool(
        (frame[heading].groupby(frame[key] if isinstance(key, str) else key).nunique() == 1).all()
    )


def _told_apart(frame: pd.DataFrame, names: list[pd.Series], others: list[str]) -> list[str]:
    """Adds to the samples' or features' names what parts their repeats, such as a visit."""
    used = []
    for heading in others:
        repeats = frame[heading].groupby(names).transform("nunique") > 1
        side = int(
            heading in OF_FEATURES or _goes_with(frame.assign(key=names[1]), "key", frame[heading])
        )
        unclear = names[side].isin(names[side][repeats])
        # A flag on the odd well parts few of its sample's measurements; a visit parts most.
        if repeats.sum() > unclear.sum() / 2:
            names[side] = names[side].mask(unclear, names[side] + " " + frame[heading])
            used.append(heading)
    return used


def _pivot(
    frame: pd.DataFrame,
    sample: str,
    feature: str,
    value: str,
    numbers: np.ndarray,
    kinds: np.ndarray,
    numeric: list[str],
) -> Table:
    names = [frame[sample], frame[feature]]
    others = [
        h
        for h in frame.columns.drop([sample, feature, value])
        if h not in REPLICATES and (h not in numeric or h in SAMPLE_FACT or h in BATCH)
    ]
    # A protein's value may be copied to the row of each of its peptides.
    differ = len(frame.drop_duplicates([sample, feature, value])) > len(
        frame.drop_duplicates([sample, feature])
    )
    used = _told_apart(frame, names, others) if differ else []
    (row, samples), (column, features) = (pd.factorize(each) for each in names)
    shape = len(samples), len(features)
    check_shape(*shape)
    cell = row * shape[1] + column
    block = np.full(shape, np.nan, np.float32)
    block_kinds = np.full(shape, EMPTY, np.uint8)
    texts = np.full(block.size, "", object)
    means = pd.Series(numbers).groupby(cell).mean()
    block.flat[means.index.to_numpy()] = means
    block_kinds.flat[cell] = kinds
    texts[cell] = frame[value]
    block_kinds[~np.isnan(block) & (block_kinds < TOO_LOW)] = NUMBER
    grid = Grid(block, block_kinds, np.full(shape[0], shape[1]), [pa.array(texts, pa.string())])
    sides = [Side(np.arange(len(each)), each.to_numpy(object)) for each in (samples, features)]
    for heading in frame.columns.drop(value):
        for side, key in zip(sides, names, strict=True):
            if _goes_with(frame, heading, key):
                side.notes[heading] = (
                    frame[heading].groupby(key, sort=False).first().to_numpy(object)
                )
                break
    table = Table(grid, sides[0], sides[1], id_column=sample)
    if used:
        table.warn(
            "told-apart",
            f"Some pairs of {quoted(sample)} and {quoted(feature)} come more than once. They were "
            f"told apart by {listed(used)}, which was added to their names.",
        )
    if differ and len(means) < len(cell):
        table.warn(
            "averaged",
            f"{counted((np.bincount(cell) > 1).sum(), 'measurement')} came more than once, and "
            "each became the mean of its repeats.",
        )
    return table
