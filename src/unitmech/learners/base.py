"""A learner fits labelled public rows, and gives a predictor of laws."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

import numpy as np

from unitmech.component import Component
from unitmech.errors import CellError
from unitmech.laws import Law, stack
from unitmech.methods.base import Prediction, Predictor, Task
from unitmech.rows import Array, Rows


class QueryPredictor(Predictor, ABC):
    """For predictors that answer one query at a time."""

    @abstractmethod
    def respond(self, evidence: Array, query: Array) -> Law:
        """A law shaped (units,)."""

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        factual = self.respond(rows.evidence, rows.query)
        if grid is None:
            return Prediction(factual)
        answers = [self.respond(rows.evidence, np.tile(query, (len(rows), 1))) for query in grid]
        return Prediction(factual, stack(answers))


class Learner(Component, ABC):
    @abstractmethod
    def fit(self, task: Task) -> Predictor:
        """Raises CellError if this fit fails by itself."""

    def fit_many(self, tasks: Sequence[Task], device: str) -> Iterator[Predictor | CellError]:
        """One result a task, in order. No task may change a bit of another's."""
        for task in tasks:
            try:
                yield self.fit(task)
            except CellError as failure:
                yield failure

    def size(self, task: Task) -> int | None:
        """The number of trained parameters, where it is known before the fit."""
        return None


class StackedLearner(Learner, ABC):
    """For learners that fit all of their tasks together, on the stack trainer."""

    @abstractmethod
    def fit_many(self, tasks: Sequence[Task], device: str) -> Iterator[Predictor | CellError]: ...

    def fit(self, task: Task) -> Predictor:
        (result,) = self.fit_many([task], "cpu")
        if isinstance(result, CellError):
            raise result
        return result
