"""The fitted unit regressor: abduct once, then answer any query."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from torch import Tensor

from unitmech.laws import Law, Point, StudentT, stack
from unitmech.laws.beliefs import Family, FittedBelief, Mechanism
from unitmech.methods.base import Effort, Prediction, Predictor
from unitmech.methods.folds import Ensemble
from unitmech.methods.regression.gaussian_process import GaussianProcess
from unitmech.methods.regression.preprocessing import Features
from unitmech.methods.scaling import Scaling
from unitmech.models.base import Batch, Weights
from unitmech.models.tabular import RobustUnit
from unitmech.models.unit import Coordinates
from unitmech.rows import Array, Rows
from unitmech.training.inference import infer

SLOPE_SPAN = 1.0
"""A local slope is taken over this many spreads of its column."""


def factual_query(rows: Rows) -> Array:
    """In plain regression the evidence serves as the query too."""
    return rows.query if rows.query.shape[1] else rows.evidence


def member_laws(
    answer: Callable[[Weights, Batch], tuple[Tensor, ...]],
    ensemble: Ensemble[RobustUnit],
    columns: dict[str, Array],
) -> tuple[Array, Array]:
    """The stable location and scale that each member answers with, (units, members)."""
    location, scale = infer(answer, ensemble.weights, columns)
    return location[..., 0].astype(float), scale[..., 0].astype(float)


@dataclass(frozen=True)
class Calibration:
    """Makes a Student-t law's scale from the members' own, and from their gap to the process."""

    factor: float
    power: float
    gap_factor: float
    freedom: float

    def scale(self, own: Array, gap: Array) -> Array:
        return np.hypot(self.factor * own**self.power, self.gap_factor * gap)

    def stretched(self, by: float) -> "Calibration":
        return replace(self, factor=by * self.factor, gap_factor=by * self.gap_factor)


class State(NamedTuple):
    """Each member's stable coordinates, (units, members, coordinates). Points have no `scale`.

    `intercept` (units,) and `slopes` (units, query features) are further point coordinates, whose
    loadings are 1 and the query. `gap` is how far the members stood from the process.
    """

    location: Array
    scale: Array | None = None
    intercept: Array | None = None
    slopes: Array | None = None
    gap: Array | None = None


@dataclass(frozen=True)
class RegressionMechanism(Mechanism[State]):
    """The members' bilinear mechanisms side by side, under one calibrated law.

    `outcome` has a spread of zero if the training outcomes were all equal.
    """

    ensemble: Ensemble[RobustUnit]
    query: Features
    outcome: Scaling
    process_share: float
    calibration: Calibration

    def respond(self, coordinates: State, query: Array) -> Law:
        query = self.query.linear(query)
        location, scale = self.members(coordinates, query)
        if coordinates.gap is None:
            return self.law(location.mean(1), scale, np.zeros(len(query)))
        line = coordinates.intercept + (coordinates.slopes * query).sum(1)
        return self.law(location.mean(1) + line, scale, coordinates.gap)

    def loadings(self, coordinates: State, query: Array) -> tuple[Array, Array | float]:
        bilinear, members = self.ensemble.model.core.mechanism, self.ensemble.weights
        (loadings,) = infer(
            lambda weights, batch: bilinear.coefficients(weights, batch["query"])[1:],
            members,
            {"query": self.query.linear(query)},
        )
        spread = (loadings * coordinates.scale).reshape(len(query), -1).astype(float)
        return spread, (bilinear.noise(members).numpy() ** bilinear.alpha).sum()

    def family(self, coordinates: State) -> Family | None:
        if coordinates.scale is None or not self.outcome.spread:
            return None
        alpha = self.ensemble.model.core.mechanism.alpha
        freedom = self.calibration.freedom if alpha == 2 else None
        return Family(coordinates.scale[0].size, alpha, freedom)

    def slopes(self, coordinates: State) -> Array:
        """(units, query features): the change of the location for one unit of each feature."""
        slopes = self.member_slopes(coordinates)
        if coordinates.slopes is not None:
            slopes += coordinates.slopes
        return slopes * self.outcome.spread / self.query.scaling.spread

    def members(self, coordinates: State, query: Array) -> tuple[Array, Array]:
        """Each member's stable location and scale, (units, members). All is in standard units."""
        columns = {"location": coordinates.location, "query": query}
        if coordinates.scale is not None:
            columns["scale"] = coordinates.scale
        return member_laws(self._members, self.ensemble, columns)

    def member_slopes(self, coordinates: State) -> Array:
        """(units, query features): the slopes of the members' mean location."""
        slopes = np.stack([member.weights["mechanism.weight"] for member in self.ensemble.members])
        modulated = np.einsum("umc,mcq->uq", coordinates.location, slopes[:, 1:], dtype=float)
        return modulated / len(slopes) + slopes[:, 0].mean(0)

    def law(self, location: Array, scale: Array, gap: Array) -> Law:
        """In the outcome's units, from the blend's location and the members' scales."""
        if not self.outcome.spread:
            return Point(np.full(len(location), self.outcome.centre))
        calibrated = self.calibration.scale(scale, gap[:, None]).mean(1)
        law = StudentT(location, calibrated, self.calibration.freedom)
        return law.affine(self.outcome.centre, self.outcome.spread)

    def _members(self, weights: Weights, batch: Batch) -> tuple[Tensor, Tensor]:
        belief = Coordinates(batch["location"], batch.get("scale"))
        return self.ensemble.model.core.mechanism(weights, belief, batch["query"])


