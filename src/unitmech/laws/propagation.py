"""Stable coordinates through a mechanism that is affine in them, for any index."""

from typing import NamedTuple

from unitmech.laws.simple import Stable
from unitmech.rows import Array


class Affine(NamedTuple):
    """y = intercept + loadings . U + noise * E: the bilinear mechanism at given queries.

    `loadings` is (..., coordinates). The other two broadcast against its leading axes.
    """

    intercept: Array | float
    loadings: Array
    noise: Array | float

    def centre(self, state: Array) -> Array:
        """The outcome of a state without event noise."""
        return self.intercept + (self.loadings * state).sum(-1)

    def affine(self, shift: Array, factor: Array) -> "Affine":
        """The mechanism of `shift + factor * y`, for two numbers."""
        intercept = shift + factor * self.intercept
        return Affine(intercept, factor * self.loadings, abs(factor) * self.noise)


def propagate(state: Stable, terms: Affine) -> Stable:
    """The outcome's law, for independent coordinates (..., coordinates) and E of their index."""
    alpha = state.alpha
    power = (abs(terms.loadings * state.scale) ** alpha).sum(-1) + terms.noise**alpha
    return Stable(terms.centre(state.location), power ** (1 / alpha), alpha)


def bilinear_terms(matrix: Array, noise: Array | float, query: Array) -> Affine:
    """y = [1, U] matrix [1, x]' + noise * E, with `matrix` (..., 1 + coordinates, 1 + features)."""
    both = matrix[..., 0] + (matrix[..., 1:] * query[..., None, :]).sum(-1)
    return Affine(both[..., 0], both[..., 1:], noise)
