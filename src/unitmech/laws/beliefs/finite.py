"""Finitely many types of unit, for which abduction is Bayes' rule."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from unitmech.errors import InputError
from unitmech.laws.beliefs.base import Belief, Coupling
from unitmech.laws.beliefs.importance import Sampling, resample
from unitmech.laws.mixture import Mixture
from unitmech.laws.simple import Point
from unitmech.rows import Array


@dataclass(frozen=True, eq=False, repr=False)
class FiniteTypes(Belief):
    """`weights` is (units, types). A query is an index along the second axis of `outcomes`.

    `outcomes` (types, queries, events) is the mechanism, and `events` (events,) the noise's law.
    """

    weights: Array
    outcomes: Array
    events: Array

    @classmethod
    def abduct(
        cls,
        prior: ArrayLike,
        likelihood: ArrayLike,
        outcomes: ArrayLike,
        events: ArrayLike,
        sampling: Sampling | None = None,
    ) -> "FiniteTypes":
        """`likelihood` is (units, types): the chance of each unit's evidence under each type."""
        prior, events = _distribution(prior, "prior"), _distribution(events, "events")
        likelihood, outcomes = np.array(likelihood, float, ndmin=2), np.array(outcomes, float)
        if likelihood.shape[1:] != prior.shape or not np.all(likelihood >= 0):
            raise InputError(f"`likelihood` must be (units, {len(prior)} types), and not negative.")
        if outcomes.ndim != 3 or outcomes.shape[::2] != (len(prior), len(events)):
            raise InputError(
                f"`outcomes` must be ({len(prior)} types, queries, {len(events)} events), "
                f"not {outcomes.shape}."
            )
        weights = _normalised(prior * likelihood, "evidence")
        return cls(weights, outcomes, events, sampling=sampling or Sampling())

    def __post_init__(self) -> None:
        self.weights.setflags(write=False)

    def __len__(self) -> int:
        return len(self.weights)

    def by_state(self, query: ArrayLike) -> Mixture:
        return Mixture(Mixture(Point(self._table(query)), self.events), self.weights)

    def _respond(self, query: ArrayLike) -> Mixture:
        chances = (self.weights[..., None] * self.events).reshape(len(self), -1)
        return Mixture(Point(self._table(query).reshape(chances.shape)), chances)

    def _condition(self, query: ArrayLike, outcome: Array) -> "FiniteTypes":
        weights = self.weights * self._likelihood(query, outcome)
        return replace(self, weights=_normalised(weights, "outcome"))

    def update_by_sampling(self, query: ArrayLike, outcome: ArrayLike) -> "FiniteTypes":
        """`update` through the sampler of the other beliefs, to hold against the exact answer."""
        with np.errstate(divide="ignore"):
            logs = np.log(self._likelihood(query, self._factual(outcome)))

        def types(units: Array, uniform: Array) -> Array:
            edges = self.weights[units].cumsum(-1)[:, None, :-1]
            return (uniform[..., None] >= edges).sum(-1)

        def log_weight(units: Array, uniform: Array) -> Array:
            return np.take_along_axis(logs[units], types(units, uniform), axis=1)

        draws, effective = resample(
            len(self), lambda n, rng: rng.random(n), log_weight, self.sampling
        )
        drawn = types(np.arange(len(self)), draws)
        shares = (drawn[..., None] == np.arange(len(self.outcomes))).mean(1)
        return replace(self, weights=shares, updated=True, effective_size=effective)

    def _likelihood(self, query: ArrayLike, outcome: Array) -> Array:
        return (self._table(query) == outcome[:, None, None]) @ self.events

    def _benefit(
        self,
        queries: tuple[Array, Array],
        threshold: Array,
        chances: tuple[Array, Array],
        coupling: Coupling,
    ) -> Array:
        if coupling != "shared":
            return super()._benefit(queries, threshold, chances, coupling)
        before, after = (self._table(query) > threshold[:, None, None] for query in queries)
        return (after & ~before) @ self.events

    def _table(self, query: ArrayLike) -> Array:
        """Each unit's outcomes at its query, (units, types, events)."""
        index, count = self._per_unit(query, "query"), self.outcomes.shape[1]
        if not np.isin(index, range(count)).all():
            raise InputError(f"a query must be a whole number from 0 to {count - 1}.")
        return self.outcomes.swapaxes(0, 1)[index.astype(int)]


def _distribution(values: ArrayLike, name: str) -> Array:
    array = np.array(values, float)
    if array.ndim != 1 or not np.all(array >= 0) or not np.isclose(array.sum(), 1):
        raise InputError(f"`{name}` must be a list of probabilities that sum to 1.")
    return array / array.sum()


def _normalised(weights: Array, seen: str) -> Array:
    totals = weights.sum(-1, keepdims=True)
    if len(impossible := np.flatnonzero(~(np.isfinite(totals) & (totals > 0)))):
        raise InputError(f"no type can give the {seen} of the unit at position {impossible[0]}.")
    return weights / totals