@dataclass(frozen=True)
class Regressor(Predictor):
    """`process` is None if the query was separate. `bad` is each training row's probability."""

    evidence: Features
    process: GaussianProcess | None
    mechanism: RegressionMechanism
    bad: Array
    bad_share: float

    @property
    def effort(self) -> Effort:
        return self.mechanism.ensemble.effort

    def abduct(self, evidence: Array) -> FittedBelief[State]:
        mechanism, features = self.mechanism, self.evidence(evidence)
        ensemble = mechanism.ensemble
        state = State(*infer(ensemble.model.core.abduct, ensemble.weights, {"evidence": features}))
        if self.process is not None:
            factual = mechanism.query.linear(evidence)
            shift, gap = self._blend(features, mechanism.members(state, factual)[0])
            # Data on the diagonal leave the slopes free, so they are set to those of the process.
            tangent = self._tangent(self.process, evidence, features)
            slopes = tangent - mechanism.member_slopes(state)
            intercept = shift - (slopes * factual).sum(1)
            state = state._replace(intercept=intercept, slopes=slopes, gap=gap)
        return FittedBelief(state, mechanism, mechanism.family(state))

    def slopes(self, evidence: Array) -> Array:
        return self.mechanism.slopes(self.abduct(evidence).coordinates)

    def factual(self, evidence: Array, query: Array) -> Law:
        """What `abduct` would answer at the rows' own queries, which needs no slopes."""
        mechanism, features = self.mechanism, self.evidence(evidence)
        batch = {"evidence": features, "query": mechanism.query.linear(query)}
        location, scale = member_laws(mechanism.ensemble.model.outputs, mechanism.ensemble, batch)
        shift, gap = self._blend(features, location)
        return mechanism.law(location.mean(1) + shift, scale, gap)

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        facts, own = {"bad_label_share": self.bad_share}, factual_query(rows)
        if grid is None:
            return Prediction(self.factual(rows.evidence, own), facts=facts)
        belief = self.abduct(rows.evidence)
        answers = [belief.respond(np.tile(query, (len(rows), 1))) for query in grid]
        return Prediction(belief.respond(own), stack(answers), facts=facts)

    def _blend(self, features: Array, members: Array) -> tuple[Array, Array]:
        """How far the blend moves from the members' mean, and how far they are from the process."""
        if self.process is None:
            return np.zeros(len(features)), np.zeros(len(features))
        gaps = self.process.mean(features)[:, None] - members
        return self.mechanism.process_share * gaps.mean(1), np.sqrt((gaps**2).mean(1))

    def _tangent(self, process: GaussianProcess, evidence: Array, features: Array) -> Array:
        """The process's slopes in standard units, over a span that stays within the data."""
        spread, knots = self.evidence.scaling.spread, self.evidence.knots
        span = np.where(np.isfinite(spread), SLOPE_SPAN * spread, 0)
        least, greatest = knots[:, 0], knots[:, -1]
        below = (evidence - span / 2).clip(least, np.maximum(greatest - span, least))
        ends = self.evidence(below), self.evidence(below + span)
        changes, columns = process.differences(features, *ends), len(spread)
        np.add.at(changes.T, self.evidence.sources[columns:], changes.T[columns:])
        return changes[:, :columns] / SLOPE_SPAN
