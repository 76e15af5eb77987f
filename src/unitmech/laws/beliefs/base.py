"""The one belief: respond to a query, update on an outcome, bound and attribute a change."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self, cast, get_args

import numpy as np
from numpy.typing import ArrayLike

from unitmech.errors import InputError, suggest
from unitmech.laws.base import Law
from unitmech.laws.beliefs.importance import Sampling
from unitmech.laws.mixture import Mixture
from unitmech.rows import Array

Basis = Callable[[Any, int], Array]
"""From a query as its caller writes it, and the number of units, to what the mechanism takes."""

Coupling = Literal["shared", "independent", "rank_preserving"]
"""How one unit's event noise at two queries is joined: the same draw, two draws, or one rank."""


class Attribution(NamedTuple):
    """One value a unit. A probability that is conditional on an impossible event is NaN."""

    benefit: Array
    """Failure at the baseline, and success at the query."""
    necessity: Array
    """Failure at the baseline, given success at the query."""
    sufficiency: Array
    """Success at the query, given failure at the baseline."""

    @classmethod
    def of(cls, benefit: Array, before: Array, after: Array) -> "Attribution":
        """`before` and `after` are the chances of success at the baseline and at the query."""
        with np.errstate(divide="ignore", invalid="ignore"):
            ratios = [np.where(given > 0, benefit / given, np.nan) for given in (after, 1 - before)]
        return cls(benefit, *ratios)


class Bounds(NamedTuple):
    low: Attribution
    high: Attribution

    def clip(self, found: Attribution) -> Attribution:
        return Attribution(*map(np.clip, found, self.low, self.high))


