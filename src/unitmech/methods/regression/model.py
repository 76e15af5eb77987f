"""The fitted unit regressor: abduct once, then answer any query."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from torch import Tensor

from unitmech.laws import Law, Point, stack
from unitmech.laws.beliefs import Family, FittedBelief, Mechanism
from unitmech.methods.base import Effort, Prediction, Predictor
from unitmech.methods.folds import Ensemble
from unitmech.methods.regression.boosting import BoostedTrees
from unitmech.methods.regression.gaussian_process import GaussianProcess
from unitmech.methods.regression.outcome_law import OutcomeLaw, Summary
from unitmech.methods.regression.preprocessing import Features
from unitmech.methods.scaling import Scaling
from unitmech.models.base import Batch, Weights
from unitmech.models.tabular import TabularUnit
from unitmech.models.unit import Coordinates
from unitmech.rows import Array, Rows
from unitmech.training.inference import infer

SLOPE_SPAN = 1.0
"""A local slope is taken over this many spreads of its column."""
NUDGE = 0.25
"""The mean's slope in the prediction is taken over this many spreads of the outcome, each way."""


def factual_query(rows: Rows) -> Array:
    """In plain regression the evidence serves as the query too."""
    return rows.query if rows.query.shape[1] else rows.evidence


def member_laws(
    answer: Callable[[Weights, Batch], tuple[Tensor, ...]],
    ensemble: Ensemble[TabularUnit],
    columns: dict[str, Array],
) -> tuple[Array, Array]:
    """The stable location and scale that each member answers with, (units, members)."""
    location, scale = infer(answer, ensemble.weights, columns)
    return location[..., 0].astype(float), scale[..., 0].astype(float)


class State(NamedTuple):
    """Each member's stable coordinates, (units, members, coordinates). Points have no `scale`.

    `intercept` (units,) and `slopes` (units, query features) are further point coordinates, whose
    loadings are 1 and the query.
    """

    location: Array
    scale: Array | None = None
    intercept: Array | None = None
    slopes: Array | None = None


def summarise(prediction: Array, scale: Array) -> Summary:
    """`scale` is the members', (units, members)."""
    return Summary(prediction, np.log(scale).mean(1))


@dataclass(frozen=True)
class RegressionMechanism(Mechanism[State]):
    """The members' bilinear mechanisms side by side, and the outcome's law given what they say.

    `outcome_law` is None if the training outcomes were all equal.
    """

    ensemble: Ensemble[TabularUnit]
    query: Features
    outcome: Scaling
    outcome_law: OutcomeLaw | None

    def respond(self, coordinates: State, query: Array) -> Law:
        return self.law(summarise(*self.propagate(coordinates, query)))

    def loadings(self, coordinates: State, query: Array) -> tuple[Array, Array | float]:
        bilinear, members = self.ensemble.model.mechanism, self.ensemble.weights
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
        return Family(coordinates.scale[0].size, self.ensemble.model.mechanism.alpha, copula=True)

    def slopes(self, coordinates: State, query: Array) -> Array:
        """(units, query features): the change of the mean for one unit of each feature."""
        slopes = self.member_slopes(coordinates)
        if coordinates.slopes is not None:
            slopes += coordinates.slopes
        return slopes * self.gain(coordinates, query)[:, None] / self.query.scaling.spread

    def gain(self, coordinates: State, query: Array) -> Array:
        """How fast the law's mean rises with the prediction."""
        prediction, scale = self.propagate(coordinates, query)
        low, high = (self.law(summarise(prediction + by, scale)).mean() for by in (-NUDGE, NUDGE))
        return (high - low) / (2 * NUDGE)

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

    def law(self, summary: Summary) -> Law:
        if self.outcome_law is None:
            return Point(np.full(len(summary.prediction), self.outcome.centre))
        return self.outcome_law(summary)

    def propagate(self, coordinates: State, query: Array) -> tuple[Array, Array]:
        """The prediction (units,) and each member's scale (units, members), in standard units."""
        query = self.query.linear(query)
        location, scale = self.members(coordinates, query)
        if coordinates.slopes is None:
            return location.mean(1), scale
        return location.mean(1) + coordinates.intercept + (coordinates.slopes * query).sum(1), scale

    def _members(self, weights: Weights, batch: Batch) -> tuple[Tensor, Tensor]:
        belief = Coordinates(batch["location"], batch.get("scale"))
        return self.ensemble.model.mechanism(weights, belief, batch["query"])


@dataclass(frozen=True)
class Stack:
    """The two models of the mean. Each one's predictions are held within `limits`."""

    process: GaussianProcess
    trees: BoostedTrees | None = None
    tree_share: float = 0.0
    limits: tuple[float, float] = (-np.inf, np.inf)

    def __call__(self, features: Array) -> Array:
        smooth = self.process.mean(features).clip(*self.limits)
        if self.trees is None:
            return smooth
        return smooth + self.tree_share * (self.trees.mean(features).clip(*self.limits) - smooth)


@dataclass(frozen=True)
class Regressor(Predictor):
    """With no `stack`, the members predict. `bad` is each training row's probability of a bad
    label, and `held_out` is the rows' `Summary` by the models that left each out."""

    evidence: Features
    stack: Stack | None
    mechanism: RegressionMechanism
    bad: Array
    bad_share: float
    held_out: Array | None

    @property
    def effort(self) -> Effort:
        return self.mechanism.ensemble.effort

    def abduct(self, evidence: Array) -> FittedBelief[State]:
        mechanism, features = self.mechanism, self.evidence(evidence)
        ensemble = mechanism.ensemble
        state = State(*infer(ensemble.model.abduct, ensemble.weights, {"evidence": features}))
        if self.stack is not None:
            factual = mechanism.query.linear(evidence)
            shift = self.stack(features) - mechanism.members(state, factual)[0].mean(1)
            # Data on the diagonal leave the slopes free, so they are set to those of the process.
            tangent = self._tangent(self.stack.process, evidence, features)
            slopes = tangent - mechanism.member_slopes(state)
            state = state._replace(intercept=shift - (slopes * factual).sum(1), slopes=slopes)
        return FittedBelief(state, mechanism, mechanism.family(state))

    def slopes(self, evidence: Array, query: Array | None) -> Array:
        """With no `query`, they are taken at the training queries' mean."""
        if query is None:
            query = np.tile(self.mechanism.query.scaling.centre, (len(evidence), 1))
        return self.mechanism.slopes(self.abduct(evidence).coordinates, query)

    def factual(self, evidence: Array, query: Array) -> Law:
        """What `abduct` would answer at the rows' own queries, which needs no slopes."""
        mechanism, features = self.mechanism, self.evidence(evidence)
        batch = {"evidence": features, "query": mechanism.query.linear(query)}
        location, scale = member_laws(mechanism.ensemble.model.outputs, mechanism.ensemble, batch)
        prediction = location.mean(1) if self.stack is None else self.stack(features)
        return mechanism.law(summarise(prediction, scale))

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        facts, own = {"bad_label_share": self.bad_share}, factual_query(rows)
        if grid is None:
            return Prediction(self.factual(rows.evidence, own), facts=facts)
        belief = self.abduct(rows.evidence)
        answers = [belief.respond(np.tile(query, (len(rows), 1))) for query in grid]
        return Prediction(belief.respond(own), stack(answers), facts=facts)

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
