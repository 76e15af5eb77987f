"""Stable coordinates under any mechanism, reduced by sampling."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unitmech.laws.base import Law
from unitmech.laws.beliefs.base import Belief
from unitmech.laws.beliefs.importance import resample
from unitmech.laws.mixture import Mixture
from unitmech.laws.simple import Stable, gaussian
from unitmech.rows import Array

_CONDENSED_COMPONENTS = 8

LawByState = Callable[[Array, Array], Law]
"""A mechanism, from states (units, draws, coordinates) and one query a unit to (units, draws).

The outcome must rise with the event noise, as it does where the noise is added.
"""


@dataclass(frozen=True, eq=False, repr=False)
class NonlinearBelief(Belief):
    """`state` holds independent coordinates, (units, coordinates)."""

    state: Stable
    mechanism: LawByState

    def __len__(self) -> int:
        return self.state.shape[0]

    def by_state(self, query: Array) -> Mixture:
        return self._particles.by_state(query)

    @cached_property
    def _particles(self) -> "Particles":
        self.sampling.check_size(*self.state.shape)
        draws = self._standard(self.sampling.particles, self.sampling.stream(0))
        return Particles(_placed(self.state, draws), self.mechanism)

    def _standard(self, count: int, rng: np.random.Generator) -> Array:
        return mirrored(count, self.state.shape[1], self.state.alpha, rng)

    def _condition(self, query: Array, outcome: Array) -> "Particles":
        def log_likelihood(units: Array, draws: Array) -> Array:
            law = self.mechanism(_placed(self.state[units], draws), query[units])
            return law.log_density(outcome[units, None])

        draws, effective = resample(len(self), self._standard, log_likelihood, self.sampling)
        return Particles(_placed(self.state, draws), self.mechanism, effective_size=effective)


@dataclass(frozen=True, eq=False, repr=False)
class Particles(Belief):
    """`states` is (units, particles, coordinates), and all weigh the same."""

    states: Array
    mechanism: LawByState

    def __post_init__(self) -> None:
        self.states.setflags(write=False)

    def __len__(self) -> int:
        return len(self.states)

    def by_state(self, query: Array) -> Mixture:
        return Mixture(self.mechanism(self.states, query), 1 / self.states.shape[1])


def mirrored(count: int, width: int, alpha: float, rng: np.random.Generator) -> Array:
    """Standard stable draws in pairs of opposite sign, which cancel a linear part's error."""
    half = Stable(np.zeros(width), 1, alpha).sample(-(-count // 2), rng)
    return np.concatenate([half, -half])[:count]


def _placed(state: Stable, standard: Array) -> Array:
    return state.location[:, None] + state.scale[:, None] * standard


def condense(law: Law) -> Law:
    """A sampled response with few components, since a grid of whole ones is too large to store.

    Neighbouring states merge into one Gaussian, which keeps the law's mean and variance. A law in
    closed form, or with other noise, is left as it is.
    """
    given = law.components if isinstance(law, Mixture) else None
    if not isinstance(given, Stable) or given.alpha != 2:
        return law
    centres = np.sort(given.location, axis=-1)
    # The states lie furthest apart in the tails, so the groups there are the smallest.
    cuts = centres.shape[-1] * np.sin(np.linspace(0, np.pi / 2, _CONDENSED_COMPONENTS + 1)) ** 2
    groups = np.split(centres, np.unique(cuts.round().astype(int))[1:-1], axis=-1)
    mean = np.stack([group.mean(-1) for group in groups], axis=-1)
    spread = np.stack([group.var(-1) for group in groups], axis=-1)
    deviation = np.sqrt(spread + given.variance().mean(-1, keepdims=True))
    shares = [group.shape[-1] / centres.shape[-1] for group in groups]
    return Mixture(gaussian(mean, deviation), shares)
