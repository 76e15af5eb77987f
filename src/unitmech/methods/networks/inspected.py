"""A trained unit model that shows its parts beside its predictions."""

from dataclasses import replace
from typing import cast

import numpy as np

from unitmech.learners.base import Prediction
from unitmech.methods.networks.unit import UnitPredictor
from unitmech.models.unit import UnitModel
from unitmech.rows import Array, Rows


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
