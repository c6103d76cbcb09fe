from collections.abc import Iterator

import numpy as np

from efs.runtime.cancel import check_cancelled

_CELLS = 1 << 19


def batches(length: int, width: int) -> Iterator[slice]:
    """Slices of `length` rows of `width` cells, so that no temporary is as large as the matrix."""
    step = max(1, _CELLS // max(width, 1))
    for start in range(0, length, step):
        check_cancelled()
        yield slice(start, min(start + step, length))


def take_columns(X: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Without a copy where they are a run, as they mostly are."""
    if len(columns) and (np.diff(columns) == 1).all():
        return X[:, columns[0] : columns[-1] + 1]
    return X.take(columns, axis=1)
