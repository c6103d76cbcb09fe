"""Equation 5 and Møller's SCG in plain float64 NumPy, as the papers give them."""

import numpy as np
from scipy.special import expit

ACTIVATIONS = {
    "logistic": (expit, lambda y: y * (1 - y)),
    "tanh": (np.tanh, lambda y: 1 - y * y),
    "linear": (lambda z: z, np.ones_like),
}


class Equation5:
    """θ is laid out as in `Network.theta`."""

    def __init__(self, X, y, h, lambda1, lambda2, hidden="tanh", output="logistic"):
        self.X, self.Y = np.asarray(X, float), np.eye(y.max() + 1)[y]
        self.h, self.lambda1, self.lambda2 = h, lambda1, lambda2
        self.hidden, self.output = ACTIVATIONS[hidden], ACTIVATIONS[output]

    def forward(self, theta):
        n, h, c = self.X.shape[1], self.h, self.Y.shape[1]
        alpha, W, b, V, b_out = np.split(theta, np.cumsum([n, h * n, h, c * h]))
        W, V = W.reshape(h, n), V.reshape(c, h)
        H = self.hidden[0](self.X @ (W * alpha**2).T + b)
        return alpha, W, V, H, self.output[0](H @ V.T + b_out)

    def value_and_gradient(self, theta):
        alpha, W, V, H, out = self.forward(theta)
        value = np.mean((out - self.Y) ** 2)
        value += self.lambda1 * np.mean(alpha**2) + self.lambda2 * np.mean(W**2)
        d_out = 2 * (out - self.Y) * self.output[1](out) / out.size
        d_Z = d_out @ V * self.hidden[1](H)
        d_U = d_Z.T @ self.X
        g_alpha = 2 * alpha * ((d_U * W).sum(axis=0) + self.lambda1 / alpha.size)
        g_W = d_U * alpha**2 + 2 * self.lambda2 * W / W.size
        parts = [g_alpha, g_W.ravel(), d_Z.sum(axis=0), (d_out.T @ H).ravel(), d_out.sum(axis=0)]
        return value, np.concatenate(parts)

    def value(self, theta):
        return self.value_and_gradient(theta)[0]


def numpy_scg(value_and_gradient, theta, steps):
    """Returns the objective after each step."""
    theta = np.asarray(theta, float)
    f, g = value_and_gradient(theta)
    p, damping, success, curve = -g, 1e-6, True, []
    for step in range(1, steps + 1):
        if success:
            if p @ g >= 0:
                p = -g
            length, mu = p @ p, -(p @ g)
            sigma = 1e-7 / np.sqrt(length)
            bend = p @ (value_and_gradient(theta + sigma * p)[1] - g) / sigma
        if bend + damping * length <= 0:
            damping = -2 * bend / length
        delta = bend + damping * length
        trial = theta + mu / delta * p
        f_new, g_new = value_and_gradient(trial)
        agreement = 2 * delta * (f - f_new) / mu**2
        if success := agreement >= 0:
            beta = g_new @ (g_new - g) / mu if step % len(p) else 0
            theta, f, g, p = trial, f_new, g_new, beta * p - g_new
        if agreement >= 0.75:
            damping /= 4
        elif agreement < 0.25:
            damping += delta * (1 - agreement) / length
        curve.append(f)
    return np.array(curve)
