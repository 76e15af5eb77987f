"""An imported regressor that is given every labelled row."""

from dataclasses import replace

from pydantic import JsonValue

from unitmech.learners.base import Learner, Predictor, Task
from unitmech.learners.imported import by_import_path


class Pooled(Learner):
    """Fitted on training and validation rows together: the fair peer of a learner that pools them.

    It has seen the validation rows, so `tune` would favour the settings that overfit.
    """

    path: str
    params: dict[str, JsonValue] = {}

    def check_available(self) -> None:
        by_import_path(self.path, self.params).check_available()

    def fit(self, task: Task) -> Predictor:
        pooled = replace(task, train=task.train.join(task.validation))
        return by_import_path(self.path, self.params).fit(pooled)