@dataclass(frozen=True, eq=False, kw_only=True)
class Belief(ABC):
    """What is believed of some units. It is immutable, and holds no evidence to abduct from again.

    A belief is a law over each unit's coordinates. All units share a `basis`, which encodes a
    query, and a mechanism, which takes coordinates, the encoded query and event noise to an
    outcome. A subclass holds one kind of law and of mechanism, and sees only encoded queries.
    """

    basis: Basis | None = None
    """None takes queries as they come, with one row a unit."""
    sampling: Sampling = field(default_factory=Sampling)
    updated: bool = False
    effective_size: Array | None = None
    """Each unit's effective sample size, after an update by sampling."""

    @abstractmethod
    def __len__(self) -> int: ...

    def respond(self, query: Any) -> Law:
        """The law of each unit's outcome in a new event at `query`."""
        return self._respond(self._encode(query))

    def update(
        self,
        query: Any,
        outcome: ArrayLike,
        *,
        event_share: float | None = None,
        sampling: Sampling | None = None,
    ) -> "Belief":
        """The belief given each unit's one factual outcome: q(u) p(y | x, u), normalised.

        It takes the outcome as correctly recorded. `event_share` declares the share of the
        variance (for a Cauchy belief, of the scale) that is event noise. Left out, it is the fitted
        share, which one row a unit does not identify.
        """
        event = self._encode(query), self._factual(outcome)
        posterior = self._declare(event_share, sampling)._condition(*event)
        return replace(posterior, basis=self.basis, updated=True)

    def bounds(self, baseline: Any, query: Any, threshold: ArrayLike) -> Bounds:
        """Benefit, necessity and sufficiency under any coupling. Success is above `threshold`."""
        queries = self._encode(baseline), self._encode(query)
        return self._bounds(queries, self._per_unit(threshold, "threshold"))

    def attribute(
        self,
        baseline: Any,
        query: Any,
        threshold: ArrayLike,
        coupling: str | None = None,
        *,
        event_share: float | None = None,
        sampling: Sampling | None = None,
    ) -> Attribution:
        """Those three under a `coupling` of event noise: shared, independent or rank_preserving."""
        joined, threshold = _checked(coupling), self._per_unit(threshold, "threshold")
        queries = self._encode(baseline), self._encode(query)
        return self._declare(event_share, sampling)._attribute(queries, threshold, joined)

    @abstractmethod
    def by_state(self, query: Array) -> Mixture:
        """The outcome's law in each state. Every encoded query has the same states, in order."""

    def _condition(self, query: Array, outcome: Array) -> "Belief":
        raise InputError(f"a {type(self).__name__} cannot be updated.")

    def _respond(self, query: Array) -> Law:
        return self.by_state(query)

    def _bounds(self, queries: tuple[Array, Array], threshold: Array) -> Bounds:
        return attribution_bounds(self._respond(queries[0]), self._respond(queries[1]), threshold)

    def _attribute(
        self, queries: tuple[Array, Array], threshold: Array, coupling: Coupling
    ) -> Attribution:
        laws = [*map(self.by_state, queries)]
        before, after = (_success(law.components, threshold[:, None]) for law in laws)
        benefit = self._benefit(queries, threshold, (before, after), coupling)
        means = ((laws[0].weights * part).sum(-1) for part in (benefit, before, after))
        # Sampled states can stray past bounds that come from exact laws.
        return self._bounds(queries, threshold).clip(Attribution.of(*means))

    def _benefit(
        self,
        queries: tuple[Array, Array],
        threshold: Array,
        chances: tuple[Array, Array],
        coupling: Coupling,
    ) -> Array:
        """The chance of benefit in each state."""
        return coupled_benefit(*chances, coupling)

    def _declare(self, event_share: float | None, sampling: Sampling | None) -> Self:
        if self.updated and (event_share is not None or sampling is not None):
            raise InputError(
                "an updated belief keeps the `event_share` and `sampling` of `update`."
            )
        belief = self if event_share is None else self._with_event_share(event_share)
        return belief if sampling is None else replace(belief, sampling=sampling)

    def _with_event_share(self, event_share: float) -> Self:
        raise InputError("this belief's mechanism states its event noise. Leave `event_share` out.")

    def _encode(self, query: Any) -> Array:
        return query if self.basis is None else self.basis(query, len(self))

    def _factual(self, outcome: ArrayLike) -> Array:
        if self.updated:
            raise InputError(
                "this belief has already seen its units' factual outcomes, and a unit has only "
                "one. Update the belief that the evidence gave."
            )
        return self._per_unit(outcome, "outcome")

    def _per_unit(self, values: ArrayLike, name: str) -> Array:
        """From one number for all units, or a vector or a column of one each."""
        problem = InputError(f"the {name} must be a finite number for each of {len(self):,} units.")
        try:
            array = np.asarray(values, dtype=float)
            array = np.broadcast_to(array[:, 0] if array.shape[1:] == (1,) else array, len(self))
        except (TypeError, ValueError):
            raise problem from None
        if not np.isfinite(array).all():
            raise problem
        return array.copy()

    def __repr__(self) -> str:
        return f"{type(self).__name__}(units={len(self)})"


def attribution_bounds(baseline: Law, query: Law, threshold: ArrayLike) -> Bounds:
    """The Fréchet bounds: all that the outcome's laws at two queries say of their joint law."""
    before, after = _success(baseline, threshold), _success(query, threshold)
    ends = np.maximum(after - before, 0), np.minimum(after, 1 - before)
    return Bounds(*(Attribution.of(benefit, before, after) for benefit in ends))


def _success(law: Law, threshold: ArrayLike) -> Array:
    return (1 - law.cdf(threshold)).clip(0, 1)


def coupled_benefit(before: Array, after: Array, coupling: Coupling) -> Array:
    """The chance of benefit in one known state, whose outcomes rise with the event noise.

    There, to share the noise is to preserve the rank.
    """
    return (1 - before) * after if coupling == "independent" else np.maximum(after - before, 0)


def _checked(coupling: str | None) -> Coupling:
    choices = get_args(Coupling)
    if coupling is None:
        raise InputError(
            "the laws at two queries do not determine an attribution. Declare a coupling of the "
            f"event noise (coupling={', '.join(map(repr, choices))}), or ask for `bounds`."
        )
    if coupling not in choices:
        raise InputError(f"unknown coupling {coupling!r}. {suggest(str(coupling), choices)}")
    return cast(Coupling, coupling)
