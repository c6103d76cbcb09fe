"""A time to an event, or to the end of follow-up, scored by the C-index."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from efs.core.losses import Loss, RiskSets
from efs.outcomes.base import (
    RIDGE,
    Base,
    Blocks,
    Scorer,
    counted_in,
    quartiles_in_words,
    subject_of,
)
from efs.outcomes.classes import Classes

NEWTON_STEPS = 25
FEWEST_TIED = 5  # events at one time
TIED_SHARE = 0.1  # of all events


@dataclass(frozen=True, eq=False)
class Survival(Base):
    name: str  # of the times
    times: np.ndarray
    events: np.ndarray  # False where follow-up ended first
    unit: str = ""  # of the times, where it is known
    # Where follow-up ended in another event, after which this one cannot come. Models of the
    # hazard take those as censored; a risk does not.
    competing: np.ndarray | None = None

    kind = "survival"
    filter_name = "Cox score (r²)"
    measure = "c_index"
    measure_in_words = "C-index"
    chance = 0.5

    def __len__(self) -> int:
        return len(self.times)

    @cached_property
    def categories(self) -> Classes:
        """Sort the samples by how things stood when half of the events had happened."""
        half = np.median(self.times[self.events]) if self.events.any() else 0
        codes = np.where(self.times > half, 2, ~self.events)
        met, y = np.unique(codes, return_inverse=True)
        ended = "censored" if self.competing is None else "other ending"
        names = ("event within", f"{ended} within", "no event within")
        return Classes([f"{names[k]} {self.span(half)}" for k in met], y)

    def span(self, time: float) -> str:
        """Put a time in words, such as "25 months"."""
        number = f"{time:,.0f}" if time >= 10 else f"{time:.2g}"
        return f"{number} {self.unit[:-1] if number == '1' else self.unit}".strip()

    def by(self, time: float) -> str:
        return f"within {self.span(time)}" if self.unit else f"by time {self.span(time)}"

    @property
    def title(self) -> str:
        unit = self.unit or self.name
        return "follow-up" if unit == "time" else f"follow-up ({unit})"

    @property
    def times_title(self) -> str:
        """Name the times in a table. Events cut them short, so their median is no follow-up."""
        return self.title.replace("follow-up", "Time observed", 1)

    @property
    def columns(self) -> dict[str, np.ndarray]:
        columns = {"time": self.times, "event": self.events.astype(int)}
        if self.competing is not None:
            columns["competing"] = self.competing.astype(int)
        return columns

    @property
    def ended(self) -> np.ndarray:
        """Mark the samples that had either event, whose fate is known for all later times."""
        return self.events if self.competing is None else self.events | self.competing

    @property
    def states(self) -> np.ndarray:
        return np.where(self.events, "events", "censored")

    @property
    def numbers(self) -> np.ndarray:
        """Give each sample's time, and 0 if it was censored, 1 for the event or 2 for another."""
        return np.column_stack([self.times, 2 * self.ended - self.events])

    @property
    def content(self) -> list:
        competing = self.ended & ~self.events
        return [self.times.tolist(), self.events.tolist(), *np.flatnonzero(competing).tolist()]

    @cached_property
    def strata(self) -> np.ndarray:
        return (self.events != self.events[:1]).astype(int)

    def limiting_group(self) -> tuple[str, int]:
        return "the event", int(self.events.sum())

    @property
    def residuals(self) -> np.ndarray:
        """Give the martingale residuals: each sample's events, less those expected of it."""
        return self.martingale(np.zeros(len(self)) if self.offset is None else self.offset[:, 0])[
            None
        ]

    def martingale(self, risks: np.ndarray) -> np.ndarray:
        from efs.core.cox import cox_gradient  # reading a file need not wait for Numba

        weights = self.events.astype(np.float32)
        slopes = np.empty(len(self), np.float32)
        cox_gradient(RiskSets.of(self.times, weights), weights, risks.astype(np.float32), slopes)
        return -slopes

    def at_risk(self, amounts: np.ndarray) -> np.ndarray:
        """Sum the amounts, for each sample, over all who were followed for at least as long."""
        order, last_tied = self._risk_sets
        return np.cumsum(amounts[order], axis=0)[last_tied]

    def at_risk_among_ties(self, amounts: np.ndarray) -> np.ndarray:
        """Sum as `at_risk` does, but take tied events to come one after another (Efron 1977)."""
        group, gone = self._ties
        return self.at_risk(amounts) - gone * np.bincount(group, amounts * self.events)[group]

    @cached_property
    def _ties(self) -> tuple[np.ndarray, np.ndarray]:
        """Number the distinct times, and give the share of its ties that each event follows."""
        group = np.unique(self.times, return_inverse=True)[1]
        earlier = pd.Series(self.events).groupby(group).cumsum().to_numpy() - 1
        return group, self.events * earlier / np.bincount(group, self.events).clip(1)[group]

    @cached_property
    def is_coarse(self) -> bool:
        """Tell whether so many events are tied, as in whole years, that a risk depends on it."""
        most = np.bincount(self._ties[0], self.events).max(initial=0)
        return bool(most >= max(FEWEST_TIED, TIED_SHARE * self.events.sum()))

    @cached_property
    def _risk_sets(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(-self.times, kind="stable")
        return order, np.searchsorted(-self.times[order], -self.times, "right") - 1

    def loss(self, balanced: bool = True) -> Loss:
        return Loss.cox(self.times, self.events, None if self.offset is None else self.offset.T)

    def deviance(self, sums: np.ndarray) -> tuple[float, np.ndarray]:
        risks = (sums if self.offset is None else sums + self.offset)[:, 0].astype(np.float32)
        return self._likelihood(risks), -self.martingale(risks)[:, None].astype(float)

    def _likelihood(self, risks: np.ndarray) -> float:
        from efs.core.cox import cox_value

        weights = self.events.astype(np.float32)
        return cox_value(RiskSets.of(self.times, weights), weights, risks.astype(np.float32))

    @property
    def varies(self) -> bool:
        return bool(self.events.sum() > 1 and self.times[self.events].min() < self.times.max())

    def regress(self, C: np.ndarray) -> np.ndarray:
        return np.r_[0, self.cox(C, RIDGE)[0]][None]

    def cox(self, C: np.ndarray, ridge: float) -> tuple[np.ndarray, np.ndarray]:
        """Fit the coefficients of a few columns and their standard errors, by Newton's method."""
        beta = np.zeros(C.shape[1])

        def objective(beta: np.ndarray) -> float:
            return self._likelihood(C @ beta) + ridge * beta @ beta / 2

        for _ in range(NEWTON_STEPS):
            risks = C @ beta
            residuals = self.martingale(risks)
            hazards = np.exp(risks - risks.max())[:, None]
            means = (self.at_risk(hazards * C) / (self.at_risk(hazards) + 1e-300))[self.events]
            information = (C.T * (self.events - residuals)) @ C - means.T @ means
            inverse = np.linalg.pinv(information + ridge * np.eye(len(beta)))
            step = inverse @ (C.T @ residuals - ridge * beta)
            while np.abs(step).max() > 1e-5 and objective(beta + step) > objective(beta) + 1e-4:
                step /= 2
            beta = beta + step
            if np.abs(step).max() <= 1e-5:
                break
        return beta, np.sqrt(np.diag(inverse))

    def score(self, predicted: np.ndarray) -> float:
        return float(self.scorer([np.arange(len(self))], predicted[None])(None)[0, 0])

    def weights_in(self, blocks: Blocks) -> np.ndarray:
        """Weigh a sample 1 if somebody in its block outlasted an event, and else 0."""
        frame = pd.DataFrame(
            {"time": self.times, "death": np.where(self.events, self.times, np.nan)}
        )
        by_block = frame.groupby(blocks.codes)
        varies = by_block["death"].min() < by_block["time"].max()
        if blocks.are_new:
            varies &= by_block["death"].count() > 1
        return varies.to_numpy(float)[blocks.codes]

    def chance_in(self, blocks: Blocks) -> float:
        return self.chance

    def scorer(
        self, tests: list[np.ndarray], predictions: np.ndarray, blocks: Blocks | None = None
    ) -> Scorer:
        """Make a scorer that compares pairs within a fold, as two models' risks differ in scale.

        With blocks, which a fold may leave too small, pairs are compared within a block and one
        round of folds.
        """
        rows = np.concatenate(tests)
        tested, sample = np.unique(rows, return_inverse=True)
        keys = np.repeat(np.arange(len(tests)), [len(test) for test in tests])
        counts = np.ones(len(rows), bool)
        if blocks:
            keys = (
                blocks.codes[rows] * len(rows) + pd.Series(rows).groupby(rows).cumcount().to_numpy()
            )
            counts = counted_in(self.take(tested), blocks.take(tested))[sample] > 0
        parts = [np.flatnonzero(keys == key) for key in np.unique(keys[counts])]

        def pairs(part: np.ndarray, risks: np.ndarray, weights: np.ndarray) -> np.ndarray:
            own = rows[part]
            return concordant_pairs(self.times[own], self.events[own], risks[part], weights)

        shares = np.ones(len(parts))
        if blocks and blocks.new_sites is not None and parts:
            sites = blocks.new_sites[rows[[part[0] for part in parts]]]
            totals = [pairs(p, predictions[0], np.ones((len(p), 1)))[1, 0] for p in parts]
            shares /= np.maximum(np.bincount(sites, totals), 1)[sites]

        def scores(weights: np.ndarray | None = None) -> np.ndarray:
            weights = np.ones((1, len(tested))) if weights is None else weights
            sums = np.zeros((len(predictions), 2, len(weights)))
            for part, share in zip(parts, shares, strict=True):
                own = weights.T[sample[part]]
                sums += [share * pairs(part, risks, own) for risks in predictions]
            return ((sums[:, 0] + 0.5e-12) / (sums[:, 1] + 1e-12)).T.round(9)

        return scores

    def in_words(self, score: float) -> str:
        return f"a C-index of {self.shown(score)}"

    def summary(self) -> dict[str, str]:
        marks = {"Events": self.events, "Competing events": self.competing}
        rows = {k: f"{m.sum():,} ({m.mean():.0%})" for k, m in marks.items() if m is not None}
        title = f"{self.times_title}, median (interquartile range)"
        return rows | {title: quartiles_in_words(self.times)}

    def claim(self, size: int) -> str:
        return f"{subject_of(size, 'tell')} who has the event sooner"


def concordant_pairs(
    times: np.ndarray, events: np.ndarray, risks: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Weigh the pairs in the right order, and all that can be compared, for Harrell's C-index.

    The result is 2 × draws. `weights` are samples × draws. Equal risks count half.
    """
    from efs.core.pair_counts import count_pairs  # reading a file need not wait for Numba

    order = np.lexsort((events, -times))  # someone censored at an event's time outlasted it
    ranks = np.unique(risks, return_inverse=True)[1] + 1
    return count_pairs(
        times[order], events[order], ranks[order], np.ascontiguousarray(weights[order], float)
    )
