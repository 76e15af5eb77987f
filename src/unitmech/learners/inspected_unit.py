"""The unit model, handing its latent laws and its mechanism to the `latent` metric."""

from typing import TYPE_CHECKING, Literal, cast

from pydantic import NonNegativeFloat

from unitmech.learners.base import Predictor
from unitmech.learners.unit import Unit

if TYPE_CHECKING:
    from unitmech.methods.networks.network import Network
    from unitmech.models.base import LawModel


class InspectedUnit(Unit):
    abduction: Literal["gaussian", "cauchy"] = "cauchy"
    source_penalty: NonNegativeFloat = 0.0
    """The weight of the penalty that fixes the source density's median at 0 and its MAD at 1."""

    def model(self, evidence: int, queries: int) -> "LawModel":
        from unitmech.models.pinned import PinnedUnitModel
        from unitmech.models.unit import UnitModel

        plain = cast(UnitModel, super().model(evidence, queries))
        if not self.source_penalty:
            return plain
        return PinnedUnitModel(plain.abduction, plain.mechanism, self.source_penalty)

    def predictor(self, network: "Network") -> Predictor:
        from unitmech.methods.networks.inspected import InspectedPredictor

        return InspectedPredictor(network)
