"""The base of learners that train nothing: a check world publishes its parameters to them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from unitmech.errors import InputError
from unitmech.learners.base import Learner, Prediction, Predictor, Task
from unitmech.rows import Array, Rows


class Calculation(Learner, ABC):
    @abstractmethod
    def calculate(self, rows: Rows, grid: Array, seed: int) -> Prediction:
        """The quantities under check go in the prediction's `extras`."""

    @property
    @abstractmethod
    def world(self) -> tuple[str, str]:
        """The world that it reads, and a key of `known` that only that world gives."""

    def fit(self, task: Task) -> Predictor:
        name, key = self.world
        if key not in task.train.known:
            raise InputError(f"it reads the parameters that a `{name}` world publishes. Use one.")
        return _Calculator(self, task.seed)


@dataclass(frozen=True)
class _Calculator(Predictor):
    calculation: Calculation
    seed: int

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        if grid is None:
            raise InputError("a calculation has nothing to tune. Remove `tune`.")
        return self.calculation.calculate(rows, grid, self.seed)
