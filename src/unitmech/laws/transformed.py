"""Laws of any shape, as rising functions of a simple one."""

from collections.abc import Callable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from unitmech.errors import InputError
from unitmech.laws.base import Law, Seed
from unitmech.laws.simple import gaussian
from unitmech.rows import Array

_REACH = 4.2
"""Moments are summed between the normal scores of plus and minus this."""
_MEAN_CELLS, _VARIANCE_CELLS = 48, 2048
_CHUNK_VALUES = 65_536


class Transformed(Law):
    """The law of `shift + factor * curve(Z)`, where Z has the continuous law `base`.

    The curve joins the points (`inputs`, `outputs`), which never fall, and is flat beyond them. A
    flat piece is an atom, and an upright one a gap. So it can be skewed, bounded, discrete or
    many-peaked, and it has a mean whatever the tails of Z. `factor` is positive.
    """

    def __init__(
        self, base: Law, inputs: Array, outputs: Array, shift: ArrayLike = 0, factor: ArrayLike = 1
    ) -> None:
        self.shift, self.factor, _ = np.broadcast_arrays(
            np.asarray(shift, dtype=float), np.asarray(factor, dtype=float), np.empty(base.shape)
        )
        self.base, self.inputs, self.outputs = _spread_over(base, self.shape), inputs, outputs

    @property
    def shape(self) -> tuple[int, ...]:
        return self.shift.shape

    @property
    def location(self) -> Array:
        return self.quantile(0.5)

    @property
    def estimate(self) -> Array:
        return self.mean()

    def log_density(self, value: ArrayLike) -> Array:
        """At an atom, it is the logarithm of its probability."""
        level = self._level(value)
        low, high = preimage(level, self.inputs, self.outputs)
        piece = self.outputs.searchsorted(level).clip(1, len(self.outputs) - 1) - 1
        with np.errstate(divide="ignore", invalid="ignore"):
            slope = self.factor * np.diff(self.outputs)[piece] / np.diff(self.inputs)[piece]
            density = self.base.log_density(high) - np.log(slope)
            mass = np.log(self.base.cdf(high) - self.base.cdf(low))
        return np.where((low < high) | np.isinf(high), mass, density)

    def cdf(self, value: ArrayLike) -> Array:
        return self.base.cdf(preimage(self._level(value), self.inputs, self.outputs)[1])

    def quantile(self, probability: ArrayLike) -> Array:
        return self._image(self.base.quantile(probability))

    def sample(self, draws: int, seed: Seed = None) -> Array:
        return self._image(self.base.sample(draws, seed))

    def mean(self) -> Array:
        level = self._sum(self._cell_means, _MEAN_CELLS).clip(self.outputs[0], self.outputs[-1])
        return self.shift + self.factor * level

    def variance(self) -> Array:
        centre = self.outputs[len(self.outputs) // 2]

        def moment(power: int) -> Array:
            return self._sum(lambda z: (self._cell_means(z) - centre) ** power, _VARIANCE_CELLS)

        return self.factor**2 * (moment(2) - moment(1) ** 2).clip(0)

    def affine(self, shift: ArrayLike, factor: ArrayLike) -> Self:
        shift, scale = np.add(shift, np.multiply(factor, self.shift)), np.abs(factor) * self.factor
        if np.all(np.greater(factor, 0)):
            return type(self)(self.base, self.inputs, self.outputs, shift, scale)
        if np.all(np.less(factor, 0)):
            mirrored = self.base.affine(0, -1), -self.inputs[::-1], -self.outputs[::-1]
            return type(self)(*mirrored, shift, scale)
        raise InputError("this law's factors must be all positive or all negative.")

    def arrays(self) -> tuple[Array, ...]:
        return self.shift, self.factor, *self.base.arrays()

    def rebuild(self, *arrays: Array) -> Self:
        return type(self)(self.base.rebuild(*arrays[2:]), self.inputs, self.outputs, *arrays[:2])

    def driven_by(self, source: Law) -> Self:
        """The same curves, with `source` in place of the innermost law."""
        base = self.base.driven_by(source) if isinstance(self.base, Transformed) else source
        return type(self)(base, self.inputs, self.outputs, self.shift, self.factor)

    def source_of(self, value: ArrayLike) -> Array:
        """What the innermost law gave, if this one gave `value`. For an atom, it is the median of
        what it may have given. A value beyond the curve counts as its end."""
        level = self._level(value).clip(self.outputs[0], self.outputs[-1])
        low, high = preimage(level, self.inputs, self.outputs)
        middle = self.base.quantile((self.base.cdf(low) + self.base.cdf(high)) / 2)
        least, greatest = (end.clip(self.inputs[0], self.inputs[-1]) for end in (low, high))
        # Far out, the probabilities round to 0 or 1, and the nearer end serves.
        inner = np.where(
            np.isfinite(middle), middle.clip(low, high), np.where(middle > 0, least, greatest)
        )
        return self.base.source_of(inner) if isinstance(self.base, Transformed) else inner

    def _level(self, value: ArrayLike) -> Array:
        return (np.asarray(value) - self.shift) / self.factor

    def _image(self, values: Array) -> Array:
        return self.shift + self.factor * np.interp(values, self.inputs, self.outputs)

    def _sum(self, by_cell: Callable[[Array], Array], cells: int) -> Array:
        """An expectation. `by_cell` takes (laws, cells + 1) quantiles of Z to (laws, cells)."""
        levels = gaussian(0, 1).cdf(np.linspace(-_REACH, _REACH, cells + 1))
        shares = np.diff(np.r_[0, levels[1:-1], 1])
        flat = self.base.map(lambda part: part.reshape(-1, 1, *part.shape[len(self.shape) :]))
        totals, size = np.empty(self.shift.size), _CHUNK_VALUES // cells
        for start in range(0, len(totals), size):
            values = by_cell(flat[start : start + size].quantile(levels))
            totals[start : start + size] = (values * shares).sum(1)
        return totals.reshape(self.shape)

    def _cell_means(self, edges: Array) -> Array:
        """The curve's mean between neighbouring edges, from its integral, so that steps count."""
        inputs, middle = self.inputs, len(self.inputs) // 2
        heights = self.outputs - self.outputs[middle]
        pieces = np.diff(inputs) * (heights[1:] + heights[:-1]) / 2
        # Summed outward, since the end pieces may be long enough to swamp the rest.
        areas = np.r_[-pieces[:middle][::-1].cumsum()[::-1], 0, pieces[middle:].cumsum()]
        knot = (inputs.searchsorted(edges, "right") - 1).clip(0)
        height = np.interp(edges, inputs, heights)
        area = areas[knot] + (edges - inputs[knot]) * (heights[knot] + height) / 2
        with np.errstate(divide="ignore", invalid="ignore"):
            means = np.diff(area) / np.diff(edges)
        # This also mends a cell too narrow for the division.
        return self.outputs[middle] + np.fmin(np.fmax(means, height[:, :-1]), height[:, 1:])

    def __repr__(self) -> str:
        return f"Transformed(shape={self.shape})"


def preimage(values: Array, inputs: Array, outputs: Array) -> tuple[Array, Array]:
    """The least and the greatest input at which a curve takes each value."""
    low = -np.interp(-values, -outputs[::-1], -inputs[::-1], left=-np.inf)
    high = np.interp(values, outputs, inputs, left=-np.inf)
    high = np.where(values >= outputs[-1], np.inf, high)
    low = np.where(values <= outputs[0], -np.inf, low)
    # Away from an atom the two differ only by rounding.
    atom = outputs.searchsorted(values, "right") - outputs.searchsorted(values) > 1
    return np.where(atom | np.isinf(low) | np.isinf(high), low, high), high


def _spread_over(law: Law, shape: tuple[int, ...]) -> Law:
    if law.shape == shape:
        return law
    return law.map(lambda part: np.broadcast_to(part, shape + part.shape[len(law.shape) :]))
