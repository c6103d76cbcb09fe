"""Cox's negative log partial likelihood, with Breslow's rule for ties.

With samples in order of falling time, all who are at risk at an event come before it, so the
value and its derivatives are running sums.
"""

import numpy as np

from efs.core.jit import compiled, inner
from efs.core.losses import RiskSets


@inner
def _hazards(risks: np.ndarray, order: np.ndarray) -> np.ndarray:
    """In order, and relative to the highest, so that none overflows."""
    hazards = np.empty(len(order))
    top = risks.max()
    for place, j in enumerate(order):
        hazards[place] = np.exp(max(np.float64(risks[j] - top), -600.0))
    return hazards


@compiled
def cox_value(sets: RiskSets, weights: np.ndarray, risks: np.ndarray) -> float:
    hazards = _hazards(risks, sets.order)
    top = risks.max()
    at_risk = 0.0
    total = 0.0
    for place, j in enumerate(sets.order):
        at_risk += hazards[place]
        total -= weights[j] * np.float64(risks[j] - top)
        if sets.events[place]:
            total += sets.events[place] * np.log(at_risk)
    return total


@compiled
def cox_gradient(sets: RiskSets, weights: np.ndarray, risks: np.ndarray, out: np.ndarray) -> None:
    hazards = _hazards(risks, sets.order)
    cumulative = 0.0
    at_risk = np.cumsum(hazards)
    for place in range(len(hazards) - 1, -1, -1):
        cumulative += sets.events[place] / at_risk[place]
        out[sets.order[place]] = hazards[place] * cumulative - weights[sets.order[place]]


@inner
def cox_curvature(sets: RiskSets, risks: np.ndarray, rates: np.ndarray) -> float:
    """As the risks change at these rates: at each event, their variance among those at risk."""
    hazards = _hazards(risks, sets.order)
    at_risk = first = second = total = 0.0
    for place, j in enumerate(sets.order):
        at_risk += hazards[place]
        first += hazards[place] * rates[j]
        second += hazards[place] * rates[j] * rates[j]
        total += sets.events[place] * (second / at_risk - (first / at_risk) ** 2)
    return total
