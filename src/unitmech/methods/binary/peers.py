"""EconML's estimators as predictors."""

from typing import Any

import numpy as np
from econml.dml import CausalForestDML
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from unitmech.laws import Law, Point
from unitmech.learners.base import Prediction, Predictor, QueryPredictor
from unitmech.rows import Array, Rows


def causal_forest(trees: int, nuisance_leaf: int, seed: int, jobs: int = 1) -> CausalForestDML:
    shared = {"random_state": seed % 2**31, "n_jobs": jobs}
    return CausalForestDML(
        model_y=RandomForestRegressor(min_samples_leaf=nuisance_leaf, **shared),
        model_t=RandomForestClassifier(min_samples_leaf=nuisance_leaf, **shared),
        discrete_treatment=True,
        n_estimators=trees,
        **shared,
    )


class ForestPredictor(Predictor):
    """An arm's answer is the forest's own model of the outcome: m(x) + (t - e(x)) effect(x)."""

    def __init__(self, forest: CausalForestDML) -> None:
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
