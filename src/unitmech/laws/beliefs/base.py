"""What every belief about a state offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from unitmech.errors import InputError
from unitmech.laws.base import Law
from unitmech.laws.beliefs.attribution import (
    Attribution,
    Bounds,
    Coupling,
    attribution_bounds,
    coupled_benefit,
    declared,
    success,
)
from unitmech.laws.beliefs.importance import Sampling
from unitmech.laws.mixture import Mixture
from unitmech.rows import Array

Mechanism = Callable[[Array, Array], Law]
"""From states (units, draws, coordinates) and one query a unit, to a law (units, draws).

The outcome must rise with the event noise, as it does where the noise is added.
"""


@dataclass(frozen=True, eq=False, kw_only=True)
class StateBelief(ABC):
    """An immutable belief about each of some units. A query has one row a unit."""

    sampling: Sampling = field(default_factory=Sampling)
    updated: bool = False
    effective_size: Array | None = None
    """Each unit's effective sample size, after an update by sampling."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def by_state(self, query: Array) -> Mixture:
        """The outcome's law in each state. Every query gives the same states, in one order."""

    def respond(self, query: Array) -> Law:
        """The law of the outcome of a new event at `query`, shaped (units,)."""
        return self.by_state(query)

    def update(self, query: Array, outcome: ArrayLike) -> "StateBelief":
        """The belief given each unit's one factual outcome: q(u) p(y | x, u), normalised."""
        return self._condition(query, self._factual(outcome))

    def bounds(self, baseline: Array, query: Array, threshold: ArrayLike) -> Bounds:
        """What holds of the attribution under every coupling."""
        threshold = self._per_unit(threshold, "threshold")
        return attribution_bounds(self.respond(baseline), self.respond(query), threshold)

    def attribute(
        self, baseline: Array, query: Array, threshold: ArrayLike, coupling: str | None = None
    ) -> Attribution:
        """The probabilities of causation of `query` against `baseline`, in a new event."""
        joined, threshold = declared(coupling), self._per_unit(threshold, "threshold")
        laws = self.by_state(baseline), self.by_state(query)
        before, after = (success(law.components, threshold[:, None]) for law in laws)
        benefit = self._benefit((baseline, query), threshold, (before, after), joined)
        means = ((laws[0].weights * part).sum(-1) for part in (benefit, before, after))
        # Sampled states can stray past bounds that come from exact laws.
        return self.bounds(baseline, query, threshold).clip(Attribution.of(*means))

    def _benefit(
        self,
        queries: tuple[Array, Array],
        threshold: Array,
        chances: tuple[Array, Array],
        coupling: Coupling,
    ) -> Array:
        """The chance of benefit in each state."""
        return coupled_benefit(*chances, coupling)

    def _condition(self, query: Array, outcome: Array) -> "StateBelief":
        raise InputError(f"a {type(self).__name__} cannot be updated.")

    def _factual(self, outcome: ArrayLike) -> Array:
        if self.updated:
            raise InputError(
                "this belief has already seen its units' factual outcomes, and a unit has only "
                "one. Update the belief that the evidence gave."
            )
        return self._per_unit(outcome, "outcome")

    def _per_unit(self, values: ArrayLike, name: str) -> Array:
        problem = InputError(f"the {name} must be a finite number for each of {len(self):,} units.")
        try:
            array = np.array(np.broadcast_to(np.asarray(values, dtype=float), len(self)))
        except (TypeError, ValueError):
            raise problem from None
        if not np.isfinite(array).all():
            raise problem
        return array


@dataclass(frozen=True, eq=False)
class Particles(StateBelief):
    """`states` is (units, particles, coordinates), and all weigh the same."""

    states: Array
    mechanism: Mechanism

    def __post_init__(self) -> None:
        self.states.setflags(write=False)

    def __len__(self) -> int:
        return len(self.states)

    def by_state(self, query: Array) -> Mixture:
        return Mixture(self.mechanism(self.states, query), 1 / self.states.shape[1])
