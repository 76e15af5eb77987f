"""The belief that a fitted model abducts. A method supplies only coordinates and a mechanism."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Real
from typing import Any, Generic, NamedTuple, Self, TypeVar, cast

import numpy as np

from unitmech.errors import InputError
from unitmech.laws.base import Law
from unitmech.laws.beliefs.base import Attribution, Belief, Coupling
from unitmech.laws.beliefs.copula import CopulaBelief
from unitmech.laws.beliefs.linear import LinearBelief, StudentBelief
from unitmech.laws.mixture import Mixture
from unitmech.laws.propagation import Affine
from unitmech.laws.simple import LocationScale, Stable, StudentT, cauchy, gaussian
from unitmech.laws.transformed import Transformed
from unitmech.rows import Array

CoordinatesT = TypeVar("CoordinatesT", bound=tuple[Any, ...])
"""A NamedTuple of arrays with one row a unit. Any but the first may be None."""


class Mechanism(ABC, Generic[CoordinatesT]):
    """What all units share, event noise included. It never sees evidence."""

    @abstractmethod
    def respond(self, coordinates: CoordinatesT, query: Array) -> Law:
        """The outcome's law, over both the coordinates and the event noise."""

    def loadings(self, coordinates: CoordinatesT, query: Array) -> tuple[Array, Array | float]:
        """The outcome's weights on independent standard coordinates, and noise scale ** alpha.

        The weights are (units, width). Only the proportions count, so any common unit serves.
        Coordinates that are points have none.
        """
        return np.empty((len(query), 0)), 1.0


class Family(NamedTuple):
    """The law of `width` standard coordinates and of the event noise: stable, of index `alpha`.

    With `freedom` they are Gaussian given one random scale a unit, so that outcomes are Student-t.
    With `copula` they decide only the outcome's rank, and the mechanism's laws are `Transformed`.
    """

    width: int
    alpha: int = 2
    freedom: float | None = None
    copula: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class FittedBelief(Belief, Generic[CoordinatesT]):
    """Responses are the mechanism's own. To update or attribute, it is taken as a linear belief.

    That has the centre and the size of the mechanism's law, and divides the size between the
    coordinates and the event noise as the loadings do. With no `family` the coordinates are points,
    which no outcome moves.
    """

    coordinates: CoordinatesT
    mechanism: Mechanism[CoordinatesT]
    family: Family | None = None
    event_share: float | None = field(default=None, kw_only=True)
    """Replaces the fitted share of scale ** alpha that is event noise."""
    outcome_unit: float = field(default=1.0, kw_only=True)
    """The amount of the outcome that the coordinates and the mechanism count as 1."""

    def __post_init__(self) -> None:
        for values in self.coordinates:
            if values is not None:
                values.setflags(write=False)

    def __len__(self) -> int:
        return len(self.coordinates[0])

    def by_state(self, query: Array) -> Mixture:
        if self.family is None:
            return Mixture(self._respond(query)[:, None], 1)
        return self._linear(self.family).by_state(query)

    def _respond(self, query: Array) -> Law:
        law = self.mechanism.respond(self.coordinates, query)
        return law if self.outcome_unit == 1 else law.affine(0, self.outcome_unit)

    def _condition(self, query: Array, outcome: Array) -> Belief:
        return self if self.family is None else self._linear(self.family)._condition(query, outcome)

    def _attribute(
        self, queries: tuple[Array, Array], threshold: Array, coupling: Coupling
    ) -> Attribution:
        if self.family is None:
            return super()._attribute(queries, threshold, coupling)
        found = self._linear(self.family)._attribute(queries, threshold, coupling)
        # A Cauchy belief's law need share only its quartiles with the mechanism's.
        return self._bounds(queries, threshold).clip(found)

    def _with_event_share(self, event_share: float) -> Self:
        if not isinstance(event_share, Real) or not 0 < event_share <= 1:
            raise InputError(f"event_share must be above 0 and at most 1, not {event_share!r}.")
        if self.family is None and event_share < 1:
            raise InputError(
                "this belief is a point, so its spread is all event noise. Leave `event_share` out."
            )
        return replace(self, event_share=event_share)

    def _linear(self, family: Family) -> Belief:
        standard = Stable(np.zeros((len(self), family.width)), 1, family.alpha)
        linear = LinearBelief(standard, partial(self._terms, family), sampling=self.sampling)
        if family.copula:
            laws = cast(Callable[[Array], Transformed], self._respond)
            return CopulaBelief(linear, laws, family.alpha, sampling=self.sampling)
        if family.freedom is None:
            return linear
        return StudentBelief(linear, family.freedom, sampling=self.sampling)

    def _terms(self, family: Family, query: Array) -> Affine:
        alpha, zeros = family.alpha, np.zeros(len(self))
        standard = gaussian(zeros, 1) if alpha == 2 else cauchy(zeros, 1)
        law = standard if family.copula else cast(LocationScale, self._respond(query))
        if not 1e-100 < law.scale.max() < 1e100:
            raise InputError(
                f"an update squares the outcome's spread, which is near {law.scale.max():.0e}. "
                "Fit the outcome in another unit."
            )
        loadings, noise = self.mechanism.loadings(self.coordinates, query)
        own = (abs(loadings) ** alpha).sum(1) + np.finfo(float).tiny
        share = noise / (own + noise) if self.event_share is None else self.event_share
        if alpha == 1:
            size = law.quantile(0.75) - law.location
        else:
            size = law.scale / np.sqrt(2) if isinstance(law, StudentT) else law.scale
        factor = size * ((1 - share) / own) ** (1 / alpha)
        return Affine(law.location, loadings * factor[:, None], size * share ** (1 / alpha))
