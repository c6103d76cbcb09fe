"""The products with X, where its rows are long: the time then goes on waiting for memory.

Five rows of the small side meet two pieces of X in registers, while the next pieces are fetched.
A last group that is short repeats its last row.
"""

import numpy as np

from efs.core.jit import compiled, inner
from efs.core.lanes import WIDTH, fma, load, prefetch, spread, store, total

LONG = 512
_COLUMNS = 2048
_ROWS = 32  # at a time


@inner
def _five(k: int, count: int) -> tuple[int, int, int, int]:
    return (
        min(k + 1, count - 1),
        min(k + 2, count - 1),
        min(k + 3, count - 1),
        min(k + 4, count - 1),
    )


@compiled
def dot_long_rows(few: np.ndarray, many: np.ndarray, out: np.ndarray) -> None:
    """out = few @ many.T"""
    out[:] = 0
    whole = many.shape[1] - many.shape[1] % WIDTH
    for start in range(0, whole, _COLUMNS):
        for i in range(0, len(many), 2):
            other = min(i + 1, len(many) - 1)
            for k in range(0, len(few), 5):
                kb, kc, kd, ke = _five(k, len(few))
                a0 = b0 = c0 = d0 = e0 = a1 = b1 = c1 = d1 = e1 = spread(0)
                for j in range(start, min(start + _COLUMNS, whole), WIDTH):
                    x0 = load(many, i, j)
                    x1 = load(many, other, j)
                    prefetch(many, i + 2 + k // 5 % 2, j)
                    a = load(few, k, j)
                    b = load(few, kb, j)
                    c = load(few, kc, j)
                    d = load(few, kd, j)
                    e = load(few, ke, j)
                    a0 = fma(a, x0, a0)
                    a1 = fma(a, x1, a1)
                    b0 = fma(b, x0, b0)
                    b1 = fma(b, x1, b1)
                    c0 = fma(c, x0, c0)
                    c1 = fma(c, x1, c1)
                    d0 = fma(d, x0, d0)
                    d1 = fma(d, x1, d1)
                    e0 = fma(e, x0, e0)
                    e1 = fma(e, x1, e1)
                first = total(a0), total(b0), total(c0), total(d0), total(e0)
                second = total(a1), total(b1), total(c1), total(d1), total(e1)
                for row in range(min(5, len(few) - k)):
                    out[k + row, i] += first[row]
                    if other > i:
                        out[k + row, other] += second[row]
    for i in range(len(many)):
        for j in range(whole, many.shape[1]):
            for k in range(len(few)):
                out[k, i] += few[k, j] * many[i, j]


@compiled
def mix_long_rows(few: np.ndarray, many: np.ndarray, out: np.ndarray) -> None:
    """out = few @ many"""
    out[:] = 0
    whole = many.shape[1] - many.shape[1] % (2 * WIDTH)
    for start in range(0, len(many), _ROWS):
        rows = range(np.uint64(start), np.uint64(min(start + _ROWS, len(many))))
        for j in range(0, whole, 2 * WIDTH):
            on = j + WIDTH
            for k in range(0, len(few), 5):
                kb, kc, kd, ke = _five(k, len(few))
                a0 = load(out, k, j)
                a1 = load(out, k, on)
                b0 = load(out, kb, j)
                b1 = load(out, kb, on)
                c0 = load(out, kc, j)
                c1 = load(out, kc, on)
                d0 = load(out, kd, j)
                d1 = load(out, kd, on)
                e0 = load(out, ke, j)
                e1 = load(out, ke, on)
                for i in rows:
                    x0 = load(many, i, j)
                    x1 = load(many, i, on)
                    prefetch(many, i, j + 8 * WIDTH)
                    a = spread(few[k, i])
                    b = spread(few[kb, i])
                    c = spread(few[kc, i])
                    d = spread(few[kd, i])
                    e = spread(few[ke, i])
                    a0 = fma(a, x0, a0)
                    a1 = fma(a, x1, a1)
                    b0 = fma(b, x0, b0)
                    b1 = fma(b, x1, b1)
                    c0 = fma(c, x0, c0)
                    c1 = fma(c, x1, c1)
                    d0 = fma(d, x0, d0)
                    d1 = fma(d, x1, d1)
                    e0 = fma(e, x0, e0)
                    e1 = fma(e, x1, e1)
                store(out, k, j, a0, a1)
                store(out, kb, j, b0, b1)
                store(out, kc, j, c0, c1)
                store(out, kd, j, d0, d1)
                store(out, ke, j, e0, e1)
    for i in range(len(many)):
        for k in range(len(few)):
            for j in range(whole, many.shape[1]):
                out[k, j] += few[k, i] * many[i, j]
