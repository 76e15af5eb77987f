"""The base of learners that train nothing: a check world publishes its parameters to them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from unitmech.errors import InputError
from unitmech.learners.base import Learner, Prediction, Predictor, Task
from unitmech.rows import Array, Rows


class Calculation(Learner, ABC):
    world: ClassVar[str]
    """The world that it reads."""
    known_key: ClassVar[str]
    """A key of `known` that only that world gives."""

    @abstractmethod
    def calculate(self, rows: Rows, grid: Array, seed: int) -> Prediction:
        """The quantities under check go in the prediction's `extras`."""

    def fit(self, task: Task) -> Predictor:
        if self.known_key not in task.train.known:
            raise InputError(
                f"it reads the parameters that `{self.world}` publishes. Use that world."
            )
        return _Calculator(self, task.seed)


@dataclass(frozen=True)
class _Calculator(Predictor):
    calculation: Calculation
    seed: int

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        if grid is None:
            raise InputError("a calculation has nothing to tune. Remove `tune`.")
        return self.calculation.calculate(rows, grid, self.seed)
