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
    """Estimate the cumulative incidence of the event, after Aalen and Johansen (1978).

    Its band is by the delta method, on the log-log scale. Where nothing competes, these are one
    less Kaplan and Meier's curve, and Greenwood's band.
    """
    times, at_risk, (events, ended) = _counts(outcome, outcome.events, outcome.ended)
    surviving = np.cumprod(1 - ended / at_risk)
    before = np.r_[1, surviving[:-1]]
    risk = np.cumsum(before * events / at_risk)
    # Marubini and Valsecchi's sums over earlier times, with (risk now − risk then) multiplied out.
    greenwood = ended / at_risk / np.maximum(at_risk - ended, 1)
    crossed = before * events / at_risk**2
    own = before * crossed * (at_risk - events) / at_risk
    variance = (
        risk**2 * np.cumsum(greenwood)
        - 2 * risk * np.cumsum(risk * greenwood + crossed)
        + np.cumsum(risk**2 * greenwood + 2 * risk * crossed + own)
    ).clip(0)
    rest = np.clip(1 - risk, 1e-9, 1 - 1e-9)
    reach = np.minimum(-ndtri(0.975) * np.sqrt(variance) / rest / np.log(rest), 30)
    low, high = 1 - rest ** np.exp([-reach, reach])
    times, risk, low, high = np.pad([times, risk, low, high], ((0, 0), (1, 0)))
    return Incidence(times, risk, low, high, is_complete=bool(surviving[-1] == 0))


def median_follow_up(outcome: Survival) -> float | None:
    """Estimate the median by the reverse Kaplan–Meier method of Schemper and Smith (1996).

    There is none if too few were censored for that curve to fall to a half.
    """
    times, at_risk, (censored,) = _counts(outcome, ~outcome.ended)
    reached = times[np.cumprod(1 - censored / at_risk) <= 0.5 + 1e-9]
    return float(reached[0]) if len(reached) else None


def _counts(outcome: Survival, *marks: np.ndarray) -> tuple[np.ndarray, np.ndarray, list]:
    """List the distinct times, how many were at risk at each, and how many of each mark ended."""
    times, first, at = np.unique(outcome.times, return_index=True, return_inverse=True)
    at_risk = np.maximum(outcome.at_risk(np.ones(len(outcome)))[first], 1)
    return times, at_risk, [np.bincount(at, mark) for mark in marks]
