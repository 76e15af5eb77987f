"""A trained unit model: abduct once, then answer any query."""

from dataclasses import dataclass, replace
from typing import NamedTuple, cast

import numpy as np
from torch import Tensor

from unitmech.laws import Law
from unitmech.laws.beliefs import Family, FittedBelief, Mechanism
from unitmech.laws.propagation import Affine
from unitmech.methods.base import Prediction
from unitmech.methods.networks.network import Network, NetworkPredictor
from unitmech.models.base import Batch, Weights
from unitmech.models.unit import Bilinear, Coordinates, UnitModel
from unitmech.rows import Array, Rows
from unitmech.training.inference import infer


class NetworkState(NamedTuple):
    """Stable coordinates, each (units, 1, coordinates). Points have no scale."""

    location: Array
    scale: Array | None = None


@dataclass(frozen=True)
class NetworkMechanism(Mechanism[NetworkState]):
    network: Network

    def respond(self, coordinates: NetworkState, query: Array) -> Law:
        """`query` is (units, features), or (units, queries, features) for a grid."""
        each = query.shape[1] if query.ndim == 3 else 1
        parts = {name: part for name, part in coordinates._asdict().items() if part is not None}
        columns = {name: part.repeat(each, axis=0) for name, part in parts.items()}
        flat = query.reshape(len(query) * each, query.shape[-1])
        columns["query"] = self.network.scaling.query(flat)
        outputs = infer(self._mechanism, self.network.weights, columns)
        return self.network.law(outputs, query.shape[:-1])

    def loadings(self, coordinates: NetworkState, query: Array) -> tuple[Array, Array | float]:
        terms, scale = self.terms(query), cast(Array, coordinates.scale)[:, 0]
        return terms.loadings * scale, terms.noise**self._bilinear.alpha

    def terms(self, query: Array) -> Affine:
        network, outcome = self.network, self.network.scaling.outcome
        intercept, loadings = infer(
            lambda weights, batch: self._bilinear.coefficients(weights, batch["query"]),
            network.weights,
            {"query": network.scaling.query(query)},
        )
        noise = self._bilinear.noise(network.weights).item()
        standard = Affine(intercept[:, 0, 0], loadings[:, 0], noise)
        return standard.affine(outcome.centre, outcome.spread)

    @property
    def _bilinear(self) -> Bilinear:
        return cast(UnitModel, self.network.model).mechanism

    def _mechanism(self, weights: Weights, batch: Batch) -> tuple[Tensor, Tensor]:
        belief = Coordinates(batch["location"], batch.get("scale"))
        return self._bilinear(weights, belief, batch["query"])


def abduct_state(network: Network, evidence: Array) -> NetworkState:
    abduction = cast(UnitModel, network.model).abduction
    parts = infer(
        lambda weights, batch: abduction(weights, batch["evidence"]),
        network.weights,
        {"evidence": network.scaling.evidence(evidence)},
    )
    return NetworkState(*parts)


class UnitPredictor(NetworkPredictor):
    def abduct(self, evidence: Array) -> FittedBelief[NetworkState]:
        model, state = cast(UnitModel, self.network.model), abduct_state(self.network, evidence)
        family = Family(model.mechanism.coordinates, model.mechanism.alpha)
        mechanism = NetworkMechanism(self.network)
        return FittedBelief(state, mechanism, None if state.scale is None else family)

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        belief, query_of = self.abduct(rows.evidence), self.network.scaling.query_of
        factual = belief.respond(query_of(rows.evidence, rows.query))
        if grid is None:
            return Prediction(factual)
        queries = [query_of(rows.evidence, np.tile(query, (len(rows), 1))) for query in grid]
        return Prediction(factual, belief.respond(np.stack(queries, axis=1)))


class InspectedPredictor(UnitPredictor):
    """The mechanism comes in the outcome's units, for a standardised query x.

    `mechanism_bias` is (b0, a) and `mechanism_slopes` has the rows (b, B), one more than there are
    coordinates. `latent_location` and `latent_scale` are (units, coordinates).
    """

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        network, state = self.network, abduct_state(self.network, rows.evidence)
        mechanism, outcome = cast(UnitModel, network.model).mechanism, network.scaling.outcome
        bias = network.trained.weights["mechanism.bias"][:, 0].astype(float) * outcome.spread
        bias[0] += outcome.centre
        extras = {
            "latent_location": state.location[:, 0],
            "latent_scale": cast(Array, state.scale)[:, 0],
            "latent_alpha": np.array([mechanism.alpha]),
            "mechanism_bias": bias,
            "mechanism_slopes": network.trained.weights["mechanism.weight"] * outcome.spread,
            "mechanism_noise": mechanism.noise(network.weights).numpy().ravel() * outcome.spread,
        }
        return replace(super().predict(rows, grid), extras=extras)
