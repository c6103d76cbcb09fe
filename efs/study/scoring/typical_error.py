"""How far a predicted value is from the measured one, in its own units."""

from typing import NamedTuple

import numpy as np

from efs.outcomes import Values
from efs.outcomes.base import Blocks
from efs.study.scoring.held_out import HeldOut


class TypicalError(NamedTuple):
    """Each is a mean absolute error. For a logged value, each is the factor that it amounts to."""

    error: float
    covariates_alone: float | None
    without_a_model: float  # always answering the mean
    within_sites: bool  # each site's level was taken as known, as it is for R²


def typical_error(held: HeldOut) -> TypicalError | None:
    """Measure the held-out errors, allowing for the choice of size."""
    outcome = held.design.outcome
    if not isinstance(outcome, Values):
        return None
    y = outcome.y[held.rows]
    blocks = (held.blocks or Blocks.single(len(outcome))).take(held.rows)
    within_sites = bool(blocks.codes.any() and not blocks.are_new)

    def mean_error(own: HeldOut) -> float:
        errors = own.outputs[[*own.left_out], :, 0].T - y[:, None]
        errors = blocks.centred(errors) if within_sites else errors
        return in_units(np.abs(errors), np.column_stack([*own.left_out.values()]))

    def in_units(errors: np.ndarray, weights: np.ndarray) -> float:
        return float(outcome.as_read(np.average(errors, weights=weights)))

    return TypicalError(
        mean_error(held),
        mean_error(held.of_covariates) if held.of_covariates else None,
        in_units(np.abs(blocks.centred(y) if within_sites else y - y.mean()), held.by_entry()[0]),
        within_sites,
    )
