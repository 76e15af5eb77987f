"""The blend of the two opinions, and the law about it, both from held-out predictions."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

from unitmech.laws import StudentT
from unitmech.methods.regression.features import evenly
from unitmech.methods.regression.labels import START, TINY, Labels, Verdicts
from unitmech.rows import Array

EVEN_PULL = 240.0
"""In rows: how strongly the blend is drawn to equal parts."""
COVERAGE = 0.9
"""The central interval that is matched to the held-out residuals exactly."""
SAMPLE = 8192
"""The law is fitted to at most this many rows."""
FREEDOM_RANGE = (3.0, 30.0)


def surface_share(members: Array, surface: Array, outcome: Array, weight: Array) -> float:
    """The part of the blend, from 0 to 1, that the surface should have, by least squares."""
    gap, error = surface - members, outcome - members
    least = min(weight @ error**2, weight @ (error - gap) ** 2)
    pull = EVEN_PULL * least / len(outcome) + TINY
    return float(np.clip((weight @ (gap * error) + pull / 2) / (weight @ gap**2 + pull), 0, 1))


@dataclass(frozen=True)
class Calibration:
    """Makes a Student-t law's scale from the members' own, and from their gap to the surface."""

    factor: float
    power: float
    gap_factor: float
    freedom: float

    def scale(self, own: Array, gap: Array) -> Array:
        return np.hypot(self.factor * own**self.power, self.gap_factor * gap)

    def stretched(self, by: float) -> "Calibration":
        return replace(self, factor=by * self.factor, gap_factor=by * self.gap_factor)


def calibrate(
    labels: Labels, location: Array, own: Array, gap: Array, shares: Array
) -> tuple[Calibration, Verdicts]:
    """Fit the law of sound labels to held-out residuals, while judging which labels those are."""
    residual = labels.outcome - location
    sample = evenly(len(own), min(len(own), SAMPLE))
    calibration = _maximise(labels.take(sample), location[sample], own[sample], gap[sample], shares)
    scale = calibration.scale(own, gap)
    verdicts = labels.judge(location, scale, np.maximum(shares, START), 100, calibration.freedom)
    level = min(1.0, COVERAGE * (1 + 1 / len(own)))
    weight = labels.weighed(verdicts.sound)
    reach = np.quantile(abs(residual) / scale, level, weights=weight, method="inverted_cdf")
    stretch = max(reach / StudentT(0, 1, calibration.freedom).interval(COVERAGE)[1], 1e-3)
    return calibration.stretched(stretch), verdicts


def _maximise(
    labels: Labels, location: Array, own: Array, gap: Array, shares: Array
) -> Calibration:
    """The most likely calibration under the mixture, with a weak prior for short tables.

    A point holds the four fields, all but `power` as logarithms, then the two shares' logits.
    """
    typical = np.median(abs(labels.outcome - location)) / 0.7 + 1e-6
    middle = float(np.median(own))
    background = labels.backgrounds(location, typical * (own / middle) ** 0.5)

    def unpack(point: Array) -> Calibration:
        factor = typical * np.exp(point[0]) / middle ** point[1]
        return Calibration(factor, point[1], np.exp(point[2]), np.exp(point[3]))

    def cost(point: Array) -> float:
        calibration = unpack(point)
        scale = np.maximum(calibration.scale(own, gap), labels.floor / 2)
        sound = StudentT(location, scale, calibration.freedom).log_density(labels.outcome)
        bad = np.logaddexp(*(background + point[4:]).T)
        likelihood = np.logaddexp(sound, bad) - np.log1p(np.exp(point[4:]).sum())
        prior = (point[:4] - start[:4]) ** 2 @ [0.1, 2.0, 0.5, 1.0]
        return float(prior - labels.weight @ likelihood) / len(own)

    start = np.r_[0.0, 0.7, -1.0, np.log(8), np.log(np.maximum(shares, START / 3))]
    bounds = [(-3, 5), (0, 1.5), (-5, 1), np.log(FREEDOM_RANGE), (-9, 0), (-9, 0)]
    return unpack(minimize(cost, start, method="L-BFGS-B", bounds=bounds, tol=1e-6).x)
