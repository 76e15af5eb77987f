"""Units with stable coordinates, under one bilinear mechanism."""

from typing import Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from unitmech.laws import Stable
from unitmech.laws.propagation import Affine, propagate
from unitmech.rows import Array, PublicRows, Rows
from unitmech.worlds.base import Draw, Folders, SealedTruth, World, mechanism_seed


class BilinearWorld(World):
    """Units with stable coordinates, under one bilinear mechanism.

    Evidence is uniform on a cube; the query is uniform within `query_range` of zero.

    `coefficient_seed` fixes the mechanism, and the smooth maps from evidence to the coordinates'
    locations and scales. With None, each of a run's seeds draws them anew. Units split 60/20/20.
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
    query_features: int = Field(1, ge=1, le=100)
    """With more than `coordinates`, the coordinates set the rank of units' responses."""
    curvature: NonNegativeFloat = 0.0
    """The size of the loadings' quadratic term in the query, beside 1 for their linear one."""
    coefficient_seed: int | None = Field(0, ge=0)

    @property
    def heavy_tailed(self) -> bool:
        return self.law == "cauchy"

    @property
    def alpha(self) -> int:
        return 1 if self.law == "cauchy" else 2

    def draw(self, seed: int, folders: Folders) -> Draw:
        fixed = {"coefficient_seed": mechanism_seed(self.coefficient_seed, seed)}
        return self.model_copy(update=fixed)._draw(np.random.default_rng(seed))

    def _draw(self, rng: np.random.Generator) -> Draw:
        evidence = rng.uniform(-1, 1, (self.units, self.evidence))
        query = rng.uniform(-self.query_range, self.query_range, (self.units, self.query_features))
        state = self.state_law(evidence).sample(1, rng)[0]
        intercept, loadings = self.coefficients(query)
        event = Stable(np.zeros(self.units), self.noise, self.alpha).sample(1, rng)[0]
        outcome = intercept + (loadings * state).sum(-1) + event

        rows = Rows(evidence, query, outcome)
        first, second = self.units * 3 // 5, self.units * 4 // 5
        test = Rows(evidence[second:], query[second:])
        # A Latin hypercube, in the order of its first feature.
        grid = np.tile(np.linspace(-1, 1, self.queries)[:, None], self.query_features)
        grid[:, 1:] = rng.permuted(grid[:, 1:], axis=0)
        public = PublicRows(rows.take(slice(first)), rows.take(slice(first, second)), test, grid)
        inside = np.tile(abs(grid).max(1) <= self.query_range + 1e-9, (len(test), 1))
        return Draw(public, SealedTruth(outcome[second:], self.oracle(test.evidence, grid), inside))

    def state_law(self, evidence: Array) -> Stable:
        """The coordinates given the evidence, (units, coordinates)."""
        rng = self._stream(0)
        # Each projection of uniform evidence has unit variance.
        directions = rng.normal(size=(4, self.evidence, self.coordinates))
        directions *= np.sqrt(3) / np.linalg.norm(directions, axis=1, keepdims=True)
        wave, left, right, width = evidence @ directions
        location = 0.7 * np.sin(1.2 * wave) + 0.5 * np.tanh(left) * np.tanh(right)
        return Stable(location, self.unit_scale * np.exp(0.4 * np.tanh(width)), self.alpha)

    def coefficients(self, query: Array) -> tuple[Array, Array]:
        """The intercept (rows,) and the coordinates' loadings (rows, coordinates)."""
        rng, shape = self._stream(1), (self.query_features, self.coordinates)
        level, slopes, bends = (rng.normal(size=size) for size in (shape[1], shape, shape))
        loadings = level / np.linalg.norm(level) + 0.7 * query @ slopes / np.linalg.norm(slopes)
        # Legendre's second polynomial, scaled to the variance of the first.
        quadratic = np.sqrt(5 / 3) * (3 * query**2 - 1) / 2
        loadings += self.curvature * 0.7 * quadratic @ bends / np.linalg.norm(bends)
        return 0.2 + 0.5 * query[:, 0], self.heterogeneity * loadings

    def oracle(self, evidence: Array, grid: Array) -> Stable:
        """The outcome's law given the evidence, (units, queries)."""
        terms = Affine(*self.coefficients(grid), self.noise)
        return propagate(self.state_law(evidence)[:, None], terms)

    def _stream(self, part: int) -> np.random.Generator:
        return np.random.default_rng([self.coefficient_seed or 0, part])
