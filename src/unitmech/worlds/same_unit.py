"""Units whose hidden grid comes from their own state, and whose factual outcome is public."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from unitmech.laws import Law, Stable, gaussian, stack
from unitmech.laws.beliefs import Belief, NonlinearBelief, Sampling
from unitmech.laws.beliefs.nonlinear import condense
from unitmech.rows import Array, PublicRows, Rows
from unitmech.worlds.base import Draw, Folders, SealedTruth, World, mechanism_seed


@dataclass(frozen=True)
class Ridges:
    """The mechanism: a weighted sum of tanh(direction . u + slope * x + offset), and noise."""

    directions: Array
    slopes: Array
    offsets: Array
    heights: Array
    noise: float

    def __call__(self, states: Array, query: Array) -> Stable:
        # Single precision, since the oracle evaluates this some ten million times a draw.
        inputs = states.astype(np.float32) @ self.directions
        inputs += (query * self.slopes + self.offsets)[:, None].astype(np.float32)
        return gaussian(np.tanh(inputs, out=inputs) @ self.heights, self.noise)


class SameUnit(World):
    """Units whose hidden grid comes from their own state, and whose factual outcome is public.

    Evidence is a noisy view of a few factors. Given it, the state's coordinates are Gaussian.

    With `spread: event` the part of the state that the evidence leaves open is drawn anew in each
    event. The public rows are the same to the bit; only the sealed grid differs.
    """

    kind = "curve"
    has_oracle = True

    train: int = Field(4000, ge=10, le=1_000_000)
    validation: int = Field(1000, ge=1, le=1_000_000)
    test: int = Field(400, ge=1, le=10_000)
    evidence: PositiveInt = 256
    factors: PositiveInt = 8
    coordinates: PositiveInt = 16
    ridges: PositiveInt = 16
    unit_scale: NonNegativeFloat = 0.6
    noise: PositiveFloat = 0.15
    spread: Literal["unit", "event"] = "unit"
    queries: int = Field(21, ge=2, le=1000)
    off_diagonal: float | None = None
    """With a number, the evidence determines the factual query x0, and the true response at x
    gains that number times x - x0. Every number gives the same public rows."""
    coefficient_seed: int | None = Field(0, ge=0)
    """Fixes the mechanism. With None, each of a run's seeds draws it anew."""
    oracle: Sampling = Sampling(particles=512, tolerated=0.01)

    def draw(self, seed: int, folders: Folders) -> Draw:
        settings = dict(self) | {"coefficient_seed": mechanism_seed(self.coefficient_seed, seed)}
        return self.model_validate(settings)._draw(np.random.default_rng(seed))

    def _draw(self, rng: np.random.Generator) -> Draw:
        first = self.train + self.validation
        units = first + self.test
        evidence = rng.normal(size=(units, self.factors)) @ self._views.T
        evidence += rng.normal(size=evidence.shape)
        query = rng.uniform(-1, 1, (units, 1))
        if self.off_diagonal is not None:
            query = np.tanh(evidence[:, :1] / 2)
        state_law = self.state_law(evidence)
        state = state_law.sample(1, rng)[0][:, None]
        outcome = self.mechanism(state, query).sample(1, rng)[0, :, 0]

        rows, grid = Rows(evidence, query, outcome), np.linspace(-1, 1, self.queries)[:, None]
        train, validation, test = map(rows.take, np.split(np.arange(units), [self.train, first]))
        truth = self._truth(test, grid, state_law[first:], state[first:])
        return Draw(PublicRows(train, validation, test, grid), truth)

    def _truth(self, test: Rows, grid: Array, state_law: Stable, state: Array) -> SealedTruth:
        queries = [np.tile(query, (len(test), 1)) for query in grid]

        def curves(belief: Belief) -> Law:
            return stack([condense(belief.respond(query)) for query in queries])

        prior = NonlinearBelief(state_law, self.mechanism, sampling=self.oracle)
        actual = blind = curves(prior)
        informed = blind.location
        if self.spread == "unit":
            actual = stack([self.mechanism(state, query)[:, 0] for query in queries])
            informed = curves(prior.update(test.query, test.y)).location
        unseen = (self.off_diagonal or 0) * (grid.T - test.query)
        extras = {
            "prior_location": blind.location + unseen,
            "posterior_location": informed + unseen,
        }
        return SealedTruth(test.y, actual.affine(unseen, 1), extras=extras)

    def state_law(self, evidence: Array) -> Stable:
        """The coordinates given the evidence, (units, coordinates)."""
        rng = self._stream(1)
        mixing = rng.normal(size=(2, self.factors, self.coordinates)) / np.sqrt(self.factors)
        factors = evidence @ self._views / (self._views**2).sum(0)
        centre, width = np.tanh(factors @ mixing)
        return gaussian(centre, self.unit_scale * np.exp(0.3 * width))

    @cached_property
    def mechanism(self) -> Ridges:
        rng = self._stream(2)
        directions = 1.5 * rng.normal(size=(self.coordinates, self.ridges)) / self.coordinates**0.5
        slopes, offsets, heights = rng.normal(size=(3, self.ridges))
        parts = directions, 1.5 * slopes, 0.5 * offsets, 1.5 * heights / np.linalg.norm(heights)
        directions, slopes, offsets, heights = (part.astype(np.float32) for part in parts)
        return Ridges(directions, slopes, offsets, heights, self.noise)

    @cached_property
    def _views(self) -> Array:
        rng = self._stream(3)
        return rng.normal(size=(self.evidence, self.factors)) / np.sqrt(self.factors)

    def _stream(self, part: int) -> np.random.Generator:
        return np.random.default_rng([self.coefficient_seed or 0, part])
