"""Columns of whole numbers that are codes for categories, as a clinic's number is."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from scipy.special import fdtrc
from scipy.stats import rankdata

from unitmech.rows import Array

_LEAST_ROWS = 3
_MOST_LEVELS = 256
_MOST_CELLS = 20_000_000
_LEVELS_A_KNOT = 4
_SIGNIFICANT = 0.01
"""Shared among the columns and the targets that are tested."""


@dataclass(frozen=True)
class Codes:
    """Adds an indicator for each common level of some columns. They stay as numbers too."""

    columns: list[int] = field(default_factory=list)
    levels: list[Array] = field(default_factory=list)

    @classmethod
    def find(cls, evidence: Array, targets: list[Array]) -> Self:
        """The columns along which some target's mean jumps more than a smooth trend allows.

        A target may be NaN where it is unknown.
        """
        most = min(_MOST_LEVELS, _MOST_CELLS // len(evidence))
        found = {column: _levels(values, most) for column, values in enumerate(evidence.T)}
        found = {column: levels for column, levels in found.items() if len(levels) > 2}
        ranks = [rankdata(target, nan_policy="omit") for target in targets] if found else []
        bar = _SIGNIFICANT / max(1, len(found) * len(ranks))
        rough = [
            column
            for column, levels in found.items()
            if any(_smooth(evidence[:, column], levels, target) < bar for target in ranks)
        ]
        return cls(rough, [found[column] for column in rough])

    @property
    def sources(self) -> list[int]:
        """For each added column, the one that it came from."""
        return np.repeat(self.columns, [*map(len, self.levels)]).tolist()

    def __call__(self, evidence: Array) -> Array:
        pairs = zip(self.columns, self.levels, strict=True)
        added = [evidence[:, [column]] == levels for column, levels in pairs]
        return np.hstack([evidence, *added]) if added else evidence


def _levels(values: Array, most: int) -> Array:
    """The commonest, if the values are whole and most of them repeat."""
    if (values % 1).any():
        return np.empty(0)
    levels, counts = np.unique(values, return_counts=True)
    common = np.argsort(-counts, kind="stable")[: min(most, np.sum(counts >= _LEAST_ROWS))]
    return np.sort(levels[common]) if counts[common].sum() > len(values) / 2 else np.empty(0)


def _smooth(values: Array, levels: Array, target: Array) -> float:
    """The p-value of the F test of a linear spline against one mean for each level."""
    rows = np.isin(values, levels) & ~np.isnan(target)
    seen, level, count = np.unique(values[rows], return_inverse=True, return_counts=True)
    means, knots = np.bincount(level, target[rows]) / count, 2 + len(seen) // _LEVELS_A_KNOT
    within = np.sum((target[rows] - means[level]) ** 2)
    if len(seen) <= knots or len(level) <= len(seen) or np.ptp(means) == 0:
        return 1.0
    places = np.linspace(0, knots - 1, len(seen))
    spline = (1 - abs(places[:, None] - np.arange(knots))).clip(0) * np.sqrt(count)[:, None]
    between = np.linalg.lstsq(spline, means * np.sqrt(count))[1].sum()
    above, below = len(seen) - knots, len(level) - len(seen)
    return float(fdtrc(above, below, between / above / (within / below + 1e-9)))
