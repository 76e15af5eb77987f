"""The learner behind `UnitRegressor`, and a robust Gaussian process as its peer."""

import warnings
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveFloat, PositiveInt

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
    """A peer: scikit-learn's Gaussian process, with Student-t noise by iterative reweighting.

    Its kernel is a linear one plus a Matern 5/2, with one length for all standardised features.
    It pools the training and validation rows.
    """

    freedom: PositiveFloat = 4.0
    rounds: PositiveInt = 3

    def fit(self, task: Task) -> Predictor:
        from sklearn.gaussian_process import GaussianProcessRegressor
        from sklearn.gaussian_process.kernels import DotProduct, Matern, WhiteKernel

        rows = task.train.join(task.validation)
        features = np.hstack([rows.evidence, rows.query])
        scaling, outcome = Scaling.for_distances(features), Scaling.by_moments(rows.y)
        signal = 0.5 * Matern(features.shape[1] ** 0.5, nu=2.5) + 0.01 * DotProduct(1, "fixed")
        kernel, extra = signal + WhiteKernel(0.3, (1e-3, 10)), np.zeros(len(rows))
        for _ in range(self.rounds):
            with warnings.catch_warnings(action="ignore"):
                model = GaussianProcessRegressor(kernel, alpha=extra)
                kernel = model.fit(scaling(features), outcome(rows.y)).kernel_
            # EM gives a row the noise variance (freedom * noise + residual^2) / (freedom + 1).
            noise = kernel.k2.noise_level
            residual = model.alpha_ * (noise + extra)
            extra = np.maximum(residual**2 - noise, 0) / (self.freedom + 1)
        return _PosteriorMean(model, scaling, outcome)


@dataclass(frozen=True)
class _PosteriorMean(QueryPredictor):
    model: Any
    scaling: Scaling
    outcome: Scaling

    def respond(self, evidence: Array, query: Array) -> Law:
        mean = self.model.predict(self.scaling(np.hstack([evidence, query])))
        return Point(self.outcome.restore(mean))
