"""The fitted unit regressor: abduct once, then answer any query."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from unitmech.laws import Law, Point, StudentT, stack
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


@dataclass(frozen=True)
class Mechanism:
    """What all units share. Its methods take queries as `query.linear` gives them.

    `outcome` has a spread of zero if the training outcomes were all equal.
    """

    ensemble: Ensemble[RobustUnit]
    query: Features
    outcome: Scaling
    surface_share: float
    calibration: Calibration

    def members(self, coordinates: dict[str, Array], query: Array) -> tuple[Array, Array]:
        """Each member's stable location and scale in standard units, (units, members)."""
        return opinions(self._respond, self.ensemble, coordinates | {"query": query})

    def member_slopes(self, coordinates: dict[str, Array]) -> Array:
        """(units, query features): the slopes of the members' mean location."""
        slopes = np.stack([member.weights["mechanism.weight"] for member in self.ensemble.members])
        modulated = np.einsum("umc,mcq->uq", coordinates["location"], slopes[:, 1:], dtype=float)
        return modulated / len(slopes) + slopes[:, 0].mean(0)

    def law(self, location: Array, scale: Array, gap: Array) -> Law:
        """In the outcome's units, from the blend's location and the members' scales."""
        if not self.outcome.spread:
            return Point(np.full(len(location), self.outcome.centre))
        calibrated = self.calibration.scale(scale, gap[:, None]).mean(1)
        law = StudentT(location, calibrated, self.calibration.freedom)
        return law.affine(self.outcome.centre, self.outcome.spread)

    def _respond(self, weights: Weights, batch: Batch) -> tuple[Tensor, Tensor]:
        belief = Coordinates(batch["location"], batch.get("scale"))
        return self.ensemble.model.core.mechanism(weights, belief, batch["query"])


@dataclass(frozen=True)
class Belief:
    """Read-only beliefs about some units. It holds no evidence, so it cannot abduct again.

    `coordinates` has each member's `location` and, unless they are points, `scale`, shaped
    (units, members, coordinates). `offset` (units,) and `tilt` (units, query features) are further
    point coordinates, whose loadings are 1 and the query; None is no tilt. `gap` is how far the
    members stood from the surface.
    """

    mechanism: Mechanism
    coordinates: dict[str, Array]
    offset: Array
    tilt: Array | None
    gap: Array

    def __post_init__(self) -> None:
        for values in (*self.coordinates.values(), self.offset, self.tilt, self.gap):
            if values is not None:
                values.setflags(write=False)

    def respond(self, query: Array) -> Law:
        """`query` is (units, features), in its own units."""
        query = self.mechanism.query.linear(query)
        location, scale = self.mechanism.members(self.coordinates, query)
        line = self.offset if self.tilt is None else self.offset + (self.tilt * query).sum(1)
        return self.mechanism.law(location.mean(1) + line, scale, self.gap)

    def slopes(self) -> Array:
        """(units, query features): the change of the location for one unit of each feature."""
        mechanism = self.mechanism
        slopes = mechanism.member_slopes(self.coordinates) + (0 if self.tilt is None else self.tilt)
        return slopes * mechanism.outcome.spread / mechanism.query.spread


@dataclass(frozen=True)
class Regressor(Predictor):
    """`surface` is None if the query was separate. `bad` is each training row's probability."""

    evidence: Features
    surface: Surface | None
    mechanism: Mechanism
    bad: Array
    bad_share: float

    @property
    def effort(self) -> Effort:
        return self.mechanism.ensemble.effort

    def abduct(self, evidence: Array) -> Belief:
        mechanism, features = self.mechanism, self.evidence(evidence)
        ensemble = mechanism.ensemble
        parts = infer(ensemble.model.core.abduct, ensemble.weights, {"evidence": features})
        coordinates = dict(zip(Coordinates._fields, parts, strict=False))
        if self.surface is None:
            nothing = np.zeros(len(evidence))
            return Belief(mechanism, coordinates, nothing, None, nothing)
        home = mechanism.query.linear(evidence)
        offset, gap = self._lean(features, mechanism.members(coordinates, home)[0])
        # Data on the diagonal leave the slopes free, so they are set to those of the surface.
        slopes = self._tangent(self.surface, evidence, features)
        tilt = slopes - mechanism.member_slopes(coordinates)
        return Belief(mechanism, coordinates, offset - (tilt * home).sum(1), tilt, gap)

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
