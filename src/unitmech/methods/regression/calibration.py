"""Fits the outcome's law to held-out predictions, by penalised maximum likelihood.

Each label stands for an interval of the latent scale: a long one for an atom, and a sliver for any
other value. So one likelihood serves continuous, discrete and censored outcomes. While fitting, the
noise follows Johnson's SU law, which has a skew and a weight of tail.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri

from unitmech.laws.transformed import preimage
from unitmech.methods.gaussian import Cholesky
from unitmech.methods.noise import NORMAL_MAD
from unitmech.methods.regression.outcome_law import Covariates, OutcomeLaw, Summary
from unitmech.methods.regression.preprocessing import evenly
from unitmech.methods.regression.support import OutcomeSupport
from unitmech.methods.scaling import Scaling, magnitude
from unitmech.rows import Array

FITTED_ROWS, EXTREME_ROWS = 2000, 40
"""A longer table is thinned to about this many rows, and keeps so many at each end."""
SLIVER = 1e-4
"""A label's interval reaches this part of a piece of the curve beyond its value."""
HEAVIEST_TAIL = 0.9
STEPS, TRIES, SETTLED = 60, 12, 0.03
"""Scoring stops at a gain of under SETTLED in the log likelihood."""
FAR = 1e6
"""Where the outcome has no bound, its curve goes on straight for so many of its ranges."""
NOISE_KNOTS = np.r_[-30, np.linspace(-5, 5, 41), 30]
LEAST_TRUST = 0.1
MEAN_ROWS = 1000
SHIFTS = np.array([-0.4, -0.1, 0.1, 0.4])
"""The shifts that are tried to match the total, in about the noise's typical scale."""
SMOOTHING_ROWS = 60
"""The noise's quantiles are drawn toward the fitted law's as if by so many rows."""


class HeldOut(NamedTuple):
    """Labels in their own units, and what was said of each without it, in standard units."""

    outcome: Array
    weight: Array
    prediction: Array
    spread: Array

    @property
    def summary(self) -> Summary:
        return Summary(self.prediction, self.spread)

    def take(self, index: Array) -> "HeldOut":
        return HeldOut(*(part[index] for part in self))

    def thinned(self) -> "HeldOut":
        """A systematic sample by outcome. Its weights add up to about its length."""
        rows = len(self.outcome)
        if rows <= FITTED_ROWS:
            return self
        ends = np.arange(EXTREME_ROWS)
        ranks = np.unique(np.r_[ends, evenly(rows, FITTED_ROWS), rows - 1 - ends])
        sample = self.take(np.lexsort([self.prediction, self.outcome])[ranks])
        return sample._replace(weight=sample.weight * np.gradient(ranks) * FITTED_ROWS / rows)


class Parameters(NamedTuple):
    """The latent location is `slope` + 1 times the prediction's place, plus its own terms."""

    curve: Array
    slope: Array
    location: Array
    scale: Array
    skew: Array
    tail: Array

    def moved(self, step: Array) -> "Parameters":
        cuts = np.cumsum([len(part) for part in self])[:-1]
        return Parameters(*np.split(np.concatenate(self) + step, cuts))

    @property
    def lightness(self) -> Array:
        """As it grows, the noise becomes normal."""
        return HEAVIEST_TAIL + 2.5 * np.exp(self.tail.clip(-20, 20))

    def score(self, noise: Array) -> Array:
        return self.skew + self.lightness * np.arcsinh(noise / self.lightness)

    def noise(self, score: Array) -> Array:
        return self.lightness * np.sinh((score - self.skew) / self.lightness)


PRIOR = Parameters(*map(np.array, ([], [0.2], [3, 0.2, 0.1], [0.25, 0.25, 0.25], [0.5], [1])))
"""The standard deviations of normal priors. The curve's come from the support."""


class Fitted(NamedTuple):
    """Rows under some parameters. `edges` and `scores` are (2, rows): the ends of each label's
    interval on the latent scale, and as standard normal scores."""

    parameters: Parameters
    location: Array
    scale: Array
    edges: Array
    scores: Array
    log_probability: Array


Mixing = Callable[[Fitted], Array]
"""Gives each label's log probability once other sources of labels are allowed for."""


