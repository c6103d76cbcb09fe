"""Samples may be left out, but not by their outcome: the rest would answer another question."""

import numpy as np
import scipy

from efs.errors import InputError
from efs.wording import quoted

FALSE_ALARM = 0.01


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
