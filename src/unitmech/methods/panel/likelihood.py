"""The marginal likelihood of units' series, and the posterior of each event's signal.

An outcome is `mean + loadings . u + serial * g(time) + noise * e`. The unit's coordinates `u` and
each event's `e` are standard normal, and `g` is a standard Ornstein-Uhlenbeck process. One random
scale a unit multiplies all three, which makes its series multivariate Student-t.

The process is Markov, so its precision is tridiagonal. All series are laid end to end in one such
matrix, and the coordinates are then integrated out by Woodbury's identity. The cost is linear in
the events, however they are divided between units.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special
from scipy.linalg import lapack

from unitmech.methods.gaussian import Cholesky, repaired
from unitmech.rows import Array

GAUSSIAN = 1e6
"""Degrees of freedom at which a unit's scale is as good as known."""

# Events at one time would make the process's precision singular.
_LEAST_GAP = 1e-7


@dataclass(frozen=True)
class Events:
    """Events in the order of unit and then of time. The last axis of each array counts them.

    `time` is in correlation times, and `loadings` is (coordinates, events). An `outcome` of NaN
    is not known: that event informs nothing, and is predicted.
    """

    unit: Array
    time: Array
    outcome: Array
    mean: Array
    loadings: Array
    serial: Array
    noise: Array

    def __len__(self) -> int:
        return len(self.unit)

    def take(self, index: Array) -> "Events":
        parts = self.unit, self.time, self.outcome, self.mean, self.loadings
        return Events(*(part[..., index] for part in (*parts, self.serial, self.noise)))

    @cached_property
    def known(self) -> Array:
        return ~np.isnan(self.outcome)

    @cached_property
    def starts(self) -> Array:
        return np.flatnonzero(np.concatenate([[True], self.unit[1:] != self.unit[:-1]]))

    @cached_property
    def counts(self) -> Array:
        return np.concatenate([self.starts[1:], [len(self)]]) - self.starts

    @property
    def position(self) -> Array:
        """How many of its unit's events come before each."""
        return np.arange(len(self)) - self.each(self.starts)

    def total(self, values: Array) -> Array:
        """From one value an event to their sum in each unit."""
        return np.add.reduceat(values, self.starts, axis=-1, dtype=float)

    def each(self, values: Array) -> Array:
        """From one value a unit to one an event."""
        return values.repeat(self.counts, axis=-1)

    def median(self, values: Array) -> Array:
        """For each event, the median of its unit's values."""
        ordered, middle = values[np.lexsort((values, self.unit))], 2 * self.starts + self.counts
        return self.each((ordered[(middle - 1) // 2] + ordered[middle // 2]) / 2)

    def wherever(self, flagged: Array) -> Array:
        """Whether each event's unit has any event that is flagged."""
        return self.each(self.total(flagged) > 0)


class Gradient(NamedTuple):
    """Of the units' summed loss, one value an event. Those of scales are by their logs."""

    mean: Array
    loadings: Array
    serial: Array
    noise: Array


class LeftOut(NamedTuple):
    """Each event's law given its unit's other events. `seen` counts those."""

    centre: Array
    scale: Array
    signal_variance: Array
    seen: Array


class Covariance:
    """The factorised covariance of the series. `precision` replaces that of the white noise."""

    def __init__(self, series: Events, precision: Array | None = None) -> None:
        self.series = series
        self.precision = series.known / series.noise**2 if precision is None else precision
        self.gap = np.maximum(np.diff(series.time, prepend=0), _LEAST_GAP)
        self.correlation = np.exp(-self.gap)
        self.correlation[series.starts] = 0
        # The precision of the process at an event, given the event before.
        self.step = 1 / (1 - self.correlation**2)
        self._diagonal = self.step + self.precision * series.serial**2
        self._diagonal[:-1] += self.step[1:] - 1
        # LAPACK's wrapper wants one value here even for a single event.
        self._beside = -(self.correlation * self.step)[min(1, len(series) - 1) :]
        self.pivots, self.multipliers, _ = lapack.dpttrf(self._diagonal, self._beside)

        self.tracked = self._track(series.loadings)
        self.loadings = series.loadings - series.serial * self.tracked
        """What is left of the loadings once the process has followed them."""
        width = len(self.loadings)
        gram = series.total((self.precision * self.loadings)[:, None] * series.loadings)
        try:
            # SciPy would loop over the units in Python.
            self.factor = Cholesky(np.linalg.cholesky(gram.T + np.eye(width)))
        except np.linalg.LinAlgError:
            self.factor = Cholesky(np.linalg.cholesky(repaired(gram.T) + np.eye(width)))
        self.root = self.factor.whiten(np.tile(np.eye(width), (len(series.starts), 1, 1)))
        """`root @ root.mT` is each unit's posterior covariance of its coordinates."""
        spread = series.each((self.root @ self.root.mT).T)
        self.gain = np.einsum("abn,bn->an", spread, self.loadings)
        """The posterior covariance of the coordinates with each event's signal."""

    def split(self, columns: Array) -> tuple[Array, Array, Array]:
        """The posterior means of coordinates, process and noise, for each of some residuals.

        `columns` is (columns, events). The coordinates come as (coordinates, columns, units).
        """
        series, process = self.series, self._track(columns)
        left = columns - series.serial * process
        coordinates = np.stack([series.total(self.precision * g * columns) for g in self.gain])
        for values, tracked, loading in zip(coordinates, self.tracked, self.loadings, strict=True):
            each = series.each(values)
            process -= tracked * each
            left -= loading * each
        return coordinates, process, left

    def solve(self, columns: Array) -> Array:
        """The inverse of the covariance times each of (columns, events)."""
        return self.precision * self.split(columns)[2]

    @cached_property
    def process_variance(self) -> Array:
        """Given the coordinates. A tridiagonal inverse's diagonal follows from two sweeps."""
        backward = lapack.dpttrf(self._diagonal[::-1], self._beside[::-1])[0][::-1]
        return 1 / (self.pivots + backward - self._diagonal)

    @cached_property
    def signal_variance(self) -> Array:
        """The posterior variance of all of an outcome but its white noise."""
        return self.series.serial**2 * self.process_variance + _dot(self.gain, self.loadings)

    def log_determinant(self) -> Array:
        """One a unit, over its known events."""
        series, diagonal = self.series, np.diagonal(self.factor.lower, axis1=1, axis2=2)
        own = np.where(series.known, series.noise**2, 1) * self.pivots / self.step
        return series.total(np.log(own)) + 2 * np.log(diagonal).sum(1)

    def _track(self, columns: Array) -> Array:
        pulled = self.precision * self.series.serial * columns
        return lapack.dpttrs(self.pivots, self.multipliers, pulled.T, overwrite_b=True)[0].T


class Posterior:
    """What the known outcomes say of their units."""

    def __init__(self, series: Events, freedom: float, precision: Array | None = None) -> None:
        self.series, self.freedom = series, freedom
        self.covariance = Covariance(series, precision)
        self.residual = np.where(series.known, series.outcome - series.mean, 0)
        parts = self.covariance.split(self.residual[None])
        self.coordinates, self.process, self.error = (part[..., 0, :] for part in parts)
        self.score = self.covariance.precision * self.error
        self.distance = series.total(self.score * self.residual).clip(0)
        """Each unit's squared Mahalanobis distance."""
        self.count = series.total(
            series.known if precision is None else precision * series.noise**2
        )
        self.weight = (freedom + self.count) / (freedom + self.distance)
        """The posterior mean of the inverse square of each unit's scale."""

    def left_out(self) -> LeftOut:
        series, precision = self.series, self.covariance.precision
        kept = (1 - precision * self.covariance.signal_variance).clip(1e-12)
        signal, error = self.covariance.signal_variance / kept, self.error / kept
        count = series.each(self.count) - precision * series.noise**2
        distance = (series.each(self.distance) - self.score * error).clip(0)
        stretch = (self.freedom + distance) / (self.freedom + count)
        centre = series.mean + self.residual - error
        return LeftOut(centre, np.sqrt((signal + series.noise**2) * stretch), signal, count)

    def loss(self) -> Array:
        """Each unit's negative log likelihood."""
        freedom, half = self.freedom, (self.freedom + self.count) / 2
        constant = special.gammaln(freedom / 2) - special.gammaln(half)
        constant += self.count / 2 * np.log(np.pi * freedom)
        tail = half * np.log1p(self.distance / freedom)
        return constant + tail + self.covariance.log_determinant() / 2

    def gradient(self) -> Gradient:
        """By Fisher's identity: the posterior mean of the gradient, were `u` and `g` known."""
        series, covariance, precision = self.series, self.covariance, self.covariance.precision
        pull = series.each(self.weight) * self.score
        with_process = series.serial * covariance.process_variance
        with_process -= _dot(covariance.gain, covariance.tracked)
        return Gradient(
            -pull,
            precision * covariance.gain - pull * series.each(self.coordinates),
            series.serial * (precision * with_process - pull * self.process),
            series.known - pull * self.error - precision * covariance.signal_variance,
        )

    def by_rate(self) -> float:
        """The summed loss's derivative by the log of a factor on time."""
        series, covariance = self.series, self.covariance
        correlation, step = covariance.correlation[1:], covariance.step[1:]
        # Second moments of the process have three parts: its mean, the coordinates, and its own.
        through = np.einsum("abn,bn->an", series.each(covariance.root.T), covariance.tracked)
        parts = np.vstack([through, np.sqrt(series.each(self.weight)) * self.process])
        squares = _dot(parts, parts) + covariance.process_variance
        products = _dot(parts[:, 1:], parts[:, :-1])
        products -= covariance.multipliers[: len(step)] * covariance.process_variance[1:]
        lagged = products - correlation * squares[:-1]
        innovation = squares[1:] - correlation * (products + lagged)
        by_correlation = step * (correlation * (step * innovation - 1) - lagged)
        gap = covariance.gap[1:]
        return float(-by_correlation @ (correlation * gap * (gap > _LEAST_GAP)))

    def by_freedom(self) -> float:
        """The summed loss's derivative by the log of the degrees of freedom."""
        freedom, count = self.freedom, self.count
        turn = special.digamma(freedom / 2) - special.digamma((freedom + count) / 2)
        tail = np.log1p(self.distance / freedom)
        return float(np.sum(freedom * (turn + tail) + count - self.weight * self.distance) / 2)


def _dot(left: Array, right: Array) -> Array:
    return np.einsum("an,an->n", left, right)
