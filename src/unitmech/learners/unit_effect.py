"""One belief about a unit's level and effect, answered at both arms."""

from typing import TYPE_CHECKING

from unitmech.learners.base import Predictor, Task
from unitmech.learners.effects import EffectLearner

if TYPE_CHECKING:
    from unitmech.methods.binary.model import EffectModel


class UnitEffect(EffectLearner):
    def predictor(self, model: "EffectModel", task: Task) -> Predictor:
        return model
