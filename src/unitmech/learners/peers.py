"""Other libraries' estimators of a binary treatment's effect."""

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
    clipped: float = Field(0.0, ge=0, lt=0.5)
    """The share of outcomes at each end that are moved in to that quantile."""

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
        outcome = rows.y.clip(*np.quantile(rows.y, [self.clipped, 1 - self.clipped]))
        return ForestPredictor(forest.fit(outcome, rows.query[:, 0], X=rows.evidence))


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


class BayesianForest(Learner):
    """A peer: stochtree's Bayesian causal forest, at its defaults. It estimates the propensity."""

    needs = {"stochtree": "peers"}

    def fit(self, task: Task) -> Predictor:
        from stochtree import BCFModel

        rows, model = task.train.join(task.validation), BCFModel()
        settings = {"random_seed": task.seed % 2**31, "num_threads": 1}
        model.sample(rows.evidence, rows.query[:, 0], rows.y, general_params=settings)
        return PosteriorPredictor(model)


class PosteriorPredictor(Predictor):
    def __init__(self, model: Any) -> None:
        self.model = model

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        evidence = rows.evidence.copy()  # stochtree takes only arrays that it could write to.
        draws = self.model.predict(evidence, np.zeros(len(rows)), terms=["y_hat", "cate"])
        extras = {
            "effect": _summarised(draws["cate"]),
            "average": _summarised(self.model.tau_hat_train.mean(0)),
        }
        return _both_arms(draws["y_hat"].mean(1), rows, grid, extras)


class ForestPredictor(Predictor):
    """An arm's answer is the forest's own model of the outcome: m(x) + (t - e(x)) effect(x)."""

    def __init__(self, forest: Any) -> None:
        self.forest = forest

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        forest, evidence = self.forest, rows.evidence
        effect = forest.effect(evidence)
        level = np.mean([model.predict(evidence) for model in forest.models_y[0]], axis=0)
        chance = np.mean([m.predict_proba(evidence)[:, 1] for m in forest.models_t[0]], axis=0)
        extras = {
            "effect": np.column_stack([effect, *forest.effect_interval(evidence)]),
            "average": _bounds(forest.ate__inference()),
            "among_treated": _bounds(forest.att__inference(T=1)),
        }
        return _both_arms(level - chance * effect, rows, grid, extras)


class ArmsPredictor(QueryPredictor):
    def __init__(self, models: list[Any]) -> None:
        self.models = models

    def respond(self, evidence: Array, query: Array) -> Law:
        untreated, treated = (model.predict(evidence) for model in self.models)
        return Point(np.where(query[:, 0], treated, untreated))


def _both_arms(
    untreated: Array, rows: Rows, grid: Array | None, extras: dict[str, Array]
) -> Prediction:
    effect = extras["effect"][:, 0]
    answers = None if grid is None else Point(untreated[:, None] + np.outer(effect, grid))
    return Prediction(Point(untreated + rows.query[:, 0] * effect), answers, extras)


def _summarised(draws: Array) -> Array:
    """The mean and the 95% interval of draws along the last axis."""
    return np.stack([draws.mean(-1), *np.quantile(draws, [0.025, 0.975], axis=-1)], axis=-1)


def _bounds(inference: Any) -> Array:
    """Of EconML's doubly robust average over the training rows."""
    return np.ravel([inference.point_estimate, *inference.conf_int()])
