"""The learner behind `UnitRegressor`."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np

from unitmech.errors import CellError
from unitmech.learners.base import StackedLearner
from unitmech.methods.base import Predictor, Task
from unitmech.methods.regression.settings import RegressorSettings


class UnitRegressorLearner(RegressorSettings, StackedLearner):
    """The learner behind `UnitRegressor`.

    It pools the training and validation rows, and makes its own folds.
    """

    columns: ClassVar[tuple[str, ...]] = ("bad_label_share",)

    def fit_many(self, tasks: Sequence[Task], device: str) -> Iterator[Predictor | CellError]:
        from unitmech.methods.regression.fit import fit_regressors

        pooled = [task.train.join(task.validation) for task in tasks]
        jobs = [(rows, np.ones(len(rows)), t.seed) for rows, t in zip(pooled, tasks, strict=True)]
        yield from fit_regressors(self, jobs, device)
