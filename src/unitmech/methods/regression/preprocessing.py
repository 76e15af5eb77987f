"""Distinct rows, columns as values and ranks, and a scale for the outcome."""

from dataclasses import dataclass, field, replace

import numpy as np

from unitmech.errors import CellError
from unitmech.methods.scaling import Scaling
from unitmech.rows import Array, Rows

MOST_COPIES = 20_000
FEW_STEPS = 100
"""Outcomes that span no more of their smallest step are counts or ratings."""
LEAST_DISTINCT = 4
"""Fewer rows than this cannot predict one another."""

KNOTS = 65
REACH = 8.0
"""Values level off at this many spreads from the centre."""

SKEWED = 2.0
"""One half of the outcomes must be this many times as long as the other."""
OVERSHOOT = 0.3
_NORMAL_DECILE_RANGE = 2.56


@dataclass(frozen=True)
class DistinctRows:
    """Training rows in a form that depends neither on their order nor on how repeats are written.

    `source` gives, for each row as it was passed, its place in `rows`.
    """

    rows: Rows
    weight: Array
    source: Array

    @classmethod
    def of(cls, rows: Rows, weight: Array) -> "DistinctRows":
        """Equal rows merge and their weights add, or a twin would give a held-out row away."""
        table = np.column_stack([rows.evidence, rows.query, rows.y]) + 0.0
        keys = np.ascontiguousarray(table).view(f"V{table[0].nbytes}")[:, 0]
        _, first, source = np.unique(keys, return_index=True, return_inverse=True)
        if len(first) < 2:
            raise CellError("there is only 1 sample that differs from the rest. Give more rows.")
        # By value, not by bytes, so that a change of units keeps the order.
        order = np.lexsort(table[first].T[::-1])
        first, source = first[order], np.argsort(order)[source]
        merged = np.bincount(source, weight)
        copies = _copies(table[first], merged)
        starts = copies.cumsum() - copies
        return cls(
            rows.take(first.repeat(copies)), (merged / copies).repeat(copies), starts[source]
        )


def _copies(table: Array, weight: Array) -> Array:
    """Where inputs and outcomes both take few values, rows are equal by chance, and stay apart.

    Holding out all of them at once would leave only the rows that contradict them.
    """
    same = (table[1:, :-1] == table[:-1, :-1]).all(1)
    contested = np.r_[same, False] | np.r_[False, same]
    values = np.unique(table[:, -1])
    counts = np.ptp(values) <= FEW_STEPS * np.diff(values).min(initial=np.inf)
    few_outcomes = counts or len(values) <= len(table) / 2
    apart = few_outcomes & (contested | (contested.mean() > 0.5)) | (len(table) < LEAST_DISTINCT)
    if (weight % 1).any():
        return np.ones(len(table), int)
    return np.where(apart, np.ceil(weight * min(1, MOST_COPIES / weight.sum())), 1).astype(int)


@dataclass(frozen=True)
class Features:
    """Each column in two forms that need no scaling by the user: its value and its rank.

    `knots` and `ranks` are (columns, KNOTS). Tied values share their mean rank.
    """

    scaling: Scaling
    knots: Array
    ranks: Array
    thresholds: Array = field(default_factory=lambda: np.empty((0, 2)))
    """Each row is a column and a threshold, whose indicator is a further feature. Only models
    of format 1 have any."""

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
        return cls(Scaling(clipped.mean(0), spread), knots, ranks / (2 * len(matrix)))

    def linear(self, matrix: Array) -> Array:
        """What a mechanism takes as its query."""
        return self.scaling.clipped(REACH)(matrix)

    @property
    def sources(self) -> Array:
        """The column behind each feature: every column, then that of each threshold."""
        return np.r_[np.arange(len(self.knots)), self.thresholds[:, 0].astype(int)]

    def __call__(self, matrix: Array) -> Array:
        """float32 (rows, 2 * features): the values, then the ranks, which lie in (0, 1)."""
        columns, sources = len(self.knots), self.sources
        both = np.empty((len(matrix), 2, len(sources)), np.float32)
        both[:, 0, :columns] = REACH * np.tanh(self.scaling(matrix) / REACH)
        for column, (knots, ranks) in enumerate(zip(self.knots, self.ranks, strict=True)):
            both[:, 1, column] = np.interp(matrix[:, column], knots, ranks)
        passed = matrix[:, sources[columns:]] > self.thresholds[:, 1]
        both[:, 0, columns:], both[:, 1, columns:] = 2.0 * passed - 1, 0.25 + 0.5 * passed
        return both.reshape(len(matrix), -1)


def evenly(length: int, count: int) -> Array:
    """`count` evenly spaced indices, from the first to the last."""
    return np.linspace(0, length - 1, count).round().astype(int)


def standardise(outcome: Array) -> Scaling:
    """The median, and a spread that neither gross errors nor a heap of ties can move far."""
    scaling = Scaling.by_quartiles(outcome)
    gaps = abs(outcome - scaling.centre)
    wide = np.median(gaps[gaps > 0]) if gaps.any() else 0.0
    return Scaling(scaling.centre, np.asarray(max(scaling.spread, wide)))


@dataclass(frozen=True)
class Warp:
    """A nearly logarithmic scale for skewed outcomes, on which their regression is often simpler.

    A level is (asinh((outcome - origin) / width) - centre) / spread. On the way back, `gain` turns
    a median into a mean, and `ends` stop the exponential growth a little beyond the outcomes seen.
    """

    origin: float
    width: float
    centre: float
    spread: float
    ends: tuple[float, float]
    gain: float = 1.0

    @classmethod
    def for_skew(cls, outcome: Array, weight: Array) -> "Warp | None":
        """The warp that makes three quantiles evenly spaced, or None if they nearly are."""
        # Ties count less, or a heap of zeros would hide the skew of the rest.
        _, which, ties = np.unique(outcome, return_inverse=True, return_counts=True)
        counted = weight / np.sqrt(ties[which])
        marks = np.quantile(outcome, [0.1, 0.5, 0.9], weights=counted, method="inverted_cdf")
        below, above = np.diff(marks)
        if not 0 < SKEWED * min(below, above) < max(below, above):
            return None
        origin = marks[1] - below * above / (above - below)
        width = abs(marks - origin).min() / 2
        low, centre, high = np.arcsinh((marks - origin) / width)
        seen = np.arcsinh((outcome[weight >= weight.mean() / 20] - origin) / width)
        ends = seen.min() - OVERSHOOT, seen.max() + OVERSHOOT
        return cls(origin, width, centre, (high - low) / _NORMAL_DECILE_RANGE, ends)

    def __call__(self, outcome: Array) -> Array:
        return (np.arcsinh((outcome - self.origin) / self.width) - self.centre) / self.spread

    def back(self, level: Array) -> Array:
        return self.origin + self.gain * self.width * np.sinh(self._angle(level))

    def stretch(self, level: Array) -> Array:
        """The derivative of `back`."""
        return self.gain * self.width * self.spread * np.cosh(self._angle(level))

    def unbiased(self, level: Array, outcome: Array, weight: Array) -> "Warp":
        seen, fitted = (weight @ abs(each - self.origin) for each in (outcome, self.back(level)))
        return replace(self, gain=float(np.clip(seen / fitted, 0.5, 20)))

    def _angle(self, level: Array) -> Array:
        return (self.centre + self.spread * level).clip(*self.ends)
