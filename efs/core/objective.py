"""Equation 5, its gradient, and its exact curvature along a direction.

All arrays are float32 with one row a unit. θ is α, W, b, V and b_out laid end to end.
"""

from typing import NamedTuple

import numpy as np

from efs.core.activations import slopes
from efs.core.calling import number_from, run
from efs.core.jit import compiled, inner
from efs.core.losses import Loss
from efs.core.products import dot

_TWO = np.float32(2)


class Kernels(NamedTuple):
    """Addresses, for `efs.core.calling`."""

    forward: int = 0  # this and the next are the products with X
    backward: int = 0
    dot_rows: int = 0
    mix_rows: int = 0
    activate: int = 0
    loss_value: int = 0
    loss_gradient: int = 0
    loss_curvature: int = 0
    value: int = 0
    gradient: int = 0
    curvature: int = 0


class Problem(NamedTuple):
    X: np.ndarray  # samples × features, or the transpose if `tall`: the long side is contiguous
    tall: bool
    loss: Loss
    hidden_activation: int
    output_activation: int
    gated: bool  # if not, α stays where it starts
    gate_penalty: float  # on Σα²
    input_penalty: float  # on ΣW²
    output_penalty: float  # on ΣV²
    kernels: Kernels


class Buffers(NamedTuple):
    """What `value` leaves for `gradient`, and `gradient` for `curvature`."""

    U: np.ndarray  # α² ⊙ W
    H: np.ndarray
    outputs: np.ndarray
    d_outputs: np.ndarray  # ∂f/∂(V H + b_out)
    d_H: np.ndarray  # ∂f/∂H
    d_U: np.ndarray  # ∂f/∂U

    @classmethod
    def of(cls, n_samples: int, n: int, h: int, c: int) -> "Buffers":
        shapes = [(h, n), (h, n_samples), (c, n_samples), (c, n_samples), (h, n_samples), (h, n)]
        return cls(*(np.empty(shape, np.float32) for shape in shapes))


@inner
def _unpack(theta: np.ndarray, work: Buffers) -> tuple[np.ndarray, ...]:
    (h, n) = work.U.shape
    c = len(work.outputs)
    b_at = n + h * n
    V_at = b_at + h
    W = theta[n:b_at].reshape(h, n)
    V = theta[V_at : V_at + c * h].reshape(c, h)
    return theta[:n], W, theta[b_at:V_at], V, theta[V_at + c * h :]


@inner
def _penalty(problem: Problem, theta: np.ndarray, work: Buffers) -> float:
    alpha, W, _, V, _ = _unpack(theta, work)
    return (
        problem.gate_penalty * dot(alpha, alpha)
        + problem.input_penalty * dot(W.ravel(), W.ravel())
        + problem.output_penalty * dot(V.ravel(), V.ravel())
    )


@compiled
def value(problem: Problem, theta: np.ndarray, work: Buffers) -> float:
    kernels = problem.kernels
    alpha, W, b, V, b_out = _unpack(theta, work)
    U = work.U
    H = work.H
    outputs = work.outputs
    for k in range(len(W)):
        for i in range(len(alpha)):
            U[k, i] = alpha[i] * alpha[i] * W[k, i]
    run(kernels.forward, (U, problem.X, H))
    run(kernels.activate, (H, b, problem.hidden_activation))
    run(kernels.mix_rows, (V, H, outputs))
    offset = problem.loss.offset
    for m in range(len(offset)):
        for j in range(offset.shape[1]):
            outputs[m, j] += offset[m, j]
    run(kernels.activate, (outputs, b_out, problem.output_activation))
    return number_from(kernels.loss_value, (problem.loss, outputs)) + _penalty(problem, theta, work)


@compiled
def gradient(problem: Problem, theta: np.ndarray, work: Buffers, out: np.ndarray) -> None:
    """At the θ of the last call to `value`."""
    kernels = problem.kernels
    alpha, W, _, V, _ = _unpack(theta, work)
    g_alpha, g_W, g_b, g_V, g_b_out = _unpack(out, work)
    _, H, outputs, d_outputs, d_H, d_U = work
    run(
        kernels.loss_gradient,
        (problem.loss, outputs, problem.output_activation, d_outputs, g_b_out),
    )
    run(kernels.dot_rows, (d_outputs, H, g_V))
    V_transposed = np.empty((len(H), len(V)), np.float32)
    for m in range(len(V)):
        for k in range(len(H)):
            g_V[m, k] += 2 * problem.output_penalty * V[m, k]
            V_transposed[k, m] = V[m, k]
    run(kernels.mix_rows, (V_transposed, d_outputs, d_H))

    d_Z = np.empty_like(H)
    for k in range(len(H)):
        total = np.float32(0)
        for j in range(H.shape[1]):
            d_Z[k, j] = d_H[k, j] * slopes(H[k, j], problem.hidden_activation)[0]
            total += d_Z[k, j]
        g_b[k] = total
    run(kernels.backward, (d_Z, problem.X, d_U))

    decay = np.float32(2 * problem.input_penalty)
    g_alpha[:] = problem.gate_penalty
    for k in range(len(W)):
        for i in range(len(alpha)):
            g_W[k, i] = alpha[i] * alpha[i] * d_U[k, i] + decay * W[k, i]
        for i in range(len(alpha)):
            g_alpha[i] += d_U[k, i] * W[k, i]
    for i in range(len(alpha)):
        g_alpha[i] = _TWO * alpha[i] * g_alpha[i] if problem.gated else 0


@compiled
def curvature(problem: Problem, theta: np.ndarray, p: np.ndarray, work: Buffers) -> float:
    """d²f(θ + t·p)/dt² at t = 0, at the θ of the last call to `gradient`.

    Møller's finite difference of gradients takes two products with X and is unsafe in float32.
    This takes one, since the second derivative of U meets X only through the kept ∂f/∂U.
    """
    kernels = problem.kernels
    alpha, W, _, V, _ = _unpack(theta, work)
    p_alpha, p_W, p_b, p_V, p_b_out = _unpack(p, work)
    U_rate, H, outputs, d_outputs, d_H, d_U = work
    total = 2 * _penalty(problem, p, work)

    for k in range(len(W)):
        part = np.float32(0)
        for i in range(len(alpha)):
            a = alpha[i]
            pa = p_alpha[i]
            U_rate[k, i] = a * (_TWO * pa * W[k, i] + a * p_W[k, i])
            part += d_U[k, i] * _TWO * pa * (pa * W[k, i] + _TWO * a * p_W[k, i])
        total += float(part)

    H_rate = np.empty_like(H)
    run(kernels.forward, (U_rate, problem.X, H_rate))
    for k in range(len(H)):
        part = np.float32(0)
        shift = p_b[k]
        for j in range(H.shape[1]):
            slope, second_derivative = slopes(H[k, j], problem.hidden_activation)
            rate = H_rate[k, j] + shift
            part += d_H[k, j] * second_derivative * rate * rate
            H_rate[k, j] = slope * rate
        total += float(part)

    rates = np.empty_like(outputs)
    second = np.empty_like(outputs)
    run(kernels.mix_rows, (V, H_rate, rates))
    run(kernels.mix_rows, (p_V, H, second))
    for m in range(len(V)):
        for j in range(H.shape[1]):
            rates[m, j] += second[m, j] + p_b_out[m]
    run(kernels.mix_rows, (p_V, H_rate, second))
    of_loss = problem.loss, outputs, problem.output_activation, d_outputs, rates, second
    return total + number_from(kernels.loss_curvature, of_loss)
