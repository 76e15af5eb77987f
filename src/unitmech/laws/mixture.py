"""Finite mixtures."""

from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from unitmech.laws.base import Law, Seed, probabilities
from unitmech.laws.simple import Point
from unitmech.rows import Array


class Mixture(Law):
    """`components` and `weights` are shaped (*shape, components); the weights sum to one.

    A mixture of Cauchy laws is not Cauchy. Its location is its median.
    """

    def __init__(self, components: Law, weights: ArrayLike) -> None:
        self.components = components
        self.weights = np.broadcast_to(np.asarray(weights, dtype=float), components.shape)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.weights.shape[:-1]

    @property
    def location(self) -> Array:
        return self._median

    @cached_property
    def _median(self) -> Array:
        return self.quantile(0.5)

    def log_density(self, value: ArrayLike) -> Array:
        from scipy.special import logsumexp

        return logsumexp(self.components.log_density(_each(value)), axis=-1, b=self.weights)

    def cdf(self, value: ArrayLike) -> Array:
        return self._average(self.components.cdf(_each(value)))

    def quantile(self, probability: ArrayLike) -> Array:
        from scipy.optimize.elementwise import find_root

        probability = probabilities(probability)
        if isinstance(self.components, Point):
            return self._atom(probability)
        # The components' own quantiles bracket the mixture's.
        candidates = self.components.quantile(_each(probability))
        low, high = candidates.min(-1), candidates.max(-1)
        flat = self.map(lambda part: part.reshape(-1, *part.shape[len(self.shape) :]))
        members = np.arange(flat.shape[0]).reshape(self.shape)

        def gap(value: Array, member: Array, target: Array) -> Array:
            return flat.map(lambda part: part.take(member, 0)).cdf(value) - target

        found = find_root(gap, (low, high), args=(members, probability), tolerances={"fatol": 1e-9})
        nearer = np.where(abs(found.f_bracket[0]) < abs(found.f_bracket[1]), *found.bracket)
        return np.where(low == high, low, np.where(found.success, found.x, nearer))

    def sample(self, draws: int, seed: Seed = None) -> Array:
        rng = np.random.default_rng(seed)
        passed = rng.random((draws, *self.shape, 1)) > self.weights.cumsum(-1)[..., :-1]
        picks = passed.sum(-1, keepdims=True)
        chosen = self.components.map(lambda part: np.take_along_axis(part[None], picks, -1))
        return chosen.sample(1, rng)[0, ..., 0]

    def mean(self) -> Array:
        return self._average(self.components.mean())

    def variance(self) -> Array:
        between = (self.components.mean() - _each(self.mean())) ** 2
        return self._average(self.components.variance() + between)

    def affine(self, shift: ArrayLike, factor: ArrayLike) -> Self:
        return type(self)(self.components.affine(_each(shift), _each(factor)), self.weights)

    def arrays(self) -> tuple[Array, ...]:
        return self.weights, *self.components.arrays()

    def rebuild(self, *arrays: Array) -> Self:
        return type(self)(self.components.rebuild(*arrays[1:]), arrays[0])

    def _atom(self, probability: Array) -> Array:
        """The least point at which the CDF reaches `probability`. A root finder would miss it."""
        order = self.components.location.argsort(-1)
        points = np.take_along_axis(self.components.location, order, -1)
        totals = np.take_along_axis(self.weights, order, -1).cumsum(-1)
        reached = (totals >= _each(probability) * totals[..., -1:] - 1e-12) & (totals > 0)
        return np.where(reached, points, np.inf).min(-1)

    def _average(self, values: Array) -> Array:
        return np.einsum("...k,...k->...", self.weights, values)

    def __repr__(self) -> str:
        return f"Mixture(of {self.components!r})"


def _each(value: ArrayLike) -> Array:
    return np.asarray(value)[..., None]
