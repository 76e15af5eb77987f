"""DiscoCATE with a forest's weights over the training rows in place of a learned belief."""

from typing import TYPE_CHECKING

from pydantic import Field, PositiveInt

from unitmech.learners.base import Predictor, Task
from unitmech.learners.effects import EffectLearner

if TYPE_CHECKING:
    from unitmech.methods.binary.model import EffectModel


class ForestWeights(EffectLearner):
    """It has DiscoCATE's nuisances and scores, so the two differ only in their weights."""

    needs = {"econml": "peers"}

    trees: int = Field(100, gt=0, multiple_of=4)
    per_query: bool = False
    """Feeds the arm to a regression forest, which breaks the rule to abduct once."""
    inspected: PositiveInt = 16

    def predictor(self, model: "EffectModel", task: Task) -> Predictor:
        from unitmech.methods.binary.leaves import LeafModel

        return LeafModel(self, model, task.train.join(task.validation), task.seed % 2**31)
