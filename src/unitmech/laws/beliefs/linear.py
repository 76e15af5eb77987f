"""Stable coordinates under a mechanism that is affine in them, such as the bilinear one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unitmech.laws.beliefs.base import Particles, StateBelief
from unitmech.laws.beliefs.importance import resample
from unitmech.laws.beliefs.nonlinear import NonlinearBelief
from unitmech.laws.mixture import Mixture
from unitmech.laws.propagation import Affine, propagate
from unitmech.laws.simple import Stable, gaussian
from unitmech.rows import Array


@dataclass(frozen=True, eq=False)
class LinearBelief(StateBelief):
    """`state` is (units, coordinates). `terms` takes queries, one a unit, to the mechanism there.

    Responses are in closed form. The update is exact for Gaussian coordinates and for points.
    """

    state: Stable
    terms: Callable[[Array], Affine]

    def __len__(self) -> int:
        return self.state.shape[0]

    def respond(self, query: Array) -> Stable:
        return propagate(self.state, self.terms(query))

    def by_state(self, query: Array) -> Mixture:
        return self._sampled.by_state(query)

    def mechanism(self, states: Array, query: Array) -> Stable:
        terms = self.terms(query)
        centres = terms.centre(states.swapaxes(0, 1)).T
        return Stable(centres, np.reshape(terms.noise, (-1, 1)), self.state.alpha)

    @cached_property
    def _sampled(self) -> NonlinearBelief:
        return NonlinearBelief(self.state, self.mechanism, sampling=self.sampling)

    def _condition(self, query: Array, outcome: Array) -> StateBelief:
        if not self.state.scale.any():
            return LinearBelief(self.state, self.terms, sampling=self.sampling, updated=True)
        terms = self.terms(query)
        event = Event(self, terms, outcome - terms.centre(self.state.location))
        if self.state.alpha == 2:
            return GaussianPosterior(event, updated=True)
        # Given the variances that make each term Gaussian, the update is exact, so only they are
        # sampled. Draws of the state itself would blame a far outcome on the noise every time,
        # and still show a large effective sample size.
        variances, effective = resample(len(self), event.propose, event.log_weight, self.sampling)
        states = event.states(variances)
        return Particles(states, self.mechanism, updated=True, effective_size=effective)


@dataclass(frozen=True, eq=False)
class Event:
    """A factual event, as a sum of independent terms: one a coordinate, and then the noise."""

    prior: LinearBelief
    terms: Affine
    residual: Array

    @cached_property
    def scales(self) -> Array:
        """Each term's signed scale, (units, coordinates + 1)."""
        noise = np.broadcast_to(self.terms.noise, len(self.residual))
        return np.column_stack([self.terms.loadings * self.prior.state.scale, noise])

    def propose(self, count: int, rng: np.random.Generator) -> Array:
        """Variances that turn a standard normal into the standard stable law: positive stable."""
        from scipy.stats import levy_stable

        half = self.prior.state.alpha / 2
        scale = 2 * np.cos(np.pi * half / 2) ** (1 / half)
        shape = (count, self.scales.shape[1])
        return levy_stable.rvs(half, 1, scale=scale, size=shape, random_state=rng)

    def log_weight(self, units: Array, variances: Array) -> Array:
        total = np.einsum("uk,dk->ud", self.scales[units] ** 2, variances)
        return gaussian(0, np.sqrt(total)).log_density(self.residual[units, None])

    def states(self, variances: Array) -> Array:
        """Draws from the posterior given the terms' variances, (units, particles, terms).

        Each is a draw from the prior, moved until its terms sum to the residual.
        """
        state, sampling, scales = self.prior.state, self.prior.sampling, self.scales[:, None]
        normal = sampling.stream(2).standard_normal((sampling.particles, scales.shape[-1]))
        standard, pull = np.sqrt(variances) * normal, variances * scales
        gap = self.residual[:, None] - (scales * standard).sum(-1)
        moved = standard + pull * (gap / (scales * pull).sum(-1))[..., None]
        return state.location[:, None] + state.scale[:, None] * moved[..., :-1]


@dataclass(frozen=True, eq=False)
class GaussianPosterior(StateBelief):
    """Exact. The outcome correlates the coordinates, so it is kept as the prior and the event."""

    event: Event

    def __len__(self) -> int:
        return len(self.event.prior)

    def respond(self, query: Array) -> Stable:
        state, scales = self.event.prior.state, self.event.scales
        terms = self.event.prior.terms(query)
        # The new response, as weights on the factual event's standard terms: none on its noise.
        weights = np.pad(terms.loadings * state.scale, ((0, 0), (0, 1)))
        gain = (weights * scales).sum(-1) / (scales**2).sum(-1)
        left = ((weights - gain[:, None] * scales) ** 2).sum(-1)
        location = terms.centre(state.location) + gain * self.event.residual
        return Stable(location, np.sqrt(left + terms.noise**2), 2)

    def by_state(self, query: Array) -> Mixture:
        return self._particles.by_state(query)

    @cached_property
    def _particles(self) -> Particles:
        return Particles(self.event.states(np.array(2.0)), self.event.prior.mechanism)
