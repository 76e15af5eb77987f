"""Each column in two forms that need no scaling by the user: its value and its rank."""

from dataclasses import dataclass, field

import numpy as np

from unitmech.rows import Array

KNOTS = 65
REACH = 8.0
"""Values level off at this many spreads from the centre."""


@dataclass(frozen=True)
class Features:
    """`knots` and `ranks` are (columns, KNOTS). Tied values share their mean rank."""

    centre: Array
    spread: Array
    knots: Array
    ranks: Array
    jumps: Array = field(default_factory=lambda: np.empty((0, 2)))
    """Each row is a column and a threshold, whose indicator is a further feature."""

    @classmethod
    def fit(cls, matrix: Array) -> "Features":
        ordered = np.sort(matrix, axis=0).T
        knots = ordered[:, evenly(len(matrix), KNOTS)]
        ranks = np.empty_like(knots)
        for rank, column, own in zip(ranks, ordered, knots, strict=True):
            rank[:] = column.searchsorted(own, "left") + column.searchsorted(own, "right")
        # One wild entry must not flatten the rest, so the spread is that of clipped values.
        low, high = knots[:, 3], knots[:, -4]
        margin = np.where(high > low, high - low, np.inf)
        clipped = matrix.clip(low - margin, high + margin)
        span = np.ptp(clipped, axis=0)
        spread = span * ((clipped - low) / np.where(span > 0, span, 1)).std(0)
        # An infinite spread silences a column that training never saw vary.
        spread = np.where(span > 0, spread, np.inf)
        return cls(clipped.mean(0), spread, knots, ranks / (2 * len(matrix)))

    def linear(self, matrix: Array) -> Array:
        """What a mechanism takes as its query."""
        return ((matrix - self.centre) / self.spread).clip(-REACH, REACH)

    @property
    def sources(self) -> Array:
        """The column behind each feature: every column, then that of each jump."""
        return np.r_[np.arange(len(self.centre)), self.jumps[:, 0].astype(int)]

    def __call__(self, matrix: Array) -> Array:
        """float32 (rows, 2 * features): the values, then the ranks, which lie in (0, 1)."""
        columns, sources = len(self.centre), self.sources
        both = np.empty((len(matrix), 2, len(sources)), np.float32)
        both[:, 0, :columns] = REACH * np.tanh((matrix - self.centre) / self.spread / REACH)
        for column, (knots, ranks) in enumerate(zip(self.knots, self.ranks, strict=True)):
            both[:, 1, column] = np.interp(matrix[:, column], knots, ranks)
        passed = matrix[:, sources[columns:]] > self.jumps[:, 1]
        both[:, 0, columns:], both[:, 1, columns:] = 2.0 * passed - 1, 0.25 + 0.5 * passed
        return both.reshape(len(matrix), -1)


def evenly(length: int, count: int) -> Array:
    """`count` evenly spaced indices, from the first to the last."""
    return np.linspace(0, length - 1, count).round().astype(int)


def side_by_side(left: Array, right: Array) -> Array:
    """Two results of `Features`, as one."""
    (values, ranks), (more_values, more_ranks) = np.hsplit(left, 2), np.hsplit(right, 2)
    return np.hstack([values, more_values, ranks, more_ranks])
