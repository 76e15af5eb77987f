"""A peer: EconML's honest causal forest."""

from pydantic import Field, PositiveInt

from unitmech.learners.base import Learner, Predictor, Task


class CausalForest(Learner):
    """`CausalForestDML` at its defaults, with random forests for both nuisances."""

    needs = {"econml": "peers"}

    trees: int = Field(100, gt=0, multiple_of=4)
    nuisance_leaf: PositiveInt = 5

    def fit(self, task: Task) -> Predictor:
        from unitmech.methods.binary.peers import ForestPredictor, causal_forest

        rows = task.train.join(task.validation)
        forest = causal_forest(self.trees, self.nuisance_leaf, task.seed)
        return ForestPredictor(forest.fit(rows.y, rows.query[:, 0], X=rows.evidence))
