"""Steps, hinges and lines of single columns, and their products."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from unitmech.rows import Array

Term = tuple[int, ...]
"""The factors of a product, sorted. The empty term is the constant."""

_KNOTS = 31
_STEEP = 1e6


@dataclass(frozen=True)
class Factors:
    """Each is `clip(slope * (x[column] - knot), floor, ceiling)`.

    A family is those of one column and shape. They lie side by side, in the order of their knots.
    Values are laid out as (columns, rows), in float32.
    """

    family: Array
    column: Array
    knot: Array
    slope: Array
    floor: Array
    ceiling: Array

    @classmethod
    def of(cls, values: Array) -> Self:
        families = [
            (column, knots, shape)
            for column, ordered in enumerate(np.sort(values))
            for knots, shape in _shapes(ordered)
        ]
        parts = [
            (family, column, knot, *shape)
            for family, (column, knots, shape) in enumerate(families)
            for knot in knots
        ]
        family, column, *rest = np.array(parts, np.float32).reshape(-1, 6).T
        return cls(family.astype(int), column.astype(int), *rest)

    def __call__(self, chosen: Array, values: Array) -> Array:
        """(chosen, rows)."""
        found = values[self.column[chosen]]
        found -= self.knot[chosen, None]
        found *= self.slope[chosen, None]
        np.maximum(found, self.floor[chosen, None], out=found)
        return np.minimum(found, self.ceiling[chosen, None], out=found)

    def products(self, terms: Sequence[Term], values: Array) -> Array:
        """(terms, rows)."""
        used = list(set().union(*terms))
        table = dict(zip(used, self(np.array(used, int), values), strict=True))
        found = np.empty((len(terms), values.shape[1]), values.dtype)
        for row, term in zip(found, terms, strict=True):
            if len(term) < 2:
                row[:] = table[term[0]] if term else 1
                continue
            np.multiply(table[term[0]], table[term[1]], out=row)
            for factor in term[2:]:
                row *= table[factor]
        return found


@dataclass(frozen=True)
class Products:
    """Some terms as standardised features, held within the range that training rows gave them.

    A product of two outlying values would otherwise swamp a prediction.
    """

    factors: Factors
    terms: list[Term]
    low: Array
    high: Array
    centre: Array
    spread: Array

    @classmethod
    def of(cls, factors: Factors, terms: list[Term], values: Array) -> Self:
        found = factors.products(terms, values)
        return cls(factors, terms, found.min(1), found.max(1), found.mean(1), found.std(1) + 1e-6)

    def __call__(self, values: Array) -> Array:
        """From (columns, ...) to (terms, ...)."""
        found = self.factors.products(self.terms, values.reshape(len(values), -1))
        found.clip(self.low[:, None], self.high[:, None], out=found)
        found -= self.centre[:, None]
        found /= self.spread[:, None]
        return found.reshape(len(found), *values.shape[1:])


def _shapes(ordered: Array) -> Iterator[tuple[Array, tuple[float, float, float]]]:
    distinct = np.unique(ordered)
    if len(distinct) < 2:
        return
    shares = np.arange(1, _KNOTS + 1) / (_KNOTS + 1)
    places = np.searchsorted(distinct, ordered[(shares * len(ordered)).astype(int)])
    places = np.unique(places.clip(0, len(distinct) - 2))
    knots = (distinct[places] + distinct[places + 1]) / 2
    yield from ((knots, (sign * _STEEP, 0, 1)) for sign in (1, -1))
    if len(distinct) > 2:
        yield np.zeros(1), (1, -np.inf, np.inf)
    if len(knots) > 3:
        yield from ((knots[1:-1], (sign, 0, np.inf)) for sign in (1, -1))
