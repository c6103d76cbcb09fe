"""Columns that only restate a value or a time, and covariates that restate any outcome."""

import numpy as np
import pandas as pd

from efs.data.design import Design
from efs.errors import InputError
from efs.outcomes import Classes, Survival, Values
from efs.runtime.batches import batches
from efs.wording import quoted

SAME = 0.9995  # correlation: other units and some rounding, but no measurement


def copies_of(outcome: Values | Survival, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A mask of the columns that are the outcome in other units, or logged or not."""
    y = outcome.times if isinstance(outcome, Survival) else outcome.as_read(outcome.y)
    forms = [y, np.log(y)] if y.min() > 0 else [y]
    found = np.zeros(values.shape[1], bool)
    for part in batches(values.shape[1], len(rows)):
        block = values[rows, part].astype(float)
        present = ~np.isnan(block)
        n = np.maximum(present.sum(axis=0), 1)
        block = np.where(present, block, 0)
        block = (block - block.sum(axis=0) / n) * present
        for form in (each - each.mean() for each in forms):
            spread = (form**2 @ present - (form @ present) ** 2 / n) * np.square(block).sum(axis=0)
            found[part] |= (n >= 8) & ((form @ block) ** 2 > SAME**2 * spread) & (spread > 0)
    return found


def refuse_copied_outcome(design: Design) -> None:
    outcome = design.outcome
    for name, block in design.covariates.blocks().items() if design.covariates else ():
        known = np.flatnonzero(~np.isnan(block[:, 0]))
        codes = np.unique(block[known], axis=0, return_inverse=True)[1].ravel()
        strata = pd.Series(outcome.strata[known])
        is_coded = not isinstance(outcome, Values) and 1 < strata.nunique() == len(set(codes))
        copied = is_coded and (strata.groupby(codes).nunique() == 1).all()
        if not isinstance(outcome, Classes):
            copied |= copies_of(outcome.take(known), block, known).any()
        if copied:
            raise InputError(
                f"The covariate {quoted(name)} is a copy of the outcome, so nothing could add to "
                "it. Leave it out.",
                "covariates",
            )
