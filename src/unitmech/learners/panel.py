"""The learner behind `PanelRegressor`."""

from typing import ClassVar

from unitmech.learners.base import Learner
from unitmech.methods.base import Predictor, Task
from unitmech.methods.panel.settings import PanelSettings


class PanelRegressorLearner(PanelSettings, Learner):
    """The learner behind `PanelRegressor`.

    It pools the training and validation rows, and makes its own folds of the units.
    """

    columns: ClassVar[tuple[str, ...]] = (
        "event_share",
        "event_share_low",
        "event_share_high",
        "network_weight",
    )

    def fit(self, task: Task) -> Predictor:
        from unitmech.methods.panel.fit import fit_panel

        return fit_panel(self, task.train.join(task.validation), task.seed)
