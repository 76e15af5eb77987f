"""Judges which labels are bad, from predictions that did not see them.

A label is sound, a gross error or mislinked. A gross error lies far from the outcomes' centre,
whatever its row, and a mislinked label is a draw from the outcomes' marginal law. Sound labels can
mimic both, so a source is admitted only where it explains the labels clearly better than the
outcome's flexible law does alone.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from unitmech.laws import cauchy, gaussian
from unitmech.methods.regression.calibration import Fitted, HeldOut, Likelihood
from unitmech.methods.regression.preprocessing import evenly
from unitmech.methods.scaling import Scaling
from unitmech.rows import Array

GROSS, MISLINKED = 0, 1
START = np.array([0.05, 0.15])
CEILING = np.array([0.3, 0.45])
"""Shares come in pairs: gross errors, then mislinked labels."""

LEAST_CEILING = 0.02
"""A source whose share must be less is not tried."""

CLEAR_GAIN, CLEAR_GAIN_PER_LABEL = 8.0, np.array([0.25, 0.06])
"""A source is admitted for such a gain in log likelihood, in all and for each label that it claims.
The first guards a short table against chance, and the second a long one against the law's flaws."""
SUSPECT_GAIN, SUSPECT_GAIN_PER_LABEL, SUSPECT_SHARE = 1.0, 0.025, 0.06
"""Less earns a large mislinked share another round, since it blurs the fit that would reveal it."""

NEAREST = 3.0
"""Gross errors typically lie at least this many spreads from the centre."""
LOG_DEVIATIONS = (0.15, 1.0)
STRAY = 0.1
"""The share of gross errors that land anywhere, as from a Cauchy law of their typical distance."""
PROBES, BANDWIDTH = 32, 0.25
"""The marginal law is a mixture of so many rows' laws, widened by this part of their spread."""
EXTREME = 0.15
"""The share of predictions, at each end, among which mislinking must show."""
FULL_WEIGHT = 2.5
"""Beyond so many scales of the noise, a label's weight falls as a Student-t law would have it."""
EM_STEPS = 5
TINY = 1e-300


class Verdict(NamedTuple):
    """`trust` is each label's probability of being sound, and `weight` is its worth to the next
    round. Unless the evidence for bad labels is `clear`, they serve only to try that round."""

    trust: Array
    weight: Array
    clear: bool


def judge(held: HeldOut, units: Scaling) -> Verdict:
    """Tries each source in turn, beside those that were admitted before it."""
    likelihood = Likelihood.of(held, units, codes=True)
    sample = likelihood.thinned()
    ceiling = np.minimum(CEILING, [np.inf, _most_mislinked(held.outcome, held.prediction)])
    ceiling[GROSS] *= abs(sample.units(sample.held.outcome)).max() > NEAREST
    sources = np.flatnonzero(ceiling > LEAST_CEILING)
    mixture, clear = LabelMixture(sample, np.zeros(2), ceiling), False
    if len(sources):
        best, value = sample.maximise(sample.start())
    for source in sources:
        shares = np.where(np.arange(2) == source, np.minimum(START, ceiling), mixture.shares)
        rival = LabelMixture(sample, shares, ceiling, mixture.gross)
        fitted, found = sample.maximise(best.parameters, rival.mix)
        gain, claimed = found - value, rival.shares[source] * sample.held.weight.sum()
        admitted = gain > max(CLEAR_GAIN, CLEAR_GAIN_PER_LABEL[source] * claimed)
        suspected = source == MISLINKED and rival.shares[source] > SUSPECT_SHARE and not clear
        if admitted or (suspected and gain > max(SUSPECT_GAIN, SUSPECT_GAIN_PER_LABEL * claimed)):
            best, mixture, value, clear = fitted, rival, found, admitted
    if not mixture.shares.any():
        return Verdict(np.ones(len(held.outcome)), np.ones(len(held.outcome)), False)
    whole, fitted = replace(mixture, likelihood=likelihood), likelihood.at(best.parameters)
    chance = np.exp(fitted.log_probability - whole.mix(fitted))
    trust = (chance * (1 - whole.shares.sum())).clip(1e-12, 1)
    # The law's tails shelter a few bad labels, and a fit by least squares would follow them.
    low, high = (fitted.edges - fitted.location) / fitted.scale
    distance = np.maximum(low, -high).clip(FULL_WEIGHT)
    return Verdict(trust, trust * (FULL_WEIGHT / distance) ** 2, bool(clear))


