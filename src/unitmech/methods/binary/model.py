"""A fitted effect model: beliefs about new units, and average effects."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from unitmech.laws import stack
from unitmech.methods.base import Prediction, Predictor
from unitmech.methods.binary.belief import EffectBelief, Mechanism
from unitmech.methods.binary.overlap import Overlap
from unitmech.methods.binary.sample import gather, standardise
from unitmech.methods.binary.scores import Estimate, Scores
from unitmech.methods.binary.stacking import Reading, Stack
from unitmech.methods.binary.tails import lacks_variance
from unitmech.methods.scaling import Scaling
from unitmech.rows import Array, Rows

NOTABLE_SHARE = 0.01
"""A warning comes when this share of rows lack overlap."""


@dataclass(frozen=True)
class EffectModel(Predictor):
    """AIPW gives the average effect, and the readers give each unit's departure from it."""

    evidence: Scaling
    outcome: Scaling
    stack: Stack
    overlap: Overlap
    scores: Scores
    mechanism: Mechanism
    fold: Array

    @cached_property
    def centre(self) -> Estimate:
        """The training rows' own average effect, whose error leaves out their sampling."""
        average, gaps = self.scores.average(), self.scores.values - self.scores.effects
        return Estimate(average.value, gaps.std(ddof=1) / np.sqrt(len(gaps)), average.freedom)

    @cached_property
    def allowance(self) -> float:
        """The error granted to an effect where one arm is missing: that of a single outcome."""
        return float(self.scores.residual.std())

    def supports(self, evidence: Array) -> Array:
        return self._gather(lambda columns: [self.overlap.supports(columns)], evidence)[0]

    def effects(self, evidence: Array) -> tuple[Array, Array]:
        """As `estimate`, without the errors and the draws that they need."""

        def read(columns: Array) -> Sequence[Array]:
            effects = self.stack.departures(columns, draws=False)
            return self._effect(effects), self.overlap.supports(columns)

        effect, supported = self._gather(read, evidence)
        return effect, supported

    def estimate(self, evidence: Array) -> tuple[Estimate, Array]:
        """Each unit's effect, and whether it has overlap."""

        def read(columns: Array) -> Sequence[Array]:
            effects, supported = self.stack.departures(columns), self.overlap.supports(columns)
            return self._effect(effects), self._variance(effects, supported), supported

        effect, variance, supported = self._gather(read, evidence)
        return Estimate(effect, np.sqrt(variance)), supported

    def abduct(self, evidence: Array) -> EffectBelief:
        return EffectBelief(self.mechanism, *self._gather(self._abduct, evidence))

    def fold_beliefs(self, evidence: Array) -> list[Array]:
        """The effect's location and standard deviation by each fold's readers, (rows, folds)."""

        def read(columns: Array) -> Sequence[Array]:
            effects, spread = self.stack.departures(columns), self.outcome.spread
            variance = spread**2 * (self.stack.fold_variances(effects) + 1e-30)
            deviation = np.sqrt(variance + self.centre.error**2)
            return self.centre.value + spread * effects.by_fold.T, deviation.T

        return self._gather(read, evidence)

    def average(self, evidence: Array | None = None) -> Estimate:
        """The average effect in the population that these units, or the training rows, sample."""
        if evidence is None:
            return self.scores.average().widened(self._missing(np.ones(len(self.fold))))

        def read(columns: Array) -> Sequence[Array]:
            effects = self.stack.departures(columns)
            return effects.values.sum(-1)[None], effects.location, self.overlap.supports(columns)

        totals, each, supported = self._gather(read, evidence)
        mean = Reading(totals.sum(0)[..., None] / len(each), self.stack.effect_weights)
        variance = self.stack.covariance(mean, mean)[0] + each.var() / len(each)
        estimate = replace(self.centre, value=self.centre.value + self.outcome.spread * each.mean())
        estimate = estimate.widened(self.outcome.spread * np.sqrt(variance))
        return estimate.widened((1 - supported.mean()) * self.allowance)

    def among_treated(self) -> Estimate:
        """Only a missing untreated arm matters here, since the treated are seen treated."""
        at_risk = self.overlap.propensity > self.overlap.share
        return self.scores.among_treated().widened(self._missing(self.scores.treatment, at_risk))

    @property
    def cautions(self) -> list[str]:
        """Sentences on what fails of overlap and finite moments."""
        found, missing = [], np.sum(~self.overlap.supported)
        if missing >= NOTABLE_SHARE * len(self.fold):
            found.append(
                f"Poor overlap: one arm is all but missing among units like {missing:,} of the "
                f"{len(self.fold):,} rows. Their effects are extrapolated, so their intervals and "
                "the average's are widened."
            )
        if self.mechanism.freedom is not None:
            found.append(
                "The outcome is heavy-tailed on both sides, and its moments may not be finite. "
                "Effects are differences of locations, which equal those of means only if the "
                "noise is symmetric and has a mean."
            )
        elif not self.mechanism.binary and lacks_variance(
            self.scores.residual / self.outcome.spread
        ):
            found.append(
                "A few extreme outcomes dominate, so the variance may not be finite and intervals "
                "can be too narrow. Check those rows, or estimate the effect on the logarithm."
            )
        return found

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        return self.answer(self.abduct(rows.evidence), rows, grid)

    def answer(self, belief: EffectBelief, rows: Rows, grid: Array | None) -> Prediction:
        extras = {
            "effect": belief.effect.bounds(),
            "average": self.average().bounds(),
            "among_treated": self.among_treated().bounds(),
            "propensity_counts": self.overlap.counts(self.scores.treatment),
        }
        answers = None if grid is None else stack([belief.respond(arm) for arm in grid[:, 0]])
        facts = {"unsupported": float(np.mean(~self.overlap.supported))}
        return Prediction(belief.respond(rows.query[:, 0]), answers, extras, facts)

    def _missing(self, weights: Array, at_risk: Array | bool = True) -> float:
        share = np.average(~self.overlap.supported & at_risk, weights=weights)
        return float(share * self.allowance)

    def _gather(self, read: Callable[[Array], Sequence[Array]], evidence: Array) -> list[Array]:
        return gather(lambda rows: read(standardise(rows, self.evidence)), evidence)

    def _effect(self, departures: Reading) -> Array:
        departure = self.outcome.spread * departures.location
        return self.mechanism.possible(self.centre.value + departure)

    def _covariance(self, first: Reading, second: Reading) -> Array:
        return self.outcome.spread**2 * self.stack.covariance(first, second)

    def _variance(self, departures: Reading, supported: Array) -> Array:
        own = self._covariance(departures, departures)
        return own + self.centre.error**2 + ~supported * self.allowance**2

    def _abduct(self, columns: Array) -> tuple[Array, Array, Array]:
        levels = self.stack.levels(columns, self.overlap.share)
        effects, supported = self.stack.departures(columns), self.overlap.supports(columns)
        level = self.outcome.centre + self.outcome.spread * levels.location
        own, cross = (self._covariance(levels, other) for other in (levels, effects))
        covariance = np.array([[own, cross], [cross, self._variance(effects, supported)]])
        return np.column_stack([level, self._effect(effects)]), covariance.T, supported
