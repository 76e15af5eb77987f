"""A fitted effect model: beliefs about new units, and average effects."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unitmech.laws import stack
from unitmech.learners.base import Prediction, Predictor
from unitmech.learners.fitted.effects.belief import EffectBelief, Mechanism
from unitmech.learners.fitted.effects.overlap import Overlap
from unitmech.learners.fitted.effects.sample import chunks
from unitmech.learners.fitted.effects.scores import Estimate, Scores
from unitmech.learners.fitted.effects.stacking import Stack
from unitmech.learners.fitted.effects.tails import lacks_variance
from unitmech.learners.scaling import Scaling
from unitmech.rows import Array, Rows

MAX_DEVIATIONS = 12
"""Standardised evidence is clipped here, so that one wild cell cannot overflow a reader."""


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

    def standardised(self, evidence: Array) -> Array:
        return self.evidence(evidence).clip(-MAX_DEVIATIONS, MAX_DEVIATIONS)

    def abduct(self, evidence: Array) -> EffectBelief:
        parts = [self._abduct(self.standardised(evidence[rows])) for rows in chunks(len(evidence))]
        return EffectBelief(self.mechanism, *map(np.concatenate, zip(*parts, strict=True)))

    def fold_beliefs(self, evidence: Array) -> tuple[Array, Array]:
        """The effect's location and standard deviation by each fold's readers, (rows, folds)."""
        parts = []
        for rows in chunks(len(evidence)):
            effects = self._read(self.standardised(evidence[rows]))[1]
            location = np.tensordot(self.stack.effect_weights, effects[..., 0], 1)
            variance = (effects[..., 0] - location) ** 2 + np.mean(effects[..., 1:] ** 2, axis=-1)
            variance = np.tensordot(self.stack.level_weights, variance, 1) + self.centre.error**2
            parts.append([self.centre.value + location.T, np.sqrt(variance.T + 1e-30)])
        location, deviation = np.concatenate(parts, axis=1)
        return location, deviation

    def average(self, evidence: Array | None = None) -> Estimate:
        """The average effect in the population that these units, or the training rows, sample."""
        if evidence is None:
            return self.scores.average().widened(self._missing(np.ones(len(self.fold))))
        totals, units, supported = [], [], []
        for rows in chunks(len(evidence)):
            standardised = self.standardised(evidence[rows])
            effects = self._read(standardised)[1]
            totals.append(effects.sum(2, keepdims=True))
            units.append(self.stack.effect_weights @ effects[..., 0].mean(1))
            supported.append(self.overlap.supports(standardised))
        each, missing = np.concatenate(units), 1 - np.concatenate(supported).mean()
        errors = self.stack.errors(np.sum(totals, axis=0) / len(each), each.mean())
        variance = np.sum(errors**2) + each.var() / len(each)
        shifted = Estimate(self.centre.value + each.mean(), self.centre.error, self.centre.freedom)
        return shifted.widened(np.sqrt(variance)).widened(missing * self.allowance)

    def among_treated(self) -> Estimate:
        """Only a missing untreated arm matters here, since the treated are seen treated."""
        at_risk = self.overlap.propensity > self.overlap.share
        return self.scores.among_treated().widened(self._missing(self.scores.treatment, at_risk))

    @property
    def cautions(self) -> list[str]:
        """Sentences on what fails of overlap and finite moments."""
        found, missing = [], np.sum(~self.overlap.supported)
        if missing >= 0.01 * len(self.fold):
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
        elif not self.mechanism.binary and lacks_variance(self.scores.residual):
            found.append(
                "The outcome is so heavy-tailed that it may have no finite variance, so intervals "
                "can be too narrow. Consider the effect on its logarithm."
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

    def _read(self, standardised: Array) -> tuple[Array, Array]:
        levels, effects = self.stack.read(standardised, self.overlap.share)
        return levels * self.outcome.spread, effects * self.outcome.spread

    def _abduct(self, standardised: Array) -> tuple[Array, Array, Array]:
        levels, effects = self._read(standardised)
        level = self.stack.level_weights @ levels[..., 0].mean(1)
        effect = self.stack.effect_weights @ effects[..., 0].mean(1)
        errors = np.stack([self.stack.errors(levels, level), self.stack.errors(effects, effect)], 1)
        covariance = errors @ errors.mT
        supported = self.overlap.supports(standardised)
        covariance[:, 1, 1] += self.centre.error**2 + ~supported * self.allowance**2
        effect = effect + self.centre.value
        effect = effect.clip(-1, 1) if self.mechanism.binary else effect
        return np.column_stack([level + self.outcome.centre, effect]), covariance, supported
