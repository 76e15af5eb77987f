"""A belief whose outcome has a law of any shape at each query."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from unitmech.laws.base import Law
from unitmech.laws.beliefs.base import Belief
from unitmech.laws.mixture import Mixture
from unitmech.laws.simple import gaussian
from unitmech.laws.transformed import Transformed
from unitmech.rows import Array

_SCORES = np.linspace(-7.5, 7.5, 601)
_FARTHEST_CAUCHY_SCORE = 3.7
"""One in 10,000. A Cauchy value further out is too rare for the update's draws to reach."""


@dataclass(frozen=True, eq=False, repr=False)
class CopulaBelief(Belief):
    """The coordinates and the event noise decide the outcome's rank, and `laws` gives its value.

    Before any update, `ranks` answers every query with the standard law of index `alpha`: normal
    or Cauchy. `laws` takes a query to a transformed standard normal.
    """

    ranks: Belief
    laws: Callable[[Array], Transformed]
    alpha: int

    def __len__(self) -> int:
        return len(self.ranks)

    def _respond(self, query: Array) -> Law:
        return self.laws(query).driven_by(self._as_scores(self.ranks.respond(query)))

    def by_state(self, query: Array) -> Mixture:
        states = self.ranks.by_state(query)
        given = self.laws(query)[:, None].driven_by(self._as_scores(states.components))
        return Mixture(given, states.weights)

    def _condition(self, query: Array, outcome: Array) -> "CopulaBelief":
        seen = self.laws(query).source_of(outcome)
        if self.alpha == 1:
            seen = _cauchy_values(seen.clip(-_FARTHEST_CAUCHY_SCORE, _FARTHEST_CAUCHY_SCORE))
        ranks = self.ranks.update(query, seen)
        return replace(self, ranks=ranks, effective_size=ranks.effective_size)

    def _as_scores(self, law: Law) -> Law:
        return law if self.alpha == 2 else Transformed(law, _cauchy_values(_SCORES), _SCORES)


def _cauchy_values(scores: Array) -> Array:
    """The standard Cauchy values of the same ranks as some normal scores."""
    return np.sign(scores) / np.tan(np.pi * gaussian(0, 1).cdf(-abs(scores)))
