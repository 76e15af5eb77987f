"""The law of the residuals: Student's t, with a scale that may follow the unit and the dose."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from unitmech.methods.noise import student_by_likelihood
from unitmech.rows import Array

_MOST_FEATURES = 6
# Residuals beyond this many robust deviations count as wild.
_FENCE = 3.0
# A normal law's deviation over its median absolute value.
_PER_MEDIAN = 1.4826
# The chance of taking, on either side, any of the features that the scale does not follow.
_FALSE_ALARM = 0.005


def scale_features(place: Array, level: Array) -> list[Array]:
    """What the scale may follow beside the evidence: the dose's place, and the mean outcome."""
    return [place, place * place, level, np.abs(level)]


@dataclass(frozen=True)
class Noise:
    """The log scale is linear in the evidence and `scale_features`, within `limits`."""

    intercept: float
    slopes: Array
    limits: tuple[float, float]
    freedom: float

    @classmethod
    def fit(cls, residual: Array, features: Array) -> "Noise":
        """Adds a feature at a time, while one has a significant rank correlation with the size."""
        spread = np.where(np.ptp(features, axis=0) > 0, features.std(0), np.inf)
        centre, chosen = features.mean(0), list[int]()
        standard = (features - centre) / spread
        bar = stats.norm.isf(_FALSE_ALARM / features.shape[1])
        while True:
            design = np.column_stack([np.ones(len(residual)), standard[:, chosen]])
            coefficients, freedom = student_by_likelihood(residual, design)
            log_scale = design @ coefficients
            ranks = stats.rankdata(np.abs(residual) / np.exp(log_scale)) / (len(residual) + 1)
            scores = np.abs((ranks - 0.5) @ standard) * np.sqrt(12 / len(residual))
            scores[chosen] = 0
            if scores.max() < bar or len(chosen) == _MOST_FEATURES:
                break
            chosen.append(int(scores.argmax()))
        slopes = np.zeros(len(centre))
        slopes[chosen] = coefficients[1:] / spread[chosen]
        low, high = np.quantile(log_scale, [0.01, 0.99]).tolist()
        return cls(float(coefficients[0] - centre @ slopes), slopes, (low, high), freedom)

    @property
    def varies(self) -> bool:
        return bool(self.slopes.any())

    def of_units(self, evidence: Array) -> Array:
        """The units' own part of the log scale."""
        return self.intercept + evidence @ self.slopes[: evidence.shape[1]]

    def scale(self, of_units: Array, place: Array, level: Array) -> Array:
        values = scale_features(place, level)
        parts = zip(self.slopes[-len(values) :], values, strict=True)
        log_scale = of_units + sum(slope * value for slope, value in parts if slope)
        return np.exp(np.clip(log_scale, *self.limits))


def wild_excess(residual: Array, scale: Array, always: bool = False) -> Array:
    """What to take off each outcome to bring it within the fence. It is often all zeros.

    Unless `always`, nothing is taken if the excess does not dominate the squared residuals, or if
    it leans to one side, as with costs or rare events, whose mean it would bias.
    """
    standard = residual / scale
    fence = _FENCE * _PER_MEDIAN * np.median(np.abs(standard))
    excess = standard - standard.clip(-fence, fence)
    heavy = (standard**2).sum() > 1.5 * ((standard - excess) ** 2).sum()
    even = abs(excess.sum()) < 1.5 * np.linalg.norm(excess)
    rare = np.mean(excess != 0) < 0.2
    return excess * scale * (always or (heavy and even and rare))
