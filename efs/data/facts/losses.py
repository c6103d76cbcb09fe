"""Samples may be left out, but not by their outcome: the rest would answer another question."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import scipy

from efs.data.facts.controls import kinds_by_type, kinds_of
from efs.data.reading.parsing.table import Notes
from efs.errors import InputError
from efs.wording import quoted

FALSE_ALARM = 0.01
JUDGED_FEATURES = 1000


def uneven_loss(groups: np.ndarray, lost: np.ndarray) -> str | None:
    """The group that loses most of its samples while the others do not, beyond chance."""
    for name in sorted(set(groups[lost])):
        own = groups == name
        if own.all() or lost[own].mean() <= max(0.5, 2 * lost[~own].mean()):
            continue
        chance = scipy.stats.hypergeom.sf(lost[own].sum() - 1, len(lost), lost.sum(), own.sum())
        if chance < FALSE_ALARM:
            return str(name)
    return None


def rows_of_real_samples(ids: np.ndarray, notes: Notes, rows: list[int]) -> np.ndarray:
    """Leave out a sheet's pools and blanks, which software often uses up and does not report."""
    by_type = kinds_by_type(notes, len(ids))[rows]
    return np.array(rows, int)[(by_type == "") & (kinds_of(ids[rows]) == "")]


def could_be_samples(names: Sequence[str], values: np.ndarray, is_listed: np.ndarray) -> np.ndarray:
    """Tell the rows that a sheet may have missed from annotations, such as a count of spectra.

    An annotation is unlike the listed samples in both its name and the level of its values.
    """
    is_numbered = np.array([any(map(str.isdigit, name)) for name in names])
    if is_numbered.all() or not is_numbered[is_listed].all():
        return np.ones(len(is_listed), bool)
    levels = pd.DataFrame(values[:, :: values.shape[1] // JUDGED_FEATURES + 1]).mean(axis=1)
    low, high = levels[is_listed].min(), levels[is_listed].max()
    return is_numbered | levels.between(low - 3 * (high - low), high + 3 * (high - low)).to_numpy()


def refuse_uneven_loss(groups: np.ndarray, lost: np.ndarray, cause: str, way_out: str) -> None:
    """`groups` name each sample's outcome, and are "" where that is unknown."""
    known = groups != ""
    if name := uneven_loss(groups[known], lost[known]):
        own = groups == name
        raise InputError(
            f"{lost[own].sum():,} of the {own.sum():,} samples that are {quoted(name)} {cause}, "
            f"against {lost[known & ~own].sum():,} of the {np.sum(known & ~own):,} others. Leaving "
            f"them out would bias the study. {way_out}"
        )
