"""The mixture of sound and bad labels, fitted to predictions that did not see them.

A label is sound, mislinked (a draw from the outcomes' marginal law) or a gross error (a draw from
a far wider law). Outcomes are in standard units here.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from unitmech.laws import StudentT, cauchy, gaussian
from unitmech.methods.regression.model import Calibration
from unitmech.methods.regression.preprocessing import evenly
from unitmech.rows import Array

FREEDOM = 8.0
"""Of the Student-t law of a sound label, until calibration estimates it."""
START = np.array([0.15, 0.02])
"""Shares come in pairs: mislinked labels, then gross errors."""
CEILING = np.array([0.45, 0.3])
DOUBT = 2.0
"""Rows taken off each source's count, so that a few odd rows are put down to the law's tails."""
GROSS_SCALE = 3.5
PROBES = 48
"""The marginal law is a mixture of this many rows' laws, each widened by BANDWIDTH."""
BANDWIDTH = 0.25
TINY = 1e-30
"""Keeps a weight or a density above zero."""
NEVER = -1e4
"""A log density that stands for zero, and keeps gradients finite."""

COVERAGE = 0.9
"""The central interval that is matched to the held-out residuals exactly."""
CALIBRATION_ROWS = 8192
"""The law is fitted to at most this many rows."""
FREEDOM_RANGE = (3.0, 30.0)


class ErrorSources(NamedTuple):
    """The sources of bad labels that are allowed for."""

    mislinked: bool = True
    gross: bool = True


BOTH = ErrorSources()


@dataclass(frozen=True)
class Responsibilities:
    """`sound` is each row's probability of a sound label."""

    sound: Array
    shares: Array


@dataclass(frozen=True)
class Labels:
    """`weight` has a mean of one. `floor` is the least scale that the outcomes' rounding allows."""

    outcome: Array
    weight: Array
    floor: float
    sources: ErrorSources
    trusted: Array | None = None
    """Marks the rows that are taken as sound, whatever their residuals."""

    @classmethod
    def of(cls, outcome: Array, weight: Array, sources: ErrorSources = BOTH) -> "Labels":
        values, which, counts = np.unique(outcome, return_inverse=True, return_counts=True)
        gaps = np.r_[np.inf, np.diff(values), np.inf]
        nearest = np.median(np.minimum(gaps[:-1], gaps[1:])[which]) if len(values) > 1 else 1.0
        if len(values) > 1 and counts.max() > len(outcome) / 2:
            # The atom's nearest neighbour may be a hair away, so the typical other value serves.
            away = abs(outcome - values[counts.argmax()])
            nearest = max(nearest, np.median(away[away > 0]))
        # A weight divides its row's noise, and the kernel's matrix must stay well conditioned.
        return cls(outcome, (weight / weight.mean()).clip(1e-6, 1e3), 0.4 * float(nearest), sources)

    def take(self, index: Array) -> "Labels":
        trusted = None if self.trusted is None else self.trusted[index]
        return replace(
            self, outcome=self.outcome[index], weight=self.weight[index], trusted=trusted
        )

    def none_mislinked(self) -> "Labels":
        return replace(self, sources=self.sources._replace(mislinked=False))

    def weighed(self, trust: Array) -> Array:
        """Each row's weight as a sound label."""
        return self.weight * trust + TINY

    def backgrounds(self, location: Array, scale: Array) -> Array:
        """(rows, 2): each outcome's log density as a mislinked label, and as a gross error.

        The marginal law is the one that the predictions imply. An estimate from the outcomes alone
        would fit their ties and modes better than a one-peaked law can, and claim sound rows.
        """
        order = np.argsort(location, kind="stable")
        probes = order[evenly(len(order), PROBES)]
        width = np.hypot(scale[probes], max(BANDWIDTH, self.floor))
        gaps = (self.outcome[:, None] - location[probes]) / width
        marginal = (np.exp(-0.5 * gaps**2) / width).mean(1) / np.sqrt(2 * np.pi)
        doubted = np.array([True]) if self.trusted is None else ~self.trusted
        allowed = doubted[:, None] & self.sources
        return np.where(allowed, np.column_stack([np.log(marginal + TINY), self._gross]), NEVER)

    @cached_property
    def _gross(self) -> Array:
        """An error is gross only if it lands far out, so its law is hollow."""
        hollow = (self.outcome / GROSS_SCALE) ** 2 + TINY
        return np.logaddexp(
            gaussian(0, GROSS_SCALE).log_density(self.outcome) + np.log(0.95 * hollow),
            cauchy(0, GROSS_SCALE).log_density(self.outcome) + np.log(0.05),
        )

    def judge(
        self, location: Array, scale: Array, shares: Array, rounds: int, freedom: float = FREEDOM
    ) -> Responsibilities:
        """Some rounds of EM on the shares, from `shares`."""
        law = StudentT(location, np.maximum(scale, self.floor), freedom)
        logs = np.column_stack([law.log_density(self.outcome), self.backgrounds(location, scale)])
        density = np.exp(logs - logs.max(1, keepdims=True))
        for _ in range(rounds):
            joint = density * np.r_[1 - shares.sum(), shares]
            posterior = joint / joint.sum(1, keepdims=True)
            counts = (self.weight @ posterior[:, 1:] - DOUBT).clip(0.1)
            shares = np.minimum(counts / self.weight.sum(), CEILING)
        return Responsibilities(posterior[:, 0], shares)


def calibrate(
    labels: Labels, location: Array, own: Array, gap: Array, shares: Array
) -> tuple[Calibration, Responsibilities]:
    """Fit the law of sound labels to held-out residuals, while judging which labels those are."""
    residual = labels.outcome - location
    sample = evenly(len(own), min(len(own), CALIBRATION_ROWS))
    calibration = _maximise(labels.take(sample), location[sample], own[sample], gap[sample], shares)
    scale = calibration.scale(own, gap)
    judged = labels.judge(location, scale, np.maximum(shares, START), 100, calibration.freedom)
    level = min(1.0, COVERAGE * (1 + 1 / len(own)))
    weight = labels.weighed(judged.sound)
    reach = np.quantile(abs(residual) / scale, level, weights=weight, method="inverted_cdf")
    stretch = max(reach / StudentT(0, 1, calibration.freedom).interval(COVERAGE)[1], 1e-3)
    return calibration.stretched(stretch), judged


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
