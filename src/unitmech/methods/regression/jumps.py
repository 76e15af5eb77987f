"""Finds the thresholds at which an outcome jumps. A smooth surface can only blur them."""

import numpy as np

from unitmech.rows import Array

MOST = 16
MANY_VALUES = 16
"""The ramps of a column with no more values than this can follow any step by themselves."""


def find_jumps(matrix: Array, residual: Array, seed: int) -> Array:
    """(jumps, 2): a column and a threshold, for each place where held-out residuals change sign.

    A blurred step leaves residuals of one sign just below it, and of the other just above.
    `residual` is in units of its own scale.
    """
    rows, columns = matrix.shape
    window = int(np.clip(rows // 40, 8, 200))
    clipped = residual.clip(-3, 3)
    if rows < 8 * window or not clipped.std():
        return np.empty((0, 2))
    # Tied values must come in an order that says nothing of the other columns.
    shuffled = np.random.default_rng([seed, 5]).permutation(rows)
    clipped = clipped[shuffled] / clipped.std()
    least = np.sqrt(2 * np.log(rows * columns))
    found = [
        (score, column, threshold)
        for column in range(columns)
        for score, threshold in _scan(matrix[shuffled, column], clipped, window, least)
    ]
    return np.reshape(sorted(found, reverse=True)[:MOST], (-1, 3))[:, 1:]


def _scan(values: Array, residual: Array, window: int, least: float) -> list[tuple[float, float]]:
    """The standard scores above `least`, and their thresholds, with their echoes left out."""
    order = np.argsort(values, kind="stable")
    values, taper = values[order], np.arange(1, window + 1)
    if np.count_nonzero(np.diff(values)) < MANY_VALUES:
        return []
    tooth = np.r_[-taper, taper[::-1]]
    scores = abs(np.correlate(residual[order], tooth / np.linalg.norm(tooth)))
    below, above = values[window - 1 : -window], values[window : 1 - window]
    scores[below == above] = 0
    found: list[tuple[float, float]] = []
    while scores[best := int(scores.argmax())] > least and len(found) < MOST:
        found.append((float(scores[best]), float(below[best] / 2 + above[best] / 2)))
        scores[max(0, best - 3 * window) : best + 3 * window] = 0
    return found
