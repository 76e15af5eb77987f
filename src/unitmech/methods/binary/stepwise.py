"""Stepwise least squares by the sweep operator."""

import numpy as np
from scipy.linalg import blas

from unitmech.rows import Array

_MAX_CHOSEN = 96
_ROWS_A_TERM = 8
_COLLINEAR = 1e-3
"""A row cannot enter if the chosen ones leave less than this share of its variance."""


class Stepwise:
    """Chooses among the rows of `design`, which it centres in place. `outcome` is centred."""

    def __init__(self, design: Array, outcome: Array) -> None:
        design -= design.mean(1, keepdims=True)
        self.design, self.outcome = design, outcome
        both = np.vstack([design, outcome])
        # It is symmetric, and its transpose has the layout that BLAS updates in place.
        self.swept = (both @ both.T).astype(float).T
        self.norms = np.sqrt(self.swept.diagonal()) + 1e-6
        self.swept /= self.norms
        self.swept /= self.norms[:, None]
        # The products were summed in float32; the ridge outweighs their rounding.
        self.swept[np.diag_indices(len(both))] += 1e-5
        self.inside = np.zeros(len(design), bool)

    def toggle(self, place: int) -> None:
        pivot, column = self.swept[place, place], self.swept[:, place].copy()
        self.swept = blas.dger(-1 / pivot, column, column, a=self.swept, overwrite_a=True)
        self.swept[place] = self.swept[:, place] = column / abs(pivot)
        self.swept[place, place] = -1 / pivot
        self.inside[place] = not self.inside[place]

    def settle(self, costs: Array) -> None:
        """Add and drop rows until each one inside, and none outside, has an F above its cost."""
        rows = len(self.outcome)
        most = min(_MAX_CHOSEN, rows // _ROWS_A_TERM)
        for _ in range(2 * _MAX_CHOSEN):
            swept, chosen = self.swept, np.count_nonzero(self.inside)
            pivots = swept.diagonal()[:-1]
            statistic = swept[:-1, -1] ** 2 / abs(pivots) * (rows - chosen) / swept[-1, -1]
            profit = np.where(self.inside, costs - statistic, statistic - costs)
            profit[~self.inside & (chosen >= most or pivots < _COLLINEAR)] = 0
            if profit[best := int(profit.argmax())] <= 1e-6:
                return
            self.toggle(best)

    def residual(self) -> Array:
        weights = (self.swept[:-1, -1] * self.norms[-1] / self.norms[:-1])[self.inside]
        return self.outcome - weights.astype(np.float32) @ self.design[self.inside]
