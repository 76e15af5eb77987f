"""DiscoCATE: an effect is a weighted mean of donors' scores, and beliefs give the weights."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from unitmech.methods.base import Prediction, Predictor
from unitmech.methods.binary.model import EffectModel
from unitmech.methods.binary.sample import chunks, gather
from unitmech.methods.binary.scores import Estimate
from unitmech.methods.binary.tails import NORMAL_MAD
from unitmech.rows import Array, Rows

Family = Literal["gaussian", "cauchy"]

_CHUNK = 256
_POOLED_ROWS = 5
"""A unit's own estimate of the scores' variance is blended with this many rows of the pooled."""


class DonorEstimate(NamedTuple):
    """Each unit's soft-population effect, and whether the unit has overlap."""

    effect: Estimate
    effective_size: Array
    supported: Array


class Route(ABC):
    """Takes units' beliefs, as locations and deviations of (units, folds), to donor weights."""

    @abstractmethod
    def weights(self, location: Array, deviation: Array) -> Array:
        """(units, donors). Each row sums to one."""

    @abstractmethod
    def summarise(self, location: Array, deviation: Array) -> tuple[Array, Array, Array]:
        """Without the weights w: the sums of `w score`, of `w^2`, and of `w^2 residual^2`."""

    @property
    @abstractmethod
    def facts(self) -> dict[str, float]: ...


@dataclass(frozen=True)
class DonorModel(Predictor):
    effects: EffectModel
    route: Route
    inspected: int
    """How many test units' weights a prediction carries."""

    def weights(self, evidence: Array) -> Array:
        beliefs = self.effects.fold_beliefs(evidence)
        weights = np.empty((len(evidence), len(self.effects.fold)))
        for rows in chunks(len(evidence), _CHUNK):
            weights[rows] = self.route.weights(*(part[rows] for part in beliefs))
        return weights

    def estimate(self, evidence: Array) -> DonorEstimate:
        sums = gather(self.route.summarise, *self.effects.fold_beliefs(evidence), size=_CHUNK)
        return donor_estimate(self.effects, evidence, *sums)

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        weights = self.weights(rows.evidence[: self.inspected])[:, None].repeat(2, axis=1)
        answer = donor_answer(self.effects, rows, grid, self.estimate(rows.evidence), weights)
        return replace(answer, facts=answer.facts | self.route.facts)


def donor_estimate(
    effects: EffectModel, evidence: Array, value: Array, concentration: Array, scatter: Array
) -> DonorEstimate:
    """From the three sums of `Route.summarise`."""
    size, pooled = 1 / concentration, effects.centre.error**2 * len(effects.fold)
    freedom = np.maximum(size - 1, 0) + _POOLED_ROWS
    variance = (scatter * size**2 + _POOLED_ROWS * pooled) / freedom / size
    effect = Estimate(effects.mechanism.possible(value), np.sqrt(variance), freedom)
    supported = effects.supports(evidence)
    return DonorEstimate(effect.widened(~supported * effects.allowance), size, supported)


def donor_answer(
    effects: EffectModel, rows: Rows, grid: Array | None, estimate: DonorEstimate, weights: Array
) -> Prediction:
    """Each arm is answered from the belief's level and the donors' effect."""
    belief = effects.abduct(rows.evidence)
    location = np.column_stack([belief.location[:, 0], estimate.effect.value])
    answer = effects.answer(replace(belief, location=location), rows, grid)
    extras = {
        "effect": estimate.effect.bounds(),
        "donor_weights": weights.astype(np.float32),
        "donor_scores": effects.scores.by_arm,
    }
    facts = {"effective_size": float(np.median(estimate.effective_size))}
    return replace(answer, extras=answer.extras | extras, facts=answer.facts | facts)


def own_beliefs(effects: EffectModel, evidence: Array) -> tuple[Array, Array]:
    """Each training row's belief by the readers that held it out."""
    location, deviation = effects.fold_beliefs(evidence)
    own = np.arange(len(evidence)), effects.fold
    return location[own], deviation[own]


def family_scale(deviation: Array, family: Family) -> Array:
    """A Gaussian's standard deviation, or the scale of the Cauchy law with its quartiles."""
    return deviation if family == "gaussian" else NORMAL_MAD * deviation
