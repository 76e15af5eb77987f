"""Bad events: each is judged against the rest of its unit's series, and counts as it is trusted."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import special

from unitmech.laws import StudentT, cauchy
from unitmech.methods.noise import NORMAL_MAD
from unitmech.methods.panel.likelihood import Events, Posterior
from unitmech.rows import Array

LEAST_SHARE, MOST_SHARE = 1e-3, 0.4
_PASSES = 6
_SETTLED = 0.1
# An event nearer than this to its prior mean, in scales, is never set aside from the start.
_FAR = 4
# About this share of units lie far from all others, as the largest of some firms does.
_UNUSUAL = 1e-3


class Judgement(NamedTuple):
    posterior: Posterior
    sound: Array
    """The probability that each known event was recorded correctly, and 0 for the others."""


@dataclass(frozen=True)
class BadEvents:
    """A `share` of standardised outcomes come from a Cauchy law, whatever their unit and query."""

    share: float = 0.05
    scale: float = 3.0

    def revised(self, series: Events, sound: Array) -> "BadEvents":
        """A step of EM. A bad outcome is at least as spread out as a sound one."""
        size, bad = abs(series.outcome[series.known]), 1 - sound[series.known] + 1e-12
        scale = np.quantile(size, 0.5, weights=bad, method="inverted_cdf")
        return BadEvents(float(bad.mean().clip(LEAST_SHARE, MOST_SHARE)), max(float(scale), 1))

    def judge(self, series: Events, freedom: float) -> Judgement:
        """The posterior that allows for bad events. No unit's depends on another's."""
        posterior, trusted = Posterior(series, freedom), 1.0 * series.known
        if not self.share:
            return Judgement(posterior, trusted)
        sound = self._cross_validate(posterior)[0]
        prior = np.sqrt((series.loadings**2).sum(0) + series.serial**2 + series.noise**2)
        far = abs(posterior.residual) > _FAR * prior
        doubted = series.wherever(far | (trusted - sound > _SETTLED))
        if not doubted.any():
            return Judgement(posterior, sound)
        precision, part = posterior.covariance.precision.copy(), series.take(doubted)
        found = self._settle(part, freedom, trusted[doubted])
        # Wild events can vouch for each other, and an unusual unit is all far from the prior.
        # Neither start suits both, so the likelihood chooses.
        if (torn := part.wherever(far[doubted])).any():
            part = part.take(torn)
            wary = self._settle(part, freedom, (trusted * ~far)[doubted][torn])
            losses = [self._loss(part, freedom, each[0]) for each in (wary, found[:, torn])]
            found[:, torn] = np.where(part.each(losses[0] < losses[1]), wary, found[:, torn])
        sound[doubted], precision[doubted] = found
        alike = self._of_unusual_units(series, far * posterior.residual)
        sound[alike], precision[alike] = 1, series.noise[alike] ** -2
        return Judgement(Posterior(series, freedom, precision), sound)

    def _of_unusual_units(self, series: Events, far: Array) -> Array:
        """The places of events that agree that their unit lies far from the others.

        `far` holds the residuals of far events, and zeros. Either those on one side are errors, or
        the unit is unusual and the rest are.
        """
        own = far * series.each(series.total(np.sign(far))) > 0
        known = series.total(series.known)
        lead = 2 * series.total(own) - known
        # A history may hold more errors than the fit did, so a narrow lead is never enough.
        unusual = (lead >= known.clip(2, 3)) & ((self.share / 2) ** lead.clip(0) < _UNUSUAL)
        places = np.flatnonzero(own & series.each(unusual))
        if not len(places):
            return places
        part, values = series.take(places), far[places]
        gaps = abs(values - part.median(values))
        spread = np.maximum(part.median(gaps) / NORMAL_MAD, np.hypot(part.serial, part.noise))
        return places[gaps < _FAR * spread]

    def _settle(self, series: Events, freedom: float, start: Array) -> Array:
        """Each event's probability of being sound, and its precision, as two rows."""
        state, active = np.stack([start, start / series.noise**2]), np.arange(len(series))
        for done in range(_PASSES):
            found = self._cross_validate(Posterior(series, freedom, state[1, active]))
            moving = series.wherever(abs(found[0] - state[0, active]) > _SETTLED)
            # Two events that contradict each other would else be dropped and restored in turn.
            damped = moving & (done >= 2)
            state[:, active] = np.where(damped, (found + state[:, active]) / 2, found)
            if not moving.any():
                break
            series, active = series.take(moving), active[moving]
        return state

    def _cross_validate(self, posterior: Posterior) -> Array:
        """As `_settle`, from each event's law given the others."""
        series, (centre, scale, signal, count) = posterior.series, posterior.left_out()
        good = StudentT(centre, scale, posterior.freedom + count).log_density(
            np.where(series.known, series.outcome, 0)
        )
        sound = series.known * special.expit(good - self._log_odds(series))
        # At this precision, an event moves the signal by `sound` times its full effect.
        return np.stack([sound, sound / (series.noise**2 + (1 - sound) * signal)])

    def _loss(self, series: Events, freedom: float, sound: Array) -> Array:
        bad = series.known & (sound < 0.5)
        return Posterior(without(series, bad), freedom).loss() - series.total(
            bad * self._log_odds(series)
        )

    def _log_odds(self, series: Events) -> Array:
        outcome = np.where(series.known, series.outcome, 0)
        return special.logit(self.share) + cauchy(0, self.scale).log_density(outcome)


def without(series: Events, hidden: Array) -> Events:
    """With those events' outcomes unknown."""
    return replace(series, outcome=np.where(hidden, np.nan, series.outcome))
