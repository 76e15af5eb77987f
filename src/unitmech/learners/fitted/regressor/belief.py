"""The fitted unit regressor: abduct once, then answer any query."""

from dataclasses import dataclass, replace

import numpy as np
from torch import Tensor

from unitmech.laws import Law, Point, StudentT, stack
from unitmech.learners.base import Effort, Prediction, Predictor
from unitmech.learners.fitted.folds import Ensemble
from unitmech.learners.fitted.regressor.calibration import Calibration
from unitmech.learners.fitted.regressor.features import Features
from unitmech.learners.fitted.regressor.surface import Surface
from unitmech.learners.scaling import Scaling
from unitmech.models.base import Batch, Weights
from unitmech.models.tabular import RobustUnit
from unitmech.models.unit import Coordinates
from unitmech.rows import Array, Rows
from unitmech.training.inference import infer
from unitmech.training.runtime import isolated

SLOPE_SPAN = 1.0
"""A local slope is taken over this many spreads of its column."""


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
        outputs = infer(self._respond, self.ensemble.weights, coordinates | {"query": query})
        return outputs[0][..., 0].astype(float), outputs[1][..., 0].astype(float)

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

    def line(self, query: Array) -> Array:
        """What the point coordinates add to every member's location, for a standardised query."""
        return self.offset if self.tilt is None else self.offset + (self.tilt * query).sum(1)

    def respond(self, query: Array) -> Law:
        """`query` is (units, features), in its own units."""
        query = self.mechanism.query.linear(query)
        location, scale = self.mechanism.members(self.coordinates, query)
        return self.mechanism.law(location.mean(1) + self.line(query), scale, self.gap)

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

    def abduct(self, evidence: Array, tilted: bool = True) -> Belief:
        """Without the tilt it is quicker, and right only where the query is the evidence."""
        mechanism, features = self.mechanism, self.evidence(evidence)
        ensemble = mechanism.ensemble
        parts = infer(ensemble.model.core.abduct, ensemble.weights, {"evidence": features})
        coordinates = dict(zip(Coordinates._fields, parts, strict=False))
        if self.surface is None:
            nothing = np.zeros(len(evidence))
            return Belief(mechanism, coordinates, nothing, None, nothing)
        home = mechanism.query.linear(evidence)
        with isolated():
            gaps = self.surface.level(features)[:, None] - mechanism.members(coordinates, home)[0]
        offset, gap = mechanism.surface_share * gaps.mean(1), np.sqrt((gaps**2).mean(1))
        belief = Belief(mechanism, coordinates, offset, None, gap)
        if not tilted:
            return belief
        # Data on the diagonal leave the slopes free, so they are set to those of the surface.
        tilt = self._tangent(self.surface, evidence, features) - mechanism.member_slopes(
            coordinates
        )
        return replace(belief, offset=offset - (tilt * home).sum(1), tilt=tilt)

    def factual(self, evidence: Array, query: Array) -> Law:
        """A `query` with no columns stands for the evidence."""
        return self.abduct(evidence, tilted=False).respond(query if query.shape[1] else evidence)

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        facts = {"bad_label_share": self.bad_share}
        if grid is None:
            return Prediction(self.factual(rows.evidence, rows.query), facts=facts)
        belief = self.abduct(rows.evidence)
        factual = belief.respond(rows.query if rows.query.shape[1] else rows.evidence)
        answers = [belief.respond(np.tile(query, (len(rows), 1))) for query in grid]
        return Prediction(factual, stack(answers), facts=facts)

    def _tangent(self, surface: Surface, evidence: Array, features: Array) -> Array:
        """The surface's slopes in standard units, over a span that stays within the data."""
        spread, knots = self.evidence.spread, self.evidence.knots
        span = np.where(np.isfinite(spread), SLOPE_SPAN * spread, 0)
        below = (evidence - span / 2).clip(
            knots[:, 0], np.maximum(knots[:, -1] - span, knots[:, 0])
        )
        with isolated():
            rises = surface.rises(features, self.evidence(below), self.evidence(below + span))
        columns = len(spread)
        np.add.at(rises.T, self.evidence.sources[columns:], rises.T[columns:])
        return rises[:, :columns] / SLOPE_SPAN
