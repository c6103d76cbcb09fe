"""A sheet with one row for each sample and fact, as databases export it. It is pivoted."""

from itertools import combinations, permutations

import numpy as np
import pandas as pd

from efs.data.facts.numbers import cell_of
from efs.data.names import made_unique
from efs.data.reading.parsing.table import Notes
from efs.data.vocabulary import CLASS_LIKE, SAMPLE_FACT, UNSTATED

MOST_VARYING = 8  # columns that change between a sample's rows; more make it a sheet of visits
MOST_FACTS = 1000
COMPARED_FACTS = 30
FEW_CODES = 6
FEWEST_SAMPLES = 12  # whose values can show that two facts differ


def pivoted(ids: np.ndarray, notes: Notes) -> tuple[np.ndarray, Notes]:
    """Give each fact a column, if one column names the facts and another holds their values.

    A fact that a sample has twice takes a second row, as it would in any other sheet.
    """
    if not notes or len(ids) < 1.5 * len(set(ids)):
        return ids, notes
    frame = pd.DataFrame(notes, ids, dtype=object)[ids != ""]
    stated = frame.mask(frame.map(str.lower).isin(UNSTATED))
    by_sample = stated.groupby(level=0, sort=False)
    varying = frame.columns[(by_sample.nunique() > 1).mean() > 0.5]
    if len(varying) > MOST_VARYING:
        return ids, notes
    names = [heading for heading in varying if _names_facts(stated[heading])]
    pairs = [
        (name, value)
        for name, value in permutations(varying, 2)
        if name in names and _holds_several_facts(stated[value], stated[name])
    ]
    if not pairs:
        return ids, notes
    name, value = max(pairs, key=lambda pair: (stated[pair[0]].nunique(), stated[pair[1]].count()))
    entries = frame[stated[name].notna().to_numpy()]
    repeat = entries.groupby([entries.index, name]).cumcount()
    wide = entries.set_index([repeat, name], append=True)[value].unstack(fill_value="")
    samples = wide.index.get_level_values(0)
    own = {
        heading: frame[heading].groupby(level=0).max()[samples].to_numpy(object)
        for heading in frame.columns[by_sample.nunique().max() == 1]
    }
    facts = entries[name].unique()
    columns = [*(wide[fact].to_numpy(object) for fact in facts), *own.values()]
    return samples.to_numpy(object), dict(zip(made_unique([*facts, *own]), columns, strict=True))


def _names_facts(names: pd.Series) -> bool:
    """The same few words come for sample after sample, and about once for each."""
    pairs = len({*zip(names.index, names, strict=True)})
    return (
        names.notna().mean() > 0.9
        and names.nunique() <= min(pairs / min(names.index.nunique(), 3), MOST_FACTS)
        and pairs > len(names) / 3
        and names.dropna().str.contains(r"[^\W\d_]").all()
    )


def _holds_several_facts(values: pd.Series, names: pd.Series) -> bool:
    """A weight at each visit is one fact: it is the same sort of thing under every name."""
    given = values.notna().to_numpy() & names.notna().to_numpy()
    if names.index.nunique() < FEWEST_SAMPLES:
        plain = [name for name in names.dropna().unique() if not any(map(str.isdigit, name))]
        are_usual = sum(name in SAMPLE_FACT or name in CLASS_LIKE for name in plain) > 1
        if are_usual or len({cell_of(text) is None for text in values[given]}) > 1:
            return True
    parts = [part for _, part in values[given].groupby(names[given].to_numpy())]
    parts = sorted(parts, key=len, reverse=True)[:COMPARED_FACTS]
    parts = [part for part in parts if part.nunique() > 1 and len(part) >= len(parts[0]) / 2]
    return any(_differ(one, other) for one, other in combinations(parts, 2))


def _differ(one: pd.Series, other: pd.Series) -> bool:
    shares = [np.mean([cell_of(text) is not None for text in part[:100]]) for part in (one, other)]
    if abs(shares[0] - shares[1]) > 0.6:
        return True
    fewer, more = sorted(part.nunique() for part in (one, other))
    are_codes = fewer <= min(FEW_CODES, len(one) / 3, len(other) / 3)
    return are_codes and (more > 4 * fewer or not {*one} & {*other})
