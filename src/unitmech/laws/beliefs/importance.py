"""Importance resampling, with a check on the effective sample size."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from pydantic import Field

from unitmech.errors import CellError, InputError
from unitmech.rows import Array
from unitmech.schema import Schema

_DRAWS_PER_PARTICLE = (8, 64, 512)
_MOST_DRAWS = 2**20
_WEIGHTS_AT_ONCE = 2**17
_MOST_VALUES = 2**27

Propose = Callable[[int, np.random.Generator], Array]
"""Gives that many standard draws, along the first axis."""

LogWeight = Callable[[Array, Array], Array]
"""From the positions of some units and the draws, to (units, draws)."""


class Sampling(Schema):
    """All units share the same standard draws, so no unit's answer depends on its neighbours."""

    particles: int = Field(default=1024, ge=2, le=100_000)
    """The states that are kept for a unit."""
    seed: int = Field(default=0, ge=0)
    least_effective: float = Field(default=30.0, ge=1)
    """The effective sample size below which a unit's update is unreliable."""
    tolerated: float = Field(default=0.0, ge=0, le=1)
    """The share of units that may fall below it before the update is refused."""

    def stream(self, purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, purpose])

    def check_size(self, units: int, width: int) -> None:
        """Refuse to keep over a gigabyte, at `width` values a particle."""
        most = _MOST_VALUES // (self.particles * width)
        if units > most:
            raise InputError(
                f"{units:,} units are too many to sample at once with {self.particles:,} "
                f"particles each. Take them in batches of up to {most:,}, or use fewer particles."
            )


class Resampled(NamedTuple):
    draws: Array
    """(units, particles, ...), of equal weight."""
    effective_size: Array
    """(units,): that of the weights before resampling."""


def resample(units: int, propose: Propose, log_weight: LogWeight, sampling: Sampling) -> Resampled:
    """Units whose outcome few draws explain are given more draws, twice at most."""
    rng, particles = sampling.stream(1), sampling.particles
    example = propose(2, rng)
    sampling.check_size(units, example[0].size)
    kept = np.empty((units, particles, *example.shape[1:]), example.dtype)
    effective = np.zeros(units)
    for count in sorted({min(particles * each, _MOST_DRAWS) for each in _DRAWS_PER_PARTICLE}):
        pending = np.flatnonzero(effective < max(particles / 2, sampling.least_effective))
        if not len(pending):
            break
        draws, step = propose(count, rng), max(_WEIGHTS_AT_ONCE // count, 1)
        marks = (np.arange(particles) + rng.random()) / particles
        for chunk in np.split(pending, range(step, len(pending), step)):
            for unit, logs in zip(chunk, log_weight(chunk, draws), strict=True):
                picks, effective[unit] = _systematic(logs, marks)
                kept[unit] = draws[picks]
    _check(effective, sampling)
    return Resampled(kept, effective)


def _systematic(logs: Array, marks: Array) -> tuple[Array, float]:
    """The draws at evenly spaced marks of the weights' CDF, and the effective sample size."""
    top = logs.max()
    if not np.isfinite(top):
        return np.zeros(len(marks), int), 0.0
    weights = np.exp(logs - top)
    totals = weights.cumsum()
    return totals.searchsorted(marks * totals[-1]), totals[-1] ** 2 / (weights @ weights)


def _check(effective: Array, sampling: Sampling) -> None:
    short = np.flatnonzero(effective < sampling.least_effective)
    if len(short) > sampling.tolerated * len(effective):
        raise CellError(
            f"the belief can hardly explain the outcome of {len(short):,} of {len(effective):,} "
            f"units, the first at position {short[0]}: its effective sample size is "
            f"{effective[short[0]]:.1f}, and {sampling.least_effective:g} is needed. "
            "Check those outcomes, or leave those units out."
        )
