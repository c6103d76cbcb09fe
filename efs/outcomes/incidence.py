"""What follow-up shows without a model: the share that has had the event, and how long it was."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from efs.outcomes.survival import Survival


class Incidence(NamedTuple):
    """A step function, which starts at time 0."""

    times: np.ndarray
    risk: np.ndarray
    low: np.ndarray  # these two are its 95% band
    high: np.ndarray
    is_complete: bool  # nobody was left at its end, so it holds for any later time

    def place(self, times: np.ndarray | float) -> np.ndarray:
        return np.searchsorted(self.times, times, "right") - 1

    def by(self, time: float) -> tuple[float, float, float] | None:
        """Give the risk by this time with its interval, unless nobody was followed so long."""
        if time > self.times[-1] and not self.is_complete:
            return None
        at = self.place(time)
        return float(self.risk[at]), float(self.low[at]), float(self.high[at])


def incidence(outcome: Survival) -> Incidence:
    """Estimate one less Kaplan and Meier's curve, with Greenwood's band on the log-log scale."""
    times, at_risk, (events,) = _counts(outcome, outcome.events)
    surviving = np.cumprod(1 - events / at_risk)
    variance = surviving**2 * np.cumsum(events / at_risk / np.maximum(at_risk - events, 1))
    risk = 1 - surviving
    rest = np.clip(1 - risk, 1e-9, 1 - 1e-9)
    reach = np.minimum(-ndtri(0.975) * np.sqrt(variance) / rest / np.log(rest), 30)
    low, high = 1 - rest ** np.exp([-reach, reach])
    times, risk, low, high = np.pad([times, risk, low, high], ((0, 0), (1, 0)))
    return Incidence(times, risk, low, high, is_complete=bool(surviving[-1] == 0))


def median_follow_up(outcome: Survival) -> float | None:
    """Estimate the median by the reverse Kaplan–Meier method of Schemper and Smith (1996).

    There is none if too few were censored for that curve to fall to a half.
    """
    times, at_risk, (censored,) = _counts(outcome, ~outcome.events)
    reached = times[np.cumprod(1 - censored / at_risk) <= 0.5 + 1e-9]
    return float(reached[0]) if len(reached) else None


def _counts(outcome: Survival, *marks: np.ndarray) -> tuple[np.ndarray, np.ndarray, list]:
    """List the distinct times, how many were at risk at each, and how many of each mark ended."""
    times, first, at = np.unique(outcome.times, return_index=True, return_inverse=True)
    at_risk = np.maximum(outcome.at_risk(np.ones(len(outcome)))[first], 1)
    return times, at_risk, [np.bincount(at, mark) for mark in marks]
