"""EconML's estimators of a binary treatment's effect."""

from typing import Any

import numpy as np
from pydantic import Field, PositiveInt

from unitmech.laws import Law, Point
from unitmech.learners.base import Learner, QueryPredictor
from unitmech.methods.base import Prediction, Predictor, Task
from unitmech.rows import Array, Rows


class CausalForest(Learner):
    """A peer: EconML's honest causal forest.

    `CausalForestDML` at its defaults, with random forests for both nuisances.
    """

    needs = {"econml": "peers"}

    trees: int = Field(100, gt=0, multiple_of=4)
    nuisance_leaf: PositiveInt = 5

    def fit(self, task: Task) -> Predictor:
        from econml.dml import CausalForestDML
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        rows = task.train.join(task.validation)
        shared = {"random_state": task.seed % 2**31, "n_jobs": 1}
        forest = CausalForestDML(
            model_y=RandomForestRegressor(min_samples_leaf=self.nuisance_leaf, **shared),
            model_t=RandomForestClassifier(min_samples_leaf=self.nuisance_leaf, **shared),
            discrete_treatment=True,
            n_estimators=self.trees,
            **shared,
        )
        return ForestPredictor(forest.fit(rows.y, rows.query[:, 0], X=rows.evidence))


class TLearner(Learner):
    """A peer: EconML's T-learner.

    One scikit-learn gradient boosting regressor for each arm, at its defaults.
    """

    needs = {"econml": "peers"}

    def fit(self, task: Task) -> Predictor:
        from econml import metalearners
        from sklearn.ensemble import GradientBoostingRegressor

        rows = task.train.join(task.validation)
        boosting = GradientBoostingRegressor(random_state=task.seed % 2**31)
        learner = metalearners.TLearner(models=boosting)
        learner.fit(rows.y, rows.query[:, 0], X=rows.evidence)
        return ArmsPredictor(learner.models)


class ForestPredictor(Predictor):
    """An arm's answer is the forest's own model of the outcome: m(x) + (t - e(x)) effect(x)."""

    def __init__(self, forest: Any) -> None:
        self.forest = forest

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        forest, evidence = self.forest, rows.evidence
        effect = forest.effect(evidence)
        level = np.mean([model.predict(evidence) for model in forest.models_y[0]], axis=0)
        chance = np.mean([m.predict_proba(evidence)[:, 1] for m in forest.models_t[0]], axis=0)
        untreated = level - chance * effect
        extras = {
            "effect": np.column_stack([effect, *forest.effect_interval(evidence)]),
            "average": _bounds(forest.ate__inference()),
            "among_treated": _bounds(forest.att__inference(T=1)),
        }
        answers = None if grid is None else Point(untreated[:, None] + np.outer(effect, grid))
        return Prediction(Point(untreated + rows.query[:, 0] * effect), answers, extras)


class ArmsPredictor(QueryPredictor):
    def __init__(self, models: list[Any]) -> None:
        self.models = models

    def respond(self, evidence: Array, query: Array) -> Law:
        untreated, treated = (model.predict(evidence) for model in self.models)
        return Point(np.where(query[:, 0], treated, untreated))


def _bounds(inference: Any) -> Array:
    """Of EconML's doubly robust average over the training rows."""
    return np.ravel([inference.point_estimate, *inference.conf_int()])
