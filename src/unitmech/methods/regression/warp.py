"""A nearly logarithmic scale for skewed outcomes, on which their surface is often simpler."""

from dataclasses import dataclass, replace

import numpy as np

from unitmech.rows import Array

SKEWED = 2.0
"""One half of the outcomes must be this many times as long as the other."""
OVERSHOOT = 0.3
_NORMAL_DECILE_RANGE = 2.56


@dataclass(frozen=True)
class Warp:
    """A level is (asinh((outcome - origin) / width) - centre) / spread.

    On the way back, `gain` turns a median into a mean, and `ends` stop the exponential growth a
    little beyond the training outcomes.
    """

    origin: float
    width: float
    centre: float
    spread: float
    ends: tuple[float, float]
    gain: float = 1.0

    @classmethod
    def for_skew(cls, outcome: Array, weight: Array) -> "Warp | None":
        """The warp that makes three quantiles evenly spaced, or None if they nearly are."""
        marks = np.quantile(outcome, [0.1, 0.5, 0.9], weights=weight, method="inverted_cdf")
        below, above = np.diff(marks)
        if not 0 < SKEWED * min(below, above) < max(below, above):
            return None
        origin = marks[1] - below * above / (above - below)
        width = abs(marks - origin).min() / 2
        low, centre, high = np.arcsinh((marks - origin) / width)
        seen = np.arcsinh((outcome[weight >= weight.mean() / 20] - origin) / width)
        ends = seen.min() - OVERSHOOT, seen.max() + OVERSHOOT
        return cls(origin, width, centre, (high - low) / _NORMAL_DECILE_RANGE, ends)

    def __call__(self, outcome: Array) -> Array:
        return (np.arcsinh((outcome - self.origin) / self.width) - self.centre) / self.spread

    def back(self, level: Array) -> Array:
        return self.origin + self.gain * self.width * np.sinh(self._angle(level))

    def stretch(self, level: Array) -> Array:
        """The derivative of `back`."""
        return self.gain * self.width * self.spread * np.cosh(self._angle(level))

    def unbiased(self, level: Array, outcome: Array, weight: Array) -> "Warp":
        seen, fitted = (weight @ abs(each - self.origin) for each in (outcome, self.back(level)))
        return replace(self, gain=float(np.clip(seen / fitted, 0.5, 2)))

    def _angle(self, level: Array) -> Array:
        return (self.centre + self.spread * level).clip(*self.ends)
