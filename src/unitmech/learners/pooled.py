"""An imported regressor that is given every labelled row."""

from dataclasses import replace

from unitmech.learners import imported
from unitmech.learners.base import Predictor, Task


class Pooled(imported.Imported):
    """Fitted on training and validation rows together: the fair peer of a learner that pools them.

    It holds no rows out, so `tune` cannot choose its settings.
    """

    def fit(self, task: Task) -> Predictor:
        return super().fit(replace(task, train=task.train.join(task.validation)))
