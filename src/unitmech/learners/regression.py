"""The learner behind `UnitRegressor`."""

from typing import ClassVar

import numpy as np

from unitmech.learners.base import Learner
from unitmech.methods.base import Predictor, Task
from unitmech.methods.regression.settings import RegressorSettings


class UnitRegressorLearner(RegressorSettings, Learner):
    """The learner behind `UnitRegressor`.

    It pools the training and validation rows, and makes its own folds.
    """

    columns: ClassVar[tuple[str, ...]] = ("bad_label_share",)

    def fit(self, task: Task) -> Predictor:
        from unitmech.methods.regression.fit import fit_regressor

        rows = task.train.join(task.validation)
        return fit_regressor(self, rows, np.ones(len(rows)), task.seed)
