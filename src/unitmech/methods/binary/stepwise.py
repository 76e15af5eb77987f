"""A stepwise search for the few products of steps, hinges and lines that explain an outcome.

The basis is that of multivariate adaptive regression splines (MARS), with steps added.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
from scipy.linalg import blas

from unitmech.rows import Array

Term = tuple[int, ...]
"""The factors of a product, sorted. The empty term is the constant."""

_KNOTS = 31
_STEEP = 1e6

_MAX_FACTORS = 4
_SHORTLIST = 120
_PARENTS_A_COLUMN = 6
_LINE_PARENTS = 24
_ARM_PRICE = 2.5
_DISCOUNT = 0.4
"""Terms first enter at this share of their price, so that one can displace a near copy."""
_MAX_ROWS = 16_000
_MAX_CELLS = 24_000_000

_MAX_CHOSEN = 96
_ROWS_A_TERM = 8
_COLLINEAR = 1e-3
"""A row cannot enter if the chosen ones leave less than this share of its variance."""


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


class Stepwise:
    """Stepwise least squares by the sweep operator.

    It chooses among the rows of `design`, which it centres in place. `outcome` is centred.
    """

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


class Dictionary:
    """The factors of some columns, each priced by the choices that it takes to name it.

    With `armed`, the last column is the treatment, whose two steps confine a term to one arm.
    No term of the column `level_only` is so confined.
    """

    def __init__(self, values: Array, armed: bool, level_only: int | None = None) -> None:
        self.factors = factors = Factors.of(values)
        self.level_only = set(np.flatnonzero(factors.column == level_only).tolist())
        size = np.bincount(factors.family)[factors.family]
        self.arms = np.flatnonzero(factors.column == len(values) - 1).tolist() if armed else []
        self.price = 2 * np.log(max(len(values), 4)) + 0.75 * np.log(size)
        self.price[self.arms] = _ARM_PRICE
        # Only some knots are screened. Chosen ones then move to their neighbours.
        place = np.arange(len(size)) - np.searchsorted(factors.family, factors.family)
        stride = np.clip(size // 6, 1, 4)
        self.screened = np.flatnonzero(place % stride == stride // 2)
        self.starts = np.flatnonzero(np.diff(factors.column[self.screened], prepend=-1))
        # Each column's places among the screened, padded by repeating its last.
        counts = np.diff(self.starts, append=len(self.screened))[:, None]
        self.rivals = self.starts[:, None] + np.arange(counts.max(initial=0)).clip(max=counts - 1)
        lines = np.flatnonzero(np.isinf(factors.floor))
        self.lines = dict(zip(factors.column[lines].tolist(), lines.tolist(), strict=True))

    def search(self, values: Array, outcome: Array, rounds: int) -> list[Term]:
        """The terms that pay their price on these rows, which must come in random order."""
        if not len(self.screened):
            return []
        rows = np.clip(_MAX_CELLS // len(self.screened), 1000, _MAX_ROWS)
        values, outcome = np.ascontiguousarray(values[:, :rows]), outcome[:rows]
        residual = outcome = (outcome - outcome.mean()).astype(np.float32)
        screen = _Screen(self, values)
        terms: list[Term] = []
        for _ in range(rounds):
            proposed = [*terms, *screen.extensions(terms, residual), *self._variants(terms)]
            if not (pool := [term for term in dict.fromkeys(proposed) if self._allows(term)]):
                break
            fit = self._select(pool, len(terms), values, outcome)
            terms = [pool[place] for place in np.flatnonzero(fit.inside)]
            before, residual = residual @ residual, fit.residual()
            if abs(before - residual @ residual) <= 4 * before / len(outcome):
                break
        return terms

    def shared(self, term: Term) -> Term:
        return tuple(factor for factor in term if factor not in self.arms)

    def _allows(self, term: Term) -> bool:
        return bool(term) and (self.level_only.isdisjoint(term) or term == self.shared(term))

    def _select(self, pool: list[Term], held: int, values: Array, outcome: Array) -> Stepwise:
        """Stepwise selection from `pool`, starting with its first `held` terms."""
        fit = Stepwise(self.factors.products(pool, values), outcome)
        for place in range(held):
            fit.toggle(place)
        owners = np.repeat(np.arange(len(pool)), [*map(len, pool)])
        costs = np.bincount(owners, self.price[[*chain(*pool)]])
        fit.settle(_DISCOUNT * costs)
        fit.settle(costs)
        return fit

    def _variants(self, terms: list[Term]) -> Iterator[Term]:
        """Each term with a factor dropped, with a knot moved, and confined to each arm."""
        family = self.factors.family
        for term in terms:
            for factor, rest in zip(term, _parts(term), strict=True):
                yield rest
                for near in (factor - 1, factor + 1):
                    if 0 <= near < len(family) and family[near] == family[factor]:
                        yield _times(rest, near)
            yield from (_times(self.shared(term), arm) for arm in self.arms)


class _Screen:
    """Scores every product of a parent term and a factor against a residual, by matrix products."""

    def __init__(self, dictionary: Dictionary, values: Array) -> None:
        self.dictionary, self.values = dictionary, values
        self.basis = dictionary.factors(dictionary.screened, values)
        self.squares = self.basis**2
        self.moments: dict[Term, tuple[Array, Array]] = {}

    def extensions(self, terms: list[Term], residual: Array) -> Iterator[Term]:
        parents, lines = self._parents(terms, residual), self.dictionary.lines
        for place, factor, column in self._shortlist(self._gains(parents, residual)):
            parent = parents[place]
            yield from (parent, _times(parent, factor), _times(parent, lines.get(column, factor)))

    def _shortlist(self, gains: Array) -> list[list[int]]:
        """The best products, each as its parent's place, its factor and that factor's column."""
        screened, starts = self.dictionary.screened, self.dictionary.starts
        worth = gains - self.dictionary.price[screened] / 2
        # One factor for each parent and column, and few parents a column, keep the list varied.
        best = np.maximum.reduceat(worth, starts, axis=1)
        if len(best) > _PARENTS_A_COLUMN:
            best[best < np.sort(best, axis=0)[-_PARENTS_A_COLUMN]] = -np.inf
        leading = np.argsort(-best, axis=None)[: min(_SHORTLIST, (best > 1).sum())]
        parents, groups = np.divmod(leading, len(starts))
        rivals = self.dictionary.rivals[groups]
        factors = screened[starts[groups] + worth[parents[:, None], rivals].argmax(1)]
        return np.column_stack([parents, factors, self.dictionary.factors.column[factors]]).tolist()

    def _lines(self, residual: Array) -> list[int]:
        """Parents for interactions with no main effect, which show only in the residual's size."""
        columns, lines = list(self.dictionary.lines), list(self.dictionary.lines.values())
        signs = abs(self.values[columns]) @ (abs(residual) - abs(residual).mean())
        return [lines[place] for place in np.argsort(-signs)[:_LINE_PARENTS]]

    def _parents(self, terms: list[Term], residual: Array) -> list[Term]:
        used = (factor for term in terms for factor in term)
        singles = [*self.dictionary.arms, *used, *self._lines(residual)]
        parts = (part for term in terms for part in _parts(term))
        found = dict.fromkeys([(), *((factor,) for factor in singles), *terms, *parts])
        return [parent for parent in found if len(parent) < _MAX_FACTORS]

    def _gains(self, parents: list[Term], residual: Array) -> Array:
        """Each product's F statistic given its parent alone, (parents, screened factors)."""
        columns = self.dictionary.factors.products(parents, self.values)
        if new := [place for place, parent in enumerate(parents) if parent not in self.moments]:
            weights = columns[new] ** 2
            mass = weights.sum(1, keepdims=True) + 1e-9
            centre, power = weights @ self.basis.T / mass, weights @ self.squares.T
            spread = 1.001 * power - mass * centre**2 + 1e-3
            self.moments |= {parents[place]: (centre[i], spread[i]) for i, place in enumerate(new)}
        centre, spread = np.array([self.moments[parent] for parent in parents]).swapaxes(0, 1)
        columns *= residual
        covariance = columns @ self.basis.T - centre * columns.sum(1, keepdims=True)
        return covariance**2 / spread / (residual.var() + 1e-12)


def _parts(term: Term) -> Iterator[Term]:
    return (term[:place] + term[place + 1 :] for place in range(len(term)))


def _times(term: Term, factor: int) -> Term:
    return tuple(sorted((*term, factor)))
