"""Thresholds that a smooth regression can only blur: change points, and small subgroups."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.stats import binom
from sklearn.tree import DecisionTreeRegressor

from unitmech.rows import Array

MOST_CHANGE_POINTS = 16
MANY_VALUES = 16
"""The ramps of a column with no more values than this can follow any step by themselves."""

LEAST_ROWS = 5
LEAST_SHARE = 0.6
DEPTH = 3
FALSE_ALARM = 0.01
SEARCHED_ROWS = 20_000

Split = tuple[int, float]


def find_change_points(matrix: Array, residual: Array, seed: int) -> Array:
    """Rows of a column and a threshold, for each place where held-out residuals change sign.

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
    return np.reshape(sorted(found, reverse=True)[:MOST_CHANGE_POINTS], (-1, 3))[:, 1:]


def _scan(values: Array, residual: Array, window: int, least: float) -> list[tuple[float, float]]:
    """The standard scores above `least`, and their thresholds, with their echoes left out."""
    order = np.argsort(values, kind="stable")
    values, taper = values[order], np.arange(1, window + 1)
    if np.count_nonzero(np.diff(values)) < MANY_VALUES:
        return []
    contrast = np.r_[-taper, taper[::-1]]
    scores = abs(np.correlate(residual[order], contrast / np.linalg.norm(contrast)))
    below, above = values[window - 1 : -window], values[window : 1 - window]
    scores[below == above] = 0
    found: list[tuple[float, float]] = []
    while scores[best := int(scores.argmax())] > least and len(found) < MOST_CHANGE_POINTS:
        found.append((float(scores[best]), float(below[best] / 2 + above[best] / 2)))
        scores[max(0, best - 3 * window) : best + 3 * window] = 0
    return found


@dataclass(frozen=True)
class Subgroups:
    """`trusted` marks the rows to trust. Each row of `splits` is a column and a threshold."""

    trusted: Array
    splits: Array


def find_subgroups(matrix: Array, residual: Array, trust: Array) -> Subgroups:
    """Small groups of rows whose outcomes are extreme but real.

    Bad labels strike rows alike. So if doubted labels fill a box of the columns, and all miss on
    one side, they are a subgroup that the first fit gave up on.
    """
    side = np.sign(residual) * (trust < 0.5)
    trusted = np.zeros(len(side), bool)
    splits: set[Split] = set()
    if np.count_nonzero(side) >= LEAST_ROWS:
        for rows, path in _search(matrix, side):
            trusted[rows] = True
            splits.update(path)
    return Subgroups(trusted, np.reshape(sorted(splits), (-1, 2)))


def _search(matrix: Array, side: Array) -> Iterator[tuple[Array, tuple[Split, ...]]]:
    """Walks down a tree's boxes. Gives each subgroup's doubted rows, and its box's splits."""
    ranks, stride = _dense_ranks(matrix), math.ceil(len(side) / SEARCHED_ROWS)
    tree = DecisionTreeRegressor(max_depth=DEPTH, min_samples_leaf=LEAST_ROWS, random_state=0)
    nodes = tree.fit(ranks[::stride], side[::stride]).tree_
    boxes: list[tuple[int, Array, tuple[Split, ...]]] = [(0, np.arange(len(side)), ())]
    while boxes:
        node, rows, path = boxes.pop()
        agreeing = rows[side[rows] == (np.sign(side[rows].sum()) or 1)]
        if path and _beyond_chance(agreeing, len(rows), side, len(path) * np.log(matrix.size)):
            yield agreeing, path
        elif (column := nodes.feature[node]) >= 0:
            below = ranks[rows, column] <= nodes.threshold[node]
            left, right = rows[below], rows[~below]
            split = column, matrix[left, column].max() / 2 + matrix[right, column].min() / 2
            boxes.append((nodes.children_left[node], left, (*path, split)))
            boxes.append((nodes.children_right[node], right, (*path, split)))


def _dense_ranks(matrix: Array) -> Array:
    """The tree works in single precision, which must not merge a column's values."""
    ranks = [np.unique(column, return_inverse=True)[1] for column in matrix.T]
    return np.column_stack(ranks).astype(np.float32)


def _beyond_chance(agreeing: Array, rows: int, side: Array, log_boxes: float) -> bool:
    """A binomial test against that side's overall rate, corrected for every box of this depth."""
    if len(agreeing) < max(LEAST_ROWS, LEAST_SHARE * rows):
        return False
    rate = np.mean(side == side[agreeing[0]])
    return bool(binom.logsf(len(agreeing) - 1, rows, rate) + log_boxes < np.log(FALSE_ALARM))
