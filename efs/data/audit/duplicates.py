"""Samples that are copies of each other, or closer than chance would put them."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from efs.data.audit.replicates import near_copies

COMPARED_FEATURES = 400


def find_duplicates(
    values: np.ndarray, rows: np.ndarray, columns: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """Pairs among `rows`, which have these labels."""
    # Chosen by their sums, so that the order of the features plays no part.
    sums = np.nansum(values[rows[:: len(values) // 50 + 1]], axis=0, dtype=float)[columns]
    chosen = columns[np.argsort(sums, kind="stable")[:: len(columns) // COMPARED_FEATURES + 1]]
    some = values.take(chosen, axis=1)[rows]
    pairs = _copies(lambda at: values[rows[at], columns], some) | near_copies(some, labels)
    return rows[np.array(sorted(pairs), int).reshape(-1, 2)]


def _copies(whole: Callable[[int], np.ndarray], some: np.ndarray) -> set[tuple[int, int]]:
    alike = defaultdict(list)
    for row, profile in enumerate(some):
        alike[hash(profile.tobytes())].append(row)
    pairs = set()
    for rows in (rows for rows in alike.values() if len(rows) > 1):
        first_with: dict[int, int] = {}
        copies = [(first_with.setdefault(hash(whole(r).tobytes()), r), r) for r in rows]
        # With few or coarse features, different samples agree by chance.
        others = ((some[:1000] == some[rows[0]]) | np.isnan(some[rows[0]])).sum(axis=0)
        others -= sum(row < 1000 for row in rows[:2])
        surprise = -np.log(np.minimum((others + 0.1) / min(len(some), 1000), 1)).sum()
        if surprise > 4 * np.log(len(some)) + 5:
            pairs |= {(first, row) for first, row in copies if first != row}
    return pairs
