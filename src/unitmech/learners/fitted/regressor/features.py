"""Each column in two forms that need no scaling by the user: its value and its rank."""

from dataclasses import dataclass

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

    @classmethod
    def fit(cls, matrix: Array) -> "Features":
        ordered = np.sort(matrix, axis=0).T
        knots = ordered[:, np.linspace(0, len(matrix) - 1, KNOTS).round().astype(int)]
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

    def __call__(self, matrix: Array) -> Array:
        """float32 (rows, 2 * columns): the values, then the ranks, which lie in (0, 1)."""
        both = np.empty((len(matrix), 2 * len(self.centre)), np.float32)
        both[:, : len(self.centre)] = REACH * np.tanh((matrix - self.centre) / self.spread / REACH)
        for column, (knots, ranks) in enumerate(zip(self.knots, self.ranks, strict=True)):
            both[:, len(self.centre) + column] = np.interp(matrix[:, column], knots, ranks)
        return both
