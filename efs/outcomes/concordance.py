"""Harrell's C-index, for many weightings of the samples at once."""

import numpy as np


def concordant_pairs(
    times: np.ndarray, events: np.ndarray, risks: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """2 × draws: the weight of the pairs in the right order, and of all that can be compared.

    `weights` are samples × draws. Equal risks count half.
    """
    from efs.core.pair_counts import count_pairs  # reading a file need not wait for Numba

    order = np.lexsort((events, -times))  # someone censored at an event's time outlasted it
    ranks = np.unique(risks, return_inverse=True)[1] + 1
    return count_pairs(
        times[order], events[order], ranks[order], np.ascontiguousarray(weights[order], float)
    )
