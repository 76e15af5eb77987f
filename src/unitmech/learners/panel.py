"""The learner behind `PanelRegressor`."""

from typing import ClassVar

from pydantic import Field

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
    former_defaults = {"small_sample_correction": [False]}

    declared_share: float | None = Field(None, gt=0, le=1)
    """Replaces the estimated event share. At 1, a unit's events say nothing of its state."""

    def fit(self, task: Task) -> Predictor:
        from unitmech.methods.panel.fit import fit_panel

        model = fit_panel(self, task.train.join(task.validation), task.seed)
        return model if self.declared_share is None else model.with_share(self.declared_share)