@dataclass(frozen=True)
class Likelihood:
    """Of the rows of `held`. `support` is in the outcome's own units, and `units` standardises."""

    held: HeldOut
    units: Scaling
    support: OutcomeSupport
    covariates: Covariates

    @classmethod
    def of(cls, held: HeldOut, units: Scaling, codes: bool = False) -> "Likelihood":
        support = OutcomeSupport.of(held.outcome, held.weight, codes)
        support = replace(support, widths=support.widths / units.spread)
        error = typical(units(held.outcome) - held.prediction, held.weight)
        return cls(held, units, support, Covariates.fit(held.summary, error))

    def thinned(self) -> "Likelihood":
        return replace(self, held=self.held.thinned())

    @cached_property
    def places(self) -> Array:
        """(2, rows): where among the knots each label's interval starts and ends."""
        values = self.support.values
        low, high = preimage(self.held.outcome, np.arange(len(values), dtype=float), values)
        return np.array([low - SLIVER, high + SLIVER])

    @cached_property
    def _link(self) -> tuple[Array, Array]:
        """The knots' distinct values in standard units, and their places: an atom's middle."""
        values, first, counts = np.unique(
            self.support.values, return_index=True, return_counts=True
        )
        return self.units(values), first + (counts - 1) / 2

    @cached_property
    def _predicted_places(self) -> Array:
        """Of the predictions among those distinct values."""
        return np.interp(self.held.prediction, self._link[0], np.arange(len(self._link[0])))

    @cached_property
    def _terms(self) -> tuple[Array, Array]:
        return self.covariates(self.held.summary)

    def start(self) -> Parameters:
        curve = np.zeros(len(self.support.deviations))
        residual = self.units(self.held.outcome) - self.held.prediction
        # A line through two or three rows also predicts each of them from the others.
        curve[0] = -np.log(max(typical(residual, self.held.weight), (2 / len(residual)) ** 3))
        return Parameters(curve, *map(np.zeros_like, PRIOR[1:]))

    @cached_property
    def _precision(self) -> Array:
        """Of the parameters' priors, which centre on `start`."""
        return np.concatenate(PRIOR._replace(curve=self.support.deviations)) ** -2.0

    def at(self, parameters: Parameters) -> Fitted:
        edges, predicted = (part[..., 0] for part in self._place(self._latent(parameters)[:, :1]))
        scale = np.exp((self._terms[1] @ parameters.scale).clip(-20, 20))
        location = (1 + parameters.slope) * predicted + scale * (
            self._terms[0] @ parameters.location
        )
        edges = np.where(np.isinf(self.places), self.places, edges)
        scores = parameters.score((edges - location) / scale)
        return Fitted(parameters, location, scale, edges, scores, log_normal_between(*scores))

    def _latent(self, parameters: Parameters) -> Array:
        """`OutcomeSupport.latent`, less its value near the typical prediction."""
        latent = self.support.latent(parameters.curve)
        return latent - latent[int(np.interp(self.covariates.level.centre, *self._link) + 0.5)]

    def _place(self, latent: Array) -> tuple[Array, Array]:
        """From a row for each knot to one for each end of a label, and one for each prediction."""
        predicted = _between(_between(latent, self._link[1]), self._predicted_places)
        return _between(latent, self.places), predicted

    def gradients(self, fitted: Fitted) -> Array:
        """(rows, parameters): of each label's log probability."""
        at, finite = fitted.parameters, np.isfinite(fitted.edges)
        edges, predicted = self._place(self._latent(at))
        noise = np.where(finite, (fitted.edges - fitted.location) / fitted.scale, 0)
        log_height = -(fitted.scores**2 + np.log(2 * np.pi)) / 2 - fitted.log_probability
        by_score = np.exp(log_height.clip(max=30)) * [[-1], [1]]
        ratio = noise / at.lightness
        root = np.hypot(1, ratio)
        by_noise = by_score / root
        by_location, own = -by_noise.sum(0)[:, None], self._terms[0] @ at.location
        by_curve = (by_noise[..., None] * edges).sum(0) + by_location * (1 + at.slope) * predicted
        by_lightness = (by_score * (np.arcsinh(ratio) - ratio / root)).sum(0)
        return np.column_stack([
            by_curve / fitted.scale[:, None],
            by_location[:, 0] * predicted[:, 0] / fitted.scale,
            by_location * self._terms[0],
            -(by_noise * (noise + own)).sum(0)[:, None] * self._terms[1],
            by_score.sum(0),
            by_lightness * (at.lightness - HEAVIEST_TAIL),
        ])  # fmt: skip

    def maximise(
        self, start: Parameters, mix: Mixing = lambda fitted: fitted.log_probability
    ) -> tuple[Fitted, float]:
        """The best fit and its penalised log likelihood, by scoring (Berndt et al., 1974)."""
        weight, centre = self.held.weight, np.concatenate(self.start())

        def tried(parameters: Parameters) -> tuple[Fitted, Array, float]:
            fitted = self.at(parameters)
            mixed, away = mix(fitted), np.concatenate(parameters) - centre
            penalty = self._precision @ away**2 / 2
            return fitted, mixed, float(weight @ mixed - penalty)

        fitted, mixed, value = tried(start)
        for _ in range(STEPS):
            rows = self.gradients(fitted) * np.exp(fitted.log_probability - mixed)[:, None]
            curvature = rows.T @ (weight[:, None] * rows)
            np.fill_diagonal(curvature, curvature.diagonal() * (1 + 1e-8) + self._precision)
            slope = weight @ rows - self._precision * (np.concatenate(fitted.parameters) - centre)
            step, before = Cholesky.of(curvature).solve(slope), value
            # Far from the mode, scoring's steps are too short, and near it they may be too long.
            origin, promised = fitted.parameters, slope @ step
            for _ in range(TRIES):
                found = tried(origin.moved(step))
                if improved := found[2] > value:
                    fitted, mixed, value = found
                if value > before and not (improved and value - before > 0.7 * promised):
                    break
                factor = 2 if improved else 0.4
                step, promised = factor * step, factor * promised
            if value - before < SETTLED:
                break
        return fitted, value

    def law(self, parameters: Parameters, stretch: float) -> OutcomeLaw:
        """With the noise's quantiles, and the total, matched to the rows."""
        knots, held = self._latent(parameters)[:, 0], self.held
        link = np.array([self._link[0], np.interp(self._link[1], np.arange(len(knots)), knots)])
        link[1] *= 1 + parameters.slope
        scores = _matched(NOISE_KNOTS, self.at(parameters).scores, held.weight)
        noise = np.array([scores, stretch * parameters.noise(NOISE_KNOTS)])
        unit = float(magnitude(held.outcome))
        curve = _extended(knots, self.support.values / unit, np.divide(self.support.bounds, unit))
        terms = self.covariates, parameters.location, parameters.scale
        return _unbiased(OutcomeLaw(*terms, link, noise, curve, unit), held)


