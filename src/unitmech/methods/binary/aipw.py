"""Doubly robust (AIPW) scores, and averages of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from unitmech.errors import InputError
from unitmech.methods.binary.study import factual
from unitmech.rows import Array


@dataclass(frozen=True)
class Estimate:
    """Effects with their standard errors. Intervals use a t law of `freedom` degrees."""

    value: Array
    error: Array
    freedom: Array | float = np.inf

    def interval(self, alpha: float = 0.05) -> tuple[Array, Array]:
        if not 0 < alpha < 1:
            raise InputError(f"alpha must lie between 0 and 1, such as 0.05, not {alpha}.")
        margin = stdtrit(self.freedom, 1 - alpha / 2) * self.error
        return self.value - margin, self.value + margin

    def widened(self, allowance: Array | float) -> "Estimate":
        return Estimate(self.value, np.hypot(self.error, allowance), self.freedom)

    def times(self, factor: Array | float) -> "Estimate":
        return Estimate(self.value * factor, self.error * abs(factor), self.freedom)

    def bounds(self) -> Array:
        """The value and the ends of its 95% interval, along a new last axis."""
        return np.stack([self.value, *self.interval()], axis=-1)


@dataclass(frozen=True)
class Scores:
    """The training rows, with out-of-fold `arms` (rows, 2), in the outcome's units."""

    treatment: Array
    outcome: Array
    arms: Array
    propensity: Array

    @cached_property
    def residual(self) -> Array:
        return self.outcome - factual(self.arms, self.treatment)

    @property
    def effects(self) -> Array:
        return self.arms[:, 1] - self.arms[:, 0]

    @property
    def by_arm(self) -> Array:
        """Each row's score for the mean outcome of each arm, (rows, 2)."""
        return self.arms + self.inverse_weights() * self.residual[:, None]

    @property
    def values(self) -> Array:
        return np.diff(self.by_arm)[:, 0]

    def average(self, tilt: Array | float = 1.0, weights: Array | float = 1.0) -> Estimate:
        """The average effect in a population whose density is tilted by a function of evidence.

        `weights` is an observed quantity whose mean given the evidence is `tilt`.
        """
        weights = weights / np.mean(weights)
        plain = np.mean(weights * self.effects)
        correction = np.diff(self.inverse_weights(tilt))[:, 0] * self.residual
        influence = weights * (self.effects - plain) + correction
        error = influence.std(ddof=1) / np.sqrt(len(influence))
        return Estimate(plain + correction.mean(), error, self.freedom)

    def among_treated(self) -> Estimate:
        return self.average(self.propensity, self.treatment)

    def where_arms_overlap(self) -> Estimate:
        """Units weigh `p (1 - p)`, so those with a missing arm hardly count."""
        tilt = self.propensity * (1 - self.propensity)
        return self.average(tilt, (self.treatment - self.propensity) ** 2)

    @cached_property
    def freedom(self) -> float:
        """Of a variance that rests on the few rows with large inverse weights (Satterthwaite)."""
        squares = self.inverse_weights().sum(1) ** 2
        return float(squares.sum() ** 2 / (squares @ squares))

    def inverse_weights(self, tilt: Array | float = 1.0) -> Array:
        """Inverse-propensity weights of mean one in each arm, (rows, 2)."""
        inverse = (1 - self.treatment) / (1 - self.propensity), self.treatment / self.propensity
        weights = np.column_stack([tilt * arm for arm in inverse])
        return weights / weights.mean(0)