class GrossErrors(NamedTuple):
    """Their distances from the centre are log-normal, and the share `above` lie above it."""

    centre: float
    deviation: float
    above: float

    def revised(self, standard: Array, weight: Array) -> "GrossErrors":
        """A step of EM, in which the strays take no part."""
        usual = np.exp(self._log_usual(standard) - self.log_density(standard))
        return self.fit(standard, weight * usual)

    @classmethod
    def fit(cls, standard: Array, weight: Array) -> "GrossErrors":
        distance, weight = np.log(abs(standard) + 1e-9), weight + TINY
        centre = max(np.average(distance, weights=weight), np.log(NEAREST))
        deviation = np.average((distance - centre) ** 2, weights=weight) ** 0.5
        above = (weight @ (standard > 0) + 0.5) / (weight.sum() + 1)
        return cls(centre, deviation.clip(*LOG_DEVIATIONS), above)

    def log_density(self, standard: Array) -> Array:
        stray = np.log(STRAY) + cauchy(0, np.exp(self.centre)).log_density(standard)
        return np.logaddexp(self._log_usual(standard), stray)

    def _log_usual(self, standard: Array) -> Array:
        distance = np.log(abs(standard) + 1e-9)
        side = np.log((1 - STRAY) * np.where(standard > 0, self.above, 1 - self.above))
        return gaussian(self.centre, self.deviation).log_density(distance) - distance + side


@dataclass
class LabelMixture:
    """The sources of bad labels. Each call of `mix` refits them; a share of zero stays zero."""

    likelihood: Likelihood
    shares: Array
    ceiling: Array
    gross: GrossErrors | None = None

    def mix(self, fitted: Fitted) -> Array:
        weight, standard = self.likelihood.held.weight, self._standard
        logs = np.full((3, len(weight)), -np.inf)
        logs[2] = fitted.log_probability
        if self.shares[GROSS]:
            far = abs(standard) >= np.maximum(NEAREST, np.quantile(abs(standard), 0.9))
            self.gross = self.gross or GrossErrors.fit(standard, weight * far)
            logs[GROSS] = self.gross.log_density(standard) + self._log_widths
        if self.shares[MISLINKED]:
            logs[MISLINKED] = _marginal(fitted)
        largest = logs.max(0)
        chances = np.exp(logs - largest)
        for _ in range(EM_STEPS):
            total = np.r_[self.shares, 1 - self.shares.sum()] @ chances + TINY
            claimed = self.shares[:, None] * chances[:2] * (weight / total)
            shares = np.minimum(claimed.sum(1) / weight.sum(), self.ceiling)
            self.shares = np.maximum(shares, 1e-3 * self.shares)
        if self.gross and self.shares[GROSS]:
            self.gross = self.gross.revised(standard, claimed[GROSS])
        return largest + np.log(np.r_[self.shares, 1 - self.shares.sum()] @ chances + TINY)

    @cached_property
    def _standard(self) -> Array:
        return self.likelihood.units(self.likelihood.held.outcome)

    @cached_property
    def _log_widths(self) -> Array:
        """Of the labels' intervals. A heap is never gross: it is a bound, or a usual value."""
        support, outcome = self.likelihood.support, self.likelihood.held.outcome
        along = np.r_[0, support.widths.cumsum()]
        low, high = np.interp(self.likelihood.places, np.arange(len(along)), along)
        return np.log((high - low) * ~np.isin(outcome, support.heaps) + TINY)


def _marginal(fitted: Fitted) -> Array:
    """Each label's log probability under the marginal law that the rows' own laws imply.

    An estimate from the labels alone would fit their chance bumps, and so claim sound ones.
    """
    order = np.argsort(fitted.location, kind="stable")
    probes = order[evenly(len(order), 2 * PROBES + 1)[1::2]]
    centres = fitted.location[probes]
    widths = np.hypot(fitted.scale[probes], BANDWIDTH * centres.std())
    grid = centres.mean() + np.hypot(centres.std(), widths.mean()) * np.sinh(np.linspace(-3, 3, 97))
    below = ndtr(fitted.parameters.score((grid[:, None] - centres) / widths)).mean(1)
    low, high = np.interp(fitted.edges, grid, below)
    return np.log(high - low + TINY)


def _most_mislinked(outcome: Array, prediction: Array) -> float:
    """An upper bound on the share of mislinked labels, which assumes nothing of the sound ones.

    Mislinking strikes all rows alike. So that share of the least predictions has labels like
    anyone's, high ones included, and so do the greatest.
    """
    order, count = np.argsort(prediction, kind="stable"), int(np.ceil(EXTREME * len(outcome)))
    bounds = [1.0]
    for signed, rows in ((outcome, order[:count]), (-outcome, order[-count:])):
        for threshold in np.quantile(signed, [0.5, 0.75, 0.9]):
            found, chance = np.sum(signed[rows] > threshold), count * np.mean(signed > threshold)
            bounds.append((found + 2 * np.sqrt(found) + 2) / (chance + 1e-9))
    return min(bounds)
