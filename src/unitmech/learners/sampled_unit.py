"""The unit model with a mechanism that is nonlinear in the state."""

from typing import TYPE_CHECKING

from pydantic import Field, PositiveFloat, PositiveInt

from unitmech.laws.beliefs import Sampling
from unitmech.learners.base import Predictor
from unitmech.learners.network import NetworkLearner

if TYPE_CHECKING:
    from unitmech.methods.networks.network import Network
    from unitmech.models.base import LawModel


class SampledUnit(NetworkLearner):
    """A Gaussian belief, a tanh network of the state and the query, and Gaussian event noise."""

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
        from unitmech.models.sampled import Nonlinear, SampledUnitModel
        from unitmech.models.unit import Abduction

        return SampledUnitModel(
            Abduction(evidence, self.hidden, self.coordinates, activation=self.activation),
            Nonlinear(queries, self.coordinates, self.mechanism, self.event_noise),
            self.pairs,
        )

    def predictor(self, network: "Network") -> Predictor:
        from unitmech.methods.networks.informed import SampledPredictor

        return SampledPredictor(network, self.sampling, self.update)
