"""The record of what the product asserted in a journey, and whether it was so."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from scipy.stats import binomtest

CONFIDENCE = 0.999


@dataclass(frozen=True)
class Claim:
    name: str
    holds: bool
    detail: str = ""


@dataclass(frozen=True)
class Rate:
    """A promise about many journeys. Each trial is a hit with the promised chance."""

    name: str
    side: Literal["at most", "at least", "about"]


@dataclass(frozen=True)
class Trial:
    rate: Rate
    hit: bool
    promise: float


def is_broken(trials: list[Trial]) -> bool:
    """Tell whether the binomial interval of these trials, of one rate, excludes their promise."""
    hits = sum(trial.hit for trial in trials)
    low, high = binomtest(hits, len(trials)).proportion_ci(CONFIDENCE)
    promise = np.mean([trial.promise for trial in trials])
    side = trials[0].rate.side
    return (side != "at least" and low > promise) or (side != "at most" and high < promise)


def can_break(trials: list[Trial]) -> bool:
    """Tell whether there are enough trials for any outcome to break their promise."""
    return any(is_broken([replace(trial, hit=hit) for trial in trials]) for hit in (False, True))


@dataclass
class Ledger:
    claims: list[Claim] = field(default_factory=list)
    trials: list[Trial] = field(default_factory=list)
    verdict: str = "No study was made."

    def check(self, name: str, holds: object, detail: object = "") -> bool:
        self.claims.append(Claim(name, bool(holds), "" if holds else str(detail)))
        return bool(holds)

    def equal(self, name: str, stated: object, true: object) -> bool:
        return self.check(name, stated == true, f"it says {stated}, and the truth is {true}")

    def close(
        self,
        name: str,
        stated: object,
        true: object,
        tolerance: float = 1e-3,
        relative: float = 1e-5,
    ) -> bool:
        """Check numbers, or arrays of them, in which a gap equals a gap."""
        ours, theirs = (np.asarray(each, float) for each in (stated, true))
        if ours.shape != theirs.shape:
            return self.check(name, False, f"it has the shape {ours.shape}, not {theirs.shape}")
        off = ~np.isclose(ours, theirs, relative, tolerance, equal_nan=True)
        detail = f"it says {ours[off][:3]}, and the truth is {theirs[off][:3]} ({off.sum()} differ)"
        return self.check(name, not off.any(), detail)

    def count(self, rate: Rate, hit: object, promise: float) -> None:
        self.trials.append(Trial(rate, bool(hit), float(promise)))
