"""The report's flow of samples, and its notes on what was met in the files."""

from typing import Any

import pandas as pd

from benchmarks.journeys.judges.templates import Judge, Such
from benchmarks.journeys.judges.verdict import having_protein, subjects
from benchmarks.journeys.lab.assays import REFERENCE_GENES
from benchmarks.journeys.outputs import Outputs


def first_table(seen: Outputs) -> pd.DataFrame:
    return seen.cohort.tables["assay"].loc[seen.analysed.index]


def _unlabelled(seen: Outputs) -> tuple[Any, ...]:
    names = [*seen.cohort.facts.index.difference(seen.analysed.index)]
    return len(names), names


def _constant(seen: Outputs) -> tuple[Any, ...]:
    names = [name for name, values in first_table(seen).items() if values.nunique() == 1]
    # A lone value among gaps counts as hardly any.
    names = [name for name in names if first_table(seen)[name].count() > 1]
    restored = {name.removeprefix("assay:") for name in seen.options.get("restore", ())}
    names = [name for name in names if name not in restored]
    return len(names), names


def _hardly_measured(seen: Outputs) -> tuple[Any, ...]:
    shares = first_table(seen).notna().mean()
    names = Such(lambda text: all(shares[name] < 0.5 for name in text.split("'")[1::2]))
    return Such(lambda count: count <= (shares < 0.5).sum()), names


def _filtered(seen: Outputs) -> tuple[Any, ...]:
    unranked = {*first_table(seen)} - {name.removeprefix("assay:") for name in seen.ranking.index}
    names = Such(lambda text: {*text.split("'")[1::2]} <= unranked)
    return Such(lambda count: count <= len(unranked)), names


def _not_numbers(seen: Outputs) -> tuple[Any, ...]:
    table = seen.cohort.tables["assay"]
    cells = table.isna()
    if seen.lab.choices.trap == "bounds":
        cells = table.iloc[:, :1] == table.iloc[:, 0].max()
    # The count may be of the file or of the analysed samples; and a value may be exactly the bound.
    fewest = cells.loc[seen.analysed.index].sum().sum() - 2
    count = Such(lambda stated: fewest <= stated <= cells.sum().sum())
    return count, Such(lambda text: cells[text.split("'")[1::2]].any().all())


def _facts_among_features(seen: Outputs) -> Such:
    measured = {*seen.cohort.tables["assay"]}
    return Such(lambda text: measured.isdisjoint(text.split("'")[1::2]))


def _confounded(seen: Outputs) -> tuple[Any, ...]:
    """For classes, some site and class must have the shares and counts that are stated."""
    facts = seen.analysed
    if "class" not in facts:
        return (...,) * 7 + (len(facts),)
    counts = pd.crosstab(facts["site"], facts["class"].map(seen.cohort.spelling.class_codes))
    at_sites = 100 * counts.div(counts.sum(axis=1), axis=0)
    overall = 100 * counts.sum() / len(facts)
    return (
        Such(lambda share: (abs(at_sites - share) < 1).any(axis=None)),
        Such(lambda site: site.strip("'") in counts.index),
        Such(lambda name: name.strip("'") in counts.columns),
        Such(lambda count: (counts == count).any(axis=None)),
        Such(lambda count: (counts.sum(axis=1) == count).any()),
        Such(lambda share: (abs(overall - share) < 1).any()),
        Such(lambda count: (counts.sum() == count).any()),
        len(facts),
    )


def _duplicates(seen: Outputs) -> tuple[Any, ...]:
    count = len(seen.cohort.copies)
    return 2 * count, count


def _references(seen: Outputs) -> list[str]:
    return [*REFERENCE_GENES][: 2 if "housekeeper" in seen.analysed else 3]


def _moving(seen: Outputs) -> tuple[Any, ...]:
    moving = [gene for gene in REFERENCE_GENES if gene not in _references(seen)]
    return moving, Such(lambda cycles: cycles >= 0.5)


def _heading(seen: Outputs, column: str) -> str:
    return seen.cohort.spelling.heading(column)


SENTENCES: dict[str, Judge] = {
    "# in the files": lambda seen: len(seen.cohort.facts),
    "# without the outcome, …": lambda seen: -_unlabelled(seen)[0],
    "# analysed": lambda seen: len(seen.analysed),
    "Left out # samples with no …: @.": _unlabelled,
    "The event is @ in @.": lambda seen: (
        seen.cohort.spelling.status_codes["event"],
        _heading(seen, "status"),
    ),
    "The time is @, counted from @, in *.": lambda seen: (
        _heading(seen, "time"),
        _heading(seen, "entry age"),
        "months",
    ),
    "The time is @, in *.": lambda seen: (_heading(seen, "time"), "months"),
    "# cell{s|} held something other than a number, …: in @.": _not_numbers,
    "Taken to describe the samples, and so not analysed as features: @.": _facts_among_features,
    "Set aside # feature{s|} with the same value in every sample: @.": _constant,
    "Set aside # feature{s|} with {hardly any value|no value in most samples}: @.": _hardly_measured,
    "The preparation drops # feature{s|} …: @.": _filtered,
    "Each sample is normalised by @.": _references,
    "@ moves with the outcome against the other reference genes, by # cycles, so it is …": _moving,
    "@ holds visits (@), and each sample is analysed as it is.": lambda seen: (
        _heading(seen, "visit"),
        {*seen.analysed["visit"]},
    ),
    "Repeated subjects: by @, the # samples come from # subjects.": lambda seen: (
        _heading(seen, "subject"),
        len(seen.analysed),
        subjects(seen),
    ),
    "Duplicates or unrecorded replicates: # samples fall into # groups …": _duplicates,
    "@ has # sites or batches.": lambda seen: (
        _heading(seen, "site"),
        seen.analysed["site"].nunique(),
    ),
    "They are confounded with the outcome: #% of @ is @ (# of # samples), against #% overall "
    "(# of #).": _confounded,
    "Kept, with unknown values: # sample{s|} without 'protein'.": lambda seen: (
        len(seen.analysed) - having_protein(seen)
    ),
    "Missing values are confounded with the …": lambda seen: (
        first_table(seen).isna().any(axis=None)
    ),
    "A typical feature is … higher in …": lambda seen: (
        seen.lab.choices.trap in ("loading", "housekeeper")
    ),
}
