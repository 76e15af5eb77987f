"""Simulated tables that played no part in choosing any default."""

from typing import NamedTuple

import numpy as np

COLUMNS = 12
DOSES = np.linspace(4, 46, 16)


class Sample(NamedTuple):
    X: np.ndarray
    treatment: np.ndarray | None
    outcome: np.ndarray
    truth: np.ndarray
    """Each row's mean, its effect, or its curve at `DOSES`."""


def regression(rows, seed=0):
    rng = np.random.default_rng([rows, seed])
    X = rng.normal(size=(rows, COLUMNS))
    a, b, c, d, e = X.T[:5]
    mean = 2 * np.tanh(a * b) + np.cos(1.5 * c) + np.maximum(d, 0) + 0.5 * e
    return Sample(X, None, rng.normal(mean, 0.5), mean)


def binary(rows, seed=0):
    X, _, level, _ = regression(rows, seed)
    rng = np.random.default_rng([rows, seed, 1])
    treated = (rng.random(rows) < 0.5 + 0.3 * np.tanh(X[:, 3] - X[:, 4])).astype(int)
    effect = 1 + np.sin(X[:, 4]) + 0.5 * (X[:, 5] > 0.5)
    return Sample(X, treated, level + treated * effect, effect)


def dose(rows, seed=0):
    """A damped wave whose period differs by unit."""
    rng = np.random.default_rng([rows, seed])
    X = rng.normal(size=(rows, COLUMNS))
    doses = 50 * rng.beta(np.exp(0.5 + 0.3 * X[:, 0]), np.exp(0.5 - 0.3 * X[:, 1]))
    a, b, c, d = X.T[:4, :, None]

    def mean(at):
        return a - 0.5 * np.abs(d) + (3 + b) * np.exp(-at / 40) * np.cos(at / (6 + np.tanh(c)))

    return Sample(X, doses, rng.normal(mean(doses[:, None])[:, 0], 0.5), mean(DOSES))
