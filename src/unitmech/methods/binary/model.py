"""One arm's fitted effect against the control: beliefs about new units."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from unitmech.errors import InputError
from unitmech.laws import Law, Mixture, Point, StudentT, gaussian, stack
from unitmech.laws.beliefs.fitted import Family, FittedBelief, Mechanism
from unitmech.methods.base import Prediction, Predictor
from unitmech.methods.binary.aipw import Scores
from unitmech.methods.binary.ensemble import OutcomeEnsemble, Predictions
from unitmech.methods.binary.propensity import Overlap
from unitmech.methods.binary.study import Standardiser
from unitmech.methods.inference import Estimates, critical_value
from unitmech.methods.parallel import map_chunks
from unitmech.methods.scaling import Scaling
from unitmech.rows import Array, Rows

NOTABLE_SHARE = 0.01
"""A warning comes when this share of rows lack overlap."""


class LevelAndEffect(NamedTuple):
    """Gaussian coordinates: `location` is (units, 2) and `covariance` (units, 2, 2)."""

    location: Array
    covariance: Array
    supported: Array
    """Whether both arms occur among units like this one."""

    @property
    def effect(self) -> Estimates:
        return Estimates(self.location[:, 1].copy(), np.sqrt(self.covariance[:, 1, 1]))


@dataclass(frozen=True)
class EffectMechanism(Mechanism[LevelAndEffect]):
    """`y = level + (t - share) effect + noise[t] E`, where E is normal, or t with `freedom`.

    If the outcome is `binary`, the first two terms are the probability of a 1. A query is each
    unit's arm t.
    """

    share: float
    noise: Array
    freedom: float | None = None
    binary: bool = False

    def possible(self, effect: Array) -> Array:
        """A difference of probabilities lies between -1 and 1."""
        return effect.clip(-1, 1) if self.binary else effect

    def respond(self, coordinates: LevelAndEffect, query: Array) -> Law:
        level, effect = coordinates.location.T
        if self.binary:
            # Both arms move together into [0, 1], so their gap stays the effect.
            untreated = level - self.share * effect
            untreated = untreated.clip(np.maximum(0, -effect), np.minimum(1, 1 - effect))
            chance, values = untreated + query * effect, np.tile([0.0, 1.0], (len(query), 1))
            return Mixture(Point(values), np.column_stack([1 - chance, chance]).clip(0, 1))
        loading = np.column_stack([np.ones(len(query)), query - self.share])
        variance = np.einsum("ui,uij,uj->u", loading, coordinates.covariance, loading)
        location = level + loading[:, 1] * effect
        spread = np.sqrt(variance + self.noise[query] ** 2)
        if self.freedom is None:
            return gaussian(location, spread)
        return StudentT(location, spread, self.freedom)

    def loadings(self, coordinates: LevelAndEffect, query: Array) -> tuple[Array, Array]:
        # Not Cholesky's root, since a covariance may be singular.
        values, vectors = np.linalg.eigh(coordinates.covariance)
        root = vectors * np.sqrt(values.clip(0))[:, None]
        return root[:, 0] + (query - self.share)[:, None] * root[:, 1], self.noise[query] ** 2

    def belief(self, coordinates: LevelAndEffect) -> FittedBelief[LevelAndEffect]:
        family = None if self.binary else Family(2, 2, self.freedom)
        return FittedBelief(coordinates, self, family, basis=_as_arms)


def _as_arms(query: Any, units: int) -> Array:
    if not np.isin(query, (0, 1)).all():
        raise InputError("a belief answers the arms 0 or 1: the control, or the treated.")
    if np.shape(query) not in ((), (1,), (units,)):
        raise InputError(
            f"the arms are shaped {np.shape(query)} for {units:,} units. Give one a unit, or one "
            "for all."
        )
    return np.broadcast_to(query, units).astype(int)


@dataclass(frozen=True)
class EffectModel(Predictor):
    """AIPW gives the average effect, and the regressions give each unit's departure from it."""

    evidence: Standardiser
    outcome: Scaling
    ensemble: OutcomeEnsemble
    overlap: Overlap
    scores: Scores
    mechanism: EffectMechanism
    fold: Array
    arm: int = 1

    @cached_property
    def centre(self) -> Estimates:
        """The training rows' own average effect, whose error leaves out their sampling."""
        scores, average = self.scores, self.scores.compare((0, self.arm))
        predicted, weights = scores.arms[:, self.arm] - scores.arms[:, 0], scores.sample.weights
        gaps = scores.corrections(self.arm)
        correction = np.average(gaps, weights=weights)
        error = np.std(weights * (gaps - correction), ddof=1) / np.sqrt(len(gaps))
        if scores.binary or scores.sample.groups is not None:
            # Few events or few clusters need more than a normal law, which units' intervals use.
            exact = replace(scores, allowance=0.0).compare((0, self.arm))
            error = abs(np.subtract(exact.interval(), exact.value)).max() / critical_value(0.05)
        return Estimates(predicted.mean() + correction, error, average.freedom, self.limit)

    @property
    def limit(self) -> float:
        return 1.0 if self.scores.binary else np.inf

    @property
    def held_out(self) -> Array:
        """Each training row's effect, by the regressions that held it out."""
        effects = np.diff(self.ensemble.held_out)[:, 0]
        return self.centre.value + self.outcome.spread * (effects - effects.mean())

    def supports(self, evidence: Array) -> Array:
        return self._gather(lambda columns: [self.overlap.supports(columns)], evidence)[0]

    def effects(self, evidence: Array) -> tuple[Array, Array]:
        """As `estimate`, without the errors and the draws that they need."""

        def answer(columns: Array) -> Sequence[Array]:
            effects = self.ensemble.departures(columns, draws=False)
            return self._effect(effects), self.overlap.supports(columns)

        effect, supported = self._gather(answer, evidence)
        return effect, supported

    def estimate(self, evidence: Array) -> tuple[Estimates, Array]:
        """Each unit's effect, and whether it has overlap."""

        def answer(columns: Array) -> Sequence[Array]:
            effects, supported = self.ensemble.departures(columns), self.overlap.supports(columns)
            return self._effect(effects), self._variance(effects, supported), supported

        effect, variance, supported = self._gather(answer, evidence)
        return Estimates(effect, np.sqrt(variance), limit=self.limit), supported

    def abduct(self, evidence: Array) -> FittedBelief[LevelAndEffect]:
        return self.mechanism.belief(LevelAndEffect(*self._gather(self._abduct, evidence)))

    def fold_beliefs(self, evidence: Array) -> list[Array]:
        """The effect's location and standard deviation by each fold's models, (rows, folds)."""

        def answer(columns: Array) -> Sequence[Array]:
            effects, spread = self.ensemble.departures(columns), self.outcome.spread
            variance = spread**2 * (self.ensemble.fold_variances(effects) + 1e-30)
            deviation = np.sqrt(variance + self.centre.error**2)
            return self.centre.value + spread * effects.by_fold.T, deviation.T

        return self._gather(answer, evidence)

    def average(self, evidence: Array) -> Estimates:
        """The mean of these units' effects, which rests on the regressions as they do."""

        def answer(columns: Array) -> Sequence[Array]:
            effects = self.ensemble.departures(columns)
            return effects.values.sum(-1)[None], effects.location, self.overlap.supports(columns)

        totals, each, supported = self._gather(answer, evidence)
        mean = Predictions(totals.sum(0)[..., None] / len(each), self.ensemble.effect_weights)
        variance = self.ensemble.covariance(mean, mean)[0] + each.var() / len(each)
        value = np.clip(
            self.centre.value + self.outcome.spread * each.mean(), -self.limit, self.limit
        )
        estimate = replace(self.centre, value=value).widened(
            self.outcome.spread * np.sqrt(variance)
        )
        return estimate.widened((1 - supported.mean()) * self.scores.allowance)

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        return self.answer(self.abduct(rows.evidence).coordinates, rows, grid)

    def answer(self, units: LevelAndEffect, rows: Rows, grid: Array | None) -> Prediction:
        belief, scores = self.mechanism.belief(units), self.scores
        extras = {
            "effect": replace(units.effect, limit=self.limit).bounds(),
            "average": scores.compare().bounds(),
            "among_treated": scores.compare(target=scores.treated()).bounds(),
            "propensity_counts": self.overlap.counts(scores.treatment),
        }
        answers = None if grid is None else stack([belief.respond(arm) for arm in grid[:, 0]])
        facts = {"unsupported": float(np.mean(~self.overlap.supported))}
        return Prediction(belief.respond(rows.query[:, 0]), answers, extras, facts)

    def _gather(self, answer: Callable[[Array], Sequence[Array]], evidence: Array) -> list[Array]:
        return map_chunks(lambda rows: answer(self.evidence(rows)), evidence)

    def _effect(self, departures: Predictions) -> Array:
        departure = self.outcome.spread * departures.location
        return self.mechanism.possible(self.centre.value + departure)

    def _covariance(self, first: Predictions, second: Predictions) -> Array:
        return self.outcome.spread**2 * self.ensemble.covariance(first, second)

    def _variance(self, departures: Predictions, supported: Array) -> Array:
        own = self._covariance(departures, departures)
        return own + self.centre.error**2 + ~supported * self.scores.allowance**2

    def _abduct(self, columns: Array) -> tuple[Array, Array, Array]:
        levels = self.ensemble.levels(columns, self.overlap.share)
        effects, supported = self.ensemble.departures(columns), self.overlap.supports(columns)
        level = self.outcome.restore(levels.location)
        own, cross = (self._covariance(levels, other) for other in (levels, effects))
        covariance = np.array([[own, cross], [cross, self._variance(effects, supported)]])
        return np.column_stack([level, self._effect(effects)]), covariance.T, supported
