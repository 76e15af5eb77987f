"""The unit model with a bilinear mechanism."""

from typing import TYPE_CHECKING, Literal

from pydantic import PositiveInt

from unitmech.learners.base import Predictor
from unitmech.learners.network import NetworkLearner
from unitmech.rows import Array

if TYPE_CHECKING:
    from unitmech.methods.networks.network import Network
    from unitmech.models.base import LawModel


class Unit(NetworkLearner):
    abduction: Literal["point", "gaussian", "cauchy"] = "cauchy"
    point_noise: Literal["gaussian", "cauchy"] = "cauchy"
    """The event noise under a point belief. Other beliefs have noise of their own family."""
    coordinates: PositiveInt = 4
    query: Literal["world", "none"] = "world"
    """`world` is the world's query, or the evidence if it has none; `none` closes the channel."""

    def model(self, evidence: int, queries: int) -> "LawModel":
        from unitmech.models.densities import ALPHA
        from unitmech.models.unit import Abduction, Bilinear, UnitModel

        point = self.abduction == "point"
        alpha = ALPHA[self.point_noise if point else self.abduction]
        return UnitModel(
            Abduction(evidence, self.hidden, self.coordinates, point, self.activation),
            Bilinear(queries, self.coordinates, alpha),
        )

    def query_of(self, evidence: Array, query: Array) -> Array:
        if self.query == "none":
            return query[:, :0]
        return query if query.shape[1] else evidence

    def predictor(self, network: "Network") -> Predictor:
        from unitmech.methods.networks.unit import UnitPredictor

        return UnitPredictor(network)
