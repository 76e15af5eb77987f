"""A search for the few products of steps, hinges and lines that explain an outcome."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from unitmech.methods.binary.factors import Factors, Term
from unitmech.methods.binary.stepwise import Stepwise
from unitmech.rows import Array

_MAX_FACTORS = 4
_SHORTLIST = 120
_PARENTS_A_COLUMN = 6
_LINE_PARENTS = 24
_ARM_PRICE = 2.5
_DISCOUNT = 0.4
"""Terms first enter at this share of their price, so that one can displace a near copy."""
_MAX_ROWS = 16_000
_MAX_CELLS = 24_000_000


class Dictionary:
    """The factors of some columns, each priced by the choices that it takes to name it.

    With `armed`, the last column is the treatment, whose two steps confine a term to one arm.
    """

    def __init__(self, values: Array, armed: bool) -> None:
        self.factors = factors = Factors.of(values)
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
            if not (pool := [term for term in dict.fromkeys(proposed) if term]):
                break
            fit = self._select(pool, len(terms), values, outcome)
            terms = [pool[place] for place in np.flatnonzero(fit.inside)]
            before, residual = residual @ residual, fit.residual()
            if abs(before - residual @ residual) <= 4 * before / len(outcome):
                break
        return terms

    def shared(self, term: Term) -> Term:
        return tuple(factor for factor in term if factor not in self.arms)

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
