"""Belief-weighted, cross-fitted AIPW."""

from typing import TYPE_CHECKING, Literal

from pydantic import PositiveFloat, PositiveInt

from unitmech.learners.base import Predictor, Task
from unitmech.learners.effects import EffectLearner

if TYPE_CHECKING:
    from unitmech.methods.binary.model import EffectModel


class DiscoCate(EffectLearner):
    columns = (*EffectLearner.columns, "effective_size", "bandwidth", "log10_condition")

    route: Literal["neighbours", "inversion"] = "neighbours"
    abduction: Literal["gaussian", "cauchy"] = "gaussian"
    bandwidth: PositiveFloat | None = None
    """None chooses it by how well donors predict each other's scores."""
    inspected: PositiveInt = 16
    """How many test units' donor weights a prediction carries."""

    def predictor(self, model: "EffectModel", task: Task) -> Predictor:
        from unitmech.methods.binary.donors import DonorModel, own_beliefs
        from unitmech.methods.binary.inversion import Inversion
        from unitmech.methods.binary.neighbours import Cells, Neighbours, choose_bandwidth

        beliefs = own_beliefs(model, task.train.join(task.validation).evidence)
        if self.route == "inversion":
            inversion = Inversion.fit(*beliefs, model.scores.values, self.abduction)
            return DonorModel(model, inversion, self.inspected)
        cells = Cells.of(*beliefs, model.fold, model.scores.values)
        bandwidth = self.bandwidth or choose_bandwidth(cells, self.abduction)
        return DonorModel(model, Neighbours(cells, self.abduction, bandwidth), self.inspected)
