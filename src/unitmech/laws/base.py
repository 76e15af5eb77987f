"""What every law offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from unitmech.errors import InputError
from unitmech.rows import Array

Seed = int | np.random.Generator | None


class Law(ABC):
    """An array of distributions. Arguments broadcast against its `shape`, as in scipy."""

    @property
    @abstractmethod
    def location(self) -> Array:
        """The median."""

    @abstractmethod
    def log_density(self, value: ArrayLike) -> Array: ...

    @abstractmethod
    def cdf(self, value: ArrayLike) -> Array: ...

    @abstractmethod
    def quantile(self, probability: ArrayLike) -> Array: ...

    @abstractmethod
    def sample(self, draws: int, seed: Seed = None) -> Array:
        """Shaped (draws, *shape)."""

    @abstractmethod
    def mean(self) -> Array:
        """An error where the law has none."""

    @abstractmethod
    def variance(self) -> Array:
        """An error where the law has none."""

    @abstractmethod
    def affine(self, shift: ArrayLike, factor: ArrayLike) -> Self:
        """The law of `shift + factor * Y`."""

    @abstractmethod
    def arrays(self) -> tuple[Array, ...]:
        """Its parameters. The leading axes of each are `shape`."""

    @abstractmethod
    def rebuild(self, *arrays: Array) -> Self:
        """A law of the same family, from parameters in the order of `arrays`."""

    @property
    def estimate(self) -> Array:
        """The point that squared error scores: the location, or the mean of a `Transformed` law."""
        return self.location

    @property
    def shape(self) -> tuple[int, ...]:
        return self.arrays()[0].shape

    def interval(self, coverage: float = 0.9) -> tuple[Array, Array]:
        """The central interval."""
        if not 0 < coverage < 1:
            raise InputError(f"coverage must lie between 0 and 1, such as 0.9, not {coverage}.")
        return self.quantile((1 - coverage) / 2), self.quantile((1 + coverage) / 2)

    def map(self, change: Callable[[Array], Array]) -> Self:
        return self.rebuild(*map(change, self.arrays()))

    def __getitem__(self, index: Any) -> Self:
        """Index the leading axes; `...` is not supported."""
        return self.map(lambda parameter: parameter[index])


def stack(laws: Sequence[Law]) -> Law:
    """Laws of one family and shape, side by side along a new last axis."""
    axis = len(laws[0].shape)
    parameters = zip(*(law.arrays() for law in laws), strict=True)
    return laws[0].rebuild(*(np.stack(parts, axis) for parts in parameters))


def probabilities(values: ArrayLike) -> Array:
    array = np.asarray(values, dtype=float)
    if not np.all((array >= 0) & (array <= 1)):
        raise InputError("a quantile's probability must lie between 0 and 1.")
    return array
