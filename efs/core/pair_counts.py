"""The kernel of Harrell's C-index."""

import numpy as np

from efs.core.jit import compiled


@compiled
def count_pairs(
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
