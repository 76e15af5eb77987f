"""A trained unit model: abduct once, then answer any query."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np
from torch import Tensor

from unitmech.laws import Law
from unitmech.methods.base import Prediction
from unitmech.methods.networks.network import Network, NetworkPredictor
from unitmech.models.base import Batch, Weights
from unitmech.models.unit import Coordinates, UnitModel
from unitmech.rows import Array, Rows
from unitmech.training.inference import infer


@dataclass(frozen=True)
class Belief:
    """Read-only beliefs about some units. It holds no evidence, so it cannot abduct again.

    `coordinates` has their `location` and, unless they are points, `scale`, each shaped
    (units, 1, coordinates).
    """

    network: Network
    coordinates: dict[str, Array]

    def __post_init__(self) -> None:
        for values in self.coordinates.values():
            values.setflags(write=False)

    def respond(self, query: Array) -> Law:
        """`query` is (units, features), or (units, queries, features) for a grid."""
        each = query.shape[1] if query.ndim == 3 else 1
        columns = {name: part.repeat(each, axis=0) for name, part in self.coordinates.items()}
        flat = query.reshape(len(query) * each, query.shape[-1])
        columns["query"] = self.network.standardiser.query(flat)
        outputs = infer(self._mechanism, self.network.weights, columns)
        return self.network.law(outputs, query.shape[:-1])

    def _mechanism(self, weights: Weights, batch: Batch) -> tuple[Tensor, Tensor]:
        belief = Coordinates(batch["location"], batch.get("scale"))
        return cast(UnitModel, self.network.model).mechanism(weights, belief, batch["query"])


class UnitPredictor(NetworkPredictor):
    def abduct(self, evidence: Array) -> Belief:
        abduction = cast(UnitModel, self.network.model).abduction
        parts = infer(
            lambda weights, batch: abduction(weights, batch["evidence"]),
            self.network.weights,
            {"evidence": self.network.standardiser.evidence(evidence)},
        )
        return Belief(self.network, dict(zip(Coordinates._fields, parts, strict=False)))

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        belief, query_of = self.abduct(rows.evidence), self.network.standardiser.query_of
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
        network, belief = self.network, self.abduct(rows.evidence).coordinates
        mechanism, outcome = cast(UnitModel, network.model).mechanism, network.standardiser.outcome
        bias = network.trained.weights["mechanism.bias"][:, 0].astype(float) * outcome.spread
        bias[0] += outcome.centre
        extras = {
            "latent_location": belief["location"][:, 0],
            "latent_scale": belief["scale"][:, 0],
            "latent_alpha": np.array([mechanism.alpha]),
            "mechanism_bias": bias,
            "mechanism_slopes": network.trained.weights["mechanism.weight"] * outcome.spread,
            "mechanism_noise": mechanism.noise(network.weights).numpy().ravel() * outcome.spread,
        }
        return replace(super().predict(rows, grid), extras=extras)
