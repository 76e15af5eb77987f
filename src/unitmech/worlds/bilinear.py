"""Units with stable coordinates, under one bilinear mechanism."""

from typing import Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from unitmech.laws import Stable
from unitmech.laws.propagation import Affine, propagate
from unitmech.rows import Array, PublicRows, Rows
from unitmech.worlds.base import Draw, Folders, SealedTruth, World


class BilinearWorld(World):
    """Units with stable coordinates, under one bilinear mechanism.

    Evidence is uniform on a cube; the query is uniform within `query_range` of zero.

    `coefficient_seed` fixes the mechanism, and the smooth maps from evidence to the coordinates'
    locations and scales. A run's seeds redraw only the units, which split 60/20/20.
    """

    kind = "curve"
    has_oracle = True

    units: int = Field(6000, ge=10, le=5_000_000)
    evidence: PositiveInt = 8
    coordinates: PositiveInt = 4
    law: Literal["cauchy", "gaussian"] = "cauchy"
    heterogeneity: NonNegativeFloat = 1.0
    """Multiplies the coordinates' coefficients. At 0, all units respond alike."""
    unit_scale: NonNegativeFloat = 0.15
    noise: PositiveFloat = 0.1
    query_range: float = Field(1.0, gt=0, le=1)
    queries: int = Field(21, ge=2, le=1000)
    coefficient_seed: int = Field(0, ge=0)

    @property
    def heavy_tailed(self) -> bool:
        return self.law == "cauchy"

    @property
    def alpha(self) -> int:
        return 1 if self.law == "cauchy" else 2

    def draw(self, seed: int, folders: Folders) -> Draw:
        rng = np.random.default_rng(seed)
        evidence = rng.uniform(-1, 1, (self.units, self.evidence))
        query = rng.uniform(-self.query_range, self.query_range, (self.units, 1))
        state = self.state_law(evidence).sample(1, rng)[0]
        intercept, loadings = self.coefficients(query)
        event = Stable(np.zeros(self.units), self.noise, self.alpha).sample(1, rng)[0]
        outcome = intercept + (loadings * state).sum(-1) + event

        rows = Rows(evidence, query, outcome)
        first, second = self.units * 3 // 5, self.units * 4 // 5
        test = Rows(evidence[second:], query[second:])
        grid = np.linspace(-1, 1, self.queries)[:, None]
        public = PublicRows(rows.take(slice(first)), rows.take(slice(first, second)), test, grid)
        inside = np.tile(abs(grid.T) <= self.query_range + 1e-9, (len(test), 1))
        return Draw(public, SealedTruth(outcome[second:], self.oracle(test.evidence, grid), inside))

    def state_law(self, evidence: Array) -> Stable:
        """The coordinates given the evidence, (units, coordinates)."""
        rng = np.random.default_rng([self.coefficient_seed, 0])
        # Each projection of uniform evidence has unit variance.
        directions = rng.normal(size=(4, self.evidence, self.coordinates))
        directions *= np.sqrt(3) / np.linalg.norm(directions, axis=1, keepdims=True)
        wave, left, right, width = evidence @ directions
        location = 0.7 * np.sin(1.2 * wave) + 0.5 * np.tanh(left) * np.tanh(right)
        return Stable(location, self.unit_scale * np.exp(0.4 * np.tanh(width)), self.alpha)

    def coefficients(self, query: Array) -> tuple[Array, Array]:
        """The intercept (rows,) and the coordinates' loadings (rows, coordinates)."""
        rng = np.random.default_rng([self.coefficient_seed, 1])
        level, slope = rng.normal(size=(2, self.coordinates))
        loadings = level / np.linalg.norm(level) + 0.7 * query * slope / np.linalg.norm(slope)
        return 0.2 + 0.5 * query[:, 0], self.heterogeneity * loadings

    def oracle(self, evidence: Array, grid: Array) -> Stable:
        """The outcome's law given the evidence, (units, queries)."""
        terms = Affine(*self.coefficients(grid), self.noise)
        return propagate(self.state_law(evidence)[:, None], terms)
