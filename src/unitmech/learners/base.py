"""A learner fits labelled public rows, and gives a predictor of laws."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from unitmech.component import Component
from unitmech.errors import CellError
from unitmech.laws import Law, stack
from unitmech.rows import Array, Rows


@dataclass(frozen=True)
class Task:
    """All that one fit may know. `seed` is opaque: it says nothing of the data's seed."""

    train: Rows
    validation: Rows
    seed: int
    disclosed: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Effort:
    """How a fit went. A field that does not apply to the learner is None."""

    epochs: int | None = None
    best_epoch: int | None = None
    parameters: int | None = None


@dataclass(frozen=True)
class Prediction:
    """`factual` is shaped (units,) and `grid` (units, queries).

    `extras` holds other arrays for metrics to read, such as the bounds of an effect. `facts` are
    numbers that the learner reports about itself; each becomes a column of the cell table.
    """

    factual: Law
    grid: Law | None = None
    extras: dict[str, Array] = field(default_factory=dict)
    facts: dict[str, float] = field(default_factory=dict)


class Predictor(ABC):
    @property
    def effort(self) -> Effort:
        return Effort()

    @abstractmethod
    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        """Answer each unit's factual query, and each query of `grid` if there is one."""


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
