"""Matrix products in which one side has only a few rows.

BLAS repacks the large side on every call, which costs more than the product when the other side
is a handful of hidden units. These read it in place, four rows at a time.
"""

import numpy as np

from efs.core.jit import compiled, inner

_BLOCK = 2048  # columns at a time, so that the small side stays in cache
_ZERO = np.float32(0)


@compiled
def dot_rows(few: np.ndarray, many: np.ndarray, out: np.ndarray) -> None:
    """out = few @ many.T"""
    out[:] = 0
    last_few = len(few) - 1
    last_many = len(many) - 1
    for start in range(0, many.shape[1], _BLOCK):
        stop = start + _BLOCK
        for i in range(0, len(many), 4):
            x0 = many[i, start:stop]
            x1 = many[min(i + 1, last_many), start:stop]
            x2 = many[min(i + 2, last_many), start:stop]
            x3 = many[min(i + 3, last_many), start:stop]
            for k in range(0, len(few), 2):
                u = few[k, start:stop]
                v = few[min(k + 1, last_few), start:stop]
                u0 = u1 = u2 = u3 = v0 = v1 = v2 = v3 = _ZERO
                for j in range(len(u)):
                    u0 = u0 + u[j] * x0[j]
                    v0 = v0 + v[j] * x0[j]
                    u1 = u1 + u[j] * x1[j]
                    v1 = v1 + v[j] * x1[j]
                    u2 = u2 + u[j] * x2[j]
                    v2 = v2 + v[j] * x2[j]
                    u3 = u3 + u[j] * x3[j]
                    v3 = v3 + v[j] * x3[j]
                for row in range(min(4, len(many) - i)):
                    out[k, i + row] += (u0, u1, u2, u3)[row]
                    if k < last_few:
                        out[k + 1, i + row] += (v0, v1, v2, v3)[row]


@compiled
def mix_rows(few: np.ndarray, many: np.ndarray, out: np.ndarray) -> None:
    """out = few @ many"""
    out[:] = 0
    whole = len(many) - len(many) % 4
    for start in range(0, many.shape[1], _BLOCK):
        stop = start + _BLOCK
        for i in range(0, whole, 4):
            x0 = many[i, start:stop]
            x1 = many[i + 1, start:stop]
            x2 = many[i + 2, start:stop]
            x3 = many[i + 3, start:stop]
            for k in range(len(few)):
                target = out[k, start:stop]
                u0 = few[k, i]
                u1 = few[k, i + 1]
                u2 = few[k, i + 2]
                u3 = few[k, i + 3]
                for j in range(len(target)):
                    target[j] += u0 * x0[j] + u1 * x1[j] + u2 * x2[j] + u3 * x3[j]
        for i in range(whole, len(many)):
            for k in range(len(few)):
                add_scaled(out[k, start:stop], few[k, i], many[i, start:stop])


@inner
def add_scaled(target: np.ndarray, factor: float, x: np.ndarray) -> None:
    for j in range(len(target)):
        target[j] += factor * x[j]


@inner
def dot(a: np.ndarray, b: np.ndarray) -> float:
    """Summed in float64: SCG compares objectives that differ in their seventh digit."""
    total = 0.0
    for j in range(len(a)):
        total += a[j] * b[j]
    return total