def calibrate(held: HeldOut, trust: Array, units: Scaling, stretch: float = 1) -> OutcomeLaw:
    """The law of the sound labels. `stretch` widens its noise."""
    kept = trust >= LEAST_TRUST
    if len(np.unique(held.outcome[kept])) > 1:
        held = held._replace(weight=held.weight * trust).take(kept)
    likelihood = Likelihood.of(held, units)
    sample = likelihood.thinned()
    return likelihood.law(sample.maximise(sample.start())[0].parameters, stretch)


def log_normal_between(low: Array, high: Array) -> Array:
    """The log probability that a standard normal lies between two scores, even far out."""
    near, far = log_ndtr(np.minimum(high, -low)), log_ndtr(np.minimum(low, -high))
    with np.errstate(invalid="ignore"):
        return np.fmax(near + np.log(-np.expm1(far - near) + 1e-300), -1e6)


def _between(table: Array, places: Array) -> Array:
    """The rows of `table` at fractional places."""
    places = places.clip(0, len(table) - 1)
    below = places.astype(int).clip(max=len(table) - 2)
    return table[below] + (places - below)[..., None] * np.diff(table, axis=0)[below]


def typical(residual: Array, weight: Array) -> float:
    """A spread that neither a few wild residuals nor very many tiny ones decide."""
    middle, outer = np.quantile(abs(residual), [0.5, 0.9], weights=weight, method="inverted_cdf")
    return float(max(middle / NORMAL_MAD, outer / 3, 1e-4))


def _matched(knots: Array, scores: Array, weight: Array) -> Array:
    """Moves normal scores to where the labels' own lie. An atom is spread over its interval."""
    marks = np.linspace(-2.2, 2.2, 9 if len(weight) < 2000 else 17)
    low, high = ndtr(scores)
    below = [weight @ ((level - low) / (high - low + 1e-12)).clip(0, 1) for level in ndtr(marks)]
    shares = (below + SMOOTHING_ROWS * ndtr(marks)) / (weight.sum() + SMOOTHING_ROWS)
    return knots + np.interp(knots, marks, ndtri(shares) - marks)


def _extended(knots: Array, values: Array, bounds: Array) -> Array:
    """The curve, going on toward each bound at the slope of its last pieces."""
    curve, ends = np.array([knots, values]), []
    inner = np.flatnonzero(values > values[0])[0], np.flatnonzero(values < values[-1])[-1]
    for end, near, bound in zip((0, -1), inner, bounds, strict=True):
        away = curve[:, end] - curve[:, near]
        ends.append(curve[:, end] + away * min(FAR, (bound - values[end]) / away[1]))
    curve = np.column_stack([ends[0], curve, ends[1]])
    curve[1] = curve[1].clip(*bounds)
    return curve


def _unbiased(law: OutcomeLaw, held: HeldOut) -> OutcomeLaw:
    """Shifts the latent location until the laws' means add up to the labels' total."""
    sample, weight = held, held.weight
    if len(weight) > MEAN_ROWS:
        order = np.argsort(held.prediction, kind="stable")
        shares, weight = weight[order].cumsum() / weight.sum(), np.ones(MEAN_ROWS)
        sample = held.take(order[shares.searchsorted((np.arange(MEAN_ROWS) + 0.5) / MEAN_ROWS)])

    def shifted(by: float) -> OutcomeLaw:
        return replace(law, location=law.location + np.array([by, 0, 0]))

    means = [shifted(by)(sample.summary).mean() / law.unit for by in SHIFTS]
    target = np.average(held.outcome / law.unit, weights=held.weight)
    return shifted(np.interp(target, np.average(means, 1, weight), SHIFTS))
