"""How strongly each kind of outcome is penalised. These are the same for every data set."""

from typing import NamedTuple

import numpy as np

from efs.core.network import soften
from efs.methods.task import Task
from efs.outcomes import Outcome, Survival
from efs.runtime.batches import batches


class Strengths(NamedTuple):
    ranking: float  # the wide route's decay on W, times the number of samples
    retraining: float  # the same for the retrained network; but see `retraining_decay`
    flexible: float  # a factor on the interaction route's penalties
    filter_weight: float  # of the filter's ranking, in the fusion


_OF_ONE_OUTPUT = {"value": Strengths(100, 6, 4, 0.7), "survival": Strengths(1000, 0.5, 8, 2)}
FEW_SAMPLES = 60  # with fewer, decay grows no further: it would flatten the network to a constant


def strengths(outcome: Outcome) -> Strengths:
    """With more classes the error's slope shrinks: it is a mean over outputs that are mostly 0."""
    c = outcome.n_outputs
    return _OF_ONE_OUTPUT.get(outcome.kind) or Strengths(120 / c, 4.8 / c**2, c**-2, 0.7)


def retraining_decay(task: Task) -> float:
    """Equal decay on both layers costs twice the length of the network's overall slope.

    For survival that is set to the slope that noise would have, but never to more than half of what
    would flatten the network: a flat one cannot rank anybody.
    """
    outcome = task.outcome
    strength = strengths(task.outcome).retraining
    if not isinstance(outcome, Survival):
        return strength / max(len(task.X), FEW_SAMPLES)
    events = max(outcome.events.sum(), 1)
    (n, d) = task.X.shape
    slopes = [outcome.residuals[0] @ soften(task.X[:, part]) for part in batches(d, n)]
    steepest = np.linalg.norm(np.concatenate(slopes)) / events
    return float(strength * min(np.sqrt(d / events), steepest / 2))
