"""Symmetric location-scale laws."""

from abc import abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from unitmech.errors import InputError
from unitmech.laws.base import Law, Seed, probabilities
from unitmech.rows import Array


def _special() -> Any:
    # Deferred, because planning imports this module and scipy is slow to load.
    from scipy import special

    return special


class LocationScale(Law):
    """The law of `location + scale * Z`, for a standard symmetric Z."""

    def __init__(self, location: ArrayLike, scale: ArrayLike) -> None:
        self._location, self.scale = np.broadcast_arrays(
            np.asarray(location, dtype=float), np.asarray(scale, dtype=float)
        )

    @abstractmethod
    def _log_density(self, z: Array) -> Array: ...

    @abstractmethod
    def _cdf(self, z: Array) -> Array: ...

    @abstractmethod
    def _quantile(self, probability: Array) -> Array: ...

    @abstractmethod
    def _sample(self, shape: tuple[int, ...], rng: np.random.Generator) -> Array: ...

    @property
    def location(self) -> Array:
        return self._location

    def log_density(self, value: ArrayLike) -> Array:
        return self._log_density(self._standard(value)) - np.log(self.scale)

    def cdf(self, value: ArrayLike) -> Array:
        return self._cdf(self._standard(value))

    def quantile(self, probability: ArrayLike) -> Array:
        return self.location + self.scale * self._quantile(probabilities(probability))

    def sample(self, draws: int, seed: Seed = None) -> Array:
        noise = self._sample((draws, *self.shape), np.random.default_rng(seed))
        return self.location + self.scale * noise

    def affine(self, shift: ArrayLike, factor: ArrayLike) -> Self:
        location = np.add(shift, np.multiply(factor, self.location))
        return self.rebuild(location, np.abs(factor) * self.scale, *self.arrays()[2:])

    def arrays(self) -> tuple[Array, ...]:
        return self.location, self.scale

    def _standard(self, value: ArrayLike) -> Array:
        return (np.asarray(value) - self.location) / self.scale

    def __repr__(self) -> str:
        return f"{type(self).__name__}(shape={self.shape})"


class Stable(LocationScale):
    """Symmetric stable, with characteristic function exp(i location t - |scale t| ** alpha).

    Index 1 is Cauchy. Index 2 is Gaussian, with a standard deviation of sqrt(2) * scale.
    """

    def __init__(self, location: ArrayLike, scale: ArrayLike, alpha: float) -> None:
        if not 0 < alpha <= 2:
            raise InputError(f"a stable index must lie in (0, 2], not {alpha}.")
        super().__init__(location, scale)
        self.alpha = float(alpha)

    def rebuild(self, *arrays: Array) -> Self:
        return type(self)(arrays[0], arrays[1], self.alpha)

    def mean(self) -> Array:
        if self.alpha <= 1:
            raise InputError(f"a stable law of index {self.alpha:g} has no mean. Use `location`.")
        return self.location

    def variance(self) -> Array:
        if self.alpha < 2:
            raise InputError(f"a stable law of index {self.alpha:g} has no variance. Use `scale`.")
        return 2 * self.scale**2

    def _log_density(self, z: Array) -> Array:
        if self.alpha == 1:
            return -np.log1p(z * z) - np.log(np.pi)
        if self.alpha == 2:
            return -z * z / 4 - np.log(4 * np.pi) / 2
        return np.asarray(self._general().logpdf(z))

    def _cdf(self, z: Array) -> Array:
        if self.alpha == 1:
            return 0.5 + np.arctan(z) / np.pi
        if self.alpha == 2:
            return _special().ndtr(z / np.sqrt(2))
        return np.asarray(self._general().cdf(z))

    def _quantile(self, probability: Array) -> Array:
        if self.alpha == 1:
            edge = np.copysign(np.inf, probability - 0.5)
            return np.where(probability % 1 == 0, edge, np.tan(np.pi * (probability - 0.5)))
        if self.alpha == 2:
            return np.sqrt(2) * _special().ndtri(probability)
        return np.asarray(self._general().ppf(probability))

    def _sample(self, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
        if self.alpha == 1:
            return rng.standard_cauchy(shape)
        if self.alpha == 2:
            return np.sqrt(2) * rng.standard_normal(shape)
        return self._general().rvs(size=shape, random_state=rng)

    def _general(self) -> Any:
        from scipy.stats import levy_stable

        return levy_stable(self.alpha, 0)


def cauchy(location: ArrayLike, scale: ArrayLike) -> Stable:
    return Stable(location, scale, 1)


def gaussian(mean: ArrayLike, deviation: ArrayLike) -> Stable:
    return Stable(mean, np.asarray(deviation) / np.sqrt(2), 2)


class StudentT(LocationScale):
    def __init__(self, location: ArrayLike, scale: ArrayLike, freedom: ArrayLike) -> None:
        location, scale, self.freedom = np.broadcast_arrays(
            location, scale, np.asarray(freedom, float)
        )
        super().__init__(location, scale)

    def arrays(self) -> tuple[Array, ...]:
        return self.location, self.scale, self.freedom

    def rebuild(self, *arrays: Array) -> Self:
        return type(self)(*arrays)

    def mean(self) -> Array:
        if np.any(self.freedom <= 1):
            raise InputError("a t law of 1 degree of freedom or less has no mean. Use `location`.")
        return self.location

    def variance(self) -> Array:
        if np.any(self.freedom <= 2):
            raise InputError("a t law of 2 degrees of freedom or less has no variance.")
        return self.scale**2 * self.freedom / (self.freedom - 2)

    def _log_density(self, z: Array) -> Array:
        freedom = _unrepeated(self.freedom)
        constant = _special().betaln(0.5, freedom / 2) + np.log(freedom) / 2
        return -(freedom + 1) / 2 * np.log1p(z * z / freedom) - constant

    def _cdf(self, z: Array) -> Array:
        return _special().stdtr(self.freedom, z)

    def _quantile(self, probability: Array) -> Array:
        # At 0 and 1, stdtrit gives NaN or an infinity of either sign, by SciPy's version.
        size = _special().stdtrit(_unrepeated(self.freedom), probability)
        return np.copysign(np.where(probability % 1 == 0, np.inf, size), probability - 0.5)

    def _sample(self, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
        return rng.standard_t(self.freedom, shape)


def _unrepeated(values: Array) -> Array:
    """Undoes broadcasting, so that a special function of a shared value is computed once."""
    return values[tuple(slice(None if stride else 1) for stride in values.strides)]


class Point(Law):
    """A prediction with no spread, from a learner that gives no law."""

    def __init__(self, location: ArrayLike) -> None:
        self._location = np.asarray(location, dtype=float)

    @property
    def location(self) -> Array:
        return self._location

    def log_density(self, value: ArrayLike) -> Array:
        raise InputError("a point prediction has no density.")

    def cdf(self, value: ArrayLike) -> Array:
        return (np.asarray(value) >= self.location).astype(float)

    def quantile(self, probability: ArrayLike) -> Array:
        return self.location + 0 * probabilities(probability)

    def sample(self, draws: int, seed: Seed = None) -> Array:
        return np.repeat(self.location[None], draws, axis=0)

    def mean(self) -> Array:
        return self.location

    def variance(self) -> Array:
        return np.zeros(self.shape)

    def affine(self, shift: ArrayLike, factor: ArrayLike) -> Self:
        return self.rebuild(np.add(shift, np.multiply(factor, self.location)))

    def arrays(self) -> tuple[Array, ...]:
        return (self.location,)

    def rebuild(self, *arrays: Array) -> Self:
        return type(self)(*arrays)
