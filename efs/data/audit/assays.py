"""The checks of each table's own features, and who has which table."""

from collections.abc import Iterator, Sequence
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from efs.data.audit.features import Features, check_features
from efs.data.audit.missingness import missingness_findings
from efs.data.audit.preparation import preparation_findings
from efs.data.dataset import FEWEST_WITH_TABLE, Dataset
from efs.data.samples import Assay
from efs.errors import Finding
from efs.wording import counted, quoted


class _Table(NamedTuple):
    assay: Assay
    dataset: Dataset  # as if this were the only table
    kept: np.ndarray  # the rows that have it

    def among(self, rows: np.ndarray) -> np.ndarray:
        """Number those of the rows that have this table as the table itself does."""
        return np.searchsorted(self.kept, rows[np.isin(rows, self.kept)])

    def named(self, feature: str) -> str:
        return f"{self.assay.name}:{feature}" if self.assay.name else feature


def check_each_table(dataset: Dataset, rows: np.ndarray, pinned: Sequence[str]) -> Features:
    found = []
    for table in _usable(dataset):
        pins = [name for name in table.dataset.features if table.named(name) in pinned]
        found.append((table, check_features(table.dataset, table.among(rows), pins)))

    def joined(field: str) -> np.ndarray:
        parts = (table.assay.columns.start + getattr(f, field) for table, f in found)
        return np.concatenate([np.zeros(0, int), *parts])

    return Features(
        columns=joined("columns"),
        sound=joined("sound"),
        filtered=joined("filtered"),
        incomplete=joined("incomplete"),
        restorable=tuple(table.named(each) for table, f in found for each in f.restorable),
        leaks={table.named(each): how for table, f in found for each, how in f.leaks.items()},
        leak_findings=[table.assay.naming(text) for table, f in found for text in f.leak_findings],
        unusable=[
            *_of_unusable_tables(dataset),
            *(table.assay.naming(text) for table, f in found for text in f.unusable),
        ],
        set_aside={table.assay.name: f.set_aside[""] for table, f in found},
    )


def table_findings(
    dataset: Dataset, rows: np.ndarray, independent: np.ndarray, incomplete: np.ndarray
) -> Iterator[Finding]:
    """Check each table's preparation and missing values."""
    yield from _of_availability(dataset, rows)
    for table in _usable(dataset):
        own = incomplete[table.assay.recipe.holds(incomplete)] - table.assay.columns.start
        labels = dataset.categories[table.kept]
        findings = chain(
            preparation_findings(table.dataset, table.among(rows)),
            missingness_findings(table.dataset, labels, table.among(independent), own),
        )
        yield from map(table.assay.naming, findings)


def _usable(dataset: Dataset) -> Iterator[_Table]:
    if not dataset.tables:
        yield _Table(dataset.assays[0], dataset, np.arange(len(dataset.samples)))
        return
    for number in np.flatnonzero(dataset.usable_tables).tolist():
        kept = np.flatnonzero(dataset.has_table[:, number])
        yield _Table(dataset.assays[number], dataset.only_table(number), kept)


def _of_unusable_tables(dataset: Dataset) -> Iterator[Finding]:
    for name in compress(dataset.tables, ~dataset.usable_tables):
        yield Finding(
            "unusable",
            f"Set aside the table {quoted(name)}: it takes {FEWEST_WITH_TABLE} samples or more of "
            "every outcome, or merely having it would give the outcome away.",
        )


def _of_availability(dataset: Dataset, rows: np.ndarray) -> Iterator[Finding]:
    if dataset.design.missing_tables is None:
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
