"""The checks of each table's own features, and who has which table."""

from collections.abc import Iterator, Sequence
from itertools import chain, compress

import numpy as np

from efs.data.audit.features import Features, check_features
from efs.data.audit.missingness import missingness_findings
from efs.data.audit.preparation import preparation_findings
from efs.data.dataset import FEWEST_WITH_TABLE, Dataset
from efs.data.several import alone, in_table
from efs.errors import Finding
from efs.wording import counted, quoted


def check_each_table(dataset: Dataset, rows: np.ndarray, pinned: Sequence[str]) -> Features:
    if not dataset.tables:
        return check_features(dataset, rows, pinned)
    found = []
    for name, start, part, kept in _usable(dataset):
        pins = [pin.removeprefix(f"{name}:") for pin in pinned if pin.startswith(f"{name}:")]
        found.append((name, start, check_features(part, _among(kept, rows), pins)))

    def joined(field: str) -> np.ndarray:
        return np.concatenate([np.zeros(0, int), *(at + getattr(f, field) for _, at, f in found)])

    return Features(
        columns=joined("columns"),
        sound=joined("sound"),
        incomplete=joined("incomplete"),
        restorable=tuple(f"{name}:{each}" for name, _, f in found for each in f.restorable),
        leaks={f"{name}:{each}": how for name, _, f in found for each, how in f.leaks.items()},
        leak_findings=[in_table(name, text) for name, _, f in found for text in f.leak_findings],
        unusable=[
            *_of_unusable_tables(dataset),
            *(in_table(name, text) for name, _, f in found for text in f.unusable),
        ],
    )


def table_findings(
    dataset: Dataset, rows: np.ndarray, independent: np.ndarray, incomplete: np.ndarray
) -> Iterator[Finding]:
    """Of each table's preparation and missing values."""
    yield from _of_availability(dataset, rows)
    for name, start, part, kept in _usable(dataset):
        own = incomplete[(incomplete >= start) & (incomplete < start + len(part.features))] - start
        findings = chain(
            preparation_findings(part, _among(kept, rows)),
            missingness_findings(part, dataset.categories[kept], _among(kept, independent), own),
        )
        yield from (in_table(name, text) if name else text for text in findings)


def _usable(dataset: Dataset) -> Iterator[tuple[str, int, Dataset, np.ndarray]]:
    """Each table's name, its first column, itself alone, and the rows that have it."""
    for number, assay in enumerate(dataset.assays):
        if not dataset.tables or dataset.usable_tables[number]:
            yield assay.name, assay.recipe.span[0], *alone(dataset, number)


def _among(kept: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.searchsorted(kept, rows[np.isin(rows, kept)])


def _of_unusable_tables(dataset: Dataset) -> Iterator[Finding]:
    for name in compress(dataset.tables, ~dataset.usable_tables):
        yield Finding(
            "unusable",
            f"Set aside the table {quoted(name)}: it takes {FEWEST_WITH_TABLE} samples or more of "
            "every outcome, or merely having it would give the outcome away.",
        )


def _of_availability(dataset: Dataset, rows: np.ndarray) -> Iterator[Finding]:
    if dataset.design.patterns is None:
        return
    counts = (~dataset.has_table[rows] & dataset.usable_tables).sum(axis=0)
    lacks = [
        f"{counted(n, 'sample')} without {quoted(name)}"
        for name, n in zip(dataset.tables, counts, strict=True)
        if n
    ]
    if lacks:
        yield Finding(
            "tables",
            f"Kept, with unknown values: {'; '.join(lacks)}. Samples are compared only with those "
            "that have the same tables.",
        )
