"""Standard errors and intervals for rows that may be weighted and clustered."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.special import fdtrc, stdtr, stdtrit

from unitmech.errors import InputError
from unitmech.rows import Array


def critical_value(alpha: float, freedom: Array | float = np.inf) -> Array:
    if not 0 < alpha < 1:
        raise InputError(f"alpha must lie between 0 and 1, such as 0.05, not {alpha}.")
    return stdtrit(freedom, 1 - alpha / 2)


@dataclass(frozen=True)
class Estimates:
    """Values with their standard errors.

    Intervals use a t law of `freedom` degrees, and end within `limit` of zero.
    """

    value: Array
    error: Array
    freedom: Array | float = np.inf
    limit: float = np.inf

    def interval(self, alpha: float = 0.05) -> tuple[Array, Array]:
        margin = critical_value(alpha, self.freedom) * self.error
        low, high = np.clip([self.value - margin, self.value + margin], -self.limit, self.limit)
        return low, high

    @property
    def p_value(self) -> Array:
        """Two-sided, against zero."""
        return 2 * stdtr(self.freedom, -abs(self.value) / np.maximum(self.error, 1e-300))

    def widened(self, allowance: Array | float) -> Self:
        return replace(self, error=np.hypot(self.error, allowance))

    def times(self, factor: Array | float) -> Self:
        return replace(self, value=self.value * factor, error=self.error * abs(factor))

    def bounds(self) -> Array:
        """The value and the ends of its 95% interval, along a new last axis."""
        return np.stack([self.value, *self.interval()], axis=-1)


@dataclass(frozen=True)
class TwoMeans:
    """Two means, the baseline first, and their difference and ratio.

    Intervals are recovered from each mean's own (the MOVER method). That is Wald's interval for
    numbers. Probabilities, which come with each mean's effective `rows`, get Wilson's intervals,
    and so their difference gets Newcombe's.
    """

    means: Array
    covariance: Array
    freedom: float
    rows: Array | None = None

    @property
    def value(self) -> Array:
        return self.means[1] - self.means[0]

    @property
    def error(self) -> Array:
        return np.sqrt(max(0, np.trace(self.covariance) - 2 * self.covariance[0, 1]))

    def mean_intervals(self, alpha: float = 0.05) -> tuple[Array, Array]:
        critical, means = critical_value(alpha, self.freedom), self.means
        if self.rows is None:
            margin = critical * np.sqrt(self._variances)
            return means - margin, means + margin
        # The size of the simple sample that would give this variance (Korn and Graubard).
        size = (means * (1 - means) + 1 / self.rows) / self._variances
        pull = critical**2 / size
        margin = np.sqrt(pull * means * (1 - means) + pull**2 / 4)
        low, high = ((means + pull / 2 + [[-1], [1]] * margin) / (1 + pull)).clip(0, 1)
        return low, high

    def interval(self, alpha: float = 0.05) -> tuple[Array, Array]:
        below, above = self._reaches(alpha)

        def joint(one: Array, other: Array) -> Array:
            return np.sqrt(max(0, one**2 + other**2 - 2 * self._correlation * one * other))

        low, high = self.value - joint(below[1], above[0]), self.value + joint(above[1], below[0])
        return (low, high) if self.rows is None else (low.clip(-1), high.clip(max=1))

    def bounds(self) -> Array:
        return np.array([self.value, *self.interval()])

    def ratio(self, alpha: float = 0.05) -> tuple[float, float, float]:
        """Of probabilities, and the ends of its interval. A baseline of zero gives infinity."""
        below, above = self._reaches(alpha)

        def least(top: int, bottom: int) -> float:
            means, down, up = self.means, below[top], above[bottom]
            middle = means[top] * means[bottom] - self._correlation * down * up
            upper, lower = means[top] ** 2 - down**2, means[bottom] ** 2 - up**2
            return upper / (middle + np.sqrt(max(0, middle**2 - upper * lower)) + 1e-300)

        with np.errstate(divide="ignore", invalid="ignore"):
            ends = np.clip([least(1, 0), least(0, 1)], 0, None)
            return float(self.means[1] / self.means[0]), float(ends[0]), float(1 / ends[1])

    @property
    def _variances(self) -> Array:
        """A probability's gains that of one event, since a few events say little of a variance."""
        return self.covariance.diagonal() + (0 if self.rows is None else self.rows**-2.0)

    @property
    def _correlation(self) -> float:
        return self.covariance[0, 1] / (np.sqrt(self._variances).prod() or 1)

    def _reaches(self, alpha: float) -> tuple[Array, Array]:
        low, high = self.mean_intervals(alpha)
        return self.means - low, high - self.means


