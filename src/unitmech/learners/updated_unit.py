"""The bilinear unit model, updated once with each test unit's factual outcome."""

from typing import TYPE_CHECKING, Literal

from unitmech.laws.beliefs import Sampling
from unitmech.learners.base import Predictor
from unitmech.learners.unit import Unit

if TYPE_CHECKING:
    from unitmech.methods.networks.network import Network


class UpdatedUnit(Unit):
    abduction: Literal["point", "gaussian", "cauchy"] = "gaussian"
    """The update is exact for a Gaussian belief, and sampled for a Cauchy one."""
    sampling: Sampling = Sampling(particles=256, tolerated=0.02)

    def predictor(self, network: "Network") -> Predictor:
        from unitmech.methods.networks.informed import LinearPredictor

        return LinearPredictor(network, self.sampling, updates=True)
