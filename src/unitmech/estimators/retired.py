"""The regressor that format 1 holds: a process blended with the members, under a Student-t law.

No fit makes these parts any more, so only the code that evaluates them is here.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, cast

import numpy as np

from unitmech.laws import Law, Point, StudentT
from unitmech.laws.beliefs import Family, FittedBelief
from unitmech.methods.regression.gaussian_process import Block, GaussianProcess
from unitmech.methods.regression.model import RegressionMechanism, Regressor, Stack, State
from unitmech.methods.regression.preprocessing import Warp
from unitmech.rows import Array

_NOISE_SHAPE = [6, 7]
"""Where the kernel's settings held two that only its fit used."""


class Calibration(NamedTuple):
    """Makes the law's scale from the members' own, and from their gap to the process."""

    factor: float
    power: float
    gap_factor: float
    freedom: float


class _State(NamedTuple):
    """A `State`, and how far the members stood from the process."""

    location: Array
    scale: Array | None
    intercept: Array | None
    slopes: Array | None
    gap: Array


@dataclass(frozen=True)
class StudentMechanism(RegressionMechanism):
    process_share: float
    calibration: Calibration

    def respond(self, coordinates: State, query: Array) -> Law:
        if not self.outcome.spread:
            return Point(np.full(len(query), self.outcome.centre))
        factor, power, gap_factor, freedom = self.calibration
        location, own = self.propagate(coordinates, query)
        gap = cast(_State, coordinates).gap[:, None]
        scale = np.hypot(factor * own**power, gap_factor * gap).mean(1)
        return StudentT(location, scale, freedom).affine(self.outcome.centre, self.outcome.spread)

    def family(self, coordinates: State) -> Family | None:
        if (family := super().family(coordinates)) is None:
            return None
        freedom = self.calibration.freedom if family.alpha == 2 else None
        return family._replace(freedom=freedom, copula=False)

    def gain(self, coordinates: State, query: Array) -> Array:
        return np.full(len(query), self.outcome.spread)


@dataclass(frozen=True)
class BlendedRegressor(Regressor):
    mechanism: StudentMechanism

    def abduct(self, evidence: Array) -> FittedBelief[State]:
        belief, mechanism = super().abduct(evidence), self.mechanism
        state, gap = belief.coordinates, np.zeros(len(evidence))
        if self.stack is not None:
            members = mechanism.members(state, mechanism.query.linear(evidence))[0]
            gaps = mechanism.propagate(state, evidence)[0][:, None] - members
            intercept = state.intercept - (1 - mechanism.process_share) * gaps.mean(1)
            state, gap = state._replace(intercept=intercept), np.sqrt((gaps**2).mean(1))
        return replace(belief, coordinates=cast(State, _State(*state, gap)))

    def factual(self, evidence: Array, query: Array) -> Law:
        return self.abduct(evidence).respond(query)


def mechanism(surface_share: float, **rest: Any) -> StudentMechanism:
    return StudentMechanism(outcome_law=None, process_share=surface_share, **rest)


def regressor(surface: GaussianProcess | None, **rest: Any) -> BlendedRegressor:
    stack = None if surface is None else Stack(surface)
    return BlendedRegressor(stack=stack, held_out=None, **rest)


def process(
    settings: Array, splits: Array, patches: tuple[Block, ...], warp: Warp | None
) -> GaussianProcess:
    return GaussianProcess(np.delete(settings, _NOISE_SHAPE), splits, patches, warp)