class Regression(NamedTuple):
    coefficients: Estimates
    covariance: Array

    @property
    def p_value(self) -> float:
        """That all but the first coefficient are zero, by Hotelling's test."""
        slopes, freedom = self.coefficients.value[1:], float(np.mean(self.coefficients.freedom))
        if not len(slopes) or (left := freedom - len(slopes) + 1) < 1:
            return 1.0
        wald = slopes @ np.linalg.lstsq(self.covariance[1:, 1:], slopes)[0]
        return float(fdtrc(len(slopes), left, wald * left / freedom / len(slopes)))


@dataclass(frozen=True)
class Sample:
    """How rows were drawn. `weights` have a mean of one, and `groups` number the clusters from 0.

    An estimate's error is a sum of one part a row, and parts are independent between clusters.
    """

    weights: Array
    groups: Array | None = None

    @classmethod
    def of(cls, rows: int, weights: Array | None = None, groups: Array | None = None) -> Self:
        numbered = None if groups is None else np.unique(groups, return_inverse=True)[1]
        return cls(np.ones(rows) if weights is None else weights / weights.mean(), numbered)

    def take(self, rows: Array | slice) -> Self:
        return type(self)(self.weights[rows], None if self.groups is None else self.groups[rows])

    def totals(self, parts: Array) -> Array:
        """The sum over each cluster's rows."""
        if self.groups is None:
            return parts
        rows = np.arange(len(parts))
        return sparse.csr_array((np.ones(len(rows)), (self.groups, rows))) @ parts

    def covariance(self, parts: Array) -> Array:
        """Of the column sums of centred `parts`, (rows, estimates): the sandwich."""
        totals = self.totals(parts)
        count = max(2, int(totals.any(1).sum()))
        return totals.T @ totals * count / (count - 1)

    def freedom(self, loads: Array) -> Array:
        """Of a variance to which each row adds in proportion to its load squared (Satterthwaite).

        A few clusters, or a few rows with large loads, leave few degrees.
        """
        squares = self.totals(abs(loads)) ** 2
        count = squares.sum(0) ** 2 / ((squares**2).sum(0) + 1e-300)
        return np.maximum(count - (0 if self.groups is None else 2), 1)

    def design_effect(self, values: Array) -> float:
        """The variance of their weighted mean over that of a simple sample's, and at least 1."""
        centred = values - np.average(values, weights=self.weights)
        totals = self.totals(self.weights * centred)
        return max(1.0, float(totals @ totals / (centred @ centred + 1e-300)))

    def regress(
        self, design: Array, values: Array, noise: Array | float = 1.0, unseen: Array | float = 0.0
    ) -> Regression:
        """Weighted least squares.

        `noise` is each row's deviation, up to a factor, and `unseen` a variance that adds to it.
        """
        weighted = design * self.weights[:, None]
        loads = weighted @ np.linalg.inv(design.T @ weighted)
        coefficients, (rows, terms) = values @ loads, design.shape
        covariance = self.covariance(loads * (values - design @ coefficients)[:, None])
        covariance *= (rows - 1) / max(1, rows - terms)
        covariance += loads.T * unseen @ loads
        freedom = self.freedom(loads * np.reshape(noise, (-1, 1)))
        estimate = Estimates(coefficients, np.sqrt(covariance.diagonal()), freedom)
        return Regression(estimate, covariance)
