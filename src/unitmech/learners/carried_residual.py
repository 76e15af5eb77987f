"""A direct network that adds each test unit's factual residual to its answers on the grid."""

from typing import TYPE_CHECKING

from unitmech.learners.base import Predictor
from unitmech.learners.direct import Direct

if TYPE_CHECKING:
    from unitmech.methods.networks.network import Network


class CarriedResidual(Direct):
    """Only the location moves: the spread stays that of the direct network."""

    def predictor(self, network: "Network") -> Predictor:
        from unitmech.methods.networks.informed import ResidualPredictor

        return ResidualPredictor(network)
