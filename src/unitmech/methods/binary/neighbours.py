"""Donor weights that fall with the divergence between two beliefs."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from unitmech.methods.binary.donors import Family, Route, family_scale
from unitmech.rows import Array

_LOCATIONS, _DEVIATIONS = 64, 3
_BANDWIDTHS = np.geomspace(0.01, 1e4, 16)
_LEAST_POWER = -80

Belief = tuple[Array, Array] | Array
"""A location, then a scale."""


def divergence(first: Belief, second: Belief, family: Family) -> Array:
    """Bhattacharyya's, or for Cauchy laws the KL."""
    gap, product = (first[0] - second[0]) ** 2, first[1] * (2 * second[1])
    power = first[1] ** 2 + second[1] ** 2
    if family == "cauchy":
        return np.log((power + gap + product) / product / 2)
    return (gap / power / 2 + np.log(power / product)) / 2


@dataclass(frozen=True)
class Cells:
    """Donors of one fold whose beliefs nearly agree share a cell, and with it their mean belief.

    A query then costs the same however many donors there are. In a small fold each has its own.
    """

    of_donor: Array
    fold: Array
    count: Array
    location: Array
    deviation: Array
    mean: Array
    variance: Array
    """`mean` and `variance` are those of the cell's scores."""

    @classmethod
    def of(cls, location: Array, deviation: Array, fold: Array, scores: Array) -> Self:
        label = np.empty(len(fold), int)
        for own in (fold == value for value in range(fold.max() + 1)):
            label[own] = _round(location[own], deviation[own])
        key = label * (fold.max() + 1) + fold
        _, first, cell = np.unique(key, return_index=True, return_inverse=True)
        count = np.bincount(cell)
        means = [np.bincount(cell, part) / count for part in (location, deviation, scores)]
        variance = np.bincount(cell, (scores - means[2][cell]) ** 2) / count
        return cls(cell, fold[first], count, means[0], means[1], means[2], variance)


@dataclass(frozen=True)
class Neighbours(Route):
    """`w_j` is proportional to `exp(-D / bandwidth)`.

    D compares the unit with donor j under the readers that held j out.
    """

    cells: Cells
    family: Family
    bandwidth: float

    def weights(self, location: Array, deviation: Array) -> Array:
        weights = self._by_cell(location, deviation)
        return (weights / (self.cells.count @ weights)).T[:, self.cells.of_donor]

    def summarise(self, location: Array, deviation: Array) -> tuple[Array, Array, Array]:
        cells, weights = self.cells, self._by_cell(location, deviation)
        centre = np.average(cells.mean, weights=cells.count)
        mean = cells.mean - centre
        powers = cells.count * np.array([np.ones_like(mean), mean, mean**2 + cells.variance])
        mass, total = powers[:2] @ weights
        value = total / mass
        squares, first, second = powers @ np.square(weights, out=weights) / mass**2
        return centre + value, squares, (second - 2 * value * first + value**2 * squares).clip(0)

    @property
    def facts(self) -> dict[str, float]:
        return {"bandwidth": self.bandwidth}

    def _by_cell(self, location: Array, deviation: Array) -> Array:
        """(cells, units), not yet normalised."""
        cells = self.cells
        centre, unit = cells.location.mean(), cells.deviation.mean()

        def single(location: Array, deviation: Array) -> Array:
            # Divergences have no units. In these, the readers' own float32 suffices, and its
            # logarithm and exponential take a third of the time.
            belief = location - centre, family_scale(deviation, self.family)
            return (np.array(belief) / unit).astype(np.float32)

        units, donors = single(location.T, deviation.T), single(cells.location, cells.deviation)
        gaps = divergence(units.take(cells.fold, 1), donors[..., None], self.family)
        return _kernel(gaps - gaps.min(0), self.bandwidth).astype(float)


def choose_bandwidth(cells: Cells, family: Family) -> float:
    """The one under which the other cells of its fold best predict each cell's scores."""
    losses, folds = np.zeros(len(_BANDWIDTHS)), cells.fold.max() + 1
    for own in (cells.fold == fold for fold in range(folds)):
        count, mean = cells.count[own], cells.mean[own]
        location, scale = cells.location[own], family_scale(cells.deviation[own], family)
        gaps = divergence((location[:, None], scale[:, None]), (location, scale), family)
        np.fill_diagonal(gaps, np.inf)
        gaps -= gaps.min(1, keepdims=True)
        for place, bandwidth in enumerate(_BANDWIDTHS):
            weights = _kernel(gaps, bandwidth)
            losses[place] += count @ (mean - weights @ (count * mean) / (weights @ count)) ** 2
    # A query draws on every fold, and the best squared width falls as donors ** -0.4.
    return float(_BANDWIDTHS[losses.argmin()] * folds**-0.4)


def _kernel(gaps: Array, bandwidth: float) -> Array:
    """`gaps` are divergences less the nearest's. Both bounds keep float32 within its range."""
    power = gaps * -(1 / min(max(bandwidth, 1e-20), 1e20))
    return np.exp(power.clip(_LEAST_POWER, 0, out=power), out=power)


def _round(location: Array, deviation: Array) -> Array:
    rows = len(location)
    if rows <= _LOCATIONS * _DEVIATIONS:
        return np.arange(rows)
    # Half by rank and half by value, so that cells are narrow in the tails too.
    place = _ranks(location) + (location - location.min()) / (np.ptp(location) or 1)
    column = (place * _LOCATIONS / 2).astype(int)
    return column * _DEVIATIONS + (_ranks(deviation) * _DEVIATIONS).astype(int)


def _ranks(values: Array) -> Array:
    return np.argsort(np.argsort(values)) / len(values)
