"""Variance components by maximum likelihood, and the share of them that is event noise."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from unitmech.methods.panel.likelihood import GAUSSIAN, Events, Posterior
from unitmech.rows import Array

_SCALE_LIMITS = np.log([1e-4, 1e4])
_FREEDOM_LIMITS = np.log([8, 1000])
# A weak prior on each parameter keeps the share's interval finite along flat directions.
_PRIOR_PRECISION = 0.1


@dataclass(frozen=True)
class Components:
    """Factors on a series' loadings, scales and time, and the freedom of the units' scales."""

    mixing: Array
    """Upper triangular. The new loadings are `mixing @ loadings`."""
    serial: float = 1.0
    noise: float = 1.0
    rate: float = 1.0
    freedom: float = GAUSSIAN

    def __call__(self, series: Events) -> Events:
        return replace(
            series,
            time=self.rate * series.time,
            loadings=self.mixing @ series.loadings,
            serial=self.serial * series.serial,
            noise=self.noise * series.noise,
        )

    def vector(self) -> Array:
        logs = np.log([self.serial, self.noise, self.rate, self.freedom])
        return np.r_[logs, self.mixing[np.triu_indices_from(self.mixing)]]

    def at(self, vector: Array) -> "Components":
        mixing = np.zeros_like(self.mixing)
        mixing[np.triu_indices_from(mixing)] = vector[4:]
        return Components(mixing, *np.exp(vector[:4]).tolist())


class EventShare(NamedTuple):
    """Of the variance that evidence and query leave open, with a 95% interval."""

    estimate: float
    low: float
    high: float


def rate_limits(series: Events) -> tuple[float, float]:
    """A slower process would pass for the unit's state, and a faster one for white noise."""
    spans = series.time[series.starts + series.counts - 1] - series.time[series.starts]
    gaps = np.diff(series.time)[series.position[1:] > 0]
    if not gaps.any():
        return 1.0, 1.0
    span, gap = np.median(series.each(spans)[series.each(spans > 0)]), np.median(gaps[gaps > 0])
    return 1 / max(span, gap), 2 / gap


def fit_components(series: Events, start: Components) -> Components:
    """The series' mean is held fixed. A Gaussian `start` stays Gaussian."""
    freedom = np.log([GAUSSIAN] * 2) if _is_gaussian(start) else _FREEDOM_LIMITS
    bounds = np.tile([-np.inf, np.inf], (len(start.vector()), 1))
    bounds[:4] = _SCALE_LIMITS, _SCALE_LIMITS, np.log(rate_limits(series)), freedom
    found = optimize.minimize(
        lambda vector: _loss(series, start.at(vector)),
        start.vector(),
        jac=True,
        method="L-BFGS-B",
        bounds=bounds,
        options={"maxiter": 100, "ftol": 0.01 / len(series), "gtol": 1e-5},
    )
    return start.at(found.x)


def event_share(series: Events, fitted: Components) -> EventShare:
    """The interval is by the delta method on the log odds, from the observed information."""

    def log_odds(vector: Array) -> float:
        whole = fitted.at(vector)(series)
        return np.log(
            np.sum(whole.serial**2 + whole.noise**2) / (np.sum(whole.loadings**2) + 1e-12)
        )

    best = fitted.vector()
    hessian = optimize.approx_fprime(best, lambda v: _loss(series, fitted.at(v))[1], 1e-5)
    curvature, axes = np.linalg.eigh(len(series) * (hessian + hessian.T) / 2)
    slopes = optimize.approx_fprime(best, log_odds, 1e-7) @ axes
    error = np.sqrt(np.sum(slopes**2 / (abs(curvature) + _PRIOR_PRECISION)))
    margins = np.array([0, -1, 1]) * special.ndtri(0.975) * error
    return EventShare(*special.expit(log_odds(best) + margins).tolist())


def _loss(series: Events, components: Components) -> tuple[float, Array]:
    """For each event, with its gradient by `components.vector()`."""
    posterior = Posterior(components(series), components.freedom)
    slopes = posterior.gradient()
    mixing = (slopes.loadings @ series.loadings.T)[np.triu_indices_from(components.mixing)]
    scalars = slopes.serial.sum(), slopes.noise.sum(), posterior.by_rate(), posterior.by_freedom()
    return posterior.loss().sum() / len(series), np.r_[scalars, mixing] / len(series)


def _is_gaussian(components: Components) -> bool:
    return components.freedom > GAUSSIAN / 2
