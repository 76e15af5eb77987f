"""The law of a class."""

from typing import NoReturn, Self

import numpy as np
from numpy.typing import ArrayLike

from unitmech.errors import InputError
from unitmech.laws.base import Law, Seed
from unitmech.rows import Array


class Categorical(Law):
    """`probabilities` is shaped (*shape, classes). A class is its position along the last axis.

    Classes have no order, so this law has no CDF, quantile, mean or variance.
    """

    def __init__(self, probabilities: ArrayLike) -> None:
        self.probabilities = given = np.asarray(probabilities, dtype=float)
        # The margin allows for single precision.
        if not given.ndim or (given < 0).any() or (abs(given.sum(-1) - 1) > 1e-4).any():
            raise InputError("class probabilities must be at least 0, and sum to 1 in each row.")

    @property
    def shape(self) -> tuple[int, ...]:
        return self.probabilities.shape[:-1]

    @property
    def location(self) -> Array:
        """The most probable class, and the first of them if several tie."""
        return np.asarray(self.probabilities.argmax(-1), dtype=float)

    def log_density(self, value: ArrayLike) -> Array:
        is_class = np.asarray(value)[..., None] == np.arange(self.probabilities.shape[-1])
        with np.errstate(divide="ignore"):
            return np.log((self.probabilities * is_class).sum(-1))

    def sample(self, draws: int, seed: Seed = None) -> Array:
        uniform = np.random.default_rng(seed).random((draws, *self.shape, 1))
        return (uniform >= self.probabilities.cumsum(-1)[..., :-1]).sum(-1, dtype=float)

    def _unordered(self, *_: object, **__: object) -> NoReturn:
        raise InputError("classes have no order or scale. Use this law's `probabilities`.")

    cdf = quantile = mean = variance = affine = _unordered

    def arrays(self) -> tuple[Array, ...]:
        return (self.probabilities,)

    def rebuild(self, *arrays: Array) -> Self:
        return type(self)(*arrays)

    def __repr__(self) -> str:
        return f"Categorical(shape={self.shape}, classes={self.probabilities.shape[-1]})"
