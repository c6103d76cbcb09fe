"""How far the outputs are from the outcome. All arrays are float32 with one row an output."""

from typing import NamedTuple

import numpy as np

SQUARED, COX = range(2)


class RiskSets(NamedTuple):
    order: np.ndarray  # the samples, by falling time
    events: np.ndarray  # at the last place of each time: the summed weight of its events

    @classmethod
    def of(cls, times: np.ndarray, weights: np.ndarray) -> "RiskSets":
        """`weights` are 0 for censored samples."""
        order = np.argsort(-times, kind="stable")
        last = np.searchsorted(-times[order], -times[order], side="right") - 1
        return cls(order, np.bincount(last, weights[order], len(times)).astype(float))


_NO_RISK_SETS = RiskSets.of(np.zeros(0), np.zeros(0))


class Loss(NamedTuple):
    kind: int
    Y: np.ndarray
    weights: np.ndarray  # one a sample
    offset: np.ndarray  # added to what enters the output units; empty for none
    risk_sets: RiskSets

    @classmethod
    def squared(
        cls, Y: np.ndarray, weights: np.ndarray, offset: np.ndarray | None = None
    ) -> "Loss":
        """The weighted mean over samples and outputs."""
        shares = (weights / (weights.sum() * len(Y))).astype(np.float32)
        return cls(SQUARED, _rows(Y), shares, _rows(offset), _NO_RISK_SETS)

    @classmethod
    def cox(cls, times: np.ndarray, events: np.ndarray, offset: np.ndarray | None = None) -> "Loss":
        """The mean over the events. It needs one linear output."""
        shares = (events / max(events.sum(), 1)).astype(np.float32)
        return cls(COX, _rows(None), shares, _rows(offset), RiskSets.of(times, shares))


def _rows(array: np.ndarray | None) -> np.ndarray:
    return np.array(np.zeros((0, 0)) if array is None else array, np.float32, order="C")
