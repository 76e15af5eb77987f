"""Networks that may read a test unit's factual outcome before they answer other queries."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from unitmech.laws.beliefs import Sampling
from unitmech.learners.networks import Direct, NetworkLearner, Unit
from unitmech.methods.base import Predictor

if TYPE_CHECKING:
    from unitmech.methods.networks.network import Network
    from unitmech.models.base import LawModel


class CarriedResidual(Direct):
    """A direct network that adds each test unit's factual residual to its answers on the grid.

    Only the location moves: the spread stays that of the direct network.
    """

    def predictor(self, network: "Network") -> Predictor:
        from unitmech.methods.networks.updating import ResidualPredictor

        return ResidualPredictor(network)


class UpdatedUnit(Unit):
    """The bilinear unit model, updated once with each test unit's factual outcome."""

    abduction: Literal["point", "gaussian", "cauchy"] = "gaussian"
    """The update is exact for a Gaussian belief, and sampled for a Cauchy one."""
    sampling: Sampling = Sampling(particles=256, tolerated=0.02)

    def predictor(self, network: "Network") -> Predictor:
        from unitmech.methods.networks.updating import LinearPredictor

        return LinearPredictor(network, self.sampling, updates=True)


class SampledUnit(NetworkLearner):
    """The unit model with a mechanism that is nonlinear in the state.

    A Gaussian belief, a tanh network of the state and the query, and Gaussian event noise.
    """

    coordinates: PositiveInt = 8
    mechanism: tuple[PositiveInt, ...] = (32,)
    """The mechanism's hidden widths."""
    pairs: int = Field(8, ge=1, le=1024)
    """Mirrored pairs of states that are drawn for each row in training."""
    event_noise: PositiveFloat | None = None
    """Its standard deviation, as a share of the outcomes' spread. Left out, it is fitted, though
    one row a unit does not identify it."""
    update: bool = False
    """Whether a test unit's factual outcome updates its belief before the grid is answered."""
    sampling: Sampling = Sampling(particles=256, tolerated=0.02)

    def model(self, evidence: int, queries: int) -> "LawModel":
        from unitmech.models.unit import Abduction, Nonlinear, SampledUnitModel

        return SampledUnitModel(
            Abduction(evidence, self.hidden, self.coordinates, activation=self.activation),
            Nonlinear(queries, self.coordinates, self.mechanism, self.event_noise),
            self.pairs,
        )

    def predictor(self, network: "Network") -> Predictor:
        from unitmech.methods.networks.updating import SampledPredictor

        return SampledPredictor(network, self.sampling, self.update)
