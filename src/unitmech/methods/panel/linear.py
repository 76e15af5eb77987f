"""The linear mixed model: a random polynomial in time for each unit, about penalised splines."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import legendre

from unitmech.methods.gaussian import FREE
from unitmech.methods.panel.likelihood import Events
from unitmech.methods.panel.variance import Components
from unitmech.methods.parallel import map_chunks
from unitmech.rows import Array

KNOTS = 6
DAMPING = 0.5
"""The share of a spline's last change of slope that goes on beyond the values seen."""
MOST_LEVELS = 64
MOST_TERMS = 256
"""Of splines and indicators, for the evidence and for the query."""


@dataclass(frozen=True)
class SplineBasis:
    """Some columns, then hinges at their knots, then an indicator for each level of some."""

    limits: Array
    """The least and the greatest value seen in each column."""
    hinged: Array
    knots: Array
    levelled: Array
    levels: Array

    @classmethod
    def of(cls, values: Array, plain: bool) -> "SplineBasis":
        """A column has levels if its values are few and recur, as years and schools' sizes do."""
        distinct = {} if plain else dict(enumerate(np.unique(column) for column in values.T))
        curved = {place: own for place, own in distinct.items() if len(own) > 3}
        count = min(KNOTS, MOST_TERMS // max(len(curved), 1))
        shares = np.arange(1, count + 1) / (count + 1)
        hinges = [
            (place, knot)
            for place, own in curved.items()
            for knot in np.unique(np.quantile(own[1:-1], shares, method="nearest"))
        ]
        levels: list[tuple[int, float]] = []
        for place, own in distinct.items():
            room = min(MOST_LEVELS, len(values) / 3, MOST_TERMS - len(hinges) - len(levels))
            levels += [(place, level) for level in own] if 2 < len(own) <= room else []
        (hinged, knots), (levelled, taken) = (np.reshape(p, (-1, 2)).T for p in (hinges, levels))
        limits = np.stack([values.min(0), values.max(0)])
        return cls(limits, hinged.astype(int), knots, levelled.astype(int), taken)

    def __call__(self, values: Array) -> Array:
        """A column of ones comes first."""
        damped = DAMPING * values + (1 - DAMPING) * values.clip(*self.limits)
        beyond = damped[:, self.hinged] - self.knots
        # Each hinge opens away from the centre, where it resembles its column least.
        hinges = np.where(self.knots < 0, -beyond, beyond).clip(0)
        indicators = abs(values[:, self.levelled] - self.levels) < 1e-9
        return np.concatenate([np.ones((len(values), 1)), values, hinges, indicators], axis=1)

    @property
    def groups(self) -> Array:
        """Which terms share a prior variance: all plain columns, and one column's of each kind."""
        plain = np.zeros(self.limits.shape[1], int)
        return np.concatenate([[FREE], plain, 1 + self.hinged, 1 + len(plain) + self.levelled])


@dataclass(frozen=True)
class MixedModel:
    """If it is `timed`, time is the query's first column."""

    timed: bool
    serial: bool
    query_basis: SplineBasis
    evidence_basis: SplineBasis
    weights: Array
    """Of the query's terms, and then of the evidence's for each of the `lines`."""
    components: Components
    """It mixes an intercept, a slope and perhaps higher polynomials into the random effects."""

    @property
    def lines(self) -> int:
        """How many of the polynomials have a coefficient that depends on the evidence."""
        room = MOST_TERMS // len(self.evidence_basis.groups)
        return min(self.components.mixing.shape[1], max(2, room))

    def polynomials(self, query: Array) -> Array:
        """(polynomials, events): ones, then the query's first column, and then curves in it."""
        ones, count = np.ones((1, len(query))), self.components.mixing.shape[1]
        if count <= 2:
            return np.concatenate([ones, query.T[: count - 1]])
        within = np.interp(query[:, 0], self.query_basis.limits[:, 0], [-1, 1])
        return np.concatenate([ones, query.T[:1], legendre.legvander(within, count - 1).T[2:]])

    def drift(self, query: Array) -> Array:
        """The loading of one more coordinate: a change of slope, beyond the times of the fit."""
        time = query[:, 0]
        return self._slope_spread * (time - time.clip(*self.query_basis.limits[:, 0]))

    @cached_property
    def _slope_spread(self) -> float:
        """How far the slopes of the mean and of units' curves stray from their averages in time."""
        query = np.zeros((KNOTS + 2, self.query_basis.limits.shape[1]))
        first, last = self.query_basis.limits[:, 0]
        query[:, 0], step = np.linspace(first, last, len(query), retstep=True)
        flat = np.zeros(len(query), int)
        series = self.components(self.series(np.zeros((1, self.lines)), flat, query, flat))
        slopes = np.diff(np.vstack([series.mean, series.loadings])) / (step or 1)
        return float(np.sqrt(slopes.var(1).sum()))

    def trend(self, evidence: Array) -> Array:
        """The prior mean of each unit's intercept, its slope, and so on."""
        terms = self.evidence_basis(evidence)[:, 1:]
        count = self.lines * terms.shape[1]
        return terms @ self.weights[len(self.weights) - count :].reshape(self.lines, -1).T

    def series(self, trend: Array, unit: Array, query: Array, outcome: Array) -> Events:
        """Before the variance components are applied."""

        def shared(part: Array) -> list[Array]:
            terms = self.query_basis(part)
            return [terms @ self.weights[: terms.shape[1]]]

        ones, loadings = np.ones(len(unit)), self.polynomials(query)
        mean = map_chunks(shared, query)[0] + (trend[unit].T * loadings[: self.lines]).sum(0)
        time = query[:, 0] if self.timed else ones
        return Events(unit, time, outcome, mean, loadings, self.serial * ones, ones)
