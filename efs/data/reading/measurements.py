"""A table's block as numbers, and what its other cells say about the assay."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from efs.data.options import PreparationKind
from efs.data.reading.parsing.cells import (
    CYCLES,
    FAILED_CT,
    NO_CYCLE,
    NUMBER,
    TEXT,
    TOO_HIGH,
    TOO_LOW,
    UNMEASURED,
)
from efs.data.reading.parsing.table import Table
from efs.errors import Finding, InputError
from efs.wording import counted, listed

LARGEST = 1e17  # beyond it, a sum of squares overflows float32


@dataclass(frozen=True)
class Stated:
    """What a file itself says about its values."""

    kind: PreparationKind | None = None
    says_low: bool = False  # its gaps are marked as not detected
    says_ct: bool = False
    zero_is_missing: bool = False
    control_probes: int = 0  # that it had beside the features


class Measurements(NamedTuple):
    values: np.ndarray
    # Where a cell says only that there was too little (−1) or too much (1); None if none does.
    beyond: np.ndarray | None
    stated: Stated
    findings: list[Finding]


def measurements_of(table: Table) -> Measurements:
    values = table.cut(table.grid.numbers)
    kinds = table.cut(table.grid.kinds)
    findings = [*_odd_cells(table, values, kinds)]

    too_low = (kinds == TOO_LOW) & np.isnan(values)
    too_high = (kinds == TOO_HIGH) & np.isnan(values)
    says_ct = table.ct or any(NO_CYCLE.fullmatch(text.lower()) for text in _some(table, too_low))
    if table.zero_is_missing:
        too_low |= values == 0
    highest = np.fmax.reduce(values, axis=None)
    if max(highest, -np.fmin.reduce(values, axis=None)) > LARGEST:
        findings.append(_without_huge_values(table, values))
    if highest == FAILED_CT:
        failed = values == FAILED_CT
        if not (values[~failed] > CYCLES[1] + 5).any():
            text = f"{counted(failed.sum(), 'value')} of 999 were taken for a failed Ct."
            findings.append(Finding("failed-ct", text))
            too_low |= failed
            says_ct = True

    values[too_low] = np.nan
    if too_high.any():
        values[too_high] = np.fmax.reduce(values)[np.nonzero(too_high)[1]]
    says_low = table.zero_is_missing or bool(too_low.any())
    beyond = too_high.astype(np.int8) - too_low if says_low or too_high.any() else None
    stated = Stated(
        table.preparation, says_low, says_ct, table.zero_is_missing, table.control_probes
    )
    return Measurements(values, beyond, stated, findings)


def _without_huge_values(table: Table, values: np.ndarray) -> Finding:
    """In place. Among ordinary values, they are a program's code for an error."""
    huge = np.abs(values) > LARGEST
    what = f"{counted(huge.sum(), 'value')} over {LARGEST:g}, too large to compute with"
    where = listed(table.columns.names[huge.any(axis=0)])
    if huge.mean() > 0.05:
        raise InputError(f"There are {what}: in {where}. Give them in a larger unit, or as logs.")
    values[huge] = np.nan
    return Finding("text-cells", f"Taken as missing: {what}, in {where}.")


def require_values(table: Table) -> None:
    for left in range(0, len(table.columns), 2048):
        columns = table.columns.positions[left : left + 2048]
        numbers = table.grid.numbers[np.ix_(table.rows.positions, columns)]
        if (~np.isnan(numbers) & ((numbers != 0) | (not table.zero_is_missing))).any():
            return
    raise InputError("No sample has any value. Check that this is the file of measurements.")


def _some(table: Table, cells: np.ndarray) -> list[str]:
    """Some of the different texts in these cells."""
    columns = np.flatnonzero(cells.any(axis=0))[:8]
    rows, at = np.nonzero(cells[:, columns])
    texts = table.grid.text(table.rows.positions[rows], table.columns.positions[columns[at]])
    return list(dict.fromkeys(text or "Inf" for text in texts))


def _odd_cells(table: Table, values: np.ndarray, kinds: np.ndarray) -> Iterator[Finding]:
    """Where something other than a number or an ordinary blank stood among the values."""
    if not ((kinds > NUMBER) | (kinds == UNMEASURED)).any():
        return
    gaps = np.isnan(values)
    fates = {
        "text-cells": ((kinds == TEXT) | (kinds == UNMEASURED), "missing"),
        "not-detected": ((kinds == TOO_LOW) & gaps, "not detected"),
        "over-range": ((kinds == TOO_HIGH) & gaps, "the feature's highest value"),
        "bounds": ((kinds >= TOO_LOW) & ~gaps, "the bound itself"),
    }
    for code, (cells, fate) in fates.items():
        if count := cells.sum():
            yield Finding(
                code,
                f"{counted(count, 'cell')} held something other than a number, such as "
                f"{listed(_some(table, cells)[:4], last='or')}, and "
                f"{'counts' if count == 1 else 'count'} as {fate}: in "
                f"{listed(table.columns.names[cells.any(axis=0)])}.",
            )
