from collections.abc import Iterator

from efs.core.cancel import check_cancelled

_CELLS = 1 << 19


def batches(length: int, width: int) -> Iterator[slice]:
    """Slices of `length` rows of `width` cells, so that no temporary is as large as the matrix."""
    step = max(1, _CELLS // max(width, 1))
    for start in range(0, length, step):
        check_cancelled()
        yield slice(start, min(start + step, length))
