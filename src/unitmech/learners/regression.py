"""The learner behind `UnitRegressor`, and a robust Gaussian process as its peer."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from unitmech.laws import Law, Point
from unitmech.learners.base import Learner, QueryPredictor
from unitmech.methods.base import Predictor, Task
from unitmech.methods.regression.settings import RegressorSettings
from unitmech.methods.scaling import Scaling
from unitmech.rows import Array


class UnitRegressorLearner(RegressorSettings, Learner):
    """The learner behind `UnitRegressor`.

    It pools the training and validation rows, and makes its own folds.
    """

    columns: ClassVar[tuple[str, ...]] = ("bad_label_share",)

    def fit(self, task: Task) -> Predictor:
        from unitmech.methods.regression.fit import fit_regressor

        rows = task.train.join(task.validation)
        return fit_regressor(self, rows, np.ones(len(rows)), task.seed)


class StudentProcess(Learner):
    """A peer: GPBoost's Gaussian process with Student-t noise, by Laplace's approximation.

    Its Matern 5/2 kernel has one length for all standardised features. It pools the rows.
    """

    needs = {"gpboost": "peers"}

    def fit(self, task: Task) -> Predictor:
        from gpboost import GPModel

        rows = task.train.join(task.validation)
        features = np.hstack([rows.evidence, rows.query])
        scaling, outcome = Scaling.by_moments(features), Scaling.by_moments(rows.y)
        kernel = {"cov_function": "matern", "cov_fct_shape": 2.5}
        model = GPModel(
            gp_coords=scaling(features), likelihood="t", num_parallel_threads=1, **kernel
        )
        model.fit(outcome(rows.y), np.ones((len(rows), 1)))
        return _LatentMean(model, scaling, outcome)


@dataclass(frozen=True)
class _LatentMean(QueryPredictor):
    model: Any
    scaling: Scaling
    outcome: Scaling

    def respond(self, evidence: Array, query: Array) -> Law:
        places, ones = self.scaling(np.hstack([evidence, query])), np.ones((len(evidence), 1))
        found = self.model.predict(gp_coords_pred=places, X_pred=ones, predict_response=False)
        return Point(self.outcome.restore(found["mu"]))
