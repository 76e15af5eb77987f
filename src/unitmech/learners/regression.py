"""The learner behind `UnitRegressor`."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from unitmech.errors import CellError
from unitmech.learners.base import StackedLearner
from unitmech.methods.base import Predictor, Task
from unitmech.training.budget import Budget

SHORT, LONG = 1500, 12_000
"""Numbers of rows at which the network grows."""
ROW_PASSES = 3_000_000


class UnitRegressorLearner(StackedLearner):
    """The learner behind `UnitRegressor`.

    It pools the training and validation rows, and makes its own folds.

    A setting that is None follows the number of rows.
    """

    columns: ClassVar[tuple[str, ...]] = ("bad_label_share",)

    abduction: Literal["point", "gaussian", "cauchy"] = "gaussian"
    trust_labels: bool = False
    members: int = Field(5, ge=2, le=100)
    coordinates: int = Field(4, ge=1, le=256)
    hidden: tuple[PositiveInt, ...] | None = None
    epochs: PositiveInt | None = None
    learning_rate: PositiveFloat = 0.01

    def hidden_for(self, rows: int) -> tuple[int, ...]:
        if self.hidden is not None:
            return self.hidden
        return (48, 48) if rows < SHORT else (64, 64, 64) if rows < LONG else (96, 96, 96)

    def steps_for(self, rows: int, columns: int) -> int:
        """How many ramps embed a column. One would only repeat its rank."""
        steps = min(4, 96 // columns) if rows < SHORT else min(6, 192 // columns)
        return steps if steps > 1 else 0

    def budget_for(self, rows: int) -> Budget:
        epochs = self.epochs or (60 if rows < SHORT else min(36, max(5, ROW_PASSES // rows)))
        return Budget(
            epochs=epochs,
            patience=epochs,
            batch_size=min(512, max(96, rows // 16)),
            learning_rate=self.learning_rate,
            weight_decay=0.15,
            averaging=0.9 if rows < SHORT else 0.98,
            schedule="cosine",
        )

    def fit_many(self, tasks: Sequence[Task], device: str) -> Iterator[Predictor | CellError]:
        from unitmech.methods.regression.fit import fit_regressors

        pooled = [task.train.join(task.validation) for task in tasks]
        jobs = [(rows, np.ones(len(rows)), t.seed) for rows, t in zip(pooled, tasks, strict=True)]
        yield from fit_regressors(self, jobs, device)
