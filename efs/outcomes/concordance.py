"""Harrell's C-index, for many weightings of the samples at once."""

import numpy as np

from efs.core.jit import compiled


def concordant_pairs(
    times: np.ndarray, events: np.ndarray, risks: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """2 × draws: the weight of the pairs in the right order, and of all that can be compared.

    `weights` are samples × draws. Equal risks count half.
    """
    order = np.lexsort((events, -times))  # someone censored at an event's time outlasted it
    ranks = np.unique(risks, return_inverse=True)[1] + 1
    return _count(
        times[order], events[order], ranks[order], np.ascontiguousarray(weights[order], float)
    )


@compiled
def _count(
    times: np.ndarray, events: np.ndarray, ranks: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """A Fenwick tree holds those who outlasted the event in hand, by their risks."""
    n, draws = weights.shape
    tree = np.zeros((n + 1, draws))
    result = np.zeros((2, draws))
    later = np.zeros(draws)
    entered = 0
    for i in range(n):
        if not events[i]:
            continue
        while times[entered] > times[i] or not events[entered]:
            node = ranks[entered]
            while node <= n:
                for d in range(draws):
                    tree[node, d] += weights[entered, d]
                node += node & -node
            for d in range(draws):
                later[d] += weights[entered, d]
            entered += 1
        for node in (ranks[i] - 1, ranks[i]):
            while node:
                for d in range(draws):
                    result[0, d] += weights[i, d] * tree[node, d] / 2
                node -= node & -node
        for d in range(draws):
            result[1, d] += weights[i, d] * later[d]
    return result
