"""Stable coordinates under a mechanism that is affine in them, such as the bilinear one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unitmech.laws.beliefs.base import Belief
from unitmech.laws.beliefs.importance import resample
from unitmech.laws.beliefs.nonlinear import Particles, mirrored
from unitmech.laws.mixture import Mixture
from unitmech.laws.propagation import Affine, propagate
from unitmech.laws.simple import Stable, StudentT, gaussian
from unitmech.rows import Array

# Arrays of (units, particles) that an attribution holds at once.
_WORKING_COPIES = 6


@dataclass(frozen=True, eq=False, repr=False)
class LinearBelief(Belief):
    """`state` is (units, coordinates). `terms` takes queries, one a unit, to the mechanism there.

    Responses are in closed form. The update is exact for Gaussian coordinates and for points.
    """

    state: Stable
    terms: Callable[[Array], Affine]

    def __len__(self) -> int:
        return self.state.shape[0]

    def _respond(self, query: Array) -> Stable:
        return propagate(self.state, self.terms(query))

    def by_state(self, query: Array) -> Mixture:
        terms = self.terms(query)
        weights = terms.loadings * self.state.scale
        return self.around(terms.centre(self.state.location), weights, terms.noise)

    def around(self, centre: Array, weights: Array, noise: Array | float) -> Mixture:
        """The law of centre + weights . Z + noise * E in each of the particles' standard Z."""
        sampling, alpha = self.sampling, self.state.alpha
        sampling.check_size(len(self), _WORKING_COPIES)
        draws = mirrored(sampling.particles, weights.shape[1], alpha, sampling.stream(0))
        centres = centre[:, None] + weights @ draws.T
        return Mixture(Stable(centres, np.reshape(noise, (-1, 1)), alpha), 1 / len(draws))

    def mechanism(self, states: Array, query: Array) -> Stable:
        terms = self.terms(query)
        shares = np.einsum("...pc,...c->...p", states, terms.loadings)
        centres = np.reshape(terms.intercept, (-1, 1)) + shares
        return Stable(centres, np.reshape(terms.noise, (-1, 1)), self.state.alpha)

    def _condition(self, query: Array, outcome: Array) -> Belief:
        if not self.state.scale.any():
            return self
        terms = self.terms(query)
        event = Event(self, terms, outcome - terms.centre(self.state.location))
        if self.state.alpha == 2:
            return GaussianPosterior(event)
        # Given the variances that make each term Gaussian, the update is exact, so only they are
        # sampled. Draws of the state itself would blame a far outcome on the noise every time,
        # and still show a large effective sample size.
        variances, effective = resample(len(self), event.propose, event.log_weight, self.sampling)
        states = event.states(variances)
        return Particles(states, self.mechanism, effective_size=effective)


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
        state, rng = self.prior.state, self.prior.sampling.stream(2)
        normal = rng.standard_normal(variances.shape[1:])
        states = np.empty_like(variances[..., :-1])
        for unit, (variance, scales) in enumerate(zip(variances, self.scales, strict=True)):
            standard, pull = np.sqrt(variance) * normal, variance * scales
            steps = (self.residual[unit] - standard @ scales) / (pull @ scales)
            moved = standard + steps[:, None] * pull
            states[unit] = state.location[unit] + state.scale[unit] * moved[:, :-1]
        return states


@dataclass(frozen=True, eq=False, repr=False)
class GaussianPosterior(Belief):
    """Exact. The outcome correlates the coordinates, so it is kept as the prior and the event."""

    event: Event

    def __len__(self) -> int:
        return len(self.event.prior)

    def _respond(self, query: Array) -> Stable:
        centre, weights, noise = self._response(query)
        return Stable(centre, np.sqrt((weights**2).sum(-1) + noise**2), 2)

    def by_state(self, query: Array) -> Mixture:
        return self.event.prior.around(*self._response(query))

    def _response(self, query: Array) -> tuple[Array, Array, Array | float]:
        """Its centre, what is left of its weights on the event's standard terms, and its noise."""
        state, scales = self.event.prior.state, self.event.scales
        terms = self.event.prior.terms(query)
        # A new event shares the factual one's coordinates, and not its noise.
        weights = np.pad(terms.loadings * state.scale, ((0, 0), (0, 1)))
        gain = (weights * scales).sum(-1) / (scales**2).sum(-1)
        centre = terms.centre(state.location) + gain * self.event.residual
        return centre, weights - gain[:, None] * scales, terms.noise


@dataclass(frozen=True, eq=False, repr=False)
class StudentBelief(Belief):
    """A Gaussian belief whose coordinates and event noise share one unknown scale a unit.

    It is `normal` with its variances multiplied by stretch**2 * freedom / chi-square(freedom).
    Responses are Student-t, and the update is exact: the outcome moves the centre as it would for
    `normal`, and its size tells of the shared scale.
    """

    normal: Belief
    freedom: float
    stretch: Array | float = 1.0

    def __len__(self) -> int:
        return len(self.normal)

    def _respond(self, query: Array) -> StudentT:
        law = self.normal.respond(query)
        return StudentT(law.mean(), self.stretch * np.sqrt(law.variance()), self.freedom)

    def by_state(self, query: Array) -> Mixture:
        given, centre = self.normal.by_state(query), self.normal.respond(query).mean()[:, None]
        squares = self.sampling.stream(3).chisquare(self.freedom, given.weights.shape[-1])
        factor = np.reshape(self.stretch, (-1, 1)) * np.sqrt(self.freedom / squares)
        centres = centre + factor * (given.components.mean() - centre)
        deviation = factor * np.sqrt(given.components.variance())
        return Mixture(gaussian(centres, deviation), given.weights)

    def _condition(self, query: Array, outcome: Array) -> "StudentBelief":
        law, freedom = self._respond(query), self.freedom
        surprise = (outcome - law.location) / law.scale
        stretch = self.stretch * np.sqrt((freedom + surprise**2) / (freedom + 1))
        normal = self.normal.update(query, outcome)
        return StudentBelief(normal, freedom + 1, stretch, sampling=self.sampling)
