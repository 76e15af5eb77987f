"""Finds small groups of rows whose outcomes are extreme but real.

Bad labels strike rows alike. So if doubted labels fill a box of the columns, and all miss on one
side, they are a subgroup that the first fit gave up on.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.stats import binom
from sklearn.tree import DecisionTreeRegressor

from unitmech.rows import Array

LEAST_ROWS = 5
LEAST_SHARE = 0.6
DEPTH = 3
FALSE_ALARM = 0.01
SEARCHED_ROWS = 20_000

Wall = tuple[int, float]


@dataclass(frozen=True)
class Pockets:
    """`vouched` marks the rows to trust. Each row of `walls` is a column and a threshold."""

    vouched: Array
    walls: Array


def find_pockets(matrix: Array, residual: Array, trust: Array) -> Pockets:
    side = np.sign(residual) * (trust < 0.5)
    vouched = np.zeros(len(side), bool)
    walls: set[Wall] = set()
    if np.count_nonzero(side) >= LEAST_ROWS:
        for rows, path in _search(matrix, side):
            vouched[rows] = True
            walls.update(path)
    return Pockets(vouched, np.reshape(sorted(walls), (-1, 2)))


def _search(matrix: Array, side: Array) -> Iterator[tuple[Array, tuple[Wall, ...]]]:
    """Walks down a tree's boxes. Gives each pocket's doubted rows, and the walls around it."""
    ranks, stride = _dense_ranks(matrix), math.ceil(len(side) / SEARCHED_ROWS)
    tree = DecisionTreeRegressor(max_depth=DEPTH, min_samples_leaf=LEAST_ROWS, random_state=0)
    nodes = tree.fit(ranks[::stride], side[::stride]).tree_
    boxes: list[tuple[int, Array, tuple[Wall, ...]]] = [(0, np.arange(len(side)), ())]
    while boxes:
        node, rows, path = boxes.pop()
        agreeing = rows[side[rows] == (np.sign(side[rows].sum()) or 1)]
        if path and _beyond_chance(agreeing, len(rows), side, len(path) * np.log(matrix.size)):
            yield agreeing, path
        elif (column := nodes.feature[node]) >= 0:
            below = ranks[rows, column] <= nodes.threshold[node]
            left, right = rows[below], rows[~below]
            wall = column, matrix[left, column].max() / 2 + matrix[right, column].min() / 2
            boxes.append((nodes.children_left[node], left, (*path, wall)))
            boxes.append((nodes.children_right[node], right, (*path, wall)))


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
