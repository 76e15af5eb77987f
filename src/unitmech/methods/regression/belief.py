"""The fitted unit regressor: abduct once, then answer any query."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from torch import Tensor

from unitmech.laws import Law, Point, StudentT, stack
from unitmech.laws.beliefs import Family, FittedBelief, Mechanism
from unitmech.methods.base import Effort, Prediction, Predictor
from unitmech.methods.folds import Ensemble
from unitmech.methods.regression.calibration import Calibration
from unitmech.methods.regression.features import Features
from unitmech.methods.regression.surface import Surface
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


def opinions(
    answer: Callable[[Weights, Batch], tuple[Tensor, ...]],
    ensemble: Ensemble[RobustUnit],
    columns: dict[str, Array],
) -> tuple[Array, Array]:
    """The stable location and scale that each member answers with, (units, members)."""
    location, scale = infer(answer, ensemble.weights, columns)
    return location[..., 0].astype(float), scale[..., 0].astype(float)


class State(NamedTuple):
    """Each member's stable coordinates, (units, members, coordinates). Points have no `scale`.

    `offset` (units,) and `tilt` (units, query features) are further point coordinates, whose
    loadings are 1 and the query. `gap` is how far the members stood from the surface.
    """

    location: Array
    scale: Array | None = None
    offset: Array | None = None
    tilt: Array | None = None
    gap: Array | None = None


@dataclass(frozen=True)
class RegressionMechanism(Mechanism[State]):
    """The members' bilinear mechanisms side by side, under one calibrated law.

    `outcome` has a spread of zero if the training outcomes were all equal.
    """

    ensemble: Ensemble[RobustUnit]
    query: Features
    outcome: Scaling
    surface_share: float
    calibration: Calibration

    def respond(self, coordinates: State, query: Array) -> Law:
        query = self.query.linear(query)
        location, scale = self.members(coordinates, query)
        if coordinates.gap is None:
            return self.law(location.mean(1), scale, np.zeros(len(query)))
        line = coordinates.offset + (coordinates.tilt * query).sum(1)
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
        tilt = 0 if coordinates.tilt is None else coordinates.tilt
        return (self.member_slopes(coordinates) + tilt) * self.outcome.spread / self.query.spread

    def members(self, coordinates: State, query: Array) -> tuple[Array, Array]:
        """Each member's stable location and scale, (units, members). All is in standard units."""
        columns = {"location": coordinates.location, "query": query}
        if coordinates.scale is not None:
            columns["scale"] = coordinates.scale
        return opinions(self._members, self.ensemble, columns)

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
    """`surface` is None if the query was separate. `bad` is each training row's probability."""

    evidence: Features
    surface: Surface | None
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
        if self.surface is not None:
            home = mechanism.query.linear(evidence)
            offset, gap = self._lean(features, mechanism.members(state, home)[0])
            # Data on the diagonal leave the slopes free, so they are set to those of the surface.
            tilt = self._tangent(self.surface, evidence, features) - mechanism.member_slopes(state)
            state = state._replace(offset=offset - (tilt * home).sum(1), tilt=tilt, gap=gap)
        return FittedBelief(state, mechanism, mechanism.family(state))

    def slopes(self, evidence: Array) -> Array:
        return self.mechanism.slopes(self.abduct(evidence).coordinates)

    def factual(self, evidence: Array, query: Array) -> Law:
        """What `abduct` would answer at the rows' own queries, which needs no slopes."""
        mechanism, features = self.mechanism, self.evidence(evidence)
        batch = {"evidence": features, "query": mechanism.query.linear(query)}
        location, scale = opinions(mechanism.ensemble.model.outputs, mechanism.ensemble, batch)
        offset, gap = self._lean(features, location)
        return mechanism.law(location.mean(1) + offset, scale, gap)

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        facts, own = {"bad_label_share": self.bad_share}, factual_query(rows)
        if grid is None:
            return Prediction(self.factual(rows.evidence, own), facts=facts)
        belief = self.abduct(rows.evidence)
        answers = [belief.respond(np.tile(query, (len(rows), 1))) for query in grid]
        return Prediction(belief.respond(own), stack(answers), facts=facts)

    def _lean(self, features: Array, members: Array) -> tuple[Array, Array]:
        """How far the blend moves from the members' mean, and how far they are from the surface."""
        if self.surface is None:
            return np.zeros(len(features)), np.zeros(len(features))
        gaps = self.surface.level(features)[:, None] - members
        return self.mechanism.surface_share * gaps.mean(1), np.sqrt((gaps**2).mean(1))

    def _tangent(self, surface: Surface, evidence: Array, features: Array) -> Array:
        """The surface's slopes in standard units, over a span that stays within the data."""
        spread, knots = self.evidence.spread, self.evidence.knots
        span = np.where(np.isfinite(spread), SLOPE_SPAN * spread, 0)
        least, greatest = knots[:, 0], knots[:, -1]
        below = (evidence - span / 2).clip(least, np.maximum(greatest - span, least))
        rises = surface.rises(features, self.evidence(below), self.evidence(below + span))
        columns = len(spread)
        np.add.at(rises.T, self.evidence.sources[columns:], rises.T[columns:])
        return rises[:, :columns] / SLOPE_SPAN
